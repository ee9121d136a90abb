"""How well each source goes with the target beside it, and with those a few lines away."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reorder_tf.align.pairing.evidence import Lengths, Scorer
from reorder_tf.align.pairing.lattice import Band, Beads, Gaps, search
from reorder_tf.align.pairing.words import Cognates, SubwordTable, tokens_of

_REACH = 8  # The longest shift that is found as one, in lines.
_GAPS = Gaps(single=-11.0, opening=-11.0, extension=-0.5)
_STRAY = 0.05  # The share of wrong pairs that a path puts up with.
_PASSES, _SETTLED = 3, 0.95
_SHORTEST_SHIFT = 4
_MOST_LINKS = 8_000_000  # For the table of subwords. With fewer, it condemns more long and free translations.
_CLEAR_LEAD = 2.5  # For each pair of a shift. Where the evidence is poor, a path strays by chance.


class Matching(NamedTuple):
    log_ratios: np.ndarray  # [pairs]: that the target translates the source, against that it is unrelated.
    shifts: list[range]


def match(sides: Sequence[Sequence[str]], teaches: np.ndarray) -> Matching:
    """`sides` are normalised sentences. Only a pair that `teaches` is learnt from."""
    size = len(teaches)
    rows = np.arange(size + 1)
    band = Band(0, np.maximum(rows - _REACH, 0), np.minimum(rows + _REACH, size) + 1)
    # A pair that is repeated would vouch for itself from another fold of the word table.
    seen: dict[tuple[str, ...], int] = {}
    firsts = np.array([seen.setdefault(pair, n) for n, pair in enumerate(zip(*sides, strict=True))])
    teaches = teaches & (firsts == rows[:-1])
    beside = band.index(rows[1:], rows[1:])

    cognates = Cognates([list(map(tokens_of, side)) for side in sides])
    evidence: list[Scorer] = [Lengths(sides), cognates, SubwordTable(sides, _MOST_LINKS)]
    scores = _scores(band, evidence)
    beads = _beads(band, scores)
    for _ in range(_PASSES):
        for kind in evidence:
            kind.learn(beads.where(teaches[beads.starts].all(1)))
        scores = _scores(band, evidence)
        scores[0, beside] = scores[0, beside[firsts]]
        learnt, beads = beads, _beads(band, scores)
        if np.mean(_partners(learnt, size) == _partners(beads, size)) >= _SETTLED:
            break
    partners = _partners(beads, size)
    on_path = scores[0, band.index(rows[1:], partners + 1)]
    return Matching(scores[0, beside], list(_shifts(partners, scores[0, beside], on_path)))


def _scores(band: Band, evidence: list[Scorer]) -> np.ndarray:
    return np.asarray(sum(kind.scores(band) for kind in evidence))


def _beads(band: Band, scores: np.ndarray) -> Beads:
    """The best path through the band that pairs one sentence with one."""
    single = np.full_like(scores, -np.inf)
    single[0] = np.logaddexp(scores[0] + np.log(1 - _STRAY), np.log(_STRAY))
    return search(band, single, _GAPS).beads


def _partners(beads: Beads, size: int) -> np.ndarray:
    """The place of each source's target, or -1."""
    partners = np.full(size, -1)
    partners[beads.starts[:, 0]] = beads.starts[:, 1]
    return partners


def _shifts(partners: np.ndarray, in_place: np.ndarray, on_path: np.ndarray) -> Iterator[range]:
    """`in_place` is each source's log ratio with the target beside it, and `on_path` with its partner."""
    unmoved = np.flatnonzero(partners == np.arange(len(partners))).tolist()
    for before, after in pairwise([-1, *unmoved, len(partners)]):
        moved = [n for n in range(before + 1, after) if partners[n] >= 0]
        if len(moved) >= _SHORTEST_SHIFT and np.mean(on_path[moved] - in_place[moved]) > _CLEAR_LEAD:
            # A pair at the edge that matches as it stands is no part of it.
            unmatched = [n for n in range(before + 1, after) if in_place[n] < 0] or moved
            yield range(unmatched[0], unmatched[-1] + 1)
