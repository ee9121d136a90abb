"""How long a training may take, if the whole run is to end on time."""

import time
from dataclasses import dataclass

# The time to trace the training step shows how fast this machine is, so it is the unit of these estimates.
_EXPORTING, _CHARACTERS_A_TRACING = 3.0, 60_000
_PRETRAINED_EXPORTING = 10.0  # Embedding the vocabulary with LaBSE, or writing a translator's weights.
_PRETRAINED_SLOWNESS = 5  # How many times as long scoring takes with either.
_LEAST_SHARE = 0.1  # Training gets this much of the limit even if the run is then late.


@dataclass(frozen=True)
class Deadline:
    """A run's time limit, and the work that must still fit into it."""

    minutes: float  # The limit that the user gave.
    began: float  # By `time.monotonic`.
    trainings: int = 1  # Those still to come, this one included.
    held_out_characters: int = 0
    is_pretrained: bool = False

    def allowance(self, tracing_seconds: float) -> float:
        """The seconds that one training may take from now on, leaving time to export and score."""
        scoring = self.held_out_characters / _CHARACTERS_A_TRACING
        if self.is_pretrained:
            scoring = _PRETRAINED_EXPORTING + _PRETRAINED_SLOWNESS * scoring
        finishing = tracing_seconds * (_EXPORTING + scoring)
        left = 60 * self.minutes - (time.monotonic() - self.began) - finishing
        return max(left, _LEAST_SHARE * 60 * self.minutes) / self.trainings
