"""What a pretrained encoder adds to a translation."""

import tensorflow as tf

from reorder_tf.graph.encoder.frozen import encoder_for
from reorder_tf.graph.encoder.reading import Reader, remembering_reader
from reorder_tf.graph.encoder.words import NearestWords
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout
from reorder_tf.text.encoder_use import EncoderUse


class Pretrained(tf.Module):
    """Each part is None where it does not apply. One that `remembers` is not for an export."""

    def __init__(self, use: EncoderUse | None, remembers: bool = False, offers_words: bool = True) -> None:
        super().__init__()
        self._reader = self.words = None
        if use and use.spread:
            self._reader = (remembering_reader if remembers else Reader)(encoder_for(use), use.spread)
        if use and use.is_bilingual and offers_words:
            self.words = NearestWords(use)

    def vectors(self, layout: Layout, copied: Copied, wanted: tf.Tensor) -> tf.Tensor | None:
        """[words, width], for the `wanted` sentences."""
        if not self._reader:
            return None
        words, sentence = layout.words, layout.sentence_of_word
        written = tf.where(copied.is_shouted & ~words.is_span, words.normalized, words.written)
        return self._reader(tf.where(tf.gather(wanted, sentence), written, ""), sentence)
