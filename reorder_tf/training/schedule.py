"""Where a training run stands, and what follows from that."""

from dataclasses import dataclass, field

from reorder_tf.settings import TrainSettings
from reorder_tf.training.step import Rates

_PERFECT_BLEU = 99.99


@dataclass
class Position:
    """Nothing here depends on the number of epochs, so raising it continues the very same run."""

    epoch: int = 0
    batch: int = 0  # Within the epoch.
    step: int = 0
    seconds: float = 0.0
    best_bleu: float = -1.0
    stalls: int = 0  # Epochs since the best.
    halvings: int = 0
    history: list[dict[str, float]] = field(default_factory=list)

    def rates(self, settings: TrainSettings) -> Rates:
        return Rates(
            learning=settings.learning_rate
            * min((self.step + 1) / settings.warmup_steps, 1)
            / 2**self.halvings,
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
        elif self.step > 2 * settings.warmup_steps:
            self.stalls += 1
            self.halvings += self.stalls % 2 == 0
        return figures["bleu"] >= self.best_bleu

    def finished(self, settings: TrainSettings) -> bool:
        return (
            self.epoch >= settings.epochs
            or max(self.stalls, self.halvings) >= settings.patience
            or self.best_bleu > _PERFECT_BLEU
        )
