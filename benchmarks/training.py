"""The training step's speed and memory on a run's records, and its share of the machine's matmul peak."""

import argparse
import resource
import time
from itertools import islice, starmap
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from pipelines.artifacts import Records
from pipelines.config.reading import read_config
from pipelines.store.workdir import finished
from reorder_tf.models.gru import DECODER, build_for
from reorder_tf.models.network import ENCODER
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.codec import Codec
from reorder_tf.training.distribution import default_strategy
from reorder_tf.training.input import Batch, read_records
from reorder_tf.training.step import Rates, Stepper

_SQUARE = 2048


def matmul_peak() -> float:
    square, seconds = tf.ones((_SQUARE, _SQUARE)), []
    for _ in range(5):
        began = time.perf_counter()
        (square @ square).numpy()
        seconds.append(time.perf_counter() - began)
    return 2 * _SQUARE**3 / min(seconds)


def operations_per_piece(network: keras.Model) -> np.ndarray:
    """For a source and a target piece: a multiply and an add for each weight, forward and twice back."""
    encoder = network.get_layer(ENCODER)
    looked_up = sum(layer.count_params() for layer in encoder.layers if layer.name == "source_embedding")
    keys = sum(layer.count_params() for layer in getattr(network.get_layer(DECODER), "lookups", ()))
    source = encoder.count_params() - looked_up + keys
    trained = sum(np.prod(weight.shape) for weight in network.trainable_weights)
    return 6 * np.array([source, trained - looked_up - source])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path, help="of a run that has reached the records stage")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--batch-tokens", type=int, default=1024)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--steps", type=int, help="of each epoch; by default all")
    given = parser.parse_args()
    start_tensorflow()
    config = read_config(None, {"preset": "default"}, given.set)
    (records,) = finished(given.workdir, "records", Records)
    codec = Codec.load(records.path)
    stepper = Stepper(
        lambda: build_for(codec, config.model), config.train, default_strategy(), weight_decay=0.1
    )
    rates, peak = Rates(0.001, 0.3, 0.99), matmul_peak()
    stepper(next(iter(read_records(records.tfrecords, given.batch_tokens))), rates)  # Traces and compiles.
    print(f"{stepper.network.count_params():,} parameters, float32 matmul peak {peak / 1e9:.0f} GFLOP/s")
    for epoch in range(given.epochs):
        began, pieces, sentences = time.perf_counter(), np.zeros(2), []
        batches = starmap(Batch, read_records(records.tfrecords, given.batch_tokens, epoch))
        for batch in islice(batches, given.steps):
            stepper(batch, rates)
            pieces += np.count_nonzero(batch.inputs["source"]), np.count_nonzero(batch.labels["logits"])
            sentences.append(len(batch.weights))
        seconds = time.perf_counter() - began
        print(
            f"{seconds:.0f} s, {np.mean(sentences):.1f} sentences a batch,",
            f"{pieces[1] / seconds:,.0f} tokens/s,",
            f"{pieces @ operations_per_piece(stepper.network) / seconds / peak:.0%} of the peak,",
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main()
