"""How long a training runs, where it stands, and the learning rate that follows from that."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reorder_tf.data.epochs import planned_epochs
from reorder_tf.settings import TrainSettings
from reorder_tf.text.codec import Codec
from reorder_tf.training.step import Rates

_SYNTHETIC_FOR_A_PAIR = 2  # In one epoch, so that they never drown the real ones.
_LEAST_LIGHT = 1 / 3  # An epoch's share of the light pairs, however many they are.
_WEAK_DECAY = 0.1
_WEIGHT_DECAYS = {12_000: 0.4, 24_000: _WEAK_DECAY}  # By the number of pairs.
_PERFECT_CHRF = 99.99
_DECAYING = 0.7  # The share of a planned run over which the rate falls to nothing.
_NOISE = 0.95
_PACE_EPOCHS = 5


@dataclass(frozen=True)
class TrainingData:
    """The records that a network learns from, and how much they hold."""

    records: Path
    codec: Codec
    pairs: int  # The real ones.
    target_pieces: int  # Of all.
    is_fine_tuning: bool = False
    synthetic_pairs: int = 0
    light_pairs: int = 0  # Those of the real ones whose weight is under 1.

    @property
    def synthetic_share(self) -> float:
        return min(_SYNTHETIC_FOR_A_PAIR * self.pairs / (self.synthetic_pairs or 1), 1)

    @property
    def full_pairs(self) -> int:
        return self.pairs - self.light_pairs

    @property
    def light_share(self) -> float:
        return min(max(_SYNTHETIC_FOR_A_PAIR * self.full_pairs / (self.light_pairs or 1), _LEAST_LIGHT), 1)

    @property
    def epoch_pairs(self) -> int:
        others = self.synthetic_share * self.synthetic_pairs + self.light_share * self.light_pairs
        return self.full_pairs + round(others)

    def pieces_of(self, pairs: int) -> int:
        return round(self.target_pieces * pairs / (self.pairs + self.synthetic_pairs))


class TrainingPlan(NamedTuple):
    """The values that a training uses for the settings of these names."""

    epochs: int
    batch_tokens: int
    weight_decay: float


def plan_training(settings: TrainSettings, data: TrainingData) -> TrainingPlan:
    """Keeps what `settings` give, and fills in the rest from `data`."""
    pieces, is_pretrained = data.pieces_of(data.full_pairs), bool(data.codec and data.codec.translator)
    return TrainingPlan(
        planned_epochs(settings, data.full_pairs, pieces, data.is_fine_tuning, is_pretrained),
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


@dataclass
class Position:
    """Nothing here depends on the number of epochs, so a run can go on to a later end than it had planned."""

    epoch: int = 0
    batch: int = 0  # Within the epoch.
    step: int = 0
    seconds: float = 0.0
    best_chrf: float = -1.0
    untuned_chrf: float = -1.0  # A pretrained network's, before its first step.
    stalls: int = 0  # Epochs since the best.
    halvings: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
    limit: float | None = None  # The run's time limit in minutes, once `allow` has answered to it.
    window: tuple[float, float] = (0.0, 0.0)  # The `seconds` between which that lets it train.

    def allow(self, limit: float, seconds: float) -> None:
        """A killed run keeps the end that it had, unless less time is left than that needs."""
        if limit == self.limit:
            self.window = self.window[0], min(self.window[1], self.seconds + seconds)
        else:
            self.limit, self.window = limit, (self.seconds, self.seconds + seconds)

    def time_spent(self, seconds: float) -> float:
        """The share of its time that lies behind at `seconds`."""
        start, end = self.window
        return (seconds - start) / (end - start) if self.limit else 0.0

    def is_cut_short(self, epochs: int) -> bool:
        """Whether time ran out before the last of its `epochs` began."""
        return self.epoch < epochs and self.time_spent(self.seconds) >= 1

    def seconds_left(self, epochs: int) -> float:
        """At the pace of the last epochs. The first is slower, so it counts only while it is alone."""
        ends = [epoch["seconds"] for epoch in self.history[-_PACE_EPOCHS - 1 :]]
        pace = (ends[-1] - ends[0]) / (len(ends) - 1) if len(ends) > 1 else ends[0]
        planned = (epochs - self.epoch) * pace
        return max(min(planned, self.window[1] - self.seconds), 0) if self.limit else planned

    def rates(self, settings: TrainSettings, done: float) -> Rates:
        """`done` is the share of the planned run that lies behind."""
        decay = 0.5**self.halvings if settings.patience else min(max(1 - done, 0) / _DECAYING, 1)
        return Rates(
            learning=settings.learning_rate * min((self.step + 1) / settings.warmup_steps, 1) * decay,
            guidance=settings.guidance * settings.guidance_decay**self.epoch,
            # Early on, the average forgets quickly, or it would hold on to the random start.
            averaging=min(settings.averaging, (self.step + 1) / (self.step + 10)),
        )

    def close_epoch(self, figures: dict[str, float], settings: TrainSettings) -> bool:
        """Returns whether this epoch's model is the one to keep."""
        self.epoch, self.batch = self.epoch + 1, 0
        self.history.append({"epoch": self.epoch, "step": self.step, "seconds": self.seconds, **figures})
        if figures["chrf"] > self.best_chrf:
            self.best_chrf, self.stalls = figures["chrf"], 0
        elif settings.patience and self.step > 2 * settings.warmup_steps:
            self.stalls += 1
            self.halvings += self.stalls % 2 == 0
        # On a dev set of the usual size, the noise in chrF exceeds what the last epochs gain.
        return figures["chrf"] >= max(
            self.best_chrf * (1 if settings.patience else _NOISE), self.untuned_chrf
        )

    def finished(self, settings: TrainSettings, epochs: int) -> bool:
        stalled = settings.patience is not None and max(self.stalls, self.halvings) >= settings.patience
        out_of_time = not self.batch and self.time_spent(self.seconds) >= 1
        return self.epoch >= epochs or stalled or out_of_time or self.best_chrf > _PERFECT_CHRF
