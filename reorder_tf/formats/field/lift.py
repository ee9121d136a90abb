"""LIFT, which FieldWorks, WeSay and The Combine write."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from reorder_tf.formats.field.concepts import Concept, meanings_of, tidy, with_variants
from reorder_tf.formats.field.labels import FieldSentence, Label, example_pairs
from reorder_tf.formats.pairs import Pair, Request
from reorder_tf.formats.xml_files import Element, name_of, read_elements

Texts = dict[Label, list[str]]
_AFFIXES = ("fix", "clitic")  # How the names of those morph types end.
_FREE_TRANSLATIONS = "translation[not(starts-with(@type, 'Literal') or starts-with(@type, 'Back'))]/form"
_MAIN_ENTRIES = "relation[@type='_component-lexeme' and not(trait/@name='complex-form-type')]/@ref"


def lift_concepts(path: Path) -> Iterator[Concept]:
    """A concept for each sense and subsense. An entry that is only a variant joins its main entry."""
    concepts, variants = [], defaultdict(list)
    for entry in _entries(path):
        if any(kind.endswith(_AFFIXES) for kind in entry.xpath("trait[@name='morph-type']/@value")):
            continue
        # Where an entry has a citation form, its lexical unit may be a bare stem.
        forms = _texts(entry.xpath("citation/form") + entry.xpath("lexical-unit/form"), is_vernacular=True)
        others = _texts(entry.xpath("variant/form"), is_vernacular=True)
        headwords = {label: [*words, *others.get(label, ())] for label, words in forms.items()}
        senses = [(sense, _meanings(sense, headwords)) for sense in entry.iter("sense", "subsense")]
        if not any(meanings for _, meanings in senses) and (mains := entry.xpath(_MAIN_ENTRIES)):
            for main in mains:
                variants[str(main)].append(headwords)
            continue
        for sense, meanings in senses or [(entry, {})]:
            concepts.append(({entry.get("id"), sense.get("id")}, sense.sourceline, headwords, meanings))
    for ids, line, headwords, meanings in concepts:
        yield with_variants(
            line, headwords, [forms for id_ in ids for forms in variants.get(id_, ())], meanings
        )


def read_lift(path: Path, request: Request) -> Iterator[Pair]:
    """The example sentences, with their free translations."""
    examples = (_example(example) for entry in _entries(path) for example in entry.iter("example"))
    return example_pairs(path, examples, request)


def _example(example: Element) -> FieldSentence:
    texts = _texts(example.xpath("form"), is_vernacular=True) | _texts(example.xpath(_FREE_TRANSLATIONS))
    return FieldSentence(example.sourceline, {label: found[0] for label, found in texts.items()})


def _entries(path: Path) -> Iterator[Element]:
    for element in read_elements(path, "lift"):
        if name_of(element) == "entry":
            if not element.get("dateDeleted"):
                yield element
            element.clear()


def _meanings(sense: Element, headwords: Texts) -> Texts:
    """In each language but the headword's, its glosses and reversals, or for want of those its definition."""
    found = meanings_of(_texts(sense.xpath("gloss | reversal/form")), _texts(sense.xpath("definition/form")))
    return {label: found[label] for label in found if label._replace(is_vernacular=True) not in headwords}


def _texts(forms: Iterable[Element], is_vernacular: bool = False) -> Texts:
    """A writing system for audio holds the names of recordings."""
    texts = defaultdict(list)
    for form in forms:
        system, text = form.get("lang"), tidy(form.xpath("string(text)"))
        if system and text and not system.endswith("-audio"):
            texts[Label(system, system, is_vernacular)].append(text)
    return texts
