"""Whether a translation takes its source's arguments, under each of gettext's flags, such as `c-format`.

Where we cannot tell how msgfmt would judge, the directives must be the source's own.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count

_PRINTF = re.compile(
    r"(?s)%(?:(?P<number>[1-9]\d*)\$|(?P<name>\([^()]*\)|<(?!PRI)\w+>|\{\w+\}))?"
    r"(?P<layout>[-+#0 'I]*[\d*$]*(?:\.[\d*$]*)?)(?P<type><\w+>|(?<=\})|[hlLqjzt]*.?)"
)
_BOOST = re.compile(r"(?s)%(?:\d+%|\|[^|]*\||(?:\d+\$)?[-+#0 ']*[\d.*]*[hlL]*.?)")
_BRACES = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}|[{}]")
_JAVA_QUOTED = re.compile(r"'[^']*(?:'|$)")
_DIRECTIVES = {
    **dict.fromkeys(("python-brace", "csharp", "rust", "c++"), _BRACES),
    **dict.fromkeys(("kde", "kde-kuit"), re.compile(r"%[1-9]\d*")),
    **dict.fromkeys(("smalltalk", "ycp"), re.compile(r"(?s)%.?")),
    **dict.fromkeys(("lisp", "scheme"), re.compile(r"(?s)~[\d,:@]*.?")),
    "java": re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}|[{}]"),
    "perl-brace": re.compile(r"\{[A-Za-z_]\w*\}", re.ASCII),
    "qt": re.compile(r"%L?\d\d?"),
    "qt-plural": re.compile(r"%L?n"),
    "sh": re.compile(r"(?s)\$(?:\{\w+\}|[A-Za-z_]\w*|.?)", re.ASCII),
    "boost": _BOOST,
    "object-pascal": re.compile(r"(?s)%(?:[\d*]*:)?-?[\d.*]*.?"),
}
_SAME_ARGUMENT = {
    "sh": (r"^\$\{([A-Za-z_]\w*)\}$", r"$\1"),
    "csharp": (r"^(\{\d+)(?:,-?\d+)?(?::[^{}]*)?\}$", r"\1}"),
    # The words of a choice are translated.
    "java": (
        r"(?s)^(\{(\d+),choice,)(?:(?:(?<=,)|\|)[\d.]+[#<≤](?:[^{}|]|\{\2(?:,number(?:,integer)?)?\})*)+\}$",
        r"\1}",
    ),
}
_BY_NAME = re.compile(r"\{[^:!}].*|%L?(?:\d+%?|n)|%\d+[$:].*|\$.+")
_NUMBERED = {"c", "objc", "php", "javascript", "java-printf", "perl", "awk", "tcl", "ruby", "elisp", "go"}
# The flags and widths that a translation may change, and the types that count as one.
_FREE_LAYOUT = {
    **dict.fromkeys(("c", "objc"), r"[-+#0 'I]*\d*(?:\.\d+)?"),
    "python": r"[-+#0 ]*\d*(?:\.[1-9]\d*)?",
    **dict.fromkeys(("php", "javascript", "perl"), r"-?\d*(?:\.\d+)?"),
}
_SAME_TYPES = {
    **dict.fromkeys(("c", "objc"), str.maketrans("ioxXeEFgG", "duuufffff")),
    "python": str.maketrans("iuoxXeEgGr", "dddddffffs"),
}
_NO_ARGUMENT = {"c": "%m", "objc": "%m", "java-printf": "%n"}
# Those in which a form that serves few counts may leave arguments out.
_MAY_OMIT = {*_NUMBERED, "python", "python-brace", "perl-brace", "java", "csharp", "sh", "qt-plural"} - {
    "ruby"
}
_MAY_OMIT_ONE = {"kde", "kde-kuit"}


def formats_in(flags: Iterable[str]) -> list[str]:
    """Such as `c` and `python-brace`."""
    stated = (
        flag for flag in flags if flag.endswith("-format") and not flag.startswith(("no-", "impossible-"))
    )
    return [flag.removeprefix("possible-").removesuffix("-format") for flag in stated]


def broken_format(
    source: str, translation: str, formats: Iterable[str], may_omit: bool = False
) -> str | None:
    """The first of the formats in which the two take different arguments."""
    return next((name for name in formats if not _agree(source, translation, name, may_omit)), None)


def java_quoted(source: str, translation: str) -> str:
    """Doubles each lone apostrophe, but for those that quote a brace as the source does."""
    quoted = map(re.escape, re.findall(r"'[{}][^']*'", source.replace("''", "")))
    return re.sub(
        "|".join(["''", *quoted, "'"]), lambda found: "''" if found[0] == "'" else found[0], translation
    )


def _agree(source: str, translation: str, name: str, may_omit: bool) -> bool:
    if (
        name in ("python-brace", "rust", "c++") and "{}" not in translation
    ):  # It numbers them, to reorder them.
        places = count()
        source = re.sub(r"(?<!\{)\{\}", lambda _: f"{{{next(places)}}}", source)
    wanted, taken = (set(_arguments(text, name)) for text in (source, translation))
    if taken == wanted or not (may_omit and taken < wanted):
        return taken == wanted
    omitted = [key for key, _ in wanted - taken if isinstance(key, int)]
    if omitted and (name == "python" or any(isinstance(key, int) and key > min(omitted) for key, _ in taken)):
        return False
    return name in _MAY_OMIT or (name in _MAY_OMIT_ONE and len(wanted - taken) == 1)


def _arguments(text: str, name: str) -> Iterator[tuple[int | str, str]]:
    if name not in _DIRECTIVES:
        yield from _printf_arguments(text, name)
        return
    found = _DIRECTIVES[name].findall(_JAVA_QUOTED.sub("", text) if name == "java" else text)
    directives = [directive for directive in found if directive not in ("%%", "{{", "}}")]
    places = count(1)
    for directive in directives:
        if name in _SAME_ARGUMENT:
            directive = re.sub(*_SAME_ARGUMENT[name], directive)
        yield directive if _BY_NAME.fullmatch(directive) else next(places), directive


def _printf_arguments(text: str, name: str) -> Iterator[tuple[int | str, str]]:
    directives = [found for found in _PRINTF.finditer(text) if found[0] not in ("%%", _NO_ARGUMENT.get(name))]
    numbered = [found for found in directives if found["number"]]
    is_mixed = len(numbered) < len(directives) or any("*" in found["layout"] for found in numbered)
    if numbered and (is_mixed or name not in _NUMBERED):
        yield "as written", "".join(found[0] for found in directives)
        return
    places = count(1)
    for found in directives:
        layout = "" if re.fullmatch(_FREE_LAYOUT.get(name, ""), found["layout"]) else found["layout"]
        kind = found["type"] if "<" in found["type"] else found["type"].translate(_SAME_TYPES.get(name, {}))
        yield found["name"] or int(found["number"] or next(places)), layout + kind
