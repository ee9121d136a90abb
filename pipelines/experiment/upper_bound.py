"""A network's answers when it reads each sentence in the order of its reference. Never a result."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Alignment, Answers, Facts, Model
from pipelines.runner import Component, Context
from reorder_tf.align.aligner import Aligner
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, symmetrized
from reorder_tf.preorder import heuristic_order
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.tensorflow_start import start_tensorflow

_REQUEST = 500


@dataclass(frozen=True)
class AnswerInReferenceOrder(Component[Answers]):
    stage, output = "evaluate", Answers

    model: Model
    alignment: Alignment
    beam: int
    length_penalty: float
    texts: dict[str, tuple[list[str], list[str]]]  # Sources and references.

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        import tensorflow as tf

        from reorder_tf.graph.preorder.given_order import GivenOrder
        from reorder_tf.graph.translation import TranslationGraph
        from reorder_tf.serving.trained import TrainedModel

        trained, aligner = TrainedModel.load(self.model.path), Aligner.load(self.alignment.aligner)
        codec, given = trained.codec, GivenOrder()
        graph = TranslationGraph(codec, given, [trained.network])

        def answers(sources: list[str], references: list[str]) -> list[dict[str, str]]:
            pairs = list(
                zip(map(codec.source.words, sources), map(codec.target.words, references), strict=True)
            )
            links = (symmetrized(one, other, GROW_DIAG_FINAL_AND) for one, other in aligner.directions(pairs))
            given.set(
                [heuristic_order(len(words), own) for (words, _), own in zip(pairs, links, strict=True)]
            )
            found = graph.best(tf.constant(sources), self.beam, self.length_penalty)
            columns = {key: found[key].numpy() for key in ("translation", "words", "links")}
            return [{key: own[row].decode() for key, own in columns.items()} for row in range(len(sources))]

        return {
            "answers": {
                name: [
                    answer
                    for at in progress(range(0, len(sources), _REQUEST), f"Translating {name}", "batches")
                    for answer in answers(sources[at : at + _REQUEST], references[at : at + _REQUEST])
                ]
                for name, (sources, references) in self.texts.items()
            }
        }
