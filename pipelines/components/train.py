"""The train stage. Its model, checkpoints and TensorBoard events lie outside the cache."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.artifacts import Corpus, Facts, Model, Records
from pipelines.runner import Component, Context
from pipelines.store.layout import TENSORBOARD
from pipelines.store.model_index import ModelIndex, Training
from reorder_tf.errors import InputError
from reorder_tf.preorder import Preorderer
from reorder_tf.pretrained.hub import declared_licence
from reorder_tf.runtime.deadline import Deadline
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import ModelSettings, TrainSettings
from reorder_tf.text.codec import Codec

if TYPE_CHECKING:
    import keras

_DEV_CHECK = 1000  # Sentences that are translated after each epoch.


@dataclass(frozen=True)
class Train(Component[Model]):
    """Takes its settings, codec and preorderer from `training`, so it goes on as it began."""

    stage, output = "train", Model
    holds_networks = True

    training: Training
    epochs: int | None
    corpus: Corpus
    records: Records
    tokenize: str
    earlier: Model | None
    deadline: Deadline | None

    @property
    def model(self) -> ModelSettings:
        return ModelSettings(**self.training.recipe.section("model"))

    @property
    def settings(self) -> TrainSettings:
        return TrainSettings.model_validate({**self.training.recipe.section("train"), "epochs": self.epochs})

    def place(self, workdir: Path) -> Path:
        minutes = self.deadline.minutes if self.deadline else None
        return ModelIndex(workdir).place(self.training, self.epochs, minutes)

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from reorder_tf.serving.trained import TrainedModel
        from reorder_tf.training import DevScores
        from reorder_tf.training.board import Board
        from reorder_tf.training.distribution import announce_devices, default_strategy
        from reorder_tf.training.schedule import TrainingData
        from reorder_tf.training.trainer import Trainer

        strategy = default_strategy()
        announce_devices(strategy)
        index, seed = ModelIndex(context.workdir), self.training.recipe.seed
        start = index.start(self.training).path
        codec, preorderer = Codec.load(start), Preorderer.load(start)
        sources, references = (
            spread_sample(side, len(side), _DEV_CHECK) for side in self.corpus.held_out("dev")
        )
        checkpoint = self._checkpoint(index.checkpoint(self.training))
        board = Board(context.workdir / TENSORBOARD / checkpoint.stem)
        data = TrainingData(
            self.records.tfrecords,
            codec,
            self.corpus.size,
            self.records.facts["target_pieces"],
            bool(self.earlier) and not self.training.recipe.transfers,
            self.records.facts.get("synthetic_pairs", 0),
            self.records.facts.get("light_pairs", 0),
        )
        dev = DevScores(codec, preorderer, sources, references, self.tokenize)
        trainer = Trainer(
            self._network, data, dev, self.settings, seed, strategy, checkpoint, board, self.deadline
        )
        described = {"model": self.model.model_dump(), "train": self.settings.model_dump()}
        plan = trainer.plan._asdict()
        board.settings({"seed": seed, **described["model"], **described["train"], **plan})
        network = trainer.run()
        TrainedModel(codec, preorderer, network).save(into)
        if use := codec.translator:
            licence = declared_licence(use.licence_texts)
            described["pretrained"] = {
                "name": use.origin.label,
                "revision": use.origin.revision,
                "licence": licence,
            }
        return {
            **described,
            "plan": plan,
            "seed": seed,
            "parameters": network.count_params(),
            "history": trainer.position.history,
            "cut_short": trainer.position.is_cut_short(trainer.plan.epochs),
        }

    def _network(self) -> "keras.Model":
        from reorder_tf.models.gru import build_for
        from reorder_tf.models.transfer import transfer
        from reorder_tf.models.transformer import build_transformer
        from reorder_tf.serving.trained import TrainedModel

        codec = Codec.load(self.records.path)
        network = (build_transformer if codec.translator else build_for)(codec, self.model)
        if self.earlier and self.training.recipe.transfers:
            parent = TrainedModel.load(self.earlier.path)
            transfer(parent.network, parent.codec, network, codec)
        elif self.earlier:
            weights = TrainedModel.load(self.earlier.path).network.get_weights()
            if [part.shape for part in weights] != [part.shape for part in network.get_weights()]:
                raise InputError(
                    "The model.* settings give other layers than the --init-from model has. Leave them out."
                )
            network.set_weights(weights)
        return network

    def _checkpoint(self, shared: Path) -> Path:
        """Runs that differ only in their epochs share one, unless it has gone past this run's end."""
        from reorder_tf.training.checkpoint import stored_position

        position = stored_position(shared)
        if position is None or self.epochs is None or position.epoch <= self.epochs:
            return shared
        separate = shared.with_stem(f"{shared.stem}-{self.epochs}")
        stored_position(separate)  # Sets a damaged one aside.
        return separate
