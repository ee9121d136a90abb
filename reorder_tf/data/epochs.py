"""How many passes over a corpus a training plans. A forecast needs this before TensorFlow has started."""

import numpy as np

from reorder_tf.settings import TrainSettings

_EPOCHS = {1500: 40, 4500: 27, 11_500: 16, 25_000: 14, 100_000: 10}  # By the number of pairs.
_SHORT_SENTENCE = 16  # Pieces.
_PATIENT_EPOCHS = 60


def planned_epochs(
    settings: TrainSettings, pairs: int, target_pieces: int, is_fine_tuning: bool = False
) -> int:
    """A larger corpus needs more steps, but fewer passes. Long sentences are slower to learn."""
    if settings.patience:
        return settings.epochs or _PATIENT_EPOCHS
    epochs = float(np.interp(np.log(pairs), np.log(list(_EPOCHS)), list(_EPOCHS.values())))
    epochs *= settings.effort * max(target_pieces / pairs / _SHORT_SENTENCE, 1) ** 0.4
    return settings.epochs or max(round(epochs / 4 if is_fine_tuning else epochs), 1)
