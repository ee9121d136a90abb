"""An augmented form of each pair, to teach copying: many corpora hold no names, placeholders or tags.

The record reader draws anew, in each epoch, which pairs come in this form.
"""

import random
from collections import Counter
from collections.abc import Sequence

from reorder_tf.data.records import Features, TrainingPair, copied_words, features_of
from reorder_tf.text.codec import Codec
from reorder_tf.text.rules import bare

_TAGGED_SHARE, _LONGEST_PHRASE = 0.35, 3


def augmented(pair: TrainingPair, codec: Codec) -> Features | None:
    """None if the links give nothing to augment."""
    draw = random.Random(pair.number)
    if draw.random() < _TAGGED_SHARE and codec.source_subwords.has_tags:
        tagged = _with_tags(pair, draw)
        again = tagged and draw.random() < 0.25 and _with_tags(tagged, draw)
        return tagged and features_of(again or tagged, codec)
    copied = copied_words(pair, codec)
    taken = {at for aligned in copied.values() for at in aligned}
    sources, targets = Counter(i for i, _ in pair.links), Counter(j for _, j in pair.links)
    alone = [
        (i, j)
        for i, j in pair.links
        if sources[i] == targets[j] == 1
        and i not in copied
        and j not in taken
        and pair.source[i][-1].isalnum()
    ]
    # A long word of many pieces is rare, like the names and numbers that will be copied.
    alone.sort(
        key=lambda link: len(codec.source_pieces(pair.source[link[0]])) + len(pair.source[link[0]]) / 4
    )
    chosen = {i: range(j, j + 1) for i, j in alone[-draw.choice((1, 1, 1, 2, 3)) :]}
    return features_of(pair, codec, copied | chosen) if chosen else None


def _with_tags(pair: TrainingPair, draw: random.Random) -> TrainingPair | None:
    """Puts tags around a phrase, and around its translation, which no other word is linked to."""
    start = draw.randrange(len(pair.source))
    inside = range(start, min(start + draw.randint(1, _LONGEST_PHRASE), len(pair.source)))
    linked = [j for i, j in pair.links if i in inside]
    if not linked or not any(pair.source[at][-1].isalnum() for at in inside):
        return None
    aligned = range(min(linked), max(linked) + 1)
    words = [*(pair.source[at] for at in inside), *(pair.target[at] for at in aligned)]
    if any(j in aligned and i not in inside for i, j in pair.links) or any("<" in word for word in words):
        return None
    name = f"t{len(pair.source)}"  # Differs from that of an earlier round.
    return pair._replace(
        source=_wrapped(pair.source, inside, name),
        target=_wrapped(pair.target, aligned, name),
        links=[(_shifted(i, inside), _shifted(j, aligned)) for i, j in pair.links],
        orders=[_order_with_tags(order, inside) for order in pair.orders],
    )


def _wrapped(words: Sequence[str], inside: range, name: str) -> list[str]:
    first, *rest = words[inside.start : inside.stop]
    opening = f"{' ' * first.startswith(' ')}<{name}>"
    return [*words[: inside.start], opening, bare(first), *rest, f"</{name}>", *words[inside.stop :]]


def _shifted(at: int, inside: range) -> int:
    return at + (at >= inside.start) + (at >= inside.stop)


def _order_with_tags(order: Sequence[int], inside: range) -> list[int]:
    shifted = [_shifted(at, inside) for at in order]
    places = [place for place, at in enumerate(order) if at in inside]
    shifted.insert(places[-1] + 1, inside.stop + 1)
    shifted.insert(places[0], inside.start)
    return shifted
