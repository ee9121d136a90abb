"""The public path of `TrainedModel`."""

from reorder_tf.models.trained import TrainedModel

__all__ = ["TrainedModel"]
