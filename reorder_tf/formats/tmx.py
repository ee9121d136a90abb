"""TMX translation memories."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.inline import CodedText
from reorder_tf.formats.lines import check_length
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request, listed, say_skipped, unusable
from reorder_tf.formats.states import CONTEXT, Field, why_unapproved, words_of
from reorder_tf.formats.xml_files import XML, Element, child, children, name_of, read_elements
from reorder_tf.runtime.progress import say
from reorder_tf.text.languages import NEAR, OTHER_REGION, choose, fit

_SAMPLE_UNITS = 1000
_ONE_SIDED = "not in both languages"
_NEIGHBOURS = re.compile(r"-?\d+, -?\d+")  # Trados's x-Context: hashes of the segment before.
_MAX_LANGUAGES = 1000


class _UnitVariant(NamedTuple):
    segment: Element
    fields: list[Field]  # Those of the variant and of its unit.


def read_tmx(path: Path, request: Request) -> Iterator[Pair]:
    """A pair's number is that of its translation unit."""
    units = _units(path)
    top = list(islice(units, _SAMPLE_UNITS))
    found = dict.fromkeys(label for unit in top for label in unit)
    wanted = _completed(path, request.labels, list(found)) if top else request.labels
    # Another region's text will do only in a memory that has none nearer.
    near = choose(wanted, list(found), (NEAR, NEAR))
    worst = [OTHER_REGION if place is None else NEAR for place in near]
    taken: tuple[dict[str, None], ...] = {}, {}
    choices: dict[tuple[str, ...], list[int | None]] = {}
    skipped: Counter[str] = Counter()
    for number, unit in enumerate(chain(top, units), 1):
        if (labels := tuple(unit)) not in choices:
            choices[labels] = choose(wanted, labels, worst)
            found |= dict.fromkeys(labels)
        names = [None if place is None else labels[place] for place in choices[labels]]
        if not (names[0] and names[1]):
            if all(taken):
                yield unusable(number, _ONE_SIDED)
            continue
        if not all(taken):  # Held back until now, since a memory of other languages is refused whole.
            yield from (unusable(earlier, _ONE_SIDED) for earlier in range(1, number))
        taken[0][names[0]] = taken[1][names[1]] = None
        source, target = unit[names[0]], unit[names[1]]
        if reason := why_unapproved(source.fields) or why_unapproved(target.fields):
            skipped[reason] += 1
            continue
        coded = CodedText(source.segment)
        sides = coded.text, CodedText(target.segment, source=coded).text
        check_length(f"{path}, unit {number}", *sides)
        yield Pair(number, *sides, _context(source.fields + target.fields))
    if found and not all(taken):
        raise OtherLanguages(path, found, wanted)
    if found:
        say(f"{path}: took {listed(list(taken[0]))} as the source, {listed(list(taken[1]))} as the target.")
    say_skipped(path, skipped)


def _completed(path: Path, wanted: Sequence[str], found: list[str]) -> Sequence[str]:
    """In a memory of two languages, one of them is enough to name."""
    if all(wanted):
        return wanted
    others = [label for label in found if all(fit(language, label) is None for language in wanted)]
    if not any(wanted) or len(others) != 1:
        raise OtherLanguages(path, found, wanted)
    return [language or others[0] for language in wanted]


def _units(path: Path) -> Iterator[dict[str, _UnitVariant]]:
    """Each unit's variants, by their language as the file writes it."""
    lacking = "a <tu> with a <tuv>"
    for element in read_elements(path, "tmx"):
        if name_of(element) == "tu":
            variants: dict[str, _UnitVariant] = {}
            if len(every := children(element, "tuv")) > _MAX_LANGUAGES:
                raise InputError(
                    f"{path}, line {element.sourceline}: more than {_MAX_LANGUAGES:,} languages."
                )
            shared = _fields(element)
            for variant in every:
                language, segment = variant.get(f"{XML}lang") or variant.get("lang"), child(variant, "seg")
                if language and segment is not None:
                    variants.setdefault(
                        language, _UnitVariant(segment, [*(shared | _fields(variant)).items()])
                    )
                    lacking = ""
                elif lacking:
                    lacking = (
                        "a <seg> around the text of each <tuv>" if language else "xml:lang on each <tuv>"
                    )
            yield variants
            while element.getprevious() is not None:  # Keeps memory flat.
                del element.getparent()[0]
    if lacking:
        raise InputError(f"{path} gives no pair: TMX needs {lacking}. Mend it, or export the file again.")


def _fields(element: Element) -> dict[str, str]:
    fields = {words_of(prop.get("type", "")): prop.text or "" for prop in children(element, "prop")}
    # `MT!` is the author of machine translation, until a person changes it.
    author = element.get("changeid") or element.get("creationid")
    return fields | {"modified by": author} if author else fields


def _context(fields: Sequence[Field]) -> str:
    contexts = (value.strip() for name, value in fields if CONTEXT.fullmatch(name))
    return next((context for context in contexts if context and not _NEIGHBOURS.fullmatch(context)), "")
