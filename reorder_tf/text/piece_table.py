"""What the links say of each source piece: its likeliest translations, and how surely it has one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reorder_tf.text.subwords import PAD, Subwords

CANDIDATES = 6
_OTHER_FORM_SHARE = 0.1


class PieceTable(NamedTuple):
    """Each has a row for each source piece."""

    pieces: np.ndarray  # [source vocabulary, CANDIDATES] target pieces, filled up with PAD
    shares: np.ndarray  # [source vocabulary, CANDIDATES] how often each is linked to the piece
    copies: np.ndarray  # [source vocabulary, 2] target pieces spelt alike: in lower case, and capitalised
    need: np.ndarray  # [source vocabulary] how often the piece has a link and a candidate in the translation


def learn_piece_table(
    pairs: Sequence[Mapping[str, list[int]]], source: Subwords, target: Subwords
) -> PieceTable:
    """`pairs` are the features of records."""
    uses = np.bincount([piece for pair in pairs for piece in pair["source"]], minlength=len(source))
    linked: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for pair in pairs:
        for at, to in zip(pair["link_sources"], pair["link_targets"], strict=True):
            if pair["source"][at] >= source.reserved and pair["target"][to] >= target.reserved:
                linked[pair["source"][at]][pair["target"][to]] += 1
    pieces = np.full((len(source), CANDIDATES), PAD, np.int32)
    shares = np.zeros(pieces.shape, np.float32)
    for piece, counts in linked.items():
        for rank, (candidate, count) in enumerate(counts.most_common(CANDIDATES)):
            pieces[piece, rank], shares[piece, rank] = candidate, min(count / (uses[piece] + 1), 1)
    met = np.bincount(list(_translated_pieces(pairs, pieces)), minlength=len(source))
    return PieceTable(pieces, shares, _copies(source, target), (met / (uses + 2)).astype(np.float32))


def hint_table(target: Subwords) -> PieceTable:
    """What a piece of a hint may become: itself, in either case, or a piece that goes on from it."""
    ids = {surface: piece for piece, surface in enumerate(target.surfaces) if piece >= target.reserved}
    longer = defaultdict(list)
    for surface, piece in ids.items():
        for size in range(2, len(surface)):
            longer[surface[:size]].append(piece)
    pieces, copies = (np.full((len(target), slots), PAD, np.int32) for slots in (CANDIDATES, 2))
    for surface, piece in ids.items():
        other_case = surface.lower() if surface.lower() != surface else surface.title()
        copies[piece] = piece, ids.get(other_case, PAD) if other_case != surface else PAD
        others = [ids[surface[1:].lower()]] if surface[0] == " " and surface[1:].lower() in ids else []
        others = [*others, *longer[surface]][:CANDIDATES]  # The first is its form inside a compound.
        pieces[piece, : len(others)] = others
    shares = np.where(pieces == PAD, 0, _OTHER_FORM_SHARE).astype(np.float32)
    return PieceTable(pieces, shares, copies, np.zeros(len(target), np.float32))


def _translated_pieces(pairs: Iterable[Mapping[str, list[int]]], candidates: np.ndarray) -> Iterable[int]:
    expected = list(map(set, candidates.tolist()))
    for pair in pairs:
        for at in set(pair["link_sources"]):
            if not expected[pair["source"][at]].isdisjoint(pair["target"]):
                yield pair["source"][at]


def _copies(source: Subwords, target: Subwords) -> np.ndarray:
    ids = {surface: piece for piece, surface in enumerate(target.surfaces) if piece >= target.reserved}
    return np.array(
        [
            [ids.get(surface, PAD), ids.get(surface.title(), PAD) if surface.title() != surface else PAD]
            for surface in source.surfaces
        ],
        np.int32,
    )
