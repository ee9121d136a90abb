"""Training: input, losses, distribution, checkpoints and TensorBoard."""

from reorder_tf.training.callbacks import DevScores
from reorder_tf.training.input import read_records
from reorder_tf.training.losses import GuidedAlignmentLoss, TranslationLoss

__all__ = ["DevScores", "GuidedAlignmentLoss", "TranslationLoss", "read_records"]
