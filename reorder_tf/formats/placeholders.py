"""The placeholders and tags in a text, which its translation must keep."""

import re
from collections import Counter
from collections.abc import Iterable

TAG = r"</?[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>"
_PRINTF = r"%(?:\(\w+\)|\d+\$)?[-+#0]*\d*(?:\.\d+)?(?:hh?|ll?|z)?[sdiuxXfeEgGc]"
PLACEHOLDER = re.compile(rf"{TAG}|{_PRINTF}|\$?\{{\w*(?:[:!][^{{}}\s]*)?\}}|&(?:\w+|#\w+);", re.ASCII)

# Each also finds a stray sign, which would make the format invalid.
_PERCENT = re.compile(
    r"%(?:\{\w+\}|(?:\([^()]*\)|<\w+>|\d+\$)?[-+#0 ']*[\d*$]*(?:\.[\d*$]*)?(?:<\w+>|[hlLqjzt]*.?))", re.DOTALL
)
_BRACES = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}|[{}]")
_DIRECTIVES = {
    **dict.fromkeys(("python-brace", "perl-brace", "csharp", "java", "rust", "c++"), _BRACES),
    **dict.fromkeys(("qt", "qt-plural", "kde", "kde-kuit"), re.compile(r"%L?(?:\d+|n)")),
    **dict.fromkeys(("lisp", "scheme"), re.compile(r"~[\d,:@]*.?")),
    "sh": re.compile(r"\$(?:\{\w+\}|\w*)"),
}
_NAMED = re.compile(r"%(?:[({<]|\d+\$)")


def same_placeholders(source: str, translation: str) -> bool:
    """Whether both have the same tags and placeholders, in any order."""
    return Counter(PLACEHOLDER.findall(source)) == Counter(PLACEHOLDER.findall(translation))


def broken_format(source: str, translation: str, flags: Iterable[str]) -> str | None:
    """The first of gettext's flags, such as `c-format`, under which the two take different arguments."""
    for flag in flags:
        if flag.endswith("-format") and not flag.startswith("no-"):
            pattern = _DIRECTIVES.get(flag.removeprefix("possible-").removesuffix("-format"), _PERCENT)
            if _arguments(source, pattern) != _arguments(translation, pattern):
                return flag
    return None


def _arguments(text: str, pattern: re.Pattern[str]) -> tuple[list[str], set[str]]:
    """Those that go by their order, and those that go by a name or number."""
    found = [directive for directive in pattern.findall(text) if directive not in ("%%", "{{", "}}")]
    ordered = [one for one in found if one == "{}" or (pattern is _PERCENT and not _NAMED.match(one))]
    return ordered, set(found) - set(ordered)
