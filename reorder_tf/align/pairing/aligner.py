"""Aligns sentences in several passes, each of which learns from the one before."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reorder_tf.align.pairing.evidence import Break, Breaks, Lengths, Scorer
from reorder_tf.align.pairing.lattice import SHAPES, Band, BeadPath, Beads, Gaps, search
from reorder_tf.align.pairing.words import Cognates, SubwordTable, headwords_in, tokens_of
from reorder_tf.runtime.progress import progress

_PASSES = 5
_SETTLED = 0.99  # The share of the beads that a pass leaves as they were.
_USUAL_SHAPES = np.array([0.85, 0.04, 0.04, 0.004, 0.004, 0.004, 0.001, 0.001])
_USUAL_SINGLES, _PRIOR_BEADS = 0.025, 50
# The first pass knows too little to be let off cheaply with finding nothing.
_OPENING, _FIRST_EXTENSION, _EXTENSION = -8.0, -0.7, -0.1
_FIRST_REACH, _REACH = 150, 400  # Sentences by which the path may leave the expected one.
_WINDOW = 1000  # Source sentences that are searched at once. It bounds the memory.
_SURE = 0.7  # The probability from which a bead teaches the next pass.
_RUN = 4  # So many beads with no gap between them mark the way for the next pass.
_NOTABLE_EXCESS = 0.1
_READ_CHARACTERS = 1000  # Of a sentence, for its words.


class Sentence(NamedTuple):
    """A sentence or a clause, as the aligner sees it."""

    normalized: str
    end: Break = Break.SENTENCE


def align_sentences(
    documents: Sequence[tuple[Sequence[Sentence], Sequence[Sentence]]],
    more: Sequence[Scorer] = (),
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
    evidence: list[Scorer] = [
        lengths,
        Breaks([[sentence.end for sentence in side] for side in sides]),
        Cognates([list(map(tokens_of, side)) for side in beginnings]),
        *([Cognates(headwords_in(beginnings, entries))] if entries else []),
        SubwordTable(beginnings),
        *more,
    ]

    found = _first_pass(corners, evidence, lengths)
    for _ in progress(range(_PASSES - 1), "Pairing", "passes"):
        beads = _together(found)
        for kind in evidence:
            kind.learn(beads.where(beads.probabilities > _SURE))
        shapes, gaps = _priors(beads)
        found = [
            _search(np.vstack([start, _waypoints(last.beads), end]), _REACH, evidence, shapes, gaps)
            for last, (start, end) in zip(found, pairwise(corners), strict=True)
        ]
        if _agreement(beads, _together(found)) >= _SETTLED:
            break
    return [
        _places(alignment.beads, corner, *document) if _is_translation(alignment, *document) else []
        for alignment, corner, document in zip(found, corners, documents, strict=False)
    ]


def _first_pass(corners: np.ndarray, evidence: list[Scorer], lengths: Lengths) -> list[BeadPath]:
    """One side may have more sentences because it has more text, or because it cuts them shorter."""
    gaps = Gaps(np.log(_USUAL_SINGLES), _OPENING, _FIRST_EXTENSION)
    excess = float(np.log(corners[-1, 1] / corners[-1, 0]))
    tries = []
    for ratio in (0.0, excess) if abs(excess) > _NOTABLE_EXCESS else (0.0,):
        lengths.ratio, found = ratio, []
        for ends in map(np.stack, pairwise(corners)):
            reach = min(_FIRST_REACH + np.ptp(ends[1] - ends[0]), _REACH)
            found.append(_search(ends, reach, evidence, _USUAL_SHAPES, gaps))
        tries.append(found)
    return max(tries, key=lambda found: sum(alignment.log_odds for alignment in found))


def _search(way: np.ndarray, reach: int, evidence: list[Scorer], shapes: np.ndarray, gaps: Gaps) -> BeadPath:
    """Searches a document within `reach` of the `way` [cells, 2], which leads from its start to its end.

    A long one is searched in windows. Each window ends at a guess, so the next begins well before that.
    """
    parts = []
    while way[-1, 0] - way[0, 0] > _WINDOW:
        start, goal = way[0], _cell_on(way, way[0, 0] + _WINDOW)
        window = np.vstack([way[way[:, 0] < goal[0]], goal])
        beads, log_odds = _search(window, reach, evidence, shapes, gaps)
        sure = _waypoints(beads)
        in_middle = sure[np.abs(sure[:, 0] - start[0] - _WINDOW / 2) <= _WINDOW / 3]
        cut = in_middle[-1] if len(in_middle) else _cell_on(way, start[0] + _WINDOW // 2)
        parts.append(
            BeadPath(beads.where(np.all(beads.ends <= cut, 1)), log_odds * (cut - start)[0] / _WINDOW)
        )
        way = np.vstack([cut, way[:-1][(way[:-1] > cut).all(1)], way[-1]])
    band = Band.through(way, reach)
    scores = np.log(shapes, dtype=np.float32)[:, None].repeat(len(band.i), 1)
    for kind in evidence:
        scores += kind.scores(band)
    parts.append(search(band, scores, gaps))
    return BeadPath(_together(parts), sum(part.log_odds for part in parts))


def _cell_on(way: np.ndarray, row: int) -> np.ndarray:
    return np.array([row, np.interp(row, *way.T)], int)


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


def _together(found: list[BeadPath]) -> Beads:
    return Beads(*map(np.concatenate, zip(*(part.beads for part in found), strict=True)))


def _agreement(old: Beads, new: Beads) -> float:
    before, after = (set(map(tuple, np.hstack(beads[:2]).tolist())) for beads in (old, new))
    return len(before & after) / max(len(before), len(after), 1)


def _is_translation(found: BeadPath, source: Sequence[Sentence], target: Sequence[Sentence]) -> bool:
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
