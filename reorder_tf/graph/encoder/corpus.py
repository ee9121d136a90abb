"""Runs the encoder over a corpus, and finds out first what it is good for there."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.align.symmetrize import cosines
from reorder_tf.graph.encoder.frozen import FrozenEncoder, encoder_for, load_encoder
from reorder_tf.pretrained.encoder_words import common_words
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.pretrained_use import EncoderUse, Origin, Spread
from reorder_tf.text.scripts import native_scripts

Words = Sequence[str]
Pairs = Sequence[tuple[Words, Words]]
_SURVEYED_PAIRS = 100
_MOST_UNKNOWN = 0.25  # Of a side's words.
_LEAST_FOUND = 0.6  # Of the sentences, which must pick out their own translation among the others.
_LEAST_DEVIATION = 0.01


class EncoderSurvey(NamedTuple):
    use: EncoderUse  # Its spread is None if it cannot read the source.
    problem: str  # Why it cannot compare the two sides, or else empty.


def survey(origin: Origin, pairs: Pairs) -> EncoderSurvey:
    """What the encoder can do with these pairs."""
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    letters = (Counter("".join(map("".join, side))) for side in sides)
    scripts = tuple(sorted({script for side in letters for script in native_scripts(side)})) or ("Latin",)
    encoder = load_encoder(origin, scripts, True)
    sources, targets = (spread_sample(side, len(side), _SURVEYED_PAIRS) for side in sides)
    spread, problem = None, _unreadable(encoder, sources, "source")
    if not problem:
        spread = _spread_of(np.concatenate(word_vectors(encoder, sources)))
        problem = _unreadable(encoder, targets, "target") or _unmatched(encoder, sources, targets)
    words = ((), ()) if problem else tuple(map(common_words, sides))
    use = EncoderUse(
        origin=origin, scripts=scripts, spread=spread, is_bilingual=not problem, common_words=words
    )
    return EncoderSurvey(use, problem and f"The encoder {origin.label} {problem}.")


def word_vectors(encoder: FrozenEncoder, sentences: Sequence[Words]) -> list[np.ndarray]:
    """For each sentence, [words, width]."""
    lengths = list(map(len, sentences))
    words = tf.constant([word for sentence in sentences for word in sentence], tf.string)
    vectors = encoder.word_vectors(words, np.repeat(np.arange(len(lengths), dtype=np.int32), lengths))
    return np.split(vectors.numpy(), np.cumsum(lengths)[:-1])


def similarities_by(use: EncoderUse) -> Callable[[Pairs], list[np.ndarray]]:
    """A function for `align`, which gives the cosines between the words of each pair's two sides."""
    encoder = encoder_for(use)
    return lambda some: list(map(cosines, *(word_vectors(encoder, side) for side in zip(*some, strict=True))))


def _spread_of(vectors: np.ndarray) -> Spread:
    read = vectors[vectors.any(1)].astype(float)
    deviation = np.maximum(read.std(0), _LEAST_DEVIATION)
    return Spread(mean=read.mean(0).round(3).tolist(), deviation=deviation.round(3).tolist())


def _unreadable(encoder: FrozenEncoder, sentences: Sequence[Words], side: str) -> str:
    words = [word for sentence in sentences for word in sentence if word[-1].isalpha()]
    ids, word = (part.numpy() for part in encoder.tokenizer(tf.constant(words, tf.string)))
    share = len(set(word[ids == encoder.tokenizer.unknown])) / len(words) if words else 1
    return f"cannot read {share:.0%} of the {side}'s words" if share > _MOST_UNKNOWN else ""


def _unmatched(encoder: FrozenEncoder, sources: Sequence[Words], targets: Sequence[Words]) -> str:
    """A language in familiar letters shows only in this way that the encoder never saw it."""
    texts = [list(map(" ".join, side)) for side in (sources, targets)]
    ours, theirs = (encoder.sentence_vectors(side).numpy() for side in texts)
    nearest = enumerate((ours @ theirs.T).argmax(1))
    share = sum(any(side[number] == side[other] for side in texts) for number, other in nearest) / len(
        sources
    )
    if share >= _LEAST_FOUND:
        return ""
    return f"seems not to know both languages: it picks out the translation of {share:.0%} of the sentences"
