"""Functional model builders."""

from reorder_tf.models.translation import build_model

__all__ = ["build_model"]
