"""Makes a saved graph smaller. The time to load one, and to run one sentence, goes with its number of ops."""

import re
from pathlib import Path

import tensorflow as tf
from tensorflow.core.framework.function_pb2 import FunctionDef
from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from reorder_tf.serving.versions import GRAPH

# A call or a branch waits for a free thread, which could hang a busy server. A variable may lie on a GPU.
_UNFIT = re.compile("(Call|If|Case)$|Variable|Resource")


def frozen_functions(model: MetaGraphDef) -> list[FunctionDef]:
    """The function that does all of a frozen export's work, and is never inlined. Other exports have none."""
    functions = model.graph_def.library.function
    return [
        function for function in functions if "_noinline" in function.attr and function.attr["_noinline"].b
    ]


def fold_saved_model(directory: Path) -> None:
    """Folds the frozen function in `directory`, and all of its loops."""
    path = directory / GRAPH
    model = SavedModel.FromString(path.read_bytes())
    library = model.meta_graphs[0].graph_def.library
    functions = {function.signature.name: function for function in library.function}
    due = frozen_functions(model.meta_graphs[0])
    for function in due:
        _fold(function)
        if unfit := {node.op for node in function.node_def if _UNFIT.search(node.op)}:
            raise RuntimeError(f"The single-threaded executor cannot safely run {unfit}.")
        loops = (node for node in function.node_def if node.op.endswith("While"))
        due += [functions[node.attr[part].func.name] for node in loops for part in ("cond", "body")]
    path.write_bytes(model.SerializeToString())
    (directory / "fingerprint.pb").unlink()  # It is optional, and describes the graph before folding.


def _fold(function: FunctionDef) -> None:
    """Merges equal ops, and drops those that do nothing or are not used. No op may change any state."""
    nodes: dict[str, NodeDef] = {}
    first_of: dict[tuple, str] = {}
    merged: dict[str, str] = {}  # By the name of a node.
    passed_on: dict[str, str] = {}  # By the name of a tensor.

    def tensor(name: str) -> str:
        node, colon, output = name.partition(":")
        return passed_on.get(name) or merged.get(node, node) + colon + output

    for node in function.node_def:  # They come in the order in which they were traced.
        node.input[:] = [tensor(name) for name in node.input if not name.startswith("^")]
        node.attr.pop("_output_shapes", None)
        if node.op == "Identity":
            passed_on[f"{node.name}:output:0"] = node.input[0]
            continue
        if (axis := _new_axis(node, nodes)) is not None:
            constant = _axis(axis, node.device)
            node.CopyFrom(_expand_dims(node, nodes.setdefault(constant.name, constant)))
        attributes = sorted(
            (name, value.SerializeToString(deterministic=True)) for name, value in node.attr.items()
        )
        merged[node.name] = first_of.setdefault((node.op, *node.input, *attributes), node.name)
        nodes[node.name] = node

    for result, name in list(function.ret.items()):
        function.ret[result] = tensor(name)
    used = set(map(_node_of, function.ret.values()))
    for node in reversed(nodes.values()):
        if node.name in used:
            used.update(map(_node_of, node.input))
    kept = FunctionDef(node_def=[node for node in nodes.values() if node.name in used])
    for field in ("node_def", "control_ret"):
        function.ClearField(field)
    function.signature.ClearField("control_output")
    function.MergeFrom(kept)


def _new_axis(node: NodeDef, nodes: dict[str, NodeDef]) -> int | None:
    """The axis that `node` adds, if it is a slice such as `x[:, None]`. ExpandDims does that faster."""
    if node.op != "StridedSlice" or (steps := nodes.get(_node_of(node.input[3]), node)).op != "Const":
        return None
    begin, end, ellipsis, new = (
        node.attr[name].i if (name := f"{mask}_mask") in node.attr else 0
        for mask in ("begin", "end", "ellipsis", "new_axis")
    )
    strides = tf.make_ndarray(steps.attr["value"].tensor)
    if new.bit_count() != 1 or (begin & end | ellipsis | new) + 1 != 1 << len(strides) or any(strides != 1):
        return None
    axis = new.bit_length() - 1
    return axis - len(strides) if 0 < ellipsis < new else axis


def _axis(value: int, device: str) -> NodeDef:
    attributes = {
        "dtype": {"type": tf.int32.as_datatype_enum},
        "value": {"tensor": tf.make_tensor_proto(value)},
    }
    return NodeDef(name=f"axis/{value}", op="Const", device=device, attr=attributes)


def _expand_dims(sliced: NodeDef, axis: NodeDef) -> NodeDef:
    inputs = sliced.input[0], f"{axis.name}:output:0"
    return NodeDef(
        name=sliced.name, op="ExpandDims", input=inputs, device=sliced.device, attr={"T": sliced.attr["T"]}
    )


def _node_of(tensor: str) -> str:
    return tensor.partition(":")[0]
