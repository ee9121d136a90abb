"""Starts TensorFlow for a command."""

import logging
import os
from functools import cache
from importlib import import_module
from pathlib import Path

from reorder_tf.gpus import load_cusolver


@cache
def start_tensorflow() -> None:
    """Imports it without its start-up notices. Set TF_CPP_MIN_LOG_LEVEL=0 to see them."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    load_cusolver()
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "0":
        _import_quietly()
    config = import_module("tensorflow").config
    if not config.list_physical_devices("GPU"):
        # On a CPU, Grappler takes seconds over each of our graphs, and makes none of them faster.
        config.optimizer.set_experimental_options({"disable_meta_optimizer": True})


def _import_quietly() -> None:
    # Some are written straight to the descriptor, before any log level is read.
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            import_module("tensorflow").config.list_physical_devices()
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
    for name in ("tensorflow", "absl"):
        logging.getLogger(name).setLevel(logging.ERROR)
