"""The syntax of templates and site generators, which the parsers of HTML and Markdown do not know.

We find it first, and hide it from the parser behind as many harmless characters. So all offsets still hold,
and what was hidden is written again from the original.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import regex

from reorder_tf.formats.documents.pieces import LINE_END, Kind, Piece, has_letters, limited, quoted, scanned

CODE, TEMPLATES = "code", "templates"
BLOCK = "block"  # The name of an atom that is a boundary where it has a line to itself.


class Syntax(NamedTuple):
    """A row of the table. What its pattern finds becomes one piece, or is passed over if it has no `kind`.

    The parser sees the `mask`, and then dots. A `rule` counts the piece as words that were kept.
    """

    pattern: str
    kind: Kind | None
    rule: str = ""
    mask: str = ""
    name: str = ""
    doubt: str = ""


def _between(opening: str, closing: str, stop: str = "") -> str:
    """It gives up at the next `opening`, or else many unclosed ones would each search the whole file."""
    return rf"{opening}(?:(?!{stop or opening})[\s\S])*?{closing}"


def _nested_braces(depth: int) -> str:
    inner = f"|{_nested_braces(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}]++{inner})*+\}}"


BRACES = _nested_braces(5)
BLANK_LINE = r"\n[ \t]*\n"
# The blocks that hold no prose, by their names in any of the template languages.
CODE_BLOCKS = (
    "(?i:highlight|code|code[_-]?block|sourcecode|pre|kbd|mermaid|plantuml|graphviz|goat|chart|katex|math|latex"
    "|comment|schema|javascript|stylesheet|style|script)"
)
_PARENTHESES = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)"


def _code_block(name: str, opening: str, closing: str) -> Syntax:
    """`opening` and `closing` have NAME where the block's name stands."""
    first = opening.replace("NAME", rf"(?P<{name}>{CODE_BLOCKS})(?![\w.-])")
    again, last = (tag.replace("NAME", rf"(?P={name})\b") for tag in (opening, closing))
    return Syntax(_between(first, last, again), Kind.ATOM, CODE, name=BLOCK)


# The first row that matches at a place wins.
SHARED = (
    Syntax(
        r"\A\s*(?P<rule>---|\+\+\+|;;;)[a-z]* *\n(?=(?:\s*#.*\n)*+\s*(?:(?P=rule)|[\[{]|[^\n:=]+[:=]))"
        r"(?:.*\n)*?(?:(?P=rule)|\.\.\.)(?= *$)",
        Kind.BOUNDARY,
        "front matter",
        "# ",
    ),
    Syntax(
        _between(r"<(?P<verbatim>(?i:script|style|pre|code))[\s>]", "</(?P=verbatim)", "<(?P=verbatim)"), None
    ),
    Syntax(_between("<!--", "-->"), None),
    # Hugo
    _code_block("hugo", r"\{\{[<%]\s*NAME", r"\{\{[<%]\s*/\s*NAME\s*[>%]\}\}"),
    Syntax(_between(r"\{\{[<%]", r"[>%]\}\}"), Kind.ATOM, TEMPLATES, name=BLOCK),
    # Handlebars, Mustache and Go, and the values of Liquid, Jinja and Vue
    Syntax(_between(r"\{\{!--", r"--\}\}"), Kind.BOUNDARY, "comments"),
    Syntax(
        _between(r"\{\{[-~ ]*(?:[#/^]|(?:if|else|end|range|with|block|define)\b)", r"\}\}", r"\{\{"),
        Kind.BOUNDARY,
        TEMPLATES,
    ),
    Syntax(_between(r"\{\{", r"\}\}\}?(?:/[\w./#-]*[\w/])?", rf"\{{\{{|{BLANK_LINE}"), Kind.ATOM, TEMPLATES),
    # Liquid, Jinja, Django and Twig
    _code_block("liquid", r"\{%-?\s*NAME", r"\{%-?\s*endNAME\s*-?%\}"),
    Syntax(
        _between(
            r"\{%\s*(?:link|post_url|url|static|include|render|t|trans|translate|cite|now)\s",
            r"(?<!-)%\}",
            r"\{%",
        ),
        Kind.ATOM,
        TEMPLATES,
        name=BLOCK,
    ),
    Syntax(_between(r"\{%", r"%\}"), Kind.BOUNDARY, TEMPLATES),
    Syntax(_between(r"\{#", r"#\}"), Kind.BOUNDARY, "comments"),
    # ERB, EJS, JSP and ASP
    Syntax(_between("<%[=:]", r"(?<!\bdo\s*(?:\|[\w, ]*\|\s*)?-?)%>", "<%"), Kind.ATOM, TEMPLATES),
    Syntax(_between("<%", "%>"), Kind.BOUNDARY, TEMPLATES),
    # PHP, which may leave its last tag open, and Blade
    Syntax(_between(r"<\?(?:=|php\s+(?:echo|print)\b)", r"\?>", r"<\?"), Kind.ATOM, TEMPLATES),
    Syntax(r"<\?(?:php\b|[=\s])[\s\S]*?(?:\?>|\Z)", Kind.BOUNDARY, TEMPLATES),
    Syntax(_between(r"\B@php\s", r"@endphp\b"), Kind.BOUNDARY, TEMPLATES),
    Syntax(_between(r"\{!!", r"!!\}"), Kind.ATOM, TEMPLATES),
    Syntax(
        rf"\B@(?:(?:(?:else)?if|unless|for|foreach|forelse|while|section|extends|include|yield)"
        rf" ?{_PARENTHESES}"
        r"|(?:else|csrf|end(?:if|unless|for|foreach|forelse|while|section))\b)",
        Kind.BOUNDARY,
        TEMPLATES,
    ),
    # FreeMarker
    Syntax(r"</?[#@]\w(?:[^<>()]|" + _PARENTHESES + ")*+>", Kind.BOUNDARY, TEMPLATES),
    # Svelte and Smarty, the attribute lists of Markdown, and any other value in braces
    Syntax(r"\\?\{(?: ?[#/:.]|(?:if|else|elseif|foreach)\b)[^{}\n]*\}", Kind.BOUNDARY, TEMPLATES),
    Syntax(r"[$#%]?\{[^{}<>\n]*\}", Kind.ATOM, TEMPLATES),
)

# The tags that may enclose a body of any kind: those of Hugo's shortcodes, and of Liquid's blocks.
_BLOCK_TAG = re.compile(r"(?:\{\{[<%]\s*(?P<end>/)?\s*|\{%-?\s*(?P<end2>end)?)(?P<name>\w[\w./-]*)")
_HOLDS_PROSE = re.compile(r"\{\{%|\{%-?\s*(?:if|unless|for|case|block|with|macro|trans|blocktrans\w*)\b")
_NAMES_A_LANGUAGE = re.compile(r"""\blang(?:uage)?=(?!.*\btext=true)""")
_NOT_PROSE = re.compile(r"`[^`\n]*`|<[^<>\n]*>|\]\([^()\n]*\)")
_LIKE_CODE = re.compile(r"(?m)[;{}] *$|\w ?[:=]= ?\w| = |[-=]>|\w\(\w*\)|^\s*\$ ")
_LIKE_PROSE = regex.compile(r"\A[\W\d_]*(?:\p{Lu}\p{Ll}++(?!-)|\p{Lo})|\p{L}{2}\p{Sentence_Terminal}(?:\s|$)")
_QUOTED_PROSE = regex.compile(
    r"""(?:\b(?:title|subtitle|label|caption|alt|text|header|summary)=["'](?!\p{Ll}\S*["'])"""
    r"""|["'](?=\p{Lu}\p{Ll}+ \p{L}))"""
    r"""(\p{L}[^"]+)["']|^\{[-+=~>]*(\p{L}+(?:,? \p{L}+){2,})[-+=~<.]*\}"""
    r"|<\w[^<>]*+>\s*+(\p{L}{2}[\p{L} ,.!?']*+)(?=[<{])"
)
_LINE_BEFORE, _LINE_AFTER = regex.compile(r"(?m)(?<=^[ \t>]*)"), regex.compile(r"(?m)[ \t\r]*$")
# What remains of syntax that no row knows, or that is not closed.
_UNKNOWN = re.compile(
    r"(?<!\\)(?:[{}]|<[%?#@]|[%?]>|\]\(|\[[\[%]|\]\]|\*\*\w|<\w+ [\w:@.-]+=|\^\[|^\^|\^$"
    r"|\B(?:[:#]\w+|@\w*)[\[(]|\B@\w+\.\w|\B`|`\B|%%\w|\*\|\w|\[\w+ [\w-]+=|\[/\w+\])"
)


def reads_as_prose(text: str) -> bool:
    """Whether it begins or ends as a sentence does, and has none of the signs of code."""
    words = _NOT_PROSE.sub(" ", text)
    return bool(_LIKE_PROSE.search(words)) and not _LIKE_CODE.search(words)


class Span(NamedTuple):
    """A place in the text that a row of the table has found."""

    start: int
    end: int
    syntax: Syntax


class SyntaxTable:
    """Rows of syntax, compiled into one search."""

    def __init__(self, *rows: Syntax) -> None:
        self._rows = rows
        either = "|".join(f"(?:{row.pattern})(?P<row{number}>)" for number, row in enumerate(rows))
        # Trying the rows only at a sign or a line's start makes the search several times as fast.
        self._pattern = regex.compile(rf"(?:^|(?=[^\w\s,.]))(?:{either})", regex.MULTILINE)

    def spans(self, text: str) -> Iterator[Span]:
        """All that the rows find in a text whose lines end in LF."""
        for found in limited(self._pattern.finditer(text)):
            if (row := self._rows[int(found.lastgroup.removeprefix("row"))]).kind:
                yield Span(found.start(), found.end(), row)


class MaskedText:
    """The `original` text, and the `masked` text of the same length that a parser should read."""

    def __init__(self, text: str, table: SyntaxTable, first_line: int = 1) -> None:
        self.original, self._first_line = text, first_line
        self._line_starts = [found.end() for found in limited(LINE_END.finditer(text))]
        with_line_feeds = text.replace("\r\n", " \n").replace("\r", "\n")
        spans = _with_blocks(with_line_feeds, list(table.spans(with_line_feeds)))
        self.spans = [_in_context(with_line_feeds, span) for span in spans]
        parts, end = [], 0
        for span in self.spans:
            size = span.end - span.start
            parts += [text[end : span.start], span.syntax.mask.ljust(size, ".")[:size]]
            end = span.end
        self.masked = "".join([*parts, text[end:]])

    def line(self, offset: int) -> int:
        """The number of the line that holds this character."""
        return self._first_line + bisect_right(self._line_starts, offset)

    def after_span(self, offset: int) -> int:
        """The offset, or the end of the span that it would cut, as a parser does after the mask "# "."""
        at = bisect_right(self.spans, offset, key=lambda span: span.end)
        return self.spans[at].end if at < len(self.spans) and self.spans[at].start < offset else offset

    def piece(self, kind: Kind, start: int, end: int, name: str = "", rule: str = "") -> Piece:
        """These characters as one piece. If a `rule` keeps them, they count as its text."""
        raw = self.original[start:end]
        return Piece(kind, (raw,), raw if rule else "", name, self.line(start), rule)

    def pieces(self, start: int, end: int, read: Callable[[int, int], Iterable[Piece]]) -> Iterator[Piece]:
        """A piece for each span among these characters, and what `read` makes of the rest."""
        at = bisect_right(self.spans, start, key=lambda span: span.end)
        while at < len(self.spans) and (span := self.spans[at]).start < end:
            if start < span.start:
                yield from read(start, span.start)
            row = span.syntax
            piece = self.piece(row.kind or Kind.ATOM, span.start, span.end, row.name, row.rule)
            yield replace(piece, doubt=row.doubt)
            start, at = span.end, at + 1
        if start < end:
            yield from read(start, end)

    def prose(
        self, start: int, end: int, syntax: re.Pattern[str], decode: Callable[[str], str]
    ) -> Iterator[Piece]:
        """What the parser took for text, cut at the spans and at `syntax`. Unknown syntax gets a doubt."""

        def read(start: int, end: int) -> Iterator[Piece]:
            for piece in scanned(self.original[start:end], syntax, decode, self.line(start)):
                sign = piece.kind is Kind.TEXT and _UNKNOWN.search(piece.source[0])
                yield with_unknown_syntax(piece, piece.source[0][sign.start() :]) if sign else piece

        return self.pieces(start, end, read)


def with_unknown_syntax(piece: Piece, syntax: str) -> Piece:
    """The piece, with a doubt that keeps its passage from being translated."""
    return replace(piece, doubt=f"{quoted(syntax)} may be syntax that we do not know")


def _with_blocks(text: str, spans: list[Span]) -> list[Span]:
    """Pairs the tags of blocks. A body that may be code becomes one span with its two tags."""
    tags = [span.syntax.rule == TEMPLATES and _BLOCK_TAG.match(text, span.start) for span in spans]
    closed = {tag["name"] for tag in tags if tag and (tag["end"] or tag["end2"])}
    found: list[Span] = []
    opened: list[tuple[str, int, list[str]]] = []  # A block's name, its place in `found`, and its bare text.
    depths: Counter[str] = Counter()
    for span, tag in zip(spans, tags, strict=True):
        if opened:
            opened[-1][2].append(text[found[-1].end : span.start])
        found.append(span)
        if not tag or tag["name"] not in closed or text.endswith(("/>}}", "/%}}"), 0, span.end):
            continue
        found[-1] = span._replace(syntax=span.syntax._replace(kind=Kind.BOUNDARY))
        if not (tag["end"] or tag["end2"]):
            opened.append((tag["name"], len(found) - 1, []))
            depths[tag["name"]] += 1
            continue
        while depths[tag["name"]]:
            name, at, bare = opened.pop()
            depths[name] -= 1
            if name == tag["name"]:
                if block := _kept_block(text, found[at:], " ".join(bare)):
                    found[at:] = [block]
                break
    return found


def _kept_block(text: str, spans: list[Span], bare: str) -> Span | None:
    """The whole block as one span, unless its words are surely prose. `bare` is its text without spans."""
    start, end = spans[0].start, spans[-1].end
    if _NAMES_A_LANGUAGE.search(text, start, spans[0].end):
        return Span(start, end, Syntax("", Kind.ATOM, CODE, name=BLOCK))
    if _HOLDS_PROSE.match(text, start) or reads_as_prose(bare):
        return None
    if has_letters(_NOT_PROSE.sub("", bare)):
        doubt = f"the body of {quoted(text[start : spans[0].end])} may be code"
        return Span(start, end, Syntax("", Kind.ATOM, CODE, name=BLOCK, doubt=doubt))
    # It has no words of its own. Around a word of code in a sentence, it must not cut that sentence.
    is_inline = len(spans) == 2 and "<" not in bare and "\n" not in bare
    return Span(start, end, Syntax("", Kind.ATOM, CODE, name=BLOCK)) if is_inline else None


def _in_context(text: str, span: Span) -> Span:
    """A block's tag that has its line to itself ends the passage. Prose inside a tag is reported."""
    row = span.syntax
    if row.name == BLOCK and _LINE_BEFORE.match(text, span.start) and _LINE_AFTER.match(text, span.end):
        row = row._replace(kind=Kind.BOUNDARY)
    if row.rule == TEMPLATES and (words := _QUOTED_PROSE.search(text[span.start : span.end])):
        row = row._replace(doubt=f"{quoted(words[words.lastindex])} stands inside a template's tag")
    return span._replace(syntax=row)
