"""The encoder's own subword tokenizer, in ops that need none of ICU's data."""

import numpy as np
import tensorflow as tf
import tensorflow_text
from sentencepiece import SentencePieceProcessor

from reorder_tf.encoder.checkpoint import Checkpoint
from reorder_tf.graph.ops import flat, text

_IDEOGRAPHS = r"\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2FA1F}"
# What BERT does before WordPiece. To it, every ASCII sign is punctuation.
_BERT_WORDS = (
    (r"[\s\pZ]", " "),
    (r"[\pC\x{FFFD}]", ""),
    (rf"[\pP[:punct:]{_IDEOGRAPHS}]", r" \g<0> "),
)


class Tokenizer(tf.Module):
    """Its ids count the `rows` of the encoder's table that are kept. Any other token is unknown."""

    def __init__(self, checkpoint: Checkpoint, rows: np.ndarray) -> None:
        super().__init__()
        special = checkpoint.start, checkpoint.end, checkpoint.unknown
        self.start, self.end, self.unknown = np.searchsorted(rows, special).tolist()
        tokens = [checkpoint.tokens[row] for row in rows]
        self._ids = None
        if checkpoint.sentencepiece:
            model = checkpoint.sentencepiece.read_bytes()
            own, ids = SentencePieceProcessor(model_proto=model), {token: n for n, token in enumerate(tokens)}
            pieces = own.id_to_piece(list(range(len(own))))
            self._ids = tf.Variable([ids.get(piece, self.unknown) for piece in pieces], trainable=False)
            self._subwords = tensorflow_text.SentencepieceTokenizer(model)
        else:
            listed = tf.lookup.KeyValueTensorInitializer(
                [token or f"\n{n}" for n, token in enumerate(tokens)], tf.range(len(tokens), dtype=tf.int64)
            )
            self._table = tf.lookup.StaticHashTable(listed, -1)
            self._subwords = tensorflow_text.WordpieceTokenizer(
                self._table, max_bytes_per_word=300, token_out_type=tf.int32
            )

    def __call__(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids of all `texts`, and the text that each is from."""
        if self._ids is not None:
            pieces = self._subwords.tokenize(texts).with_row_splits_dtype(tf.int32)
            return tf.gather(self._ids, pieces.values), pieces.value_rowids()
        words, owner, _ = flat.split(text.rewrite(texts, _BERT_WORDS), " ")
        real = flat.places_of(words != "")
        pieces = self._subwords.tokenize(tf.gather(words, real))
        return pieces.values, tf.gather(tf.gather(owner, real), pieces.value_rowids())
