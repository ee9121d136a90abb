"""Raw text to raw text, all in TensorFlow ops."""

from collections.abc import Sequence
from typing import NamedTuple

import keras
import tensorflow as tf
import tensorflow_text

from reorder_tf.decoding.beam_search import (
    IMPOSSIBLE,
    Hypotheses,
    Request,
    beam_search,
    longest_output,
    no_hypotheses,
    store,
)
from reorder_tf.decoding.ensemble import Ensemble
from reorder_tf.preorder import Preorderer
from reorder_tf.serving import explaining, text, writing
from reorder_tf.serving.batching import fold_by_length
from reorder_tf.serving.btg import GraphPreorderer
from reorder_tf.serving.limits import MAX_BEAM, MAX_BYTES, MAX_LENGTH_PENALTY, MAX_SENTENCE_WORDS, OK
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import PLACEHOLDER
from reorder_tf.text.subwords import END, PAD

_BATCH_PIECES = 2048
SEARCH_INPUTS = [
    tf.TensorSpec((None,), tf.string, "text"),
    tf.TensorSpec((None,), tf.int32, "beam"),
    tf.TensorSpec((None,), tf.float32, "length_penalty"),
    tf.TensorSpec((None,), tf.int32, "n_best"),
]


class _Source(NamedTuple):
    """Sentences as the network takes them, each [sentences, pieces]."""

    pieces: tf.Tensor
    order: tf.Tensor
    carried: tf.Tensor
    word: tf.Tensor  # Each piece's word, counted over the whole request.


class TranslationGraph:
    def __init__(self, codec: Codec, preorderer: Preorderer, networks: Sequence[keras.Model]) -> None:
        self._codec = codec
        self._preorderer = GraphPreorderer(preorderer)
        self._subwords = tensorflow_text.SentencepieceTokenizer(codec.source_subwords.model)
        self._ensemble = Ensemble(networks)
        # TensorFlow's C++ loader finds a Keras variable only if its value is tracked by itself.
        self.resources = [
            self._preorderer,
            self._subwords,
            [weight.value for network in networks for weight in network.weights],
        ]
        self.search = tf.function(self._search, input_signature=SEARCH_INPUTS, autograph=False)

    def best(self, text: tf.Tensor, beam: int, length_penalty: float) -> dict[str, tf.Tensor]:
        ones = tf.ones_like(text, tf.int32)
        answers = self.search(text, beam * ones, length_penalty * tf.cast(ones, tf.float32), ones)
        return {name: answers[name] for name in ("translation", "score", "status")}

    def _search(
        self, raw: tf.Tensor, beam: tf.Tensor, length_penalty: tf.Tensor, n_best: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        status = _status(raw, beam, length_penalty, n_best)
        accepted = status == OK
        words, keys, row = self._read(tf.where(accepted, raw, ""))
        positions = self._preorderer(words, keys)
        source = self._encode(words, keys, positions)
        request = Request(
            source.pieces, source.order, source.carried, tf.gather(beam, row), tf.gather(length_penalty, row)
        )
        found = self._decode(request, tf.reduce_max(tf.concat([[1], tf.where(accepted, n_best, 1)], 0)))

        written = text.bare(words.values)
        carried = tf.gather(
            tf.concat([writing.as_carried(written, keys, self._codec.target.rules), [""]], 0), source.word
        )
        spelled = writing.spell(found, carried, self._codec)
        rows = tf.size(raw)
        joined = tf.strings.unsorted_segment_join(writing.sentences(spelled, found, carried), row, rows, " ")
        total = tf.math.unsorted_segment_sum(found.log_probability, row, rows)
        length = tf.math.unsorted_segment_sum(
            tf.math.count_nonzero(found.pieces, -1, dtype=tf.float32), row, rows
        )
        wanted = (total > IMPOSSIBLE) & (tf.range(tf.shape(total)[1]) < n_best[:, None])
        translations = tf.where(wanted, writing.tidy(joined, self._codec.target.rules), "")
        scores = tf.where(wanted, tf.math.divide_no_nan(total, length), 0.0)

        row_words = tf.RaggedTensor.from_value_rowids(
            written, tf.gather(row, words.value_rowids()), rows, validate=False
        )
        attended = tf.gather(source.word, found.attended[:, 0], batch_dims=1)
        return {
            "translation": translations[:, 0],
            "score": scores[:, 0],
            "status": status,
            "translations": translations,
            "scores": scores,
            **explaining.explain(row_words, positions, spelled[:, 0], attended, row),
        }

    def _read(self, raw: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor, tf.Tensor]:
        """Each sentence's words, all words' keys, and the row that each sentence came from."""
        rules = self._codec.source.rules
        sentences = text.sentences(text.clean(raw, rules), rules)
        blank = tf.strings.regex_full_match(sentences, r"[\s\pZ\p{Cc}]*")
        sentences = tf.ragged.boolean_mask(sentences, ~blank)
        words = text.words(sentences.values, rules)
        keys = text.keys(words.values, rules)
        parts = text.stretches(words.with_values(keys), MAX_SENTENCE_WORDS)
        row = tf.gather(sentences.value_rowids(), tf.gather(words.value_rowids(), parts.row_starts()))
        return parts.with_values(words.values), keys, row

    def _encode(self, words: tf.RaggedTensor, keys: tf.Tensor, positions: tf.Tensor) -> _Source:
        carried = tf.strings.regex_full_match(text.bare(words.values), self._codec.source.rules.carried)
        pieces = self._subwords.tokenize(" " + tf.where(carried, PLACEHOLDER, keys)).with_row_splits_dtype(
            tf.int32
        )
        word = pieces.value_rowids()
        sentences = tf.RaggedTensor.from_row_splits(
            pieces.values, tf.gather(pieces.row_splits, words.row_splits), validate=False
        )
        lengths = sentences.row_lengths()

        def padded(values: tf.Tensor, filler: tf.Tensor | int) -> tf.Tensor:
            dense = sentences.with_values(values).to_tensor(filler)
            return tf.pad(dense, [[0, 0], [0, 1]], constant_values=filler)

        pieces_of_sentences = padded(pieces.values, PAD)
        closing = tf.range(tf.shape(pieces_of_sentences)[1]) == lengths[:, None]
        order = tf.argsort(padded(tf.gather(positions, word), tf.size(keys)), stable=True)
        return _Source(
            tf.where(closing, END, pieces_of_sentences),
            order,
            padded(tf.gather(carried, word), False),
            padded(word, tf.size(keys)),
        )

    def _decode(self, request: Request, n_best: tf.Tensor) -> Hypotheses:
        lengths = tf.math.count_nonzero(request.source, 1, dtype=tf.int32)

        def add(results: Hypotheses, rows: tf.Tensor) -> Hypotheses:
            length = lengths[rows[0]]
            batch = Request(
                *(tf.gather(part[:, :length] if part.shape.rank == 2 else part, rows) for part in request)
            )
            return store(results, rows, beam_search(self._ensemble, batch, n_best))

        results = no_hypotheses(request.source, n_best, longest_output(tf.shape(request.source)[1]))
        return fold_by_length(lengths, _BATCH_PIECES, results, add)


def _status(raw: tf.Tensor, beam: tf.Tensor, length_penalty: tf.Tensor, n_best: tf.Tensor) -> tf.Tensor:
    short = tf.strings.length(raw) <= MAX_BYTES
    checks = {
        f"longer than {MAX_BYTES:,} bytes": short,
        "invalid UTF-8": tf.strings.unicode_transcode(tf.where(short, raw, ""), "UTF-8", "UTF-8") == raw,
        f"beam must be from 1 to {MAX_BEAM}": (beam >= 1) & (beam <= MAX_BEAM),
        "n_best must be from 1 to beam": (n_best >= 1) & (n_best <= beam),
        f"length_penalty must be from 0 to {MAX_LENGTH_PENALTY}": (length_penalty >= 0)
        & (length_penalty <= MAX_LENGTH_PENALTY),
    }
    status = tf.fill(tf.shape(raw), OK)
    for problem, passed in reversed(checks.items()):
        status = tf.where(passed, status, problem)
    return status
