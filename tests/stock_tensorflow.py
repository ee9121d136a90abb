"""Looks at an export as a server would, which has nothing of this project."""

import subprocess
import sys

from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

# A Session restores and runs the graph as the server's C++ loader does.
WITHOUT_THIS_PACKAGE = """
import json, sys
sys.modules["reorder_tf"] = None
import tensorflow as tf, tensorflow_text

path, texts = sys.argv[1], sys.argv[2:]
model = tf.saved_model.load(path)
eager = model.signatures["serving_default"](text=tf.constant(texts))["translation"].numpy()
with tf.compat.v1.Session(graph=tf.Graph()) as session:
    signature = tf.compat.v1.saved_model.load(session, ["serve"], path).signature_def["serving_default"]
    served = session.run(signature.outputs["translation"].name, {signature.inputs["text"].name: texts})
print(json.dumps([[text.decode() for text in found] for found in (eager, served)]))
"""
# From sentencepiece_tokenizer_cc, which the stock server links through ops_lib.
TEXT_OPS = {"SentencepieceOp", "SentencepieceTokenizeOp"}
LIST_CORE_CPU_OPS = """
from tensorflow.python.framework import kernels
listed = kernels.get_all_registered_kernels().kernel
print(*{kernel.op for kernel in listed if kernel.device_type in ("CPU", "DEFAULT")})
"""


def python(program, *arguments, executable=sys.executable):
    ran = subprocess.run([executable, "-c", program, *arguments], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def assert_the_stock_server_links_every_op(export):
    graph = SavedModel.FromString((export / "saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    functions = graph.library.function
    nodes = [*graph.node, *(node for function in functions for node in function.node_def)]
    ops = {node.op for node in nodes}
    assert ops - set(python(LIST_CORE_CPU_OPS).split()) == TEXT_OPS
    assert not [op for op in ops if "PyFunc" in op or op.startswith(("Xla", "Cudnn"))]
    assert not any(part.attr["_XlaMustCompile"].b for part in (*nodes, *functions))
