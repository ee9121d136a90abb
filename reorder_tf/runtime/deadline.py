"""How long a training may take, if the whole run is to end on time."""

import time
from dataclasses import dataclass

# Exporting and scoring are counted in tracings of the training step, which gauge this machine's speed.
_EXPORTING, _CHARACTERS_A_TRACING = 3.0, 60_000
_ENCODER_WORDS, _ENCODER_SLOWNESS = 10.0, 5  # To embed the words that LaBSE offers, and to read by it.
_LEAST_SHARE = 0.1  # Of the limit. An untrained model would be of no use, however punctual.


@dataclass(frozen=True)
class Deadline:
    minutes: float  # The limit that the user gave.
    began: float  # By `time.monotonic`.
    trainings: int = 1  # Those still to come, this one included.
    held_out_characters: int = 0
    has_encoder: bool = False

    def allowance(self, tracing_seconds: float) -> float:
        """The seconds that one training has from now on."""
        scoring = self.held_out_characters / _CHARACTERS_A_TRACING
        if self.has_encoder:
            scoring = _ENCODER_WORDS + _ENCODER_SLOWNESS * scoring
        finishing = tracing_seconds * (_EXPORTING + scoring)
        left = 60 * self.minutes - (time.monotonic() - self.began) - finishing
        return max(left, _LEAST_SHARE * 60 * self.minutes) / self.trainings
