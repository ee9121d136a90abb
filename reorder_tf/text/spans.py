"""Protected spans: text that is never translated, and reaches the output byte for byte.

Spans are found before any normalising, and a mark stands in for each until the text is split into words.
"""

from collections.abc import Sequence

from reorder_tf.text.scripts import any_script

# Marks are noncharacters. One that the input holds is itself a span, so none can be mistaken.
VALUE, OPEN, CLOSE, BLOCK = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
CUT, JOIN, MAYBE_CUT, CAPITAL, INNER_SPACE = "\ufdd4", "\ufdd5", "\ufdd6", "\ufdd7", "\ufdd8"
SPAN_MARK = f"[{VALUE}-{BLOCK}]"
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
BLOCK_TAG = rf"(?i:</?(?:{_BLOCKS})(?:[ \t\r\n/](?s:.*))?>)"
# Spans that are filled or read by position, and so must keep their order.
ORDERED = r"%[^($<{]*[A-Za-z@]|\{(?:[:!][^}]*)?\}|[{}]|(?s:.*[<>].*)"

# Literal ranges keep RE2's program small. They hold the alphabets that are written with spaces.
_ALPHANUMERIC = "A-Za-z0-9À-ÖØ-öø-ɏ\u0300-\u036fΆ-ԯא-תء-يٮ-ۓ۰-۹\u0900-\u0963\u0966-\u0dffḀ-ỿ"
_PICTURE = "[^\\P{So}°]|[\U0001f000-\U0001faff]|[#*0-9]\ufe0f?\u20e3|[^\\x00-\\x7f]\ufe0f"
_EMOJI = f"(?:{_PICTURE})(?:{_PICTURE}|[\\p{{M}}\u200d\U000e0020-\U000e007f])*"
_PRINTF = (
    r"%(?:[0-9]+\$|\([^()% \n]*\)|<[A-Za-z0-9_]+>)?[-+#0]*(?:[0-9]+|\*)?(?:\.(?:[0-9]+|\*))?"
    r"(?:(?:hh?|ll?|[Lzjt])[diouxXfg]|[A-Za-z@])"
)


def syntax_pattern(pretokenized: bool = False) -> str:
    """Placeholders, tags and entities: what a program will read."""
    stop = " " if pretokenized else ""
    braces = rf"\{{[^{{}}{stop}]*\}}"
    for _ in range(3):
        braces = rf"\{{(?:[^{{}}{stop}]|{braces})*\}}"
    attributes = "" if pretokenized else r"(?:[ \t\r\n](?:\"[^\"<]*\"|'[^'<]*'|[^<>])*)?"
    forms = [
        "%%",
        "%[A-Z][A-Z0-9_]+%",
        f"[$#%]?{braces}",
        _PRINTF,
        "%L?[0-9]+",
        rf"\$[A-Za-z_][A-Za-z0-9_]*(?:\([^(){stop}\n]*\)|\$)?",
        f"</?(?:{_NAME}|[0-9]+){attributes}/?>",
        f"<[!?%][^<>{stop}]*>",
    ]
    # Tokenised text escapes its own apostrophes and quotes.
    return "|".join(
        forms if pretokenized else [*forms, "&(?:[A-Za-z][A-Za-z0-9]*|#[0-9]+|#[xX][0-9A-Fa-f]+);"]
    )


def span_pattern(native_scripts: Sequence[str], pretokenized: bool = False) -> str:
    """All spans. A run of letters that are in none of the `native_scripts` is one."""
    any_ = f"[{_ALPHANUMERIC}]"
    in_url = '[^\\x00- <>"()«»“”،\u00a0\u3000-\u303f\uff01-\uff20]'
    forms = [
        rf"(?:[A-Za-z]{{2,8}}://|(?:www|WWW|Www)\.|mailto:)(?:{in_url}|\({in_url}*\))*"
        rf"(?:[\p{{L}}\p{{M}}\p{{N}}/=_#%~+}}-]|\({in_url}*\))",
        rf"{any_}[{_ALPHANUMERIC}._%+'’-]*@[{_ALPHANUMERIC}-]+(?:\.[{_ALPHANUMERIC}-]+)+",
        syntax_pattern(pretokenized),
        "`[^` \n]+`",
        r"\\[nrt]",
        r"[A-Za-z]:\\[A-Za-z0-9_\\.-]*[A-Za-z0-9_\\]",
        # File names, dotted and underscored identifiers, and calls.
        rf"[A-Za-z0-9_./-]*[{_ALPHANUMERIC}_]{{2,}}(?:\.[a-z_][A-Za-z0-9_]+|\.[A-Z]{{3}})+(?:\(\))?",
        rf"{any_}*(?:_+{any_}+)+_*(?:\(\))?",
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
    return f"[^ \n]*(?:{either})[^ \n]*" if pretokenized else either
