"""The settings that follow the corpus, unless the user gives them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reorder_tf.data.epochs import planned_epochs
from reorder_tf.settings import TrainSettings
from reorder_tf.text.codec import Codec

_SYNTHETIC_FOR_A_PAIR = 2  # In one epoch, so that they never drown the real ones.
_WEAK_DECAY = 0.1
_WEIGHT_DECAYS = {12_000: 0.4, 24_000: _WEAK_DECAY}  # By the number of pairs.


@dataclass(frozen=True)
class TrainingData:
    """The records that a network learns from, and how much they hold."""

    records: Path
    codec: Codec
    pairs: int  # The real ones.
    target_pieces: int  # Of all.
    is_fine_tuning: bool = False
    synthetic_pairs: int = 0

    @property
    def synthetic_share(self) -> float:
        return min(_SYNTHETIC_FOR_A_PAIR * self.pairs / (self.synthetic_pairs or 1), 1)

    @property
    def epoch_pairs(self) -> int:
        return self.pairs + round(self.synthetic_share * self.synthetic_pairs)

    def pieces_of(self, pairs: int) -> int:
        return round(self.target_pieces * pairs / (self.pairs + self.synthetic_pairs))


class TrainingPlan(NamedTuple):
    """The values in force for the settings of these names."""

    epochs: int
    batch_tokens: int
    weight_decay: float


def plan_training(settings: TrainSettings, data: TrainingData) -> TrainingPlan:
    """Keeps what `settings` give, and fills in the rest from `data`."""
    return TrainingPlan(
        planned_epochs(settings, data.pairs, data.pieces_of(data.pairs), data.is_fine_tuning),
        settings.batch_tokens or _batch_tokens(data),
        _weight_decay(settings, data) if settings.weight_decay is None else settings.weight_decay,
    )


def _batch_tokens(data: TrainingData) -> int:
    """Small corpora need many small steps, and large ones can afford efficient batches."""
    return int(min(max(2 * data.pieces_of(data.epoch_pairs) ** 0.5, 128), 4096))


def _weight_decay(settings: TrainSettings, data: TrainingData) -> float:
    """A small corpus is soon learnt by heart, so old updates must fade faster.

    Not so in a fine-tuning, where those are the parent's, nor without a planned fall of the rate.
    With more effort they fade over the same share of the training, which is longer.
    """
    if data.is_fine_tuning or settings.patience:
        return _WEAK_DECAY
    pairs = data.pairs + data.synthetic_pairs
    usual = float(np.interp(pairs, list(_WEIGHT_DECAYS), list(_WEIGHT_DECAYS.values())))
    return max(usual / max(settings.effort, 1), _WEAK_DECAY)
