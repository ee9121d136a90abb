"""Gives an export other corrections and terms. That traces no graph and loads no network."""

import shutil
from pathlib import Path

import tensorflow as tf

from reorder_tf.graph.additions import Additions
from reorder_tf.graph.tables import build_tables
from reorder_tf.preorder import Preorderer
from reorder_tf.serving.loading import checkpoint_of
from reorder_tf.serving.privacy import without_private_words
from reorder_tf.serving.versions import Description
from reorder_tf.text.codec import Codec

# TensorFlow's name for each of the export's `tables` in its checkpoint.
_TABLE = "tables/{}/.ATTRIBUTES/VARIABLE_VALUE"
# The fingerprint is optional, and would describe the old variables.
_OUTDATED = shutil.ignore_patterns("variables", "fingerprint.pb")


def update_export(export: Path, directory: Path, model: Path, additions: Additions) -> int:
    """Copies `export` to `directory`, with the training pairs, corrections and glossary of `additions`.

    The tables are built whole, so nothing of the old ones remains. This release must have written `export`,
    from the trained `model`, and with the same `protect` and `near_matches`.
    Returns how many training pairs stay out of the memory, because they go against the glossary.
    """
    preorderer = Preorderer.load(model)
    codec = without_private_words(Codec.load(model), preorderer)
    tables, set_aside = build_tables(additions, codec, preorderer, Description.of(export).takes_hints)
    with checkpoint_of(export) as checkpoint:
        reader = tf.train.load_checkpoint(checkpoint)
        variables = {name: reader.get_tensor(name) for name in reader.get_variable_to_dtype_map()}
    variables |= {_TABLE.format(number): table for number, table in enumerate(tf.nest.flatten(tables))}
    shutil.copytree(export, directory, ignore=_OUTDATED, dirs_exist_ok=True)
    tf.raw_ops.SaveV2(
        prefix=str(directory / "variables" / "variables"),
        tensor_names=list(variables),
        shape_and_slices=[""] * len(variables),
        tensors=list(map(tf.convert_to_tensor, variables.values())),
    )
    return set_aside
