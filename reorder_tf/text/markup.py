"""Markup that only its context tells from prose: paired marks, leading marks and runs of placeholders.

No model learns from these rules, so every export has today's. Each is one pass over masked text, and a span
that it finds takes in the marks that it covers. graph/ops/text.py runs them in the graph.
"""

from functools import cache
from typing import NamedTuple

from reorder_tf.text.spans import ALPHANUMERIC, BLOCK, CLOSE, CUT, OPEN, VALUE

_TEXT = ""
_Form = tuple[tuple[str, str], ...]  # Patterns that follow one another, and the mark that each gets.


class Rule(NamedTuple):
    """The groups of an RE2 `pattern` cover all that it matches. The graph can refer to nine of them."""

    pattern: str
    marks: tuple[str, ...]  # For each group. One without a mark stays text.


def _rule(*forms: _Form) -> Rule:
    pattern = "|".join("".join(f"({part})" for part, _ in form) for form in forms)
    return Rule(pattern, tuple(mark for form in forms for _, mark in form))


def _any(mark: str, *patterns: str) -> _Form:
    return (("|".join(patterns), mark),)


def _pair(opening: str, inside: str, closing: str) -> _Form:
    return (opening, OPEN), (inside, _TEXT), (closing, CLOSE)


def _hugged(sign: str) -> str:
    """Text without `sign`, and with no space at either end."""
    edge = rf"[^{sign}{BLOCK}\s\pZ]"
    return f"{edge}(?:[^{sign}{BLOCK}]*{edge})?"


_TARGET = r"\]\((?:[^()\n]|\([^()\n]*\))*\)"
# Markdown's links and images, and Apple's ^[…](inflect: true).
_LINKS = _rule(_any(VALUE, rf"!?\[{_TARGET}"), _pair(r"[!^]?\[", r"(?:[^\[\]]|\[[^\[\]]*\])+", _TARGET))
# Of reStructuredText. Other roles and references name something, and are code.
_TITLES = _rule(
    _pair(r"\B`", _hugged("`"), r"\s+<[^<>`]+>`__?"),
    _pair(r"(?::\w+)?:(?:any|doc|download|numref|pep|ref|rfc|term):`", _hugged("`"), r"\s+<[^<>`]+>`"),
    _pair(":(?:dfn|emphasis|guilabel|strong):`", _hugged("`"), "`"),
)

_TAG = r"[A-Za-z][\w-]*"
_BBCODE_AND_REFERENCES = _rule(
    _any(
        VALUE,
        r"\\[\\`*_\[\]#|~]",
        r"(?i:\[(?:code|img)(?:=[^\]]*)?\](?s:.*?)\[/(?:code|img)\])",
        rf"\[{_TAG}\]{VALUE}\[/{_TAG}\]",
        r"\[\[[^\[\]]+\]\]|\[[^\[\]]+\]\[\]",  # Their text is their target.
        r"\[[^\[\]\s]+\]_\b",
        r"[\w:.-]*\[[^\[\]\s]+\[[^\[\]\s]+\]\]",  # Optional parts, as in HH:MM[:ss[.uuu]].
        r"\B\|[A-Za-z](?:[\w .-]*\w)?\|(?:__?\b|\B)",
    ),
    _any(
        OPEN,
        r"\[(?i:[bius]|center|em|list|quote|spoiler|strike|strong|su[bp])\]",
        rf"\[{_TAG}(?: [\w-]+)?=[^\[\]]*\]",
    ),
    _any(CLOSE, rf"\[/{_TAG}\]"),
    _pair(rf"\[{_TAG}\]", r"[^\[\]]*", rf"\[/{_TAG}\]"),
)
_FOOTNOTE = rf"\[(?:\^[^\[\]]+|{VALUE})\]:"  # The ^1 of [^1] is a span already.
_LEADING = rf"#{{1,6}}|[-*+•]|>+|(?:[0-9]{{1,3}}|#)[.)]|\[[ xX]\]|{_FOOTNOTE}|\.\. [\w-]+::"
_BLOCKS = _rule(
    _any(
        BLOCK,
        rf"(?m:^[ \t]*(?:(?:{_LEADING})[ \t]+)+(?:\[![A-Z]+\])?)",
        rf"(?m:^\[[^\[\]]+\]: +{VALUE})",
        r"(?m: ?::\r?$| #+\r?$)",
        r"(?:^|\|)[\[\]](?:-?[0-9]+|-Inf|\*), ?(?:-?[0-9]+|\+?Inf|\*)[\[\]]",  # Of a plural form.
        r"\||\[\*\]",
    )
)
_BRACKETED = rf"[^\[\]{BLOCK}]"
_BRACKETS = _rule(
    _pair(r"!?\[", rf"{_BRACKETED}*\pL{_BRACKETED}*", rf"\]\[{_BRACKETED}+\]"),
    # A name, a token such as [user:name], a footnote mark, or anything without letters.
    _any(VALUE, rf"\[(?:[a-z_^!][\w:.-]*|[A-Z][A-Z0-9_]*|[^\[\]\pL{OPEN}-{BLOCK}]*)\]"),
    _pair(r"\[", f"{_BRACKETED}+", r"\]"),
)
_EMPHASIS = _rule(
    _pair(r"\*\*", _hugged("*"), r"\*\*"),
    _pair(r"\B\*", _hugged("*"), r"\*\B"),
    _pair(r"\b_{1,3}", _hugged("_"), r"_{1,3}\b"),
)
_ISOLATES, _POPS, _DIRECTIONS = "\u202a\u202b\u202d\u202e\u2066-\u2068", "\u202c\u2069", "\u061c\u200e\u200f"
_BIDI_AND_DELETIONS = _rule(
    _any(VALUE, f"[{_ISOLATES}]{VALUE}+[{_POPS}]", f"[{_DIRECTIONS}]{VALUE}+[{_DIRECTIONS}]"),
    _pair(f"[{_ISOLATES}]|^[{_DIRECTIONS}]", f"[^{_ISOLATES}{_POPS}]+", f"[{_POPS}]|[{_DIRECTIONS}]$"),
    _pair("~~", _hugged("~"), "~~"),
)

_CURRENCY = r"(?:\b[A-Z]{1,2}\$|\p{Sc})"
_PART = rf"_*(?:{VALUE}|<{VALUE}>)(?:\({VALUE}\))?_*"
_GLUE = rf"[-–.,:;/\\+*×=@#?&~^]{{0,3}}|[A-Za-z]|\pZ?{_CURRENCY}\pZ?|\pZ[×x/]\pZ"
_RUNS = _rule(
    _any(_TEXT, r"\p{Nd}\pZ?\p{Sc}", rf"{_CURRENCY}\pZ?[-−.]?\p{{Nd}}"),  # These belong to a number.
    _any(
        VALUE,
        rf"(?:[-+−]?{_CURRENCY}\pZ?|[#@]|\bv|\b(?:[0-9]+[.:/x])+)?{_PART}(?:(?:{_GLUE}){_PART})*"
        rf"(?:(?:[.:/][0-9]+)+|%|°[CF]?|\pZ?{_CURRENCY}\B)?",
        rf"\({_CURRENCY}\)|{_CURRENCY}",
        "[×÷§←-⇿∀-∑∓-⋿]",  # Few corpora teach arrows and operators.
        rf"\b_+[{ALPHANUMERIC}]+_*|[{ALPHANUMERIC}]+_+\b",
    ),
)

# A rule that is given twice finds a pair inside a pair.
BEFORE_SPANS = (_LINKS, _LINKS, _TITLES)
_AFTER_SPANS = (
    _BBCODE_AND_REFERENCES,
    _BLOCKS,
    _BRACKETS,
    *(_EMPHASIS, _BIDI_AND_DELETIONS) * 2,
    _RUNS,
)
_AS_WRITTEN = {"|": r"\|", "*": r"\*", "~": "~", "_": "_"}  # In the patterns above.

# These classify a span that has been found.
TAG = r"(?s)<.*>|\[/?[A-Za-z].*\]"  # Any other paired mark must hug its words.
STANDS_APART = r"(?s)[`*~|].*|.*[`*~|]_*|_+|\[.*\]_"  # It is not read as markup if it touches a word.


@cache
def after_spans(letters: str) -> tuple[Rule, ...]:
    """A sign that is among a language's `letters` marks nothing."""

    def without_letters(pattern: str) -> str:
        for sign in _AS_WRITTEN.keys() & set(letters):
            pattern = pattern.replace(_AS_WRITTEN[sign], CUT)  # Which no text holds yet.
        return pattern

    return tuple(Rule(without_letters(pattern), marks) for pattern, marks in _AFTER_SPANS)
