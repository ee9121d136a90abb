"""The rows that Markdown adds to the table of templates: the blocks of MkDocs, Docusaurus and others.

A mask can make a line a heading ("# "), so that its title is translated apart from the lines around it.
It can also make the line a list item ("- "), so that an indented body is read as prose and not as code.
"""

from reorder_tf.formats.documents.cutting import COMPONENT, ICONS
from reorder_tf.formats.documents.pieces import Kind
from reorder_tf.formats.documents.templates import (
    BLANK_LINE,
    BLOCK,
    BRACES,
    CODE,
    CODE_BLOCKS,
    SHARED,
    TEMPLATES,
    Syntax,
    SyntaxTable,
)

# The names of the pieces that the reader treats apart.
ATTRIBUTES, DEFINITION, HTML, MODULE = "attributes", "definition", "HTML", "module"

_LINE = r"^[ \t>]*+\K"  # What follows begins a line, after any indent and marks of quotation.
_ITEM = r"(?<=^[ \t>]{0,40}(?:(?:[-*+:]|\d+\.) +)?)"  # Or it follows the mark of a list's item.
_CLASSES = "(?: inline| end| annotate)*"
_RAW = r"(?:\{%-? (?:end)?raw -?%\})?"  # Liquid takes these away before Markdown is read.
_END = r"(?=[ \t]*$)"
_OPTIONS = r"(?:\n[ \t]{4,}(?:[\w-]+:|- ).*)*"  # Indented YAML.
_CALLOUT = (
    "(?i:note|tip|info|warning|danger|caution|important|success|secondary|details|example|question|hint)"
)
# After a blank line, it must go on as a tag does.
_TAG_LINE_END = rf"(?:(?!{BLANK_LINE})\n|\n\s*+(?=[\w-]+=|\{{|/?>))"
_TAG_REST = rf"""(?:\s(?:[^<>{{}}"'\n]++|"[^"]*"|'[^'\n]*'|{BRACES}|{_TAG_LINE_END})*+)?"""
_JSX_NAME = r"(?:[A-Z][A-Z0-9]*[a-z][\w.]*|[A-Za-z]+\.\w+|(?=>))"
_HTML_TAG = rf"</?(?!pre\b|script\b|style\b)[a-z][\w-]*{_TAG_REST}/?>"


def _marker(pattern: str, mask: str = "# ", rule: str = "", name: str = "") -> Syntax:
    return Syntax(_LINE + pattern, Kind.BOUNDARY, rule, mask, name)


_CODE = (
    # A fence inside a fence does not close it if it is indented further. Nor does one after its block's end.
    Syntax(
        r"^(?P<indent>(?P<nested> {4})?+[ \t>]*+)(?P<item>(?:[-*+:]|\d+[.)]) +)?\K"
        rf"{_RAW}(?P<fence>`{{3,}}+(?!.*`)|~{{3,}}+).*\n(?:(?(nested)(?!\n\S)).*\n)*?"
        rf"(?(item)|(?!(?P=indent)[ \t]{{4}}))[ \t>]*{_RAW}(?P=fence)[`~]*{_RAW}{_END}",
        Kind.BOUNDARY,
        CODE,
        "# ",
    ),
    Syntax(
        _LINE + r"(?:`{3,}+(?!.*`)|~~~)[\s\S]*",
        Kind.BOUNDARY,
        CODE,
        "# ",
        doubt="its code fence is never closed",
    ),
    # The containers of several dialects, if their name says that they hold code
    _marker(
        rf"(?P<container>:{{3,}}+|/{{3,}}+) *(?:html *\| *|\{{)?{CODE_BLOCKS}(?![\w-]).*\n"
        r"(?:(?![ \t>]*(?P=container)).*\n)*+[ \t>]*(?P=container)",
        rule=CODE,
    ),
    # Code within a line, formulas and escapes, in which no other row may match
    Syntax(rf"(?P<ticks>`++)(?:[^`\n]++|(?!{BLANK_LINE})\n|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)|`++", None),
    Syntax(r"\$\$[^$]*\$\$|\$[^\s$][^$\n]*+(?<! )\$(?!\w)", None),  # The parser finds these formulas.
    Syntax(r"\\\((?:\w|[^\n\\^_=+]{0,80}+(?!\\\))[\\^_=+].{0,300}?)\\\)", Kind.ATOM, "formulas"),
    _marker(r"\\\[ *\n(?:(?!\\\[)[\s\S])*?\\\]", rule="formulas"),
    _marker(rf"\\\[.*?[\\^_=].*\\\]{_END}", rule="formulas"),
    _marker(
        r"\\begin\{(?P<math>[\w*]+)\}(?:(?!\\begin\{(?P=math)\})[\s\S])*?\\end\{(?P=math)\}", rule="formulas"
    ),
    Syntax(r"\\(?!\{#)[!-/:-@\[-`{-~]", None),
)

_BLOCKS = (
    # MkDocs: admonitions, tabs, abbreviations, snippets, keys, and metadata without a fence
    Syntax(
        rf"""(?=[!?=]){_ITEM}(?:!!!|\?\?\?\+?|===[+!]*)[\w \t-]*+"(?=.*"{_END})""", Kind.BOUNDARY, mask="- # "
    ),
    Syntax(rf'''"{_END}(?<={_ITEM}(?:!!!|\?\?\?|===)[^"\n]*".*")''', Kind.BOUNDARY),
    Syntax(rf"(?=[!?]){_ITEM}(?:!!!|\?\?\?\+?)[ \t]*\w[\w-]*{_CLASSES}{_END}", Kind.BOUNDARY, mask="- # "),
    Syntax(
        rf"(?=[!?]){_ITEM}(?:!!!|\?\?\?\+?)[ \t]*\w.*",
        Kind.BOUNDARY,
        "markers",
        "- # ",
        doubt="its title is not in quotes",
    ),
    _marker(r"/{3,} *(?!html\b)[\w-]+ *\|(?! *[<>^#])"),
    _marker(rf"/{{3,}}(?: *[\w-]+.*{_OPTIONS}|{_END})"),
    _marker(r"\*\[[^\]\n]+\]:"),
    _marker(r"-+8<-+ *\n(?:.+\n)*?[ \t]*-+8<-+", rule=TEMPLATES),
    _marker(r";?-+8<-.*", rule=TEMPLATES),
    _marker(rf"\[(?:TOC|toc)\]{_END}"),
    Syntax(r"""(?<![\w+])\+\+(?:[\w-]+|"[^"\n]+")(?:\+(?:[\w-]+|"[^"\n]+"))*\+\+""", Kind.ATOM, CODE),
    Syntax(
        r"\A(?:(?:title|description|summary|template|authors?|date):|% ).*(?:\n.*\S.*)*",
        Kind.BOUNDARY,
        "front matter",
        "# ",
    ),
    # The containers of Docusaurus, VuePress, Pandoc and MyST, and the references of mkdocstrings
    _marker(rf":{{3,}}[\w-]+\[(?=.*\](?:\{{.*\}})?{_END})"),
    Syntax(rf"\](?:\{{[^{{}}\n]*\}})?{_END}(?<=^[ \t>]*:{{3,}}[\w-]+\[.*)", Kind.BOUNDARY),
    _marker(rf":{{3,}} *{_CALLOUT}(?= +[^\s{{])"),
    _marker(rf":{{3,}}(?: +\w+\..*{_OPTIONS}|[^\s]*(?:\n:[\w-]+:.*)+| *[\w-]* *(?:\{{.*\}})?{_END})"),
    # The callouts of GitHub and Obsidian, and Obsidian's comments and names of blocks
    Syntax(r"(?<!\S)%%(?!%)[^%]*\w[^%]*+%%", Kind.ATOM, "comments", name=BLOCK),
    Syntax(r"^[ \t]*(?:(?:[-*+]|\d+\.) +)?>[ \t>]*\K\[![\w|-]+\][+-]?", Kind.BOUNDARY, mask="# "),
    Syntax(rf"(?<= )\^[\w-]+{_END}", Kind.BOUNDARY),
    # Definition lists, and the addresses of labelled links, which most parsers take even after a paragraph
    _marker(r"(?::|(?<= )~)(?=[ \t]+\S)", "-"),
    _marker(
        r"""\[[^\]\n^][^\]\n]*\]:[ \t]*(?:\{[{%].*?[%}]\}|\S)++(?:[ \t]*\n?[ \t]+["'(].*["')])?""" + _END,
        rule="addresses and symbols",
        name=DEFINITION,
    ),
    # Python-Markdown and kramdown allow a space between a link's text and its label
    Syntax(
        r"(?<!\])\[[^\[\]\n]{2,}\] ?\s\[[^\[\]\n^]+\](?![(\[:])",
        Kind.ATOM,
        "addresses and symbols",
        doubt="its brackets may be one link or two",
    ),
    # An address in angle brackets that a template makes
    Syntax(r"<\{[{%][^{}\n]*[%}]\}[^\s<>]*>", Kind.ATOM, TEMPLATES),
    # kramdown
    Syntax(r"\{::(?:comment|nomarkdown)[^{}]*(?<!/)\}(?:(?!\{::)[\s\S])*?\{:/\w*\}", Kind.BOUNDARY, CODE),
    Syntax(r"(?<=[)\]*_`:])\{(?::| ?[.#]| ?[\w-]+=)[^{}\n]*\}", Kind.ATOM, name=ATTRIBUTES),
    Syntax(rf"\{{ ?[\w-]+=[^{{}}\n]*\}}{_END}", Kind.BOUNDARY),
    _marker(rf"\^{_END}", "#"),
    # CommonMark would take a line that begins with a comment for HTML, and other parsers do not
    Syntax(rf"(?=<){_ITEM}<!--(?:(?!<!--|-->).)*-->(?= *[^\s<])", Kind.BOUNDARY),
    # An element that asks for its content to be read as Markdown
    _marker(rf"(?=<[^<>]*\smarkdown\b){_HTML_TAG}{_END}", name=HTML),
    Syntax(rf"{_LINE}(?=<[^<>]*\smarkdown\b){_HTML_TAG}", Kind.BOUNDARY, name=HTML),
)

_EXPRESSION = Syntax(
    rf"(?:(?<=\w=)|(?=\{{`)){BRACES}", Kind.ATOM
)  # An attribute's value, or a template string.
_JSX = (
    # Imports and exports, which go on past a blank line while they are indented
    Syntax(
        r"""^(?:import\s(?:[\w\s,*]|\{[^{}]*\}){0,500}?(?:\bfrom\s*)?["']"""
        r"|export\s+(?:default|const|let|var|function|async|class)\s|export\s+[{*])"
        r".*(?:\n.*\S.*|(?:\n[ \t]*)+\n(?:[ \t]+\S|[})\]]).*)*",
        Kind.BOUNDARY,
        CODE,
        "# ",
        MODULE,
    ),
    # Components: those that hold code, a tag with a line to itself, and the tags within a sentence
    Syntax(
        rf"<(?P<component>Code|CodeBlock|Mermaid|Math|Kbd|Pre){_TAG_REST}(?<!/)>"
        r"(?:(?!<(?P=component)\b)[\s\S])*?</(?P=component)>",
        Kind.ATOM,
        CODE,
        name=BLOCK,
    ),
    Syntax(rf"<Icon{_TAG_REST}>\s*\w+\s*</Icon>", Kind.ATOM, ICONS),
    _marker(rf"</?{_JSX_NAME}{_TAG_REST}/?>{_END}", rule=TEMPLATES),
    Syntax(rf"<{_JSX_NAME}{_TAG_REST}/?(?<=/)>", Kind.ATOM, TEMPLATES),
    Syntax(rf"<{_JSX_NAME}{_TAG_REST}>", Kind.OPEN, TEMPLATES, name=COMPONENT),
    Syntax(rf"</{_JSX_NAME}>", Kind.CLOSE, name=COMPONENT),
    _EXPRESSION,
)

# In MDX, the content of every element is Markdown.
_MDX_TAGS = (_marker(_HTML_TAG + _END, name=HTML), Syntax(_LINE + _HTML_TAG, Kind.BOUNDARY, name=HTML))

_OTHERS = (
    # Lines in braces, and lines that begin with marks which no row above knows
    Syntax(rf"{_LINE}(?=\{{[^{{%#]){BRACES}{_END}", Kind.BOUNDARY, TEMPLATES),
    Syntax(
        _ITEM + r"(?:(?P<thrice>[=+^<])(?P=thrice){2}|(?P<twice>[:/%@;&])(?P=twice)|!\w|\.\. ).*\p{L}.*",
        Kind.BOUNDARY,
        "markers",
        doubt="its line begins with a mark that we do not know",
    ),
)

TABLE = SyntaxTable(*_CODE, *_BLOCKS, *_JSX, *_OTHERS, *SHARED)
MDX_TABLE = SyntaxTable(*_CODE, *_BLOCKS, *_JSX, *_OTHERS, *SHARED, *_MDX_TAGS)
TAG_TABLE = SyntaxTable(_EXPRESSION, *SHARED)  # For the inside of a tag that a row named HTML has hidden.
