"""Takes some steps and saves the weights. Devices are fixed at start-up, so it needs its own process."""

import sys

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.models import build_model
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import TrainSettings
from reorder_tf.training import read_records
from reorder_tf.training.step import Rates, Stepper

SMALL = {"variant": "ri", "embedding": 8, "encoder_units": 4, "attention_units": 8, "dropout": 0}


def new_stepper(strategy, policy="float32"):
    keras.utils.set_random_seed(1)
    return Stepper(
        lambda: build_model(1000, 1000, **SMALL), TrainSettings(precision=policy), strategy, weight_decay=0.1
    )


def stepped(stepper, records, guidance=0.3, steps=6):
    """The weights, and the last step's losses. The stepper is reset, so its graph can serve again."""
    start = [variable.numpy() for variable in stepper.state]
    losses = [stepper(batch, Rates(0.01, guidance, 0.5)) for batch in read_records(records, 100).take(steps)]
    weights = np.concatenate([weights.ravel() for weights in stepper.average.get_weights()])
    for variable, value in zip(stepper.state, start, strict=True):
        variable.assign(value)
    return weights, losses[-1]


if __name__ == "__main__":
    records, output = sys.argv[1:]
    start_tensorflow()
    halves = [tf.config.LogicalDeviceConfiguration()] * 2
    tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], halves)
    strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    assert strategy.num_replicas_in_sync == 2
    np.save(output, stepped(new_stepper(strategy), records)[0])
