"""The properties of paragraphs and runs: which matter, and what a new language changes in them."""

import re
from copy import deepcopy

from lxml import etree

from reorder_tf.formats.documents.pieces import is_right_to_left
from reorder_tf.formats.xml_files import Element, name_of

# Word sets these by itself, often inside a word.
_NOISE = "lang", "noProof", "kern", "rtl", "cs", "bCs", "iCs", "szCs"
_CODE_STYLE = re.compile("(?i:code|verbatim|preformatted|keyboard|typewriter)|Tok$")
_FIXED_WIDTH = re.compile(r"Courier|Consolas|Menlo|Monaco|Console|\bMono\b|\bCode\b")
# Word refuses properties that are out of the schema's order. These must follow each of ours.
_LATER = {
    "rtl": "cs em lang eastAsianLayout specVanish oMath",
    "lang": "eastAsianLayout specVanish oMath",
    "bidi": "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc "
    "textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr",
}


def w(beside: Element, name: str) -> str:
    """A name in the namespace of `beside`, which is either the transitional or the strict one."""
    return beside.tag.removesuffix(name_of(beside)) + name


def value(holder: Element, *path: str, attribute: str = "val") -> str:
    found = holder.find("/".join([".", *(w(holder, name) for name in path)]))
    return "" if found is None else found.get(w(holder, attribute), "")


def look(run: Element) -> tuple[object, ...]:
    """Runs that look alike have the same."""
    properties = (one for one in run.iterfind(f"{w(run, 'rPr')}/*") if name_of(one) not in _NOISE)
    listed = (
        (one.tag, sorted(item for item in one.items() if not item[0].endswith("hint"))) for one in properties
    )
    return tuple((tag, *items) for tag, items in listed if items or not tag.endswith("rFonts"))


def has_code_style(holder: Element) -> bool:
    """Of a paragraph or a run."""
    return bool(_CODE_STYLE.search(value(holder, "pPr", "pStyle") or value(holder, "rPr", "rStyle")))


def has_fixed_width(run: Element) -> bool:
    return bool(_FIXED_WIDTH.search(value(run, "rPr", "rFonts", attribute="ascii")))


def new_run(parent: Element, model: Element | None) -> Element:
    """An empty one at the end of `parent`, which looks like `model`."""
    run = etree.SubElement(parent, w(parent, "r"))
    run.extend([] if model is None else map(deepcopy, model.iterchildren(w(model, "rPr"))))
    return run


def set_language(run: Element, text: str, language: str, is_turned: bool) -> None:
    """For spelling and direction. `is_turned` if the paragraph's direction has changed."""
    is_rtl = is_right_to_left(text)
    if is_rtl or is_turned:
        _set(run, "rtl", {"val": str(int(is_rtl))})
    if language:
        _set(run, "lang", {"bidi" if is_rtl else "val": language})
    for name in ("b", "i", "sz") if is_turned else ():  # Each direction has its own bold, italic and size.
        old, new = (
            run.find(f"{w(run, 'rPr')}/{w(run, name + end)}") for end in ("", "Cs")[:: 1 if is_rtl else -1]
        )
        if old is not None and new is None:
            twin = old.makeelement(w(run, name + "Cs" * is_rtl), old.attrib)
            (old.addnext if is_rtl else old.addprevious)(twin)


def set_direction(paragraph: Element, is_rtl: bool) -> None:
    _set(paragraph, "bidi", {"val": str(int(is_rtl))})


def _set(holder: Element, name: str, attributes: dict[str, str]) -> None:
    tag = w(holder, f"{name_of(holder)}Pr")
    if (properties := holder.find(tag)) is None:
        holder.insert(0, properties := holder.makeelement(tag))
    if (found := properties.find(w(holder, name))) is None:
        found = etree.SubElement(properties, w(holder, name))
        later = (
            one
            for one in properties
            if name_of(one) in _LATER[name].split() or not one.tag.startswith(w(holder, ""))
        )
        if (following := next(later, None)) is not None:
            following.addprevious(found)
    found.attrib.update({w(holder, key): text for key, text in attributes.items()})
