"""The networks, as functional Keras models."""

from reorder_tf.models.gru import build_model

__all__ = ["build_model"]
