"""Aligns sentences in several passes, each of which learns from the one before."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from reorder_tf.align.pairing.breaks import Break, Breaks
from reorder_tf.align.pairing.cognates import Cognates, tokens_of
from reorder_tf.align.pairing.dictionary import headwords_in
from reorder_tf.align.pairing.lattice import SHAPES, Alignment, Band, Beads, Gaps, search
from reorder_tf.align.pairing.lengths import Lengths
from reorder_tf.align.pairing.word_table import WordTable
from reorder_tf.runtime.progress import progress

_PASSES = 5
_SETTLED = 0.99  # The share of the beads that a pass leaves as they were.
_USUAL_SHAPES = np.array([0.85, 0.04, 0.04, 0.004, 0.004, 0.004, 0.001, 0.001])
_USUAL_SINGLES, _PRIOR_BEADS = 0.025, 50
# The first pass knows too little to be let off cheaply with finding nothing.
_OPENING, _FIRST_EXTENSION, _EXTENSION = -8.0, -0.7, -0.1
_FIRST_REACH, _REACH = 150, 400
_SURE = 0.7  # The probability from which a bead teaches the next pass.
_RUN = 4  # So many beads with no gap between them mark the way for the next pass.
_NOTABLE_EXCESS = 0.1
_READ_CHARACTERS = 1000  # Of a sentence, for its words.


class Sentence(NamedTuple):
    normalized: str
    end: Break = Break.SENTENCE


class Evidence(Protocol):
    """One kind of sign that sentences translate each other."""

    def learn(self, beads: Beads) -> None: ...

    def scores(self, band: Band) -> np.ndarray | float:
        """[shapes, cells]: for the bead that ends in each cell, the log odds against mere chance."""


def align_sentences(
    documents: Sequence[tuple[Sequence[Sentence], Sequence[Sentence]]],
    more: Sequence[Evidence] = (),
    entries: Sequence[Sequence[str]] = (),
) -> list[list[tuple[range, range]]]:
    """For each document and its translation, the places of the sentences that belong together.

    No side may be empty. What one document teaches helps with all the others.
    `entries` are a dictionary's words with their translations, normalised.
    """
    corners = np.cumsum([(0, 0), *([len(side) for side in sides] for sides in documents)], 0)
    sides = [
        [sentence for document in side for sentence in document] for side in zip(*documents, strict=True)
    ]
    texts = [[sentence.normalized for sentence in side] for side in sides]
    beginnings = [[text[:_READ_CHARACTERS] for text in side] for side in texts]
    lengths = Lengths(texts)
    evidence: list[Evidence] = [
        lengths,
        Breaks([[sentence.end for sentence in side] for side in sides]),
        Cognates([list(map(tokens_of, side)) for side in beginnings]),
        *([Cognates(headwords_in(beginnings, entries))] if entries else []),
        WordTable(beginnings),
        *more,
    ]

    found = _first_pass(corners, evidence, lengths)
    for _ in progress(range(_PASSES - 1), "Pairing", "passes"):
        beads = _together(found)
        for kind in evidence:
            kind.learn(beads.where(beads.probabilities > _SURE))
        shapes, gaps = _priors(beads)
        bands = (
            Band.through(np.vstack([start, _waypoints(own.beads), end]), _REACH)
            for own, (start, end) in zip(found, pairwise(corners), strict=True)
        )
        found = [search(band, _scores(band, evidence, shapes), gaps) for band in bands]
        if _agreement(beads, _together(found)) >= _SETTLED:
            break
    return [
        _places(own.beads, corner, *document) if _is_translation(own, *document) else []
        for own, corner, document in zip(found, corners, documents, strict=False)
    ]


def _first_pass(corners: np.ndarray, evidence: list[Evidence], lengths: Lengths) -> list[Alignment]:
    """One side may have more sentences because it has more text, or because it cuts them shorter."""
    gaps = Gaps(np.log(_USUAL_SINGLES), _OPENING, _FIRST_EXTENSION)
    excess = float(np.log(corners[-1, 1] / corners[-1, 0]))
    tries = []
    for ratio in (0.0, excess) if abs(excess) > _NOTABLE_EXCESS else (0.0,):
        lengths.ratio, found = ratio, []
        for ends in map(np.stack, pairwise(corners)):
            band = Band.through(ends, min(_FIRST_REACH + np.ptp(ends[1] - ends[0]), _REACH))
            found.append(search(band, _scores(band, evidence, _USUAL_SHAPES), gaps))
        tries.append(found)
    return max(tries, key=lambda found: sum(own.log_odds for own in found))


def _scores(band: Band, evidence: list[Evidence], shapes: np.ndarray) -> np.ndarray:
    scores = np.log(shapes, dtype=np.float32)[:, None].repeat(len(band.i), 1)
    for kind in evidence:
        scores += kind.scores(band)
    return scores


def _priors(beads: Beads) -> tuple[np.ndarray, Gaps]:
    """How often these documents have each shape of bead, and a single sentence with no translation."""
    shapes = ((beads.ends - beads.starts)[:, None] == SHAPES).all(2).sum(0) + _PRIOR_BEADS * _USUAL_SHAPES
    singles = ((beads.starts[1:] - beads.ends[:-1]).sum(1) == 1).sum() / 2 + _PRIOR_BEADS * _USUAL_SINGLES
    total = shapes.sum() + 2 * singles
    return shapes / total, Gaps(np.log(singles / total), _OPENING, _EXTENSION)


def _waypoints(beads: Beads) -> np.ndarray:
    """A bead that stands alone may be an accident, and would keep the search from the right path."""
    sure = beads.where(beads.probabilities > _SURE)
    run = np.cumsum((sure.starts != np.roll(sure.ends, 1, 0)).any(1))
    return sure.ends[np.bincount(run)[run] >= _RUN]


def _together(found: list[Alignment]) -> Beads:
    return Beads(*map(np.concatenate, zip(*(own.beads for own in found), strict=True)))


def _agreement(old: Beads, new: Beads) -> float:
    before, after = (set(map(tuple, np.hstack(beads[:2]).tolist())) for beads in (old, new))
    return len(before & after) / max(len(before), len(after), 1)


def _is_translation(found: Alignment, source: Sequence[Sentence], target: Sequence[Sentence]) -> bool:
    """Any two texts have a few sentences that seem to match. One may be an excerpt, at no cost."""
    return found.log_odds > _OPENING + _EXTENSION * abs(len(source) - len(target))


def _places(
    beads: Beads, corner: np.ndarray, source: Sequence[Sentence], target: Sequence[Sentence]
) -> list[tuple[range, range]]:
    """Two beads become one where neither side ends a sentence between them."""
    places: list[tuple[range, range]] = []
    for top, left, bottom, right in np.hstack([beads.starts - corner, beads.ends - corner]).tolist():
        follows = places and (places[-1][0].stop, places[-1][1].stop) == (top, left)
        if follows and source[top - 1].end == target[left - 1].end == Break.CLAUSE:
            top, left = (side.start for side in places.pop())
        places.append((range(top, bottom), range(left, right)))
    return places
