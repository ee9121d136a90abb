"""What catalogues have in common: entries in one direction, some of them approved."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import check_length
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request
from reorder_tf.formats.states import UNREVIEWED
from reorder_tf.runtime.progress import say, warn
from reorder_tf.text.languages import EXACT, choose, fit, tag_of

# gettext does not record the language of its msgids, which is English by custom.
_USUAL_SOURCE = "en"

Direction = tuple[str, str]

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9-]*(?:(?:[._]|::?)[A-Za-z0-9-]+)+")
_STUB_PREFIX = "__"


class Entry(NamedTuple):
    """`languages` are those that the file declares, and may be empty."""

    line: int
    languages: Direction
    source: str
    target: str
    needs_review: bool = False
    context: str = ""


def approved_pairs(path: Path, entries: Iterable[Entry], request: Request) -> Iterator[Pair]:
    """The entries that are translated and need no review, turned round if the languages ask for it."""
    entries = list(entries)
    declared = list(dict.fromkeys(entry.languages for entry in entries))
    turned = {languages: is_turned(languages, request) for languages in declared}
    targets = {target for (_, target), way in turned.items() if way is False}
    is_ambiguous = not all(request.labels) and len(targets) > 1
    if is_ambiguous or (declared and all(way is None for way in turned.values())):
        raise OtherLanguages(path, map(direction, declared), request.labels)
    nearest = nearest_directions(set(declared), request)
    turned = {languages: way if languages in nearest else None for languages, way in turned.items()}
    counts: Counter[str] = Counter()
    for line, languages, source, target, needs_review, context in entries:
        if turned[languages] is None:
            counts["in other languages"] += 1
        elif not target.strip() or is_stub(source, target):
            counts["untranslated"] += 1
        elif needs_review:
            counts[UNREVIEWED] += 1
        else:
            check_length(f"{path}, line {line}", source, target)
            yield Pair(line, *((target, source) if turned[languages] else (source, target)), context)
    ways = "".join(
        f" ({direction(languages)}{', turned round' * way})"
        for languages, way in turned.items()
        if way or (way is False and any(languages))
    )
    skipped = "".join(f"; skipped {count:,} {reason}" for reason, count in counts.items())
    say(f"{path}: took {len(entries) - counts.total():,} pair(s){ways}{skipped}.")
    keys_among((entry.source for entry in entries), path, warn)


def is_turned(declared: Sequence[str], request: Request) -> bool | None:
    """Whether the file's translations are to be the source. None if it is in other languages."""
    if numbers := request.numbers:
        if sorted(numbers) != [0, 1]:
            raise InputError("A catalogue has the columns 1 (its sources) and 2 (their translations).")
        if not any(request.languages):
            return numbers == [1, 0]
    wanted = request.labels
    chosen = choose(wanted, [declared[0] or _USUAL_SOURCE, declared[1]])
    if chosen == [1, 0] or (chosen in ([1, None], [None, 0]) and not all(wanted)):
        return True
    if not declared[1] and (chosen == [None, 0] or numbers == [1, 0]):
        return True
    agree = (
        not (stated and asked) or fit(asked, stated) is not None
        for stated, asked in zip(declared, wanted, strict=True)
    )
    return False if all(agree) else None


def nearest_directions(declared: set[Direction], request: Request) -> set[Direction]:
    """Those that fit best, so that `pt` wins over `pt_BR`. One that names no target always counts."""
    turned = {pair: way for pair in declared if (way := is_turned(pair, request)) is not None}
    unnamed = {pair for pair in turned if not pair[1]}
    wanted = {pair: request.labels[0 if way else 1] for pair, way in turned.items() if pair[1]}
    if len({tag_of(pair[1]) for pair, language in wanted.items() if not language}) > 1:
        raise OtherLanguages("This set of files", sorted(map(direction, wanted)), request.labels)
    fits = {pair: fit(language, pair[1]) or EXACT for pair, language in wanted.items()}
    return unnamed | {pair for pair, quality in fits.items() if quality == min(fits.values())}


def direction(languages: Sequence[str]) -> str:
    """As in `en to de`."""
    return " to ".join(filter(None, languages)) or "no language stated"


def keys_among(sources: Iterable[str], name: object, warn: Callable[[str], None]) -> set[str]:
    """The sources that are keys. At least half must look like keys, since `Node.js` looks like one too."""
    sources = list(sources)
    keys = list(filter(_KEY.fullmatch, sources))
    if not keys or 2 * len(keys) < len(sources):
        return set()
    warn(
        f"{name}: its sources are keys, such as {keys[0]!r}, which a model can neither learn from nor "
        "translate. Export it with the source language's text in their place."
    )
    return set(keys)


def is_stub(source: str, target: str) -> bool:
    """Symfony's extractor writes a new message's source after `__`."""
    return target == _STUB_PREFIX + source
