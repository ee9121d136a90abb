"""Independent readers of documents: libxml2, markdown-it-py, mammoth, python-docx, pysubs2 and Chromium.

Each gives HTML, whose structure and text are compared.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import lxml.html

from reorder_tf.formats.filling.fill import fill
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.messages.search import Answer, Search
from reorder_tf.formats.placeholders import without_placeholders
from reorder_tf.formats.xml_files import Element

_INLINE = "a abbr b big cite code del dfn em font i img input ins kbd mark q s samp small span strong sub sup"
_KEPT = "script style pre code kbd samp var textarea svg math"
_TRANSLATED = (
    "alt title placeholder aria-label aria-description aria-placeholder aria-valuetext label content value "
    "lang xml:lang dir charset"
)
_IN_CHROMIUM = """text => new Promise(done => {
    const track = document.createElement("video").appendChild(document.createElement("track"));
    track.onerror = () => done(null);
    track.onload = () => done([...track.track.cues].map(cue => {
        const row = document.createElement("p");
        row.id = [cue.id, cue.startTime, cue.endTime, cue.line, cue.position, cue.size, cue.align].join();
        row.append(cue.getCueAsHTML());
        return row.outerHTML;
    }).join("\\n"));
    track.src = URL.createObjectURL(new Blob([new Uint8Array(text)]));
    track.track.mode = "hidden";
})"""
CHANGED = "ø"  # The stand-in puts it into every word.


def shuffling(texts: Sequence[str], **_: Any) -> list[Answer]:
    """A stand-in for a model, which changes every word and shuffles the words and tags within each pair."""

    def translated(text: str) -> str:
        levels: list[list[str]] = [[]]
        body = text.rstrip(".:!?")
        for token in re.findall(r'<g id="\d+">|</g>|<x id="\d+"/>|(?:(?!<[gx] id|</g>)\S)+', body):
            if token.startswith("<g id"):
                levels.append([token])
            elif token == "</g>":
                opening, *inside = levels.pop()
                levels[-1].append(f"{opening}{shuffled(inside)}</g>")
            else:
                levels[-1].append(token if without_placeholders(token) != token else changed(token))
        return shuffled(levels[0]) + text[len(body) :]

    def changed(word: str) -> str:
        return re.sub(r"[^\W\d_]+", lambda letters: letters[0] + CHANGED, word)

    def shuffled(words: list[str]) -> str:
        first, *rest = words or [""]  # A sentence still begins with its capital.
        return " ".join([first, *random.Random(first).sample(rest, len(rest))])

    return [{"status": "ok", "translation": translated(text)} for text in texts]


def translator_for(model: Path | None) -> tuple[Search, Sequence[str]]:
    """The search and the languages of a model, or of the stand-in."""
    if not model:
        return shuffling, ("en", "de")
    from reorder_tf import Translator

    translator = Translator.load(model)
    return translator.search, translator.languages


def read_html(path: Path) -> str:
    return re.sub(r"^<\?xml[^>]*>", "", path.read_text("utf-8-sig", errors="replace"))


def read_markdown(path: Path) -> str:
    from markdown_it import MarkdownIt

    return MarkdownIt().enable(["table", "strikethrough"]).render(path.read_text("utf-8-sig"))


def read_docx(path: Path) -> str:
    import docx
    import mammoth

    docx.Document(str(path))
    with path.open("rb") as file:
        return mammoth.convert_to_html(file, style_map="u => ins").value


def read_srt(path: Path) -> str:
    import pysubs2

    cues = pysubs2.SSAFile.from_string(re.sub("\r\n?", "\n", read_text(path)), "srt", keep_html_tags=True)
    return "".join(f'<p id="{cue.start}-{cue.end}">{cue.text}</p> ' for cue in cues).replace("\\N", " ")


def read_vtt(path: Path) -> str:
    if (found := _browser_page().evaluate(_IN_CHROMIUM, list(path.read_bytes()))) is None:
        raise ValueError("Chromium refuses it")
    return found


@cache
def _browser_page() -> Any:
    import shutil

    from playwright.sync_api import sync_playwright

    return sync_playwright().start().chromium.launch(executable_path=shutil.which("chromium")).new_page()


READERS: dict[str, Callable[[Path], str]] = {
    ".html": read_html,
    ".md": read_markdown,
    ".docx": read_docx,
    ".srt": read_srt,
    ".vtt": read_vtt,
}


def measure(
    path: Path, search: Search, languages: Sequence[str], output: Path, is_identity: bool
) -> Counter[str]:
    content, report = fill(path, search, languages)
    output.write_bytes(content)
    counts = Counter(files=1, approved=report.approved, drafts=len(report.drafts), left=report.left)
    try:
        before = _parsed(path)
    except Exception:  # Each reader has errors of its own.
        return Counter({"that the reader refuses as they are": 1})
    after, is_timed = _parsed(output), path.suffix in (".srt", ".vtt")
    is_alike = structure(before, is_timed) == structure(after, is_timed)
    counts["alike"] = is_alike and (not is_identity or list(_text(before)) == list(_text(after)))
    counts["same bytes"] = content == path.read_bytes()
    return counts


def _parsed(path: Path) -> Element:
    """By libxml2, without the charset and the anchors that we may add."""
    root = lxml.html.document_fromstring(f"{READERS[path.suffix](path)}<p>")
    for added in root.xpath(
        "//meta[@charset] | //*[starts-with(name(), 'h')]/a[@id][not(@href)][not(node())]"
    ):
        added.drop_tree()
    for line_end in root.iter("br"):
        line_end.text = " "
    for style in root.xpath(
        "//strong[not(*)][not(normalize-space())] | //em[not(*)][not(normalize-space())]"
    ):
        style.drop_tag()  # Nobody sees that a space is bold.
    return root


def structure(root: Element, is_timed: bool) -> list[Any]:
    """The blocks in order, each with its inline elements in any order. A style may move to the next cue."""
    inline: defaultdict[Element, Counter[Any]] = defaultdict(Counter)
    for element in root.iter(*_INLINE.split()):
        block = next(one for one in element.iterancestors() if one.tag not in _INLINE.split())
        inline[block][_described(element), element.getparent().tag] += 1
    blocks = [one for one in root.iter("{*}*") if one.tag not in (*_INLINE.split(), "br")]
    if is_timed:
        cues = [(_described(block), bool(block.text_content().strip())) for block in blocks]
        return [cues, {style for found in inline.values() for style, _ in found}]
    return [(_described(block), inline[block]) for block in blocks]


def _described(element: Element) -> tuple[Any, ...]:
    is_kept = element.tag in _KEPT.split() or element.get("translate") == "no"
    fixed = [item for item in element.items() if item[0] not in _TRANSLATED.split()]
    return element.tag, *fixed, element.text_content() if is_kept else ""


def _text(root: Element) -> Iterator[Any]:
    """All words, all attributes, and the elements around each letter."""
    yield root.text_content().split()
    for element in root.iter("{*}*"):
        yield element.tag, [(name, value.split()) for name, value in element.items() if "lang" not in name]
        yield "".join(element.text_content().split())
