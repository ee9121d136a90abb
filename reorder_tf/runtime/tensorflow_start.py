"""Starts TensorFlow for a command, and sees to its memory."""

import ctypes
import gc
import logging
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

from reorder_tf.runtime.gpus import load_cusolver

# By their numbers in malloc.h: M_TRIM_THRESHOLD, M_TOP_PAD, and M_MMAP_THRESHOLD at its highest.
_MALLOC_OPTIONS = {-1: 1 << 30, -2: 64 << 20, -3: 32 << 20}


@cache
def start_tensorflow() -> None:
    """Imports TensorFlow without its start-up notices. Set TF_CPP_MIN_LOG_LEVEL=0 to see them."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    load_cusolver()
    allow_session_threads()
    _keep_freed_memory()
    with _importing_quickly():
        if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "0":
            _import_quietly()
        config = import_module("tensorflow").config
    if not config.list_physical_devices("GPU"):
        # On a CPU, Grappler takes seconds over each of our graphs, and makes none of them faster.
        config.optimizer.set_experimental_options({"disable_meta_optimizer": True})


def allow_session_threads() -> None:
    """Lets each session choose its number of threads. It has no effect once any op has run."""
    os.environ.setdefault("TF_OVERRIDE_GLOBAL_THREADPOOL", "true")


def release_memory() -> None:
    """Gives back what dropped graphs held: they are full of cycles, and glibc keeps what is freed."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def _importing_quickly() -> Iterator[None]:
    """Hides Keras, which translating does not need, and pauses the garbage collector."""
    sys.modules.setdefault("keras", None)  # type: ignore[arg-type]
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        if sys.modules["keras"] is None:
            del sys.modules["keras"]


def _keep_freed_memory() -> None:
    """Stops glibc from returning each step's memory to the kernel, only to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, size)


def _import_quietly() -> None:
    # Some notices are written straight to the descriptor, before any log level is read.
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
