"""Keras layers. Importing this package registers them, so that `keras.saving.load_model` finds them."""

from reorder_tf.layers.attention import AdditiveAttention
from reorder_tf.layers.basic import ByteDropout
from reorder_tf.layers.decoders import PaperDecoder, StackedDecoder
from reorder_tf.layers.embedding import HintEmbedding, TiedEmbedding, WordVectors
from reorder_tf.layers.gru import HoistedGRU
from reorder_tf.layers.lexical_bias import LexicalBias
from reorder_tf.layers.reading import Reading
from reorder_tf.layers.transformer import PieceEmbedding, TransformerDecoder, TransformerEncoder

__all__ = [
    "AdditiveAttention",
    "ByteDropout",
    "HintEmbedding",
    "HoistedGRU",
    "LexicalBias",
    "PaperDecoder",
    "PieceEmbedding",
    "Reading",
    "StackedDecoder",
    "TiedEmbedding",
    "TransformerDecoder",
    "TransformerEncoder",
    "WordVectors",
]
