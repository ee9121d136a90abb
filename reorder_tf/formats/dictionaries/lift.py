"""LIFT, which FieldWorks, WeSay and The Combine write."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from reorder_tf.formats.dictionaries.concepts import Concept, glosses_in, senses_in, tidy
from reorder_tf.formats.xml_files import Element, name_of, read_elements

Texts = dict[str, list[str]]  # By language.
_AFFIXES = ("fix", "clitic")  # How the names of those morph types end.


def read_lift(path: Path) -> Iterator[Concept]:
    """A concept for each sense and subsense."""
    for element in read_elements(path, "lift"):
        if name_of(element) == "entry":
            if not (element.get("dateDeleted") or _is_affix(element)):
                yield from _senses(element)
            element.clear()


def _is_affix(entry: Element) -> bool:
    return any(kind.endswith(_AFFIXES) for kind in entry.xpath("trait[@name='morph-type']/@value"))


def _senses(entry: Element) -> Iterator[Concept]:
    """Where an entry has a citation form, its lexical unit may be a bare stem."""
    forms = _texts(entry.xpath("citation/form") + entry.xpath("lexical-unit/form"))
    variants = _texts(entry.xpath("variant/form"))
    headwords = {language: [*own, *variants.get(language, ())] for language, own in forms.items()}
    avoided = frozenset(word for first, *others in headwords.values() for word in others if word != first)
    for sense in entry.iter("sense", "subsense"):
        definitions, glosses = (
            _texts(sense.xpath(forms)) for forms in ("definition/form", "gloss | reversal/form")
        )
        meanings = {
            **{language: senses_in(";".join(own)) for language, own in definitions.items()},
            **{language: glosses_in(own) for language, own in glosses.items()},
        }
        yield Concept(sense.sourceline, meanings | headwords, avoided, tuple(headwords))


def _texts(forms: Iterable[Element]) -> Texts:
    texts = defaultdict(list)
    for form in forms:
        if (language := form.get("lang")) and (text := tidy(form.xpath("string(text)"))):
            texts[language].append(text)
    return texts
