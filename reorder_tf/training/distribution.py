"""Where training runs."""

import os
from functools import cache

import tensorflow as tf
from llvmlite.binding import get_host_cpu_features

from reorder_tf.runtime.gpus import why_unused
from reorder_tf.runtime.progress import say, warn

_BFLOAT16_PAYS = 1_500_000  # Parameters. In a smaller network, the casts cost what the matmuls save.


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


def precision_policy(precision: str, parameters: int, is_pretrained: bool = False) -> str:
    """The Keras policy for the setting `precision`."""
    if precision != "auto":
        return precision
    if tf.config.list_logical_devices("GPU"):
        return "float32" if is_pretrained else "mixed_float16"  # T5 overflows in float16.
    return "mixed_bfloat16" if parameters >= _BFLOAT16_PAYS and _multiplies_bfloat16() else "float32"


def _multiplies_bfloat16() -> bool:
    """Without both the instructions and oneDNN, bfloat16 is many times slower than float32."""
    has_instructions = get_host_cpu_features().get("avx512bf16", False)
    return has_instructions and os.environ.get("TF_ENABLE_ONEDNN_OPTS", "1") not in ("0", "false")
