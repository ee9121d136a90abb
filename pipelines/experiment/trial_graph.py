"""The graph that an export would hold, run in this process, so that an experiment need not export a model.

This is apart from answer.py because it imports TensorFlow.
"""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from reorder_tf.formats.messages.search import Answer, is_message, search_messages
from reorder_tf.graph.additions import Additions, TextPair
from reorder_tf.graph.adequacy.check import AdequacyCheck
from reorder_tf.graph.encoder.pretrained import Pretrained
from reorder_tf.graph.preorder import GivenOrder
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.word_table import WordPair
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.serving.tuning import TUNING_PAIRS, tune
from reorder_tf.settings import DecodeSettings
from reorder_tf.text.codec import Codec

Orders = Sequence[Sequence[int]]  # For each sentence, the order in which the network reads its words.
_BATCH = TUNING_PAIRS  # The same size as in tuning, so an encoder can reuse the dev text's vectors.
_ANSWER_KEYS = ("translation", "words", "links")


class SharedParts(NamedTuple):
    """What takes long to build, and is the same for all networks of one corpus and tokenizer."""

    corpus: Sequence[WordPair]
    pretrained: Pretrained
    check: AdequacyCheck

    @classmethod
    def of(cls, codec: Codec, corpus: Sequence[WordPair], lexicon: Lexicon) -> "SharedParts":
        return cls(corpus, Pretrained(codec.encoder, remembers=True), AdequacyCheck(codec, corpus, lexicon))


class TrialGraph:
    """Translates with an ensemble. If it `takes_orders`, the caller gives each sentence's order."""

    def __init__(
        self,
        codec: Codec,
        members: Sequence[TrainedModel],
        additions: Additions,
        shared: SharedParts,
        takes_orders: bool,
    ) -> None:
        self._given_order = GivenOrder()
        preorderer = self._given_order if takes_orders else members[0].preorderer
        networks = [member.network for member in members]
        self._graph = TranslationGraph(
            codec, preorderer, networks, additions, shared.pretrained, shared.check
        )

    def tune(self, dev: Sequence[TextPair], orders: Orders, settings: DecodeSettings) -> None:
        """Chooses the length penalty on the dev text, as an export does. Call this before `answers`."""
        # `tune` takes the same sample of the sentences.
        self._given_order.set(spread_sample(orders, len(orders), TUNING_PAIRS))
        self._beam, self._length_penalty = settings.beam, tune(self._graph, dev, settings)

    def answers(self, name: str, sources: Sequence[str], orders: Orders, language: str) -> list[Answer]:
        """Translates `sources` into `language`. `name` labels the progress bar, and `orders` may be empty."""
        answers = []
        for start in progress(range(0, len(sources), _BATCH), f"Translating {name}", "batches"):
            self._given_order.set(orders[start : start + _BATCH])
            answers += self._search(sources[start : start + _BATCH])
        # `Translator` takes an ICU message apart. A given order fits only the whole message.
        for row, source in enumerate(sources):
            if is_message(source) and not orders:
                (answers[row],) = search_messages(self._search, [source], language)
        return [{key: answer[key] for key in _ANSWER_KEYS} for answer in answers]

    def _search(self, texts: Sequence[str]) -> list[Answer]:
        found = self._graph.best(tf.constant(texts), self._beam, self._length_penalty)
        columns = {key: map(bytes.decode, found[key].numpy()) for key in (*_ANSWER_KEYS, "status")}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
