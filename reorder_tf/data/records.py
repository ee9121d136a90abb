"""A training pair as the network sees it: pieces, their orders and their links."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import regex

from reorder_tf.data.tfrecords import example
from reorder_tf.text import spans
from reorder_tf.text.codec import Codec
from reorder_tf.text.inflection import SHORTEST_STEM
from reorder_tf.text.rules import bare
from reorder_tf.text.subwords import (
    CLOSE_TAG,
    COPY_GLUED,
    COPY_SPACED,
    END,
    HINTED,
    OPEN_TAG,
    OPTIONAL,
    REQUIRED,
    START,
)

WordLinks = Sequence[Sequence[int]]
Features = dict[str, list[int]]
Pieces = list[tuple[int, ...]]  # One tuple for each word.
# These begin the names of the features of a pair's other forms.
AUGMENTED_FORM, HINTED_FORM, NEGATED_FORM = "practice_", "hinted_", "negated_"
VECTORS, VECTOR_ROWS = "vectors", "vector_rows"  # All forms of a pair share the first.
SYNTHETIC = "synthetic-"  # Begins the names of the files of made-up pairs.
_LONGEST_SPAN = 6
_NOT_VALUE = regex.compile("[.,:/٫٬'\u00a0]")
_SYNTAX = regex.compile(f"[{spans.SYNTAX_CHARACTERS}]")
_TAG_PIECES = {
    regex.compile(spans.VOID_TAG): COPY_SPACED,
    regex.compile(spans.CLOSE_TAG): CLOSE_TAG,
    regex.compile(spans.OPEN_TAG): OPEN_TAG,
}


class TrainingPair(NamedTuple):
    number: int
    source: Sequence[str]
    target: Sequence[str]
    links: WordLinks
    orders: Sequence[Sequence[int]]
    encoded: Sequence[str] = ()  # The source as a pretrained encoder read it, before any augmentation.


class Hint(NamedTuple):
    source: range  # The words that it is for.
    target: range  # The words that it becomes: none, if it misleads.
    text: str
    is_required: bool


def features_of(
    pair: TrainingPair, codec: Codec, copied: Mapping[int, range] | None = None, hints: Sequence[Hint] = ()
) -> Features:
    """Both sides close with END, which is read last in every order. `orders` are laid end to end.

    `copied` are the source words that become placeholders, and the target words that each stands for.
    """
    copied = copied_words(pair, codec) if copied is None else copied
    source = [
        (placeholder(word, codec),)
        if at in copied or codec.source.is_span(word)
        else codec.source_pieces(word, pair.source[at - 1] if at else "")
        for at, word in enumerate(pair.source)
    ] + [(END,)]
    placeholders = {aligned[0]: source[at][0] for at, aligned in copied.items()}
    target = [*_target_pieces(pair, codec, placeholders), (END,)]
    aligned = {at for places in copied.values() for at in places}
    for at in aligned - placeholders.keys():
        target[at] = ()
    hinted = _with_hints(source, hints, codec)
    source_places, target_places = _places(hinted), _places(target)
    links = [(i, j) for i, j in pair.links if i not in copied and j not in aligned]
    piece_links = [
        link
        for i, j in chain(links, ((at, places[0]) for at, places in copied.items()))
        for link in _piece_links(
            source[i], target[j], source_places[i][: len(source[i])], target_places[j], codec.is_shared
        )
    ]
    for hint in hints:
        written = [
            (to, piece) for j in hint.target for to, piece in enumerate(target[j], target_places[j].start)
        ]
        taken = dict(_hint_links(hint.text, source_places[hint.source[-1]].stop, written, codec))
        piece_links = [
            *((at, to) for at, to in piece_links if to not in taken),
            *zip(taken.values(), taken, strict=True),
        ]
    return {
        "source": list(chain(*hinted)),
        "target": list(chain(*target)),
        "orders": [
            piece for order in pair.orders for word in (*order, len(order)) for piece in source_places[word]
        ],
        "link_sources": [piece for piece, _ in piece_links],
        "link_targets": [piece for _, piece in piece_links],
        **({VECTOR_ROWS: _vector_rows(pair, hinted)} if pair.encoded else {}),
    }


def marked_as_synthetic(features: Features) -> Features:
    """START, which no real source holds, tells the network that this one is made up (Caswell et al. 2019).

    The pair must have one order.
    """
    return {
        **features,
        "source": [START, *features["source"]],
        "orders": [0, *(place + 1 for place in features["orders"])],
        "link_sources": [place + 1 for place in features["link_sources"]],
        **({VECTOR_ROWS: [0, *features[VECTOR_ROWS]]} if VECTOR_ROWS in features else {}),
    }


def serialize(
    features: Features,
    weight: float,
    forms: Mapping[str, Features | None] | None = None,
    vectors: bytes = b"",
) -> bytes:
    """The pair's other `forms` are given by the beginning of their names."""
    others = {
        form + name: values for form, parts in (forms or {}).items() for name, values in (parts or {}).items()
    }
    return example(features | others, {"weight": weight}, {VECTORS: vectors} if vectors else {})


def placeholder(word: str, codec: Codec) -> int:
    """The piece that a copied source word is read as."""
    if bare(word).startswith("<") and codec.source_subwords.has_tags:
        return next((piece for tag, piece in _TAG_PIECES.items() if tag.fullmatch(bare(word))), COPY_SPACED)
    return COPY_SPACED


def copied_words(pair: TrainingPair, codec: Codec) -> dict[int, range]:
    """The source words that a translation would copy and this one has, each with its place in the target."""
    copied: dict[int, range] = {}
    taken: set[int] = set()
    for at, word in enumerate(pair.source):
        if codec.source.is_copied(word) or codec.source.normalize(word) in codec.kept:
            wanted = _NOT_VALUE.sub("", codec.source.normalize(word)) or codec.source.normalize(word)
            values = [_NOT_VALUE.sub("", token) or token for token in codec.target.normalized(pair.target)]
            # A run of foreign words is one word here, and several where it is at home.
            runs = (
                range(start, stop)
                for start in range(len(values))
                for stop in range(start + 1, min(start + _LONGEST_SPAN, len(values)) + 1)
                if "".join(values[start:stop]) == wanted
            )
            if aligned := next((run for run in runs if taken.isdisjoint(run)), None):
                copied[at] = aligned
                taken.update(aligned)
    return copied


def _target_pieces(pair: TrainingPair, codec: Codec, placeholders: Mapping[int, int]) -> Pieces:
    """A tag hands its space on to what follows, so that a word has the same pieces inside tags as outside."""
    pieces: Pieces = []
    space = ""
    for at, written in enumerate(pair.target):
        word, piece = space + bare(written) if space else written, placeholders.get(at)
        if piece is None and codec.target.is_span(word) and _SYNTAX.search(word):
            piece = placeholder(word, codec)
        space = " " if piece in (OPEN_TAG, CLOSE_TAG) and word[0] == " " else ""
        if piece == COPY_SPACED and word[0] != " ":
            piece = COPY_GLUED
        pieces.append(codec.target_subwords.encode(word) if piece is None else (piece,))
    return pieces


def _with_hints(source: Pieces, hints: Sequence[Hint], codec: Codec) -> Pieces:
    """A hint's pieces belong to its last source word, and so move with it."""
    hinted = list(source)
    for hint in hints:
        for at in hint.source:
            hinted[at] = tuple(HINTED + piece for piece in source[at])
        factor = REQUIRED if hint.is_required else OPTIONAL
        hinted[hint.source[-1]] += tuple(
            factor + piece for piece in codec.target_subwords.encode(" " + hint.text)
        )
    return hinted


def _hint_links(
    text: str, stop: int, written: Sequence[tuple[int, int]], codec: Codec
) -> Iterator[tuple[int, int]]:
    """For each `written` place and piece that spells part of a hint, that place and the part's.

    The hint's pieces end at `stop`.
    """
    surfaces = codec.target_subwords.surfaces
    ends = list(accumulate(len(surfaces[piece]) for piece in codec.target_subwords.encode(" " + text)))
    whole = "".join(surfaces[piece] for _, piece in written).lower()
    # How far into the hint, with its space, the next piece begins.
    offset = 1 - max(whole.find(text.lower()[:SHORTEST_STEM]), 0)
    for to, piece in written:
        if -len(surfaces[piece]) < offset < ends[-1]:
            yield to, stop - len(ends) + bisect(ends, offset)
        offset += len(surfaces[piece])


def _vector_rows(pair: TrainingPair, source: Pieces) -> list[int]:
    """For each piece, its word's place among those encoded, from 1. It is 0 for a word that was not."""
    now, then = ([bare(word).lower() for word in words] for words in (pair.source, pair.encoded))
    rows = [0] * len(source)
    for at, was, size in SequenceMatcher(None, now, then, autojunk=False).get_matching_blocks():
        rows[at : at + size] = range(was + 1, was + size + 1)
    return [row for row, pieces in zip(rows, source, strict=True) for _ in pieces]


def _places(words: Pieces) -> list[range]:
    return [range(start, stop) for start, stop in pairwise(accumulate(map(len, words), initial=0))]


def _piece_links(
    source: tuple[int, ...], target: tuple[int, ...], at: range, to: range, shared: bool
) -> list[tuple[int, int]]:
    """Every piece with every piece, but one to one where a word is copied."""
    if shared and len(target) > 1 and source[1 - len(target) :] == target[1:]:
        return list(zip(reversed(at), reversed(to), strict=False))
    return [(i, j) for i in at for j in to]
