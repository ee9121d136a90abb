"""How many ops an export's `search` runs for a request, not counting constants and control flow."""

import argparse
import shutil
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.storage import read_json
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.serving.versions import DESCRIPTION, GRAPH

_PLUMBING = {"Const", "Identity", "NoOp", "Enter", "Exit", "Switch", "Merge", "LoopCond", "NextIteration"}


def make_traceable(export: Path) -> None:
    """Only the usual executor counts the ops of a loop."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    model = SavedModel.FromString((export / GRAPH).read_bytes())
    for function in model.meta_graphs[0].graph_def.library.function:
        function.attr.pop("_noinline", None)
        for node in function.node_def:
            node.attr.pop("executor_type", None)
            if node.op.endswith("While"):
                node.attr["_lower_using_switch_merge"].b = True
    (export / GRAPH).write_bytes(model.SerializeToString())


def counts(export: Path, requests: list[list[str]]) -> list[int]:
    import tensorflow.compat.v1 as tf
    import tensorflow_text  # noqa: F401  Registers the text ops.

    described, config, found = read_json(export / DESCRIPTION), tf.ConfigProto(), []
    options = {"beam": described["beam"], "length_penalty": described["length_penalty"], "n_best": 1}
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    config.graph_options.optimizer_options.do_function_inlining = True
    with tf.Session(graph=tf.Graph(), config=config) as session:
        search = tf.saved_model.load(session, ["serve"], str(export)).signature_def["search"]
        for lines in requests:
            inputs = {"text": lines, **{name: [value] * len(lines) for name, value in options.items()}}
            feed, trace = (
                {search.inputs[name].name: values for name, values in inputs.items()},
                tf.RunMetadata(),
            )
            outputs = [output.name for output in search.outputs.values()]
            session.run(outputs, feed, tf.RunOptions(trace_level=tf.RunOptions.SOFTWARE_TRACE), trace)
            labels = (
                node.timeline_label for device in trace.step_stats.dev_stats for node in device.node_stats
            )
            found.append(
                sum(label.partition(" = ")[2].partition("(")[0] not in _PLUMBING for label in labels)
            )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("exports", type=Path, nargs="+", help="Each is one version, and no base path.")
    given = parser.parse_args()
    start_tensorflow()
    lines = list(read_lines(given.text))[:64]
    for export in given.exports:
        with TemporaryDirectory() as scratch:
            make_traceable(copy := shutil.copytree(export, Path(scratch, "export")))
            together, *alone = counts(copy, [lines, *([line] for line in lines)])
        print(
            f"{export}: {mean(alone):,.0f} ops for one sentence, and {together:,} for {len(lines)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
