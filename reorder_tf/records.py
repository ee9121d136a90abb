"""A training pair as the network sees it: pieces, their orders and their links."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from reorder_tf.text.codec import Codec, Pieces
from reorder_tf.text.subwords import END
from reorder_tf.tfrecords import example

WordLinks = Sequence[Sequence[int]]
_PRACTICE_EVERY = 20  # One pair in so many teaches carrying, since many corpora hold nothing to carry.


class TrainingPair(NamedTuple):
    number: int
    source: Sequence[str]
    target: Sequence[str]
    links: WordLinks
    orders: Sequence[Sequence[int]]


def features_of(pair: TrainingPair, codec: Codec) -> dict[str, list[int]]:
    """Both sides close with END, which is read last in every order. `orders` are laid end to end."""
    carried = _carried_words(pair, codec)
    source = [*codec.source_pieces(pair.source, carried.keys()), (END,)]
    target = [*codec.target_pieces(pair.target, carried.values()), (END,)]
    source_places, target_places = _places(source), _places(target)
    links = [(i, j) for i, j in pair.links if i not in carried and j not in carried.values()]
    piece_links = [
        (s, t) for i, j in chain(links, carried.items()) for s in source_places[i] for t in target_places[j]
    ]
    return {
        "source": list(chain(*source)),
        "target": list(chain(*target)),
        "orders": [
            piece for order in pair.orders for word in (*order, len(order)) for piece in source_places[word]
        ],
        "link_sources": [piece for piece, _ in piece_links],
        "link_targets": [piece for _, piece in piece_links],
    }


def serialize(features: dict[str, list[int]], weight: float) -> bytes:
    return example(features, {"weight": weight})


def _places(words: Pieces) -> list[range]:
    return [range(start, stop) for start, stop in pairwise(accumulate(map(len, words), initial=0))]


def _carried_words(pair: TrainingPair, codec: Codec) -> dict[int, int]:
    """The source words that become placeholders, and the target word that each stands for."""
    carried: dict[int, int] = {}
    for i, word in enumerate(pair.source):
        if codec.source.is_carried(word):
            twins = (
                j for j, other in enumerate(pair.target) if codec.target.key(other) == codec.source.key(word)
            )
            if (j := next((j for j in twins if j not in carried.values()), None)) is not None:
                carried[i] = j
    if carried or pair.number % _PRACTICE_EVERY:
        return carried
    sources, targets = Counter(i for i, _ in pair.links), Counter(j for _, j in pair.links)
    alone = [(i, j) for i, j in pair.links if sources[i] == targets[j] == 1 and pair.source[i][-1].isalnum()]
    # A word of many pieces is rare, like the names and numbers that will be carried.
    alone.sort(
        key=lambda link: (len(codec.source_pieces([pair.source[link[0]]])[0]), len(pair.source[link[0]]))
    )
    return dict(alone[-2:] if pair.number % (4 * _PRACTICE_EVERY) == 0 else alone[-1:])
