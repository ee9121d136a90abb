"""TBX termbases, of 2008 and of 2019 (ISO 30042)."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from reorder_tf.formats.dictionaries.concepts import Concept, tidy
from reorder_tf.formats.xml_files import XML, Element, children, name_of, read_elements

_STATUSES = ("administrativeStatus", "normativeAuthorization")
_AVOIDED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")


def read_tbx(path: Path) -> Iterator[Concept]:
    """A language's preferred term comes first."""
    for element in read_elements(path, "tbx martif", "TBX"):
        if name_of(element) in ("termEntry", "conceptEntry"):
            yield _concept(element)
            element.clear()


def _concept(entry: Element) -> Concept:
    words, avoided = defaultdict[str, list[str]](list), set[str]()
    for section in children(entry, "langSet", "langSec"):
        terms = {tidy(term.xpath("string()")): _status(term) for term in section.iter("{*}term")}
        ranked = sorted(filter(None, terms), key=lambda term: not terms[term].startswith("preferred"))
        words[section.get(f"{XML}lang") or section.get("lang", "")] += ranked
        avoided |= {term for term, status in terms.items() if status.startswith(_AVOIDED)}
    return Concept(entry.sourceline, words, frozenset(avoided))


def _status(term: Element) -> str:
    """A note's type is an attribute in one style, and its element's name in the other."""
    notes = (note for note in term.getparent().iter("{*}*") if note.get("type", name_of(note)) in _STATUSES)
    return "".join(next((note.text or "" for note in notes), "").lower().split())
