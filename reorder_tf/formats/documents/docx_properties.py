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
_DEFAULTS = {
    "color": ("auto", "000000"),
    "highlight": ("none",),
    "position": ("0",),
    "vertAlign": ("baseline",),
}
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


def value(container: Element, *path: str, attribute: str = "val") -> str:
    """The attribute of the element at this path, or an empty text."""
    found = container.find("/".join([".", *(w(container, name) for name in path)]))
    return "" if found is None else found.get(w(container, attribute), "")


def formatting(run: Element) -> tuple[object, ...]:
    """A value that is equal for runs that look alike."""
    found = []
    for properties in run.iterchildren(w(run, "rPr")):
        for one in properties.iter("{*}*"):
            name = name_of(one)
            stated = [item for item in one.items() if item[0].rpartition("}")[2] not in _UNSEEN_ATTRIBUTES]
            is_default = value(one) in _DEFAULTS.get(name, ())
            is_clear = name == "shd" and value(one) == "clear" and value(one, attribute="fill") == "auto"
            is_empty = name in ("rPr", "rFonts") and not stated
            if not (name in _UNSEEN or is_default or is_clear or is_empty):
                found.append((one.tag, *sorted(stated)))
    return tuple(found)


def position(run: Element) -> str:
    """`superscript` or `subscript`, or nothing for a run on the line."""
    return value(run, "rPr", "vertAlign").replace("baseline", "")


def has_code_style(container: Element) -> bool:
    """Whether a paragraph or a run has a style whose whole name says code. `Postcode` does not."""
    return bool(_CODE_STYLE.fullmatch(value(container, "pPr", "pStyle") or value(container, "rPr", "rStyle")))


def has_fixed_width(run: Element) -> bool:
    """Whether its font is one that code is set in."""
    return bool(_FIXED_WIDTH.search(value(run, "rPr", "rFonts", attribute="ascii")))


def new_run(parent: Element, example: Element | None) -> Element:
    """Adds an empty run that looks like `example` to the end of `parent`."""
    run = etree.SubElement(parent, w(parent, "r"))
    run.extend([] if example is None else map(deepcopy, example.iterchildren(w(example, "rPr"))))
    return run


def set_text(run: Element, text: str, language: str, changes_direction: bool) -> None:
    """Gives an empty run its text, language and direction."""
    etree.SubElement(run, w(run, "t"), {} if is_drawing(run) else {f"{XML}space": "preserve"}).text = text
    if is_drawing(run):
        _properties(run).attrib.update({"lang": language} if language else {})
        return
    is_rtl = is_right_to_left(text)
    if is_rtl or changes_direction:
        _set(run, "rtl", "val", str(int(is_rtl)))
    if language:
        script = "bidi" if is_rtl else "eastAsia" if base_code(language) in _EAST_ASIAN else "val"
        _set(run, "lang", script, language)
    if changes_direction:
        _copy_to_direction(_properties(run), is_rtl)


def _copy_to_direction(properties: Element, is_rtl: bool) -> None:
    """Right-to-left text has its own bold, italic and size, whose names end in Cs."""
    for name in "b", "i", "sz":
        old, new = (name, f"{name}Cs") if is_rtl else (f"{name}Cs", name)
        found = properties.find(w(properties, old))
        if found is not None and properties.find(w(properties, new)) is None:
            copy = found.makeelement(w(properties, new), found.attrib)
            (found.addnext if is_rtl else found.addprevious)(copy)


def set_direction(paragraph: Element, is_rtl: bool) -> None:
    """Makes a paragraph run from right to left, or from left to right."""
    if is_drawing(paragraph):
        _properties(paragraph).set("rtl", str(int(is_rtl)))
    else:
        _set(paragraph, "bidi", "val", str(int(is_rtl)))


def _properties(container: Element) -> Element:
    tag = w(container, f"{name_of(container)}Pr")
    if (properties := container.find(tag)) is None:
        container.insert(0, properties := container.makeelement(tag))
    return properties


def _set(container: Element, name: str, attribute: str, text: str) -> None:
    properties = _properties(container)
    if (found := properties.find(w(container, name))) is None:
        found = etree.SubElement(properties, w(container, name))
        for one in properties:
            if name_of(one) in _LATER[name].split() or not one.tag.startswith(w(container, "")):
                one.addprevious(found)
                break
    found.set(w(container, attribute), text)
