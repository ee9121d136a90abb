"""Cuts a stream of pieces into passages, with no more markup in each than its sentences need."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from reorder_tf.formats.documents.passage import Passage, Spell
from reorder_tf.formats.documents.pieces import ENDS_SENTENCE, GOES_ON, Kind, Piece, has_letters
from reorder_tf.formats.documents.seams import SEAMS

Part = Piece | Passage

LINK = "a"  # The name of a pair.
_DEEPEST = 20
_NEAR = 8  # How many pieces of markup may stand between two texts of a sentence.


class _Pair(NamedTuple):
    opening: Piece
    inside: list["_Node"]
    closing: Piece


_Node = Piece | _Pair


def cut(pieces: Iterable[Piece], spell: Spell | None = None) -> list[Part]:
    """Every piece, alone or in a passage. A tag whose partner is beyond a wall is a wall itself."""
    stream = list(pieces)
    settled = (_settled(stream, at) for at in range(len(stream)))
    return list(_parts(_nested(settled), spell))


def _settled(stream: Sequence[Piece], at: int) -> Piece:
    """A forced line end is a wall between sentences. So is something unread, such as a footnote's mark."""
    piece = stream[at]
    if not (piece.kind is Kind.BREAK or (piece.kind is Kind.ATOM and not piece.text)):
        return piece
    before, after = stream[max(at - _NEAR, 0) : at], stream[at + 1 : at + _NEAR]
    if piece.kind is Kind.BREAK:
        is_inside = GOES_ON.match(_first_text(after)) and not ENDS_SENTENCE.match(_first_text(before[::-1]))
        return replace(piece, kind=Kind.WRAP if is_inside else Kind.WALL)
    is_between = before and ENDS_SENTENCE.match(before[-1].text) and after and after[0].text.startswith(" ")
    return replace(piece, kind=Kind.WALL) if is_between else piece


def _first_text(pieces: Iterable[Piece]) -> str:
    return next((piece.text for piece in pieces if piece.text.strip()), "")


def _nested(pieces: Iterable[Piece]) -> list[_Node]:
    nodes: list[_Node] = []
    opened: list[tuple[int, Piece]] = []
    for piece in pieces:
        if piece.kind is Kind.CLOSE and opened and opened[-1][1].name == piece.name:
            at, opening = opened.pop()
            nodes[at:] = [_paired(opening, nodes[at + 1 :], piece)]
            continue
        if piece.kind is Kind.OPEN and len(opened) < _DEEPEST:
            opened.append((len(nodes), piece))
        elif _is_wall(piece):
            opened.clear()
        nodes.append(piece)
    return nodes


def _paired(opening: Piece, inside: list[_Node], closing: Piece) -> _Node:
    """A pair without words is one atom."""
    pair = _Pair(opening, inside, closing)
    return pair if any(map(_has_words, inside)) else _atom(list(_flat([pair])))


def _parts(nodes: Sequence[_Node], spell: Spell | None) -> Iterator[Part]:
    for are_walls, group in groupby(nodes, _is_wall):
        run = list(group)
        pairs = [node for node in run if isinstance(node, _Pair)]
        has_own_words = any(_has_words(node) for node in run if isinstance(node, Piece))
        if not are_walls and (has_own_words or (len(pairs) > 1 and _any_but_links(pairs))):
            yield from _trimmed(run, spell)
            continue
        for node in run:  # One pair around all the words, or a row of links, as in a menu.
            if isinstance(node, Piece):
                yield node
            else:
                yield from (node.opening, *_parts(node.inside, spell), node.closing)


def _trimmed(run: Sequence[_Node], spell: Spell | None) -> Iterator[Part]:
    seen = [at for at, node in enumerate(run) if isinstance(node, _Pair) or node.text.strip()]
    start, end = seen[0], seen[-1] + 1
    yield from _flat(run[:start])
    yield Passage(list(_merged(_flat(run[start:end]))), spell)
    yield from _flat(run[end:])


def _merged(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Atoms that touch are one, and so are line ends."""
    for kind, group in groupby(pieces, lambda piece: Kind.WRAP if piece.kind in SEAMS else piece.kind):
        if kind not in (Kind.ATOM, Kind.WRAP):
            yield from group
            continue
        touching = list(group)
        is_fixed = any(piece.kind is Kind.SEAM for piece in touching)
        yield replace(_atom(touching), kind=Kind.SEAM if is_fixed else kind)


def _atom(pieces: Sequence[Piece]) -> Piece:
    return Piece(Kind.ATOM, tuple(pieces), "".join(piece.text for piece in pieces), line=pieces[0].line)


def _flat(nodes: Iterable[_Node]) -> Iterator[Piece]:
    for node in nodes:
        yield from [node] if isinstance(node, Piece) else (node.opening, *_flat(node.inside), node.closing)


def _is_wall(node: _Node) -> bool:
    """Of a tag, it is asked only if no partner was found."""
    return isinstance(node, Piece) and (node.kind in (Kind.WALL, Kind.OPEN, Kind.CLOSE))


def _has_words(node: _Node) -> bool:
    return isinstance(node, _Pair) or (node.kind is Kind.TEXT and has_letters(node.text))


def _any_but_links(pairs: Iterable[_Pair]) -> bool:
    return any(pair.opening.name != LINK for pair in pairs)
