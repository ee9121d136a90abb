"""What a pretrained encoder adds to a translation: word vectors for the network, and terms."""

from functools import lru_cache

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import fold_by_length
from reorder_tf.graph.encoder.bert import frozen
from reorder_tf.graph.encoder.frozen import FrozenEncoder, encoder_for, standardized
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout, Words
from reorder_tf.graph.source.terms import Scope, Terms
from reorder_tf.pretrained.encoder import open_encoder
from reorder_tf.pretrained.encoder_words import candidates_of, vectors_of
from reorder_tf.text.pretrained_use import EncoderUse, Spread

_LEAST_COSINE = 0.75  # Below it, one in ten is the reference's word.
_LIKENESS_WEIGHT = 0.05
_BATCH_WORDS = 256
_PLAIN = r"\pL[\p{Ll}\p{Lo}\p{Lm}\pM\x{200c}]+"


class Pretrained(tf.Module):
    """The encoder's two parts, each None where it does not apply.

    One that `remembers` keeps the vectors of each request, and is not for an export.
    """

    def __init__(self, use: EncoderUse | None, remembers: bool = False, offers_words: bool = True) -> None:
        super().__init__()
        self._vectors = self.words = None
        if use and use.spread:
            self._vectors = (cached_word_vectors if remembers else EncoderVectors)(
                encoder_for(use), use.spread
            )
        if use and use.is_bilingual and offers_words:
            self.words = NearestWords(use)

    def vectors(self, layout: Layout, copied: Copied, wanted: tf.Tensor) -> tf.Tensor | None:
        """[words, width], for the `wanted` sentences."""
        if not self._vectors:
            return None
        words, sentence = layout.words, layout.sentence_of_word
        written = tf.where(copied.is_shouted & ~words.is_span, words.normalized, words.written)
        return self._vectors(tf.where(tf.gather(wanted, sentence), written, ""), sentence)


class EncoderVectors(tf.Module):
    """The vectors that the network reads beside its embeddings."""

    def __init__(self, encoder: FrozenEncoder, spread: Spread) -> None:
        super().__init__()
        self._encoder, self._spread = encoder, spread

    def __call__(self, words: tf.Tensor, sentence: tf.Tensor) -> tf.Tensor:
        """[words, width] in int8. An empty word costs nothing."""
        return standardized(self._encoder.word_vectors(words, sentence), self._spread)


class _CachedWordVectors(EncoderVectors):
    """Encodes no request twice. Each epoch, and each network of an experiment, asks for the same text."""

    def __init__(self, encoder: FrozenEncoder, spread: Spread) -> None:
        super().__init__(encoder, spread)
        self._known = tf.Variable(tf.zeros((0, 2), tf.string), False, shape=(None, 2))  # Request, vectors.

    def __call__(self, words: tf.Tensor, sentence: tf.Tensor) -> tf.Tensor:
        asked, read = tf.strings.reduce_join(words + tf.as_string(sentence), separator="\n"), super().__call__
        found = tf.boolean_mask(self._known[:, 1], self._known[:, 0] == asked)

        def anew() -> tf.Tensor:
            vectors = read(words, sentence)
            self._known.assign(tf.concat([self._known, [[asked, tf.io.serialize_tensor(vectors)]]], 0))
            return vectors

        vectors = tf.cond(tf.size(found) > 0, lambda: tf.io.parse_tensor(found[0], tf.int8), anew)
        return tf.ensure_shape(vectors, (None, self._encoder.width))


@lru_cache(1)
def cached_word_vectors(encoder: FrozenEncoder, spread: Spread) -> EncoderVectors:
    """One cache for all graphs of a corpus."""
    return _CachedWordVectors(encoder, spread)


class NearestWords(tf.Module):
    """A source of terms: translates an unknown word by the target word that is nearest in the encoder.

    The translation is a copy. Given as a hint, it is often misspelt or dropped.
    """

    def __init__(self, use: EncoderUse) -> None:
        super().__init__()
        self._encoder = encoder = encoder_for(use)
        likeness = candidates_of(open_encoder(use.origin), *use.common_words)
        offered = ["", *likeness]
        values, scales = vectors_of(
            offered, use.origin, lambda words: encoder.sentence_vectors(words).numpy()
        )
        self._values, self._scales = frozen(values.T), frozen(scales)
        priors = [_LIKENESS_WEIGHT * (value - 1) for value in likeness.values()]
        self._priors = frozen(np.array([-1, *priors], np.float32))
        self._words = tf.Variable(offered, trainable=False)

    def __call__(self, layout: Layout, copied: Copied, scope: Scope) -> Terms:
        """A guess for each unknown word that is no name. A negator gets none, lest its negation be lost."""
        translation = self._translations(layout.words, copied, scope.is_new & ~scope.is_negator)
        found = translation != ""
        return Terms.none(layout.words)._replace(
            covers=found, begins=found, translation=translation, is_copy=found, is_guess=found
        )

    def _translations(self, words: Words, copied: Copied, wanted: tf.Tensor) -> tf.Tensor:
        spelled = tf.where(copied.is_shouted, words.normalized, words.bare)
        places = flat.places_of(wanted & copied.is_unknown & matches(spelled, _PLAIN))
        spelled, normalized, is_copied, is_first = (
            tf.gather(part, places)
            for part in (spelled, words.normalized, copied.is_copied, flat.starts(words.segment))
        )
        # A capital that opens a sentence may or may not mark a name. The encoder has plain words whole.
        ids, owner = self._encoder.tokenizer(normalized)
        is_whole = flat.count(ids != self._encoder.tokenizer.unknown, owner, tf.size(places)) == 1
        is_name = is_copied & matches(spelled, r"\p{Lu}.*") & ~(is_first & is_whole)
        asked = tf.unique(tf.boolean_mask(spelled, ~is_name))
        found = tf.gather(self._words, tf.gather(self._nearest(asked.y), asked.idx))
        return tf.tensor_scatter_nd_update(
            tf.zeros_like(words.bare), tf.boolean_mask(places, ~is_name)[:, None], found
        )

    def _nearest(self, words: tf.Tensor) -> tf.Tensor:
        """The row of each word's translation, or 0."""

        def add(done: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            vectors = self._encoder.sentence_vectors(tf.gather(words, rows))
            scores = vectors @ tf.cast(self._values, tf.float32) * self._scales + self._priors
            best = tf.where(tf.reduce_max(scores, 1) >= _LEAST_COSINE, tf.argmax(scores, 1, tf.int32), 0)
            return tf.tensor_scatter_nd_update(done, rows[:, None], best)

        ones = tf.ones_like(words, tf.int32)
        return tf.ensure_shape(fold_by_length(ones, _BATCH_WORDS, 0 * ones, add), [None])
