"""Keras layers. Importing this package registers them, so that `keras.saving.load_model` finds them."""

from reorder_tf.layers.attention import AdditiveAttention
from reorder_tf.layers.dropout import ByteDropout
from reorder_tf.layers.embedding import TiedEmbedding
from reorder_tf.layers.gru import HoistedGRU
from reorder_tf.layers.hints import HintEmbedding
from reorder_tf.layers.lexical_bias import LexicalBias
from reorder_tf.layers.paper_decoder import PaperDecoder
from reorder_tf.layers.reading import Reading
from reorder_tf.layers.stacked_decoder import StackedDecoder
from reorder_tf.layers.word_vectors import WordVectors

__all__ = [
    "AdditiveAttention",
    "ByteDropout",
    "HintEmbedding",
    "HoistedGRU",
    "LexicalBias",
    "PaperDecoder",
    "Reading",
    "StackedDecoder",
    "TiedEmbedding",
    "WordVectors",
]
