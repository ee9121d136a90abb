"""The train stage. Checkpoints and TensorBoard events lie outside the artifact, to outlive a kill."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.artifacts import Corpus, Facts, Model, Ordering, Records
from pipelines.runner import Component, Runner
from pipelines.tensorflow_start import start_tensorflow
from pipelines.workdir import CHECKPOINTS, TENSORBOARD
from reorder_tf.errors import InputError
from reorder_tf.preorder import Preorderer
from reorder_tf.sampling import spread_sample
from reorder_tf.settings import ModelSettings, TrainSettings
from reorder_tf.text.codec import Codec

if TYPE_CHECKING:
    import keras

_DEV_CHECK = 1000  # Sentences that are translated after each epoch.


@dataclass(frozen=True)
class Train(Component[Model]):
    stage, output = "train", Model

    corpus: Corpus
    ordering: Ordering
    records: Records
    model: ModelSettings
    settings: TrainSettings
    seed: int
    tokenize: str
    earlier: Model | None

    def build(self, into: Path, runner: Runner) -> Facts:
        start_tensorflow()
        from reorder_tf.serving.trained import TrainedModel
        from reorder_tf.training import DevScores
        from reorder_tf.training.board import Board
        from reorder_tf.training.distribution import default_strategy
        from reorder_tf.training.trainer import Trainer, TrainingData

        strategy = default_strategy()
        codec, preorderer = Codec.load(self.records.path), Preorderer.load(self.ordering.path)
        sources, references = (
            spread_sample(side, len(side), _DEV_CHECK) for side in self.corpus.held_out("dev")
        )
        checkpoint = self._checkpoint(runner.workdir / CHECKPOINTS)
        board = Board(runner.workdir / TENSORBOARD / checkpoint.stem)
        described = {"model": self.model.model_dump(), "train": self.settings.model_dump()}
        board.settings({"seed": self.seed, **described["model"], **described["train"]})
        data = TrainingData(
            self.records.tfrecords, codec, self.corpus.size, self.records.facts["target_pieces"]
        )
        dev = DevScores(codec, preorderer, sources, references, self.tokenize)
        trainer = Trainer(self._network, data, dev, self.settings, self.seed, strategy, checkpoint, board)
        network = trainer.run()
        TrainedModel(codec, preorderer, network).save(into)
        return {
            **described,
            "seed": self.seed,
            "parameters": network.count_params(),
            "history": trainer.position.history,
        }

    def _network(self) -> "keras.Model":
        from reorder_tf.models.translation import build_for
        from reorder_tf.serving.trained import TrainedModel

        network = build_for(Codec.load(self.records.path), self.model)
        if self.earlier:
            weights = TrainedModel.load(self.earlier.path).network.get_weights()
            if [part.shape for part in weights] != [part.shape for part in network.get_weights()]:
                raise InputError(
                    "The model.* settings give other layers than the --init-from model has. Leave them out."
                )
            network.set_weights(weights)
        return network

    def _checkpoint(self, directory: Path) -> Path:
        """Runs that differ only in their epochs share one, unless it has gone past this run's end."""
        from reorder_tf.training.checkpoint import stored_position

        any_length = replace(self, settings=self.settings.model_copy(update={"epochs": 0}))
        shared, own = (directory / f"{self.model.variant}-{run.key()}.npz" for run in (any_length, self))
        position = stored_position(shared)
        if position is None or position.epoch <= self.settings.epochs:
            return shared
        stored_position(own)  # Sets a damaged one aside.
        return own
