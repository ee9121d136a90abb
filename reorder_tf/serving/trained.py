"""A trained model: one directory with all that an export is made from."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import keras

import reorder_tf.layers  # noqa: F401  Registers the layers.
from reorder_tf.preorder import Preorderer
from reorder_tf.runtime.storage import reading
from reorder_tf.text.codec import Codec

_NETWORK = "model.keras"


@dataclass(frozen=True)
class TrainedModel:
    """A `network` from `build_model`, with the `codec` and the `preorderer` that made its records."""

    codec: Codec
    preorderer: Preorderer
    network: keras.Model

    def save(self, directory: str | PathLike[str]) -> None:
        """Writes model.keras, the vocabularies and the BTG into `directory`."""
        self.codec.save(Path(directory))
        self.preorderer.save(directory)
        self.network.save(Path(directory) / _NETWORK)

    @classmethod
    def load(cls, directory: str | PathLike[str]) -> "TrainedModel":
        """Reads what `save`, or a run's train stage, wrote."""
        codec, path = Codec.load(Path(directory)), Path(directory) / _NETWORK
        with reading(path):
            return cls(codec, Preorderer.load(directory), keras.saving.load_model(path, compile=False))
