"""Loads a SavedModel as TF Serving does: into a session, which prepares only the signatures that are called.

`tf.saved_model.load` would first make a Python object of every op.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import tensorflow as tf
from google.protobuf.message import DecodeError
from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef, SignatureDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from reorder_tf.runtime.tensorflow_start import allow_session_threads
from reorder_tf.serving.folding import frozen_functions
from reorder_tf.serving.versions import GRAPH

Signature = Callable[..., dict[str, np.ndarray]]
_INITIALIZER = "__saved_model_init_op"
# The ops of tensorflow-text that any release has exported. Importing its Python package would import Keras.
_TEXT_OPS = ("sentencepiece_tokenizer", "wordpiece_tokenizer", "normalize_ops")


class Loaded(NamedTuple):
    signatures: Mapping[str, Signature]  # Each takes lists by name, and returns arrays.
    is_frozen: bool = False  # Then a call runs on its caller's thread alone.


def load_export(export: Path, checksum: int | None) -> Loaded:
    """A damaged `export` raises ValueError."""
    graph = (export / GRAPH).read_bytes()
    if checksum is not None and crc32(graph) != checksum:
        raise ValueError(f"{GRAPH} has changed")
    allow_session_threads()
    text_ops = distribution("tensorflow-text").locate_file("tensorflow_text/python/ops")
    for name in _TEXT_OPS:
        tf.load_op_library(f"{text_ops}/_{name}.so")
    try:
        (model,) = SavedModel.FromString(graph).meta_graphs
        for function in (frozen := frozen_functions(model)):
            # The whole session runs on its executor, so inlining it saves preparing it twice.
            del function.attr["_noinline"]
        session = _session(model, export, _config(bool(frozen)))
    except (tf.errors.OpError, DecodeError) as error:
        raise ValueError(type(error).__name__) from error
    signatures = {
        name: partial(_call, session, _Names(signature)) for name, signature in model.signature_def.items()
    }
    return Loaded(signatures, bool(frozen))


@contextmanager
def checkpoint_of(export: Path) -> Iterator[str]:
    """A path to the export's variables. TensorFlow reads it as a pattern, so it has no `[` or `*`."""
    with TemporaryDirectory() as scratch:
        alias = Path(scratch, "variables")
        alias.symlink_to(export.absolute() / "variables")
        yield str(alias / "variables")


class _Names:
    """The names of a signature's tensors. The signature itself would keep the whole file in memory."""

    def __init__(self, signature: SignatureDef) -> None:
        self.inputs = {key: tensor.name for key, tensor in signature.inputs.items()}
        self.outputs = {key: tensor.name for key, tensor in signature.outputs.items()}


def _config(is_frozen: bool) -> tf.compat.v1.ConfigProto:
    config = tf.compat.v1.ConfigProto()
    # Each of these passes takes long over our graphs, and makes none of them faster.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    config.experimental.mlir_bridge_rollout = config.experimental.MLIR_BRIDGE_ROLLOUT_DISABLED
    config.graph_options.optimizer_options.do_function_inlining = True
    config.allow_soft_placement = True
    if is_frozen:
        # Its ops are too small to share out: waking a thread takes longer.
        config.intra_op_parallelism_threads, config.inter_op_parallelism_threads = 1, -1
        config.experimental.executor_type = "SINGLE_THREADED_EXECUTOR"
        config.device_count["GPU"] = 0
    return config


def _session(model: MetaGraphDef, export: Path, config: tf.compat.v1.ConfigProto) -> tf.compat.v1.Session:
    session = tf.compat.v1.Session(graph=tf.Graph(), config=config)
    with session.graph.as_default():
        tf.import_graph_def(model.graph_def, name="")
    with checkpoint_of(export) as checkpoint:
        session.run(model.saver_def.restore_op_name, {model.saver_def.filename_tensor_name: checkpoint})
    session.run(model.signature_def[_INITIALIZER].outputs[_INITIALIZER].name)
    return session


def _call(session: tf.compat.v1.Session, names: _Names, **inputs: Sequence[Any]) -> dict[str, np.ndarray]:
    return session.run(names.outputs, {names.inputs[key]: values for key, values in inputs.items()})
