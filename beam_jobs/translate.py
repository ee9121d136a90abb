"""Translates shards of lines with an export."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import apache_beam as beam

from reorder_tf.data.shards import read_shard, write_shard
from reorder_tf.serving.translator import Translator

_load = lru_cache(1)(Translator.load)


@beam.ptransform_fn
def TranslateLines(
    shards: beam.PCollection, lines: Path, export: Path, options: dict[str, Any], output: Path
) -> beam.PCollection:
    """Each row is an answer of `Translator.search`, which takes the `options`."""
    return shards | beam.Map(_translate, lines, export, options, output)


def _translate(name: str, lines: Path, export: Path, options: dict[str, Any], output: Path) -> str:
    return write_shard(output, name, _load(export).search(read_shard(lines, name), **options))
