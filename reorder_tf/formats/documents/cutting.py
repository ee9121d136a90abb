"""Cuts a stream of pieces into passages, with no more markup in each than its sentences need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reorder_tf.formats.documents.line_ends import LINE_ENDS
from reorder_tf.formats.documents.passage import Escape, Part, Passage, leaves
from reorder_tf.formats.documents.pieces import ENDS_SENTENCE, GOES_ON, Kind, Piece, has_letters

LINK = "a"  # The name of a link's two pieces.
COMPONENT = "component"  # And of those of a component in MDX.
ICONS = "icons"  # The rule that keeps the name of an icon.
_CONTROLS = "button", "label", COMPONENT
_DEEPEST = 20  # How many pairs of tags may be open in one passage.
_NEAR = 8  # How many pieces of markup may stand between two texts of a sentence.


class _TagPair(NamedTuple):
    opening: Piece
    inside: list["_Node"]
    closing: Piece


_Node = Piece | _TagPair


def cut(pieces: Iterable[Piece], escape: Escape | None = None) -> list[Part]:
    """Returns every piece, alone or inside a passage.

    A tag that opens in one block and closes in another ends the passage.
    """
    stream = list(pieces)
    return list(_parts(_nested(_in_context(stream, at) for at in range(len(stream))), escape))


def _in_context(stream: Sequence[Piece], at: int) -> Piece:
    """Between two sentences, a forced line end ends the passage. So does a footnote's mark or a picture."""
    piece = stream[at]
    if not (piece.kind is Kind.BREAK or (piece.kind is Kind.ATOM and not piece.text)):
        return piece
    before, after = stream[max(at - _NEAR, 0) : at], stream[at + 1 : at + _NEAR]
    if piece.kind is Kind.BREAK:
        is_inside = GOES_ON.match(_first_text(after)) and not ENDS_SENTENCE.match(_first_text(before[::-1]))
        return joined(Kind.WRAP if is_inside else Kind.BOUNDARY, [piece])
    follows_sentence = before and before[-1].kind is Kind.TEXT and ENDS_SENTENCE.match(before[-1].text)
    is_between = follows_sentence and after and after[0].text.startswith(" ")
    return joined(Kind.BOUNDARY, [piece]) if is_between else piece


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
        elif _is_boundary(piece):
            opened.clear()
        nodes.append(piece)
    return nodes


def _paired(opening: Piece, inside: list[_Node], closing: Piece) -> _Node:
    """A pair without words is one atom."""
    pair = _TagPair(opening, inside, closing)
    return pair if any(map(_has_words, inside)) else joined(Kind.ATOM, list(_flat([pair])))


def _parts(nodes: Sequence[_Node], escape: Escape | None) -> Iterator[Part]:
    for are_boundaries, group in groupby(nodes, _is_boundary):
        run = list(group)
        pairs = [node for node in run if isinstance(node, _TagPair)]
        has_bare_words = any(_has_words(node) for node in run if isinstance(node, Piece))
        if not are_boundaries and (has_bare_words or _are_one_phrase(pairs)):
            yield from _trimmed(run, escape)
            continue
        for node in run:  # Each pair's words are a passage of their own.
            if isinstance(node, Piece):
                yield node
            else:
                yield from (node.opening, *_parts(node.inside, escape), node.closing)


def _trimmed(run: Sequence[_Node], escape: Escape | None) -> Iterator[Part]:
    seen = [at for at, node in enumerate(run) if isinstance(node, _TagPair) or _is_read(node)]
    start, end = seen[0], seen[-1] + 1
    yield from _flat(run[:start])
    yield Passage(list(_merged(_flat(run[start:end]))), escape)
    yield from _flat(run[end:])


def _is_read(piece: Piece) -> bool:
    """A space, a picture or an icon at the edge of a passage stays where it is."""
    return any(leaf.text.strip() and leaf.rule != ICONS for leaf in leaves([piece]))


def _merged(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Joins atoms that touch, and line ends that touch."""
    for kind, group in groupby(pieces, lambda piece: Kind.WRAP if piece.kind in LINE_ENDS else piece.kind):
        if kind not in (Kind.ATOM, Kind.WRAP):
            yield from group
            continue
        touching = list(group)
        ends_cue = any(piece.kind is Kind.CUE_END for piece in touching)
        yield joined(Kind.CUE_END if ends_cue else kind, touching)


def joined(kind: Kind, pieces: Sequence[Piece]) -> Piece:
    """One piece that stands for these."""
    return Piece(kind, tuple(pieces), "".join(piece.text for piece in pieces), line=pieces[0].line)


def _flat(nodes: Iterable[_Node]) -> Iterator[Piece]:
    for node in nodes:
        yield from [node] if isinstance(node, Piece) else (node.opening, *_flat(node.inside), node.closing)


def _is_boundary(node: _Node) -> bool:
    """A tag is still a single piece here only if it has no partner."""
    return isinstance(node, Piece) and (node.kind in (Kind.BOUNDARY, Kind.OPEN, Kind.CLOSE))


def _has_words(node: _Node) -> bool:
    return isinstance(node, _TagPair) or (node.kind is Kind.TEXT and has_letters(node.text))


def _are_one_phrase(pairs: Sequence[_TagPair]) -> bool:
    """Styles side by side are one phrase. A row of links is a menu, and one with a button is a form."""
    names = {pair.opening.name for pair in pairs}
    return len(pairs) > 1 and names != {LINK} and names.isdisjoint(_CONTROLS)
