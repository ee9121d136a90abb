"""Toolbox's texts, and its dictionaries with the markers of MDF (Coward and Grimes 2000) or of FLEx."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.field.concepts import Concept, meanings_of, senses_in, tidy, with_variants
from reorder_tf.formats.field.flex import joined_words
from reorder_tf.formats.field.labels import FieldSentence, Label, example_pairs, pairs_of
from reorder_tf.formats.lines import read_lines
from reorder_tf.formats.pairs import Pair, Request, listed
from reorder_tf.text.languages import known_tag

_HEADWORDS, _EXAMPLES = Label(r"\lx", is_vernacular=True), Label(r"\xv", is_vernacular=True)
# A marker ends in its language: English, national, regional, French, Spanish, or as in FLEx's `\g_Eng`.
_GLOSS = re.compile(r"(?:g|r(?=[enr]$)|re(?=_))([enrfs]|_\w+)")  # Or a reversal. `\rf` is a reference.
_DEFINITION, _TRANSLATION = (re.compile(rf"{kind}([enrfs]|_\w+)") for kind in "dx")
_TRANSCRIPTION, _FREE_TRANSLATION = Label(r"\tx", is_vernacular=True), re.compile(r"f(?:t\w*|[enr]?)")
_UNDER_WORDS = re.compile(r"x\w*[mg]|mb")  # An example's morphemes or glosses, as in `\xm` and `\xeg`.
_VERNACULAR = re.compile(r"(?:(?<=^lc)|(?<=^xv))_.*")  # FLEx adds the language's name to these too.
_USUAL_LANGUAGES = {"e": "en", "f": "fr", "s": "es"}
_FIELD = re.compile(r"\\(\S*)\s*(.*)")
# As in `fv:word`, `|fv{two words}`, `|iitalics|r` and `<print="n">`.
_STYLE = re.compile(r'\bf[vernslbi]:|\|\w{2,3}\{|\}|\|[ib](?=[^|]*\|r)|\|r\b|<\w+="[^<>]*>')


class _Marked(NamedTuple):
    """A field of a record."""

    line: int
    marker: str
    text: str


def toolbox_concepts(path: Path, encoding: str) -> Iterator[Concept]:
    """A concept for each sense of an entry or subentry. A minor entry without a sense joins its main one."""
    fields = list(_fields(path, encoding))
    if not (records := _groups(fields, ["lx"])):
        raise InputError(rf"{path} has no \lx field for its headwords. {_markers(fields)}")
    if not any(_GLOSS.fullmatch(field.marker) or _DEFINITION.fullmatch(field.marker) for field in fields):
        raise InputError(rf"{path} has no glosses, such as \ge. {_markers(fields)}")
    concepts, variants = [], defaultdict(list)
    for entry in (entry for record in records for entry in _entries(record)):
        forms = {
            _HEADWORDS: [form for text in _texts(entry, "lc", "lx", "se", "va") for form in senses_in(text)]
        }
        senses = list(filter(None, map(_meanings, _groups(entry, ["lx", "se", "sn", "ps"]))))
        if not senses and (mains := _texts(entry, "mn")):
            for main in mains:
                variants[main].append(forms)
        else:  # A minor entry names its main one with the number of the homonym.
            name = "".join(_texts(entry, "lx") + _texts(entry, "hm"))
            concepts += [(name, entry[0].line, forms, meanings) for meanings in senses or [{}]]
    for name, line, forms, meanings in concepts:
        yield with_variants(line, forms, variants.get(name, ()), meanings)


def read_toolbox(path: Path, request: Request) -> Iterator[Pair]:
    """A dictionary's examples, or the units of an interlinear text, with their translations."""
    fields = list(_fields(path, request.encoding))
    if _texts(fields, "lx"):
        return example_pairs(path, _examples(fields), request)
    if not _texts(fields, "tx", "t"):
        raise InputError(rf"{path} has no \lx for headwords, and no \tx for text. {_markers(fields)}")
    return pairs_of(path, map(_text_unit, _groups(fields, ["id", "ref"])), request)


def _examples(fields: Iterable[_Marked]) -> Iterator[FieldSentence]:
    """An example with glosses under its words is wrapped into several fields, before its translation."""
    earlier: list[_Marked] = []
    for first, *rest in _groups(fields, ["xv", "lx", "rf", "sn", "ps", "se"]):
        parts, earlier = [*earlier, first], []
        texts: dict[Label, str] = {}
        for field in rest:
            if ending := _TRANSLATION.fullmatch(field.marker):
                texts.setdefault(_label("x", ending[1]), tidy(field.text))
        if first.marker != "xv":
            continue
        if not texts and any(_UNDER_WORDS.fullmatch(field.marker) for field in rest):
            earlier = parts
        else:
            yield FieldSentence(parts[0].line, {_EXAMPLES: tidy(" ".join(_texts(parts, "xv"))), **texts})


def _text_unit(fields: Sequence[_Marked]) -> FieldSentence:
    """Toolbox wraps a long sentence into several lines of text, and pads its words to fit their glosses."""
    texts = {_TRANSCRIPTION: tidy(joined_words(" ".join(_texts(fields, "tx", "t")).split()))}
    for field in fields:
        if _FREE_TRANSLATION.fullmatch(field.marker):
            texts[_label("f", field.marker[1:])] = tidy(" ".join(_texts(fields, field.marker)))
    return FieldSentence(fields[0].line, texts)


def _markers(fields: Iterable[_Marked]) -> str:
    found = Counter(f"\\{field.marker}" for field in fields if field.marker)
    return f"Its markers are {listed([marker for marker, _ in found.most_common()]) or 'none'}."


def _label(kind: str, ending: str) -> Label:
    usual = _USUAL_LANGUAGES.get(ending) or known_tag(ending[1:]) or ""
    return Label(f"\\{kind}{ending}", usual_language=usual)


def _fields(path: Path, encoding: str) -> Iterator[_Marked]:
    """A field goes on until a line begins with a backslash."""
    start, marker, lines = 0, "", list[str]()
    for number, line in enumerate((*read_lines(path, encoding), "\\"), 1):
        if field := _FIELD.match(line):
            yield _Marked(start, marker, _STYLE.sub("", " ".join(lines)).strip())
            start, marker, lines = number, _VERNACULAR.sub("", field[1]), [field[2]]
        else:
            lines.append(line)


def _entries(record: Sequence[_Marked]) -> list[list[_Marked]]:
    """The main entry and its subentries. MDF's alternate hierarchy puts these under the main one's senses."""
    entries: list[list[_Marked]] = [[]]
    current, is_under_sense = entries[0], False
    for field in record:
        if field.marker == "se":
            entries.append(current := [])
        elif field.marker == "sn":
            # A subentry counts its senses from 1.
            is_first = field.text.startswith("1") or not field.text
            if is_under_sense and not (is_first or _texts(current, "sn")):
                current = entries[0]
            is_under_sense |= current is entries[0]
        current.append(field)
    return entries


def _meanings(sense: Sequence[_Marked]) -> dict[Label, list[str]]:
    """In each language, its glosses and reversals, or for want of those its definition."""
    glosses: dict[Label, list[str]] = defaultdict(list)
    definitions: dict[Label, list[str]] = defaultdict(list)
    for field in sorted(sense, key=lambda field: field.marker.startswith("r")):
        for pattern, texts in (_GLOSS, glosses), (_DEFINITION, definitions):
            if field.text and (ending := pattern.fullmatch(field.marker)):
                texts[_label("g", ending[1])].append(field.text)
    return meanings_of(glosses, definitions)


def _groups(fields: Iterable[_Marked], openers: Collection[str]) -> list[list[_Marked]]:
    groups: list[list[_Marked]] = []
    for field in fields:
        if field.marker in openers:
            groups.append([])
        if groups:
            groups[-1].append(field)
    return groups


def _texts(fields: Sequence[_Marked], *markers: str) -> list[str]:
    return [field.text for marker in markers for field in fields if field.marker == marker and field.text]
