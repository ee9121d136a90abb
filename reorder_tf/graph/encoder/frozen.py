"""Turns text into the pretrained encoder's vectors. Training and the export run these same ops."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import tensorflow as tf
import tensorflow_text
from sentencepiece import SentencePieceProcessor

from reorder_tf.decoding.control_flow import fold_by_length
from reorder_tf.graph.encoder.bert import Bert, Dense
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.text import matches
from reorder_tf.pretrained.encoder import Encoder, open_encoder
from reorder_tf.text.pretrained_use import STEPS, TAG, EncoderUse, Origin, Spread

_IDEOGRAPHS = r"\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2FA1F}"
# What BERT does before WordPiece. To it, every ASCII sign is punctuation.
_BERT_WORDS = (
    (r"[\s\pZ]", " "),
    (r"[\pC\x{FFFD}]", ""),
    (rf"[\pP[:punct:]{_IDEOGRAPHS}]", r" \g<0> "),
)
_BATCH_TOKENS = 1024
_WORD_TOKENS = 8  # An address may have a hundred, and its first few say what it is.
_TEXTS = tf.TensorSpec([None], tf.string)


class Tokenizer(tf.Module):
    """The encoder's subword tokenizer, in ops that need none of ICU's data.

    Its ids count the `rows` of the encoder's table that are kept. Any other token is unknown.
    """

    def __init__(self, checkpoint: Encoder, rows: np.ndarray) -> None:
        super().__init__()
        special = checkpoint.start, checkpoint.end, checkpoint.unknown
        self.start, self.end, self.unknown = np.searchsorted(rows, special).tolist()
        tokens = [checkpoint.tokens[row] for row in rows]
        self._ids = None
        if checkpoint.sentencepiece:
            model = checkpoint.sentencepiece.read_bytes()
            processor = SentencePieceProcessor(model_proto=model)
            ids = {token: number for number, token in enumerate(tokens)}
            pieces = processor.id_to_piece(list(range(len(processor))))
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


class FrozenEncoder(tf.Module):
    """Knows the tokens of these `scripts`. Without `sentences` it ends at the middle layer."""

    def __init__(self, checkpoint: Encoder, scripts: Sequence[str] = (), sentences: bool = True) -> None:
        super().__init__()
        rows = checkpoint.rows_in(scripts)
        self.width, self._middle, self._last = checkpoint.width, checkpoint.middle, checkpoint.layers
        self.tokenizer = Tokenizer(checkpoint, rows)
        self._bert = Bert(checkpoint, rows, self._last if sentences else self._middle)
        self._pooling = checkpoint.pooling
        self._dense = Dense(checkpoint, "linear") if sentences and checkpoint.dense else None
        # In a closure they are traced once, however often they are called, and only if they are.
        words = tf.function(
            self._words, input_signature=[_TEXTS, tf.TensorSpec([None], tf.int32)], autograph=False
        )
        texts = tf.function(self._sentences, input_signature=[_TEXTS], autograph=False)
        self._traced = lambda: (words, texts)

    def word_vectors(self, words: tf.Tensor, sentence: tf.Tensor) -> tf.Tensor:
        """[words, width]: the mean of a word's tokens in the middle layer. `sentence` [words] ascends.

        That of a word which is not read, such as a tag, is zero.
        """
        return self._traced()[0](words, sentence)

    def sentence_vectors(self, texts: tf.Tensor) -> tf.Tensor:
        """[texts, size], of length 1. A text and its translation point the same way."""
        return self._traced()[1](texts)

    def _words(self, words: tf.Tensor, sentence: tf.Tensor) -> tf.Tensor:
        ids, word = self.tokenizer(tf.where(matches(words, TAG), "", words))
        kept = flat.places_of(tf.range(tf.size(word)) - tf.searchsorted(word, word) < _WORD_TOKENS)
        ids, word = tf.gather(ids, kept), tf.gather(word, kept)
        sentence = tf.unique(tf.gather(sentence, word))

        def pooled(states: tf.Tensor, token: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            inner = flat.places_of(token >= 0)
            found, owner = tf.unique(tf.gather(word, tf.gather(token, inner)))
            return found, tf.math.segment_mean(tf.gather(states, inner), owner)

        texts = tf.size(sentence.y)
        return self._run(
            ids, sentence.idx, texts, self._middle, pooled, tf.zeros((tf.size(words), self.width))
        )

    def _sentences(self, texts: tf.Tensor) -> tf.Tensor:
        def pooled(states: tf.Tensor, _: tf.Tensor, text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            found, owner = tf.unique(text)
            if self._pooling == "cls":
                return found, tf.gather(states, flat.places_of(flat.starts(owner)))
            return found, tf.math.segment_mean(states, owner)

        blank = tf.zeros((tf.size(texts), self.width))
        vectors = self._run(*self.tokenizer(texts), tf.size(texts), self._last, pooled, blank)
        return tf.math.l2_normalize(tf.tanh(self._dense(vectors)) if self._dense else vectors, 1)

    def _run(
        self,
        ids: tf.Tensor,
        owner: tf.Tensor,
        texts: tf.Tensor,
        layers: int,
        pooled: Callable,
        blank: tf.Tensor,
    ) -> tf.Tensor:
        """Fills `blank` with the rows and vectors that `pooled` makes of each batch.

        It is given the states, and for each its place in `ids`, or -1 at a text's two ends, and its text.
        """
        splits = tf.searchsorted(owner, tf.range(texts + 1))
        lengths = tf.minimum(splits[1:] - splits[:-1] + 2, self._bert.most_tokens)

        def add(done: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            length = tf.gather(lengths, rows)[:, None]
            time = tf.range(tf.reduce_max(length))
            token = tf.where(
                (time > 0) & (time < length - 1), tf.gather(splits, rows)[:, None] + time - 1, -1
            )
            padded = tf.gather(tf.concat([[self.tokenizer.end], ids], 0), token + 1)
            present = time < length
            states = self._bert(tf.where(time == 0, self.tokenizer.start, padded), present, layers)
            places = tf.where(present)
            found, vectors = pooled(states, tf.gather_nd(token, places), tf.gather(rows, places[:, 0]))
            return tf.tensor_scatter_nd_update(done, found[:, None], vectors)

        return tf.ensure_shape(fold_by_length(lengths, _BATCH_TOKENS, blank, add), (None, self.width))


@lru_cache(1)
def load_encoder(origin: Origin, scripts: tuple[str, ...], sentences: bool) -> FrozenEncoder:
    """Loads an encoder once for all stages of a run."""
    return FrozenEncoder(open_encoder(origin), scripts, sentences)


def encoder_for(use: EncoderUse) -> FrozenEncoder:
    return load_encoder(use.origin, use.scripts, use.is_bilingual)


def standardized(vectors: tf.Tensor, spread: Spread) -> tf.Tensor:
    """Word vectors as the network reads them, in int8. One that is zero stays so."""
    steps = tf.round((vectors - spread.mean) / spread.deviation * STEPS)
    is_read = tf.reduce_any(vectors != 0, 1, keepdims=True)
    return tf.cast(tf.where(is_read, tf.clip_by_value(steps, -127, 127), 0.0), tf.int8)
