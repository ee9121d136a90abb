"""The properties of paragraphs and runs: which matter, and what a new language changes in them."""

import re
from copy import deepcopy

from lxml import etree

from reorder_tf.formats.documents.pieces import is_right_to_left
from reorder_tf.formats.xml_files import XML, Element, name_of
from reorder_tf.text.languages import base_code

# Word and the converters of PDF set these by themselves, often inside a word, and a reader hardly sees them.
_UNSEEN = "lang", "noProof", "kern", "spacing", "w", "rtl", "cs", "bCs", "iCs", "szCs", "webHidden", "ea"
_UNSEEN_ATTRIBUTES = "hint", "eastAsia", "eastAsiaTheme", "cs", "cstheme", "lang", "altLang", "dirty", "err"
_CODE_STYLE = re.compile(
    r"(?i:(?:source|inline|html|program)?[-_]?(?:code|verbatim|preformatted|keyboard|typewriter)[-_]?"
    r"(?:block|char|text|sample|listing|snippet|example|inline|line)*\d*)|\w+Tok"
)
_EAST_ASIAN = "ja", "ko", "zh", "yue"
_FIXED_WIDTH = re.compile(r"Courier|Consolas|Menlo|Monaco|Console|\bMono\b|\bCode\b")
# Word refuses properties that are out of the schema's order. These must follow each of ours.
_LATER = {
    "rtl": "cs em lang eastAsianLayout specVanish oMath",
    "lang": "eastAsianLayout specVanish oMath",
    "bidi": "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc "
    "textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr",
}


def w(beside: Element, name: str) -> str:
    """A name in the namespace of `beside`: Word's transitional or strict one, or that of drawings."""
    return beside.tag.removesuffix(name_of(beside)) + name


def is_drawing(element: Element) -> bool:
    """Whether it is DrawingML, as in SmartArt and charts. There, most properties are attributes."""
    return "drawingml" in element.tag


def value(holder: Element, *path: str, attribute: str = "val") -> str:
    """The attribute of the element at this path, or an empty text."""
    found = holder.find("/".join([".", *(w(holder, name) for name in path)]))
    return "" if found is None else found.get(w(holder, attribute), "")


def look(run: Element) -> tuple[object, ...]:
    """A value that is equal for runs that look alike."""
    found = []
    for element in run.iterchildren(w(run, "rPr")):
        for one in element.iter("{*}*"):
            stated = sorted(
                item for item in one.items() if item[0].rpartition("}")[2] not in _UNSEEN_ATTRIBUTES
            )
            is_black = name_of(one) == "color" and value(one) in ("auto", "000000")
            if (
                name_of(one) not in _UNSEEN
                and not is_black
                and (stated or name_of(one) not in ("rPr", "rFonts"))
            ):
                found.append((one.tag, *stated))
    return tuple(found)


def position(run: Element) -> str:
    """`superscript` or `subscript`, or nothing for a run on the line."""
    return value(run, "rPr", "vertAlign").replace("baseline", "")


def has_code_style(holder: Element) -> bool:
    """Whether a paragraph or a run has a style whose whole name says code. `Postcode` does not."""
    return bool(_CODE_STYLE.fullmatch(value(holder, "pPr", "pStyle") or value(holder, "rPr", "rStyle")))


def has_fixed_width(run: Element) -> bool:
    """Whether its font is one that code is set in."""
    return bool(_FIXED_WIDTH.search(value(run, "rPr", "rFonts", attribute="ascii")))


def new_run(parent: Element, model: Element | None) -> Element:
    """Adds an empty run that looks like `model` to the end of `parent`."""
    run = etree.SubElement(parent, w(parent, "r"))
    run.extend([] if model is None else map(deepcopy, model.iterchildren(w(model, "rPr"))))
    return run


def set_text(run: Element, text: str, language: str, is_turned: bool) -> None:
    """Gives an empty run its text, language and direction. `is_turned` if the direction has changed."""
    etree.SubElement(run, w(run, "t"), {} if is_drawing(run) else {f"{XML}space": "preserve"}).text = text
    if is_drawing(run):
        _properties(run).attrib.update({"lang": language} if language else {})
        return
    is_rtl = is_right_to_left(text)
    if is_rtl or is_turned:
        _set(run, "rtl", {"val": str(int(is_rtl))})
    if language:
        _set(
            run,
            "lang",
            {"bidi" if is_rtl else "eastAsia" if base_code(language) in _EAST_ASIAN else "val": language},
        )
    for name in ("b", "i", "sz") if is_turned else ():  # Each direction has its own bold, italic and size.
        old, new = (
            run.find(f"{w(run, 'rPr')}/{w(run, name + end)}") for end in ("", "Cs")[:: 1 if is_rtl else -1]
        )
        if old is not None and new is None:
            twin = old.makeelement(w(run, name + "Cs" * is_rtl), old.attrib)
            (old.addnext if is_rtl else old.addprevious)(twin)


def set_direction(paragraph: Element, is_rtl: bool) -> None:
    """Makes a paragraph run from right to left, or from left to right."""
    if is_drawing(paragraph):
        _properties(paragraph).set("rtl", str(int(is_rtl)))
    else:
        _set(paragraph, "bidi", {"val": str(int(is_rtl))})


def _properties(holder: Element) -> Element:
    tag = w(holder, f"{name_of(holder)}Pr")
    if (properties := holder.find(tag)) is None:
        holder.insert(0, properties := holder.makeelement(tag))
    return properties


def _set(holder: Element, name: str, attributes: dict[str, str]) -> None:
    properties = _properties(holder)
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
