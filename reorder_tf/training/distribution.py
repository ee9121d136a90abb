"""Where training runs."""

import os
from functools import cache

import tensorflow as tf

from reorder_tf.gpus import why_unused
from reorder_tf.progress import say, warn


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


def announce_devices(strategy: tf.distribute.Strategy) -> None:
    """Says where training runs, and warns if the machine has a GPU that it does not use."""
    gpus = tf.config.get_visible_devices("GPU")
    names = [tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name) for gpu in gpus]
    replicas = strategy.num_replicas_in_sync
    among = f", among {replicas} replicas in all" if replicas > max(len(gpus), 1) else ""
    say(f"Training on {'GPU ' + ', '.join(names) if gpus else 'the CPU'}{among}.")
    if not gpus and (reason := why_unused()):
        warn(f"This machine has a GPU, but it is not used: {reason}.")


def mean_over_workers(strategy: tf.distribute.Strategy, value: float) -> float:
    """Lets workers decide alike, though their hardware may round differently."""
    values = strategy.run(lambda: tf.constant(value, tf.float64))
    return float(strategy.reduce("MEAN", values, axis=None))


def precision_policy(precision: str) -> str:
    if precision != "auto":
        return precision
    return "mixed_float16" if tf.config.list_logical_devices("GPU") else "float32"
