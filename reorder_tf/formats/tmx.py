"""TMX translation memories."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from reorder_tf.formats.catalogues.inline import CodedText
from reorder_tf.formats.lines import check_length
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request, listed, unusable
from reorder_tf.formats.xml_files import XML, Element, child, children, name_of, read_elements
from reorder_tf.runtime.progress import say
from reorder_tf.text.languages import NEAR, OTHER_REGION, choose, fit

_SAMPLE_UNITS = 1000
_ONE_SIDED = "not in both languages"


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
        source = CodedText(unit[names[0]])
        sides = [side.text.replace("\n", " ") for side in (source, CodedText(unit[names[1]], source=source))]
        check_length(f"{path}, unit {number}", *sides)
        yield Pair(number, *sides)
    if found and not all(taken):
        raise OtherLanguages(path, found, wanted)
    if found:
        say(f"{path}: took {listed(list(taken[0]))} as the source, {listed(list(taken[1]))} as the target.")


def _completed(path: Path, wanted: Sequence[str], found: list[str]) -> Sequence[str]:
    """In a memory of two languages, one of them is enough to name."""
    if all(wanted):
        return wanted
    others = [label for label in found if all(fit(language, label) is None for language in wanted)]
    if not any(wanted) or len(others) != 1:
        raise OtherLanguages(path, found, wanted)
    return [language or others[0] for language in wanted]


def _units(path: Path) -> Iterator[dict[str, Element]]:
    """Each unit's segments, by their language as the file writes it."""
    for element in read_elements(path, "tmx"):
        if name_of(element) == "tu":
            segments: dict[str, Element] = {}
            for variant in children(element, "tuv"):
                if (segment := child(variant, "seg")) is not None:
                    segments.setdefault(variant.get(f"{XML}lang") or variant.get("lang") or "", segment)
            yield segments
            while element.getprevious() is not None:  # Keeps memory flat.
                del element.getparent()[0]
