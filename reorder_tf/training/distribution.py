"""Where training runs."""

import os
from functools import cache

import tensorflow as tf


@cache
def default_strategy() -> tf.distribute.Strategy:
    """The workers that TF_CONFIG names, or else every GPU, or else the CPU. Call it before any other op."""
    if "TF_CONFIG" in os.environ:
        return tf.distribute.MultiWorkerMirroredStrategy()
    return (
        tf.distribute.MirroredStrategy()
        if len(tf.config.list_logical_devices("GPU")) > 1
        else tf.distribute.get_strategy()
    )


def mean_over_workers(strategy: tf.distribute.Strategy, value: float) -> float:
    """Lets workers decide alike, though their hardware may round differently."""
    values = strategy.run(lambda: tf.constant(value, tf.float64))
    return float(strategy.reduce("MEAN", values, axis=None))


def precision_policy(precision: str) -> str:
    if precision != "auto":
        return precision
    return "mixed_float16" if tf.config.list_logical_devices("GPU") else "float32"
