"""Translates shards of lines with an export."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import apache_beam as beam

from beam_jobs.launch import each_shard
from reorder_tf.data.shards import read_shard, write_shard
from reorder_tf.formats.messages.search import search_messages
from reorder_tf.runtime.stores.address import Place
from reorder_tf.serving.translator import Translator

_load = lru_cache(1)(Translator.load)


@beam.ptransform_fn
def TranslateLines(
    shards: beam.PCollection, lines: Path, export: Place, language: str, options: dict[str, Any], output: Path
) -> beam.PCollection:
    """Writes what `search_messages` answers to each line. `language` defaults to the export's target."""
    return shards | each_shard(_translate, lines, export, language, options, output)


def _translate(
    name: str, lines: Place, export: Place, language: str, options: dict[str, Any], output: Place
) -> str:
    translator = _load(export)
    answers = search_messages(
        translator.search, read_shard(lines, name), language or translator.languages[1], **options
    )
    return write_shard(output, name, answers)
