"""Signs that a corpus's two sides do not belong together as given."""

from collections.abc import Iterable, Sequence

import numpy as np

from reorder_tf.formats.pairs import Pair, why_unusable
from reorder_tf.text.languages import is_written_in

_WINDOW, _SHORTEST_WINDOW, _OFFSETS = 200, 40, (-3, -2, -1, 1, 2, 3)
_CLEAR_CORRELATION, _CLEAR_LEAD = 0.55, 0.3


def suspicions(parts: Iterable[Sequence[Pair]], languages: Sequence[str]) -> list[str]:
    """Warnings about a corpus, which comes in consecutive parts."""
    found, shift = [], None
    for number, part in enumerate(parts):
        pairs = [pair for pair in part if not why_unusable(pair.source)]
        if number == 0 and _look_swapped(pairs, languages):
            found.append(
                "The sides look swapped: their scripts do not suit the languages. "
                "Check --source-lang, --target-lang and --columns."
            )
        if not shift and (shift := _first_shift(pairs)):
            line, offset = shift
            where = f"{abs(offset)} line(s) {'later' if offset > 0 else 'earlier'}"
            found.append(
                f"The sides look shifted from about line {line}: "
                f"each translation seems to stand {where} than its source."
            )
    return found


def _look_swapped(pairs: Sequence[Pair], languages: Sequence[str]) -> bool:
    sides = [pair.source for pair in pairs], [pair.target for pair in pairs]
    as_given = [is_written_in(language, side) for language, side in zip(languages, sides, strict=True)]
    swapped = [is_written_in(language, side) for language, side in zip(languages, sides[::-1], strict=True)]
    return False in as_given and False not in swapped


def _first_shift(pairs: Sequence[Pair]) -> tuple[int | str, int] | None:
    """(line, offset) of the first window whose lengths agree far better a few lines apart."""
    lengths = np.log1p([(len(pair.source), len(pair.target)) for pair in pairs])
    for start in range(0, len(pairs) - _SHORTEST_WINDOW + 1, _WINDOW):
        source, target = lengths[start : start + _WINDOW].T
        if source.std() > 1e-6 and target.std() > 1e-6:
            agreement = {
                offset: np.corrcoef(source, np.roll(target, -offset))[0, 1] for offset in (0, *_OFFSETS)
            }
            offset = max(_OFFSETS, key=agreement.__getitem__)
            if agreement[offset] > max(_CLEAR_CORRELATION, agreement[0] + _CLEAR_LEAD):
                return pairs[start].line, offset
    return None
