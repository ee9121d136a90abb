"""Protected spans: text that is never translated, and reaches the output byte for byte.

Spans are found before any normalising, and a mark stands in for each until the text is split into words.
"""

import re
from collections.abc import Sequence

from reorder_tf.text.scripts import any_script

# Marks are noncharacters. One that the input holds is itself a span, so none can be mistaken.
VALUE, OPEN, CLOSE, BLOCK = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
CUT, JOIN, MAYBE_CUT, CAPITAL, INNER_SPACE = "\ufdd4", "\ufdd5", "\ufdd6", "\ufdd7", "\ufdd8"
SPAN_MARK = f"[{VALUE}-{BLOCK}]"
# A rule of markup.py puts BEGIN and a mark before what it finds, and END after it.
BEGIN, END = "\ufdd9", "\ufdda"
DELIMITER, DELIMITED = f"{BEGIN}.|{END}", f"{BEGIN}[^{END}]*{END}|{SPAN_MARK}"
RESERVED_CHARACTER = "[\ufdd0-\ufdef]"
# The network writes no placeholder or tag. Of their characters it may write the signs, as in 5% and $5.
SIGNS = "%$"
SYNTAX_CHARACTERS = SIGNS + "{}<>"

_NAME = "[A-Za-z][A-Za-z0-9:._-]*"
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr"
_BLOCKS = "address|article|blockquote|br|dd|div|dl|dt|h[1-6]|hr|li|ol|p|section|table|tbody|td|th|thead|tr|ul"
# These four classify a span that has been found.
OPEN_TAG = rf"<(?:{_NAME}|[0-9]+)(?:[ \t\r\n](?s:.*[^/])?)?>"
CLOSE_TAG = r"</(?s:.*)>"
VOID_TAG = rf"(?i:<(?:{_VOID})(?:[ \t\r\n/](?s:.*))?>)"
BLOCK_TAG = rf"(?i:</?(?:{_BLOCKS})(?:[ \t\r\n/](?s:.*))?>)|\{{#[A-Za-z0-9_-]+\}}"
# Holds a placeholder that is filled by position, as %s and {} are, and %name% and %L1 are not.
POSITIONAL = (
    r"(?s:.*(?:%[-+#0-9.*]*(?:@|L[fg]|[A-KM-Za-z](?:[A-Za-z0-9_]*(?:$|[^%A-Za-z0-9_])|%))"
    r"|\{(?:[:!][^}]*)?\}).*)"
)
# These keep their order. So do tags and paired marks, unless the search finds that they pair up.
ORDERED = rf"{POSITIONAL}|[{{}}]|(?s:.*[<>].*|\].*|.*\[)|[*_~`\p{{Cf}}]+|:[a-z:]+`|\[(?:/.*|.*=.*|[bius])\]"
# Matched along with the spans, but left as text: `50%off` holds no %o, and `café:crème` no :cr.
PROSE = "\\b[0-9]+%(?:[A-Za-z]{4,}|ige?|(?i:of|[a-gi-km-z][a-z][a-z]))|[À-ÖØ-öø-\u036fΆ-ԯḀ-ỿ][:!]"

# Literal ranges keep RE2's program small. They hold the alphabets that are written with spaces.
ALPHANUMERIC = "A-Za-z0-9À-ÖØ-öø-ɏ\u0300-\u036fΆ-ԯא-תء-يٮ-ۓ۰-۹\u0900-\u0963\u0966-\u0dffḀ-ỿ"
_PICTURE = "[^\\P{So}°]|[\U0001f000-\U0001faff]|[#*0-9]\ufe0f?\u20e3|[^\\x00-\\x7f]\ufe0f"
_EMOJI = f"(?:{_PICTURE})(?:{_PICTURE}|[\\p{{M}}\u200d\U000e0020-\U000e007f])*"
_PRINTF = (
    r"%(?:[0-9]+\$)?(?:\([^()% \n]*\)|<[A-Za-z0-9_]+>)?[-+#0]*(?:[0-9]+|\*)?(?:\.(?:[0-9]+|\*))?"
    r"(?:(?:hh?|ll?|[Lqzjt])[diouxXfg]|[A-Za-z@])"
)
_WORD = "[A-Za-z_][A-Za-z0-9_]*"
# Symfony's. It must not take in the start of another placeholder, as in %dx%d.
_BETWEEN_PERCENTS = (
    r"%(?:[A-Z][A-Z0-9_]+%|[a-ceg-rtv-z][A-Za-z0-9_]{2,}%|(?:id|[A-Za-z_][A-Za-z0-9_.-]+[A-Za-z0-9])%\B)"
)
_PATH = "(?:[.-][a-z][a-z0-9_]+)*"


def syntax_pattern(pretokenized: bool = False) -> str:
    """Placeholders, tags and entities: what a program will read."""
    stop = " " if pretokenized else ""
    braces = rf"\{{[^{{}}{stop}]*\}}"
    for _ in range(3):
        braces = rf"\{{(?:[^{{}}{stop}]|{braces})*\}}"
    attributes = "" if pretokenized else r"(?:[ \t\r\n](?:\"[^\"<]*\"|'[^'<]*'|[^<>])*)?"
    forms = [
        # Vue I18n's link to another message, and a place in one of Android's templates.
        r"\B@(?:\.[a-z][A-Za-z]*)?:(?:\([A-Za-z0-9_.-]+\)|\{[^{} ]+\}|[A-Za-z0-9_]+(?:[./-][A-Za-z0-9_]+)*)",
        r"\B\^[1-9]\b",
        "%%",
        _BETWEEN_PERCENTS,
        rf"%(?:[0-9]+\$)?#@{_WORD}@",
        f"[$#%]?{braces}",
        "%L(?:[0-9]+|n)",
        _PRINTF,
        "%[0-9]+",
        rf"\$\({_WORD}\)",
        rf"<<{_WORD}>>|@@{_WORD}@@|#{{1,3}}[A-Z][A-Z0-9_]+#{{1,3}}|\*\|[A-Z][A-Z0-9_:]*\|\*",
        rf"\${_WORD}(?:\([^(){stop}\n]*\)|\$)?",
        f"</?(?:{_NAME}|[0-9]+){attributes}/?>",
        f"<[!?%][^<>{stop}]*>",
    ]
    # Tokenised text escapes its own apostrophes and quotes.
    return "|".join(
        forms if pretokenized else [*forms, "&(?:[A-Za-z][A-Za-z0-9]*|#[0-9]+|#[xX][0-9A-Fa-f]+);"]
    )


def span_pattern(native_scripts: Sequence[str], pretokenized: bool = False, letters: str = "") -> str:
    """All spans. A run of letters that are in none of the `native_scripts` is one.

    A sign among the `letters` does not by itself make a word a placeholder or an identifier.
    """

    def unless_letter(sign: str, *forms: str) -> Sequence[str]:
        return () if sign in letters else forms

    any_ = f"[{ALPHANUMERIC}]"
    in_url = (
        '[^\\x00- <>"()\\[\\]«»“”،\u00a0\u3000-\u303f\uff01-\uff20`\u202a-\u202e\u2066-\u2069\ufdd0-\ufdef]'
    )
    stop = " " if pretokenized else ""
    forms = [
        rf"(?:[A-Za-z]{{2,8}}://|(?:www|WWW|Www)\.|mailto:)(?:{in_url}|\({in_url}*\)|\[[a-z0-9_:]*\])*"
        rf"(?:[\p{{L}}\p{{M}}\p{{N}}/=_#%~+}}-]|\({in_url}*\))",
        rf"{any_}[{ALPHANUMERIC}._%+'’-]*@[{ALPHANUMERIC}-]+(?:\.[{ALPHANUMERIC}-]+)+",
        _BETWEEN_PERCENTS,
        f"```[^{stop}`]+```" if pretokenized else "```(?s:.+?)```",
        # Code, with the name of a role before it or the mark of a reference after it.
        rf"(?:(?::[a-z][a-z0-9+-]*)+:|\B)(?:``[^`{stop}](?:`?[^`{stop}])*``|`[^`\s](?:[^`{stop}]*[^`\s])?`)"
        r"(?:__?\b|\B)",
        *unless_letter("`", "`[^` \n]+`"),
        r"@[A-Z][A-Z0-9_]+@",
        # Those of Drupal, Xcode and Laravel. They have no closing sign, so prose may look like them.
        r"%[a-z][a-z0-9_]*[a-z][a-z0-9]",
        rf"\B(?::{_WORD})+(?::\B)?",
        *unless_letter("@", rf"\B@{_WORD}{_PATH}"),
        *unless_letter("!", rf"\B![a-z][A-Za-z0-9_]*{_PATH}"),
        syntax_pattern(pretokenized),
        r"\\[nrt]",
        r"[A-Za-z]:\\[A-Za-z0-9_\\.-]*[A-Za-z0-9_\\]",
        # File names, dotted and underscored identifiers, and calls.
        rf"[A-Za-z0-9_./-]*[{ALPHANUMERIC}_]{{2,}}(?:\.[a-z_][A-Za-z0-9_]+|\.[A-Z]{{3}})+(?:\(\))?",
        *unless_letter("_", rf"(?:{any_}+(?:(?:_+|::){any_}+)+|__[a-z][a-z0-9_]*__|__[A-Z_]+__)(?:\(\))?"),
        r"[A-Za-z][A-Za-z0-9]+\(\)",
        "--[a-z][a-z0-9-]*[a-z0-9]",
        _EMOJI,
    ]
    if native_scripts:
        foreign = rf"[^\P{{L}}{any_script(['Common', *native_scripts])}]"
        word = f"{foreign}(?:{foreign}|[\\p{{M}}0-9ー\u200c])*"
        forms.append(f"{word}(?:[{'' if pretokenized else ' '}'’.·・-]{word})*")
    either = "|".join(forms)
    # Links count the words of tokenised text, so there a span is a whole word.
    return f"[^ \n]*(?:{either})[^ \n]*" if pretokenized else f"{either}|{PROSE}"


def native_scripts_in(pattern: str) -> list[str]:
    """Those that a `span_pattern` was made with."""
    listed = re.search(r"\[\^\\P\{L\}\\p\{Common\}(.+?)\]", pattern)
    return re.findall(r"\w{2,}", listed[1]) if listed else []
