"""Where a training run stands, and what follows from that."""

from dataclasses import dataclass, field

from reorder_tf.settings import TrainSettings
from reorder_tf.training.step import Rates

_PERFECT_BLEU = 99.99
_DECAYING = 0.7  # The share of a planned run over which the rate falls to nothing.
_PATIENT_EPOCHS = 60
_NOISE = 0.9


def planned_epochs(settings: TrainSettings, target_pieces: int, is_fine_tuning: bool = False) -> int:
    """A larger corpus needs more steps, but fewer passes."""
    if settings.patience:
        return settings.epochs or _PATIENT_EPOCHS
    epochs = min(max(30 * (target_pieces / 40_000) ** -0.4, 10), 40)
    return settings.epochs or round(epochs / 4 if is_fine_tuning else epochs)


@dataclass
class Position:
    """Nothing here depends on the number of epochs, so a run can go on to a later end than it had planned."""

    epoch: int = 0
    batch: int = 0  # Within the epoch.
    step: int = 0
    seconds: float = 0.0
    best_bleu: float = -1.0
    stalls: int = 0  # Epochs since the best.
    halvings: int = 0
    history: list[dict[str, float]] = field(default_factory=list)

    def rates(self, settings: TrainSettings, done: float) -> Rates:
        """`done` is the share of the planned run that lies behind."""
        decay = 0.5**self.halvings if settings.patience else min((1 - done) / _DECAYING, 1)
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
        if figures["bleu"] > self.best_bleu:
            self.best_bleu, self.stalls = figures["bleu"], 0
        elif settings.patience and self.step > 2 * settings.warmup_steps:
            self.stalls += 1
            self.halvings += self.stalls % 2 == 0
        # On a dev set of the usual size, the noise in BLEU exceeds what the last epochs gain.
        return figures["bleu"] >= self.best_bleu * (1 if settings.patience else _NOISE)

    def finished(self, settings: TrainSettings, epochs: int) -> bool:
        stalled = settings.patience is not None and max(self.stalls, self.halvings) >= settings.patience
        return self.epoch >= epochs or stalled or self.best_bleu > _PERFECT_BLEU
