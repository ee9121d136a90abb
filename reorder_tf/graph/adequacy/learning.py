"""Learns the parts of the check from a corpus, in under a minute."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.data.negation import WordPair, find_negation
from reorder_tf.data.negators import Negators, has_concord, learn_negators, with_minimal_pairs
from reorder_tf.graph.adequacy.association import Lists, associated
from reorder_tf.graph.adequacy.lexicon import Lexicon
from reorder_tf.graph.ops import casing, text
from reorder_tf.text.codec import Codec
from reorder_tf.text.rules import BINDER, Splitter
from reorder_tf.text.subwords import PAD

_MOST_WORK = 1_500_000  # Source words times target words, summed over the pairs.
CUES = 6  # Of one label.
_SHORTEST_CUE = 2  # In bytes. A single letter would be written for any reason.
_SPACED = (("’", "'"), (f"[^\\pL\\pM\\p{{Cf}}' {BINDER}]", r" \0 "), (f"[ {BINDER}]+", " "), ("^ | $", ""))


class Learnt(NamedTuple):
    of_source: Lexicon
    of_target: Lexicon
    cues: np.ndarray  # [source labels, CUES] the target pieces that best show each, filled up with PAD
    has_concord: bool


def learn_check(codec: Codec, pairs: Sequence[WordPair]) -> Learnt:
    # A pair that is given twice would make a word that it alone holds seem common.
    pairs = _affordable(list(dict.fromkeys((tuple(source), tuple(target)) for source, target in pairs)))
    if negation := find_negation(pairs):
        pairs = with_minimal_pairs(pairs, negation)
    sources = [codec.source.normalized(_plain(source, codec.source)) for source, _ in pairs]
    targets = [_plain(target, codec.target) for _, target in pairs]
    source_texts = tf.constant(list(map(" ".join, sources)))
    target_texts = casing.lower(spaced(tf.constant(list(map("".join, targets)))))
    tokens = [own.decode().split(" ") for own in target_texts.numpy()]
    negators = learn_negators((sources, tokens), negation) if negation else Negators()
    of_source = Lexicon(source_texts, target_texts, negators.source)
    of_target = Lexicon(target_texts, source_texts, negators.target)
    cues = _cues(of_source, targets, codec)
    return Learnt(of_source, of_target, cues, has_concord((sources, tokens), negators))


def spaced(targets: tf.Tensor) -> tf.Tensor:
    """With one space between any two words or signs."""
    return text.rewrite(targets, _SPACED)


def _affordable(pairs: Sequence[WordPair]) -> list[WordPair]:
    """The longest give way: they cost most, and tell least about which word says which."""
    costs = np.array([len(source) * len(target) for source, target in pairs])
    order = np.argsort(costs, kind="stable")
    return [pairs[at] for at in np.sort(order[np.cumsum(costs[order]) <= _MOST_WORK])]


def _plain(words: Sequence[str], splitter: Splitter) -> list[str]:
    """A space stands for each word that is copied."""
    return [" " if splitter.is_copied(word) else word for word in words]


def _cues(lexicon: Lexicon, targets: Sequence[Sequence[str]], codec: Codec) -> np.ndarray:
    """Only a negation's cue may be an ending. Any other would be glued to whatever word is at hand."""
    subwords, labelled = codec.target_subwords, lexicon.labelled
    fits = [own.strip().isalpha() and len(own.encode()) >= _SHORTEST_CUE for own in subwords.surfaces]
    opens = np.array([own.startswith(codec.target.rules.space) for own in subwords.surfaces])
    pieces = [[own for word in words for own in subwords.encode(word) if fits[own]] for words in targets]
    owners = np.repeat(np.arange(len(pieces)), list(map(len, pieces)))
    features = Lists.of(owners, np.array([piece for own in pieces for piece in own], int), len(pieces))
    chosen = associated(labelled, features, np.minimum(np.diff(labelled.splits) ** 0.5, CUES))
    kept = opens[chosen.values] | (chosen.owners == lexicon.negation)
    cues = np.full((len(labelled.splits) - 1, CUES), PAD, np.int32)
    places = np.arange(len(chosen.values)) - chosen.splits[chosen.owners]
    cues[chosen.owners, places] = np.where(kept, chosen.values, PAD)
    return cues
