"""Dev scores during training."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from reorder_tf.evaluation.scores import score
from reorder_tf.graph.encoder.pretrained import Pretrained
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.preorder import Preorderer
from reorder_tf.text.codec import Codec

_QUICK = ("bleu", "chrf")


class DevScores(keras.callbacks.Callback):
    """Adds `bleu`, `ter` and `chrf` to each epoch's logs. Put it before the callbacks that watch them.

    It translates raw `sources` greedily, with the graph that `codec` and `preorderer` would be exported in,
    and scores them against `references` with sacreBLEU's tokeniser `tokenize`.
    """

    def __init__(
        self,
        codec: Codec,
        preorderer: Preorderer,
        sources: Sequence[str],
        references: Sequence[str],
        tokenize: str = "13a",
    ) -> None:
        super().__init__()
        self._codec, self._preorderer, self._tokenize = codec, preorderer, tokenize
        self.sources, self.references = sources, references
        self.translations: list[str] = []

    def set_model(self, model: keras.Model) -> None:
        super().set_model(model)
        reading = Pretrained(self._codec.encoder, remembers=True, offers_words=False)
        self._graph = TranslationGraph(self._codec, self._preorderer, [model], pretrained=reading)

    def on_epoch_end(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        scores = score(self._translate(), self.references, self._tokenize)
        if logs is not None:
            logs.update({name: scores[name] for name in ("bleu", "ter", "chrf")})

    def quick_scores(self) -> dict[str, float]:
        """`bleu` and `chrf`, which take far less time than TER."""
        scores = score(self._translate(), self.references, self._tokenize, _QUICK)
        return {name: scores[name] for name in _QUICK}

    def _translate(self) -> list[str]:
        answers = self._graph.best(tf.constant(list(self.sources)), beam=1, length_penalty=0.0, explain=False)
        self.translations = [text.decode() for text in answers["translation"].numpy()]
        return self.translations
