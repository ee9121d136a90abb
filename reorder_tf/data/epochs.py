"""How many passes over a corpus a training plans. A forecast needs this before TensorFlow has started."""

import numpy as np

from reorder_tf.settings import TrainSettings

_EPOCHS = {1500: 40, 4500: 27, 11_500: 16, 25_000: 14, 100_000: 10}  # By the number of pairs.
_PRETRAINED_EPOCHS = {500: 4, 4500: 2, 25_000: 2, 100_000: 1}
_SHORT_SENTENCE = 16  # Pieces.
_PATIENT_EPOCHS = 60


def planned_epochs(
    settings: TrainSettings,
    pairs: int,
    target_pieces: int,
    is_fine_tuning: bool = False,
    is_pretrained: bool = False,
) -> int:
    """A larger corpus needs more steps, but fewer passes. Long sentences are slower to learn."""
    if settings.patience:
        return settings.epochs or _PATIENT_EPOCHS
    if is_pretrained:
        return settings.epochs or max(round(settings.effort * _interpolated(pairs, _PRETRAINED_EPOCHS)), 1)
    epochs = _interpolated(pairs, _EPOCHS)
    epochs *= settings.effort * max(target_pieces / pairs / _SHORT_SENTENCE, 1) ** 0.4
    return settings.epochs or max(round(epochs / 4 if is_fine_tuning else epochs), 1)


def _interpolated(pairs: int, epochs: dict[int, int]) -> float:
    return float(np.interp(np.log(pairs), np.log(list(epochs)), list(epochs.values())))
