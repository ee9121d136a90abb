"""Translates a word that the corpus lacks, by the target word that is nearest to it in the encoder."""

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import fold_by_length
from reorder_tf.encoder.candidates import candidates_of
from reorder_tf.encoder.origin import open_encoder
from reorder_tf.encoder.vector_cache import vectors_of
from reorder_tf.graph.encoder.bert import frozen
from reorder_tf.graph.encoder.frozen import encoder_for
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Words
from reorder_tf.text.encoder_use import EncoderUse

_LEAST_COSINE = 0.75  # Below it, one in ten is the reference's word.
_LIKENESS_WEIGHT = 0.05
_BATCH_WORDS = 256
_PLAIN = r"\pL[\p{Ll}\p{Lo}\p{Lm}\pM\x{200c}]+"


class NearestWords(tf.Module):
    """The translation goes round the network, as a term. Given as a hint, it is often misspelt or dropped."""

    def __init__(self, use: EncoderUse) -> None:
        super().__init__()
        self._encoder = encoder = encoder_for(use)
        likeness = candidates_of(open_encoder(use.origin), *use.common_words)
        offered = ["", *likeness]
        values, scales = vectors_of(
            offered, use.origin, lambda words: encoder.sentence_vectors(words).numpy()
        )
        self._values, self._scales = frozen(values.T), frozen(scales)
        priors = [_LIKENESS_WEIGHT * (own - 1) for own in likeness.values()]
        self._priors = frozen(np.array([-1, *priors], np.float32))
        self._words = tf.Variable(offered, trainable=False)

    def __call__(self, words: Words, copied: Copied, wanted: tf.Tensor) -> Copied:
        """`copied`, with a translation for each `wanted` word that is unknown and no name."""
        found = self._translations(words, copied, wanted)
        is_found = found != ""
        return copied._replace(
            is_copied=copied.is_copied | is_found,
            is_term=copied.is_term | is_found,
            is_changed=copied.is_changed | is_found,
            text=tf.where(is_found, found, copied.text),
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
