"""Splits pairs into words, and finds those unfit to train on."""

from pathlib import Path

import apache_beam as beam

from beam_jobs.workers import each_shard
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.data.shards import read_shard, write_shard
from reorder_tf.runtime.stores.address import Place
from reorder_tf.text.rules import Splitter, TextRules


@beam.ptransform_fn
def CleanPairs(
    shards: beam.PCollection, raw: Path, rules: tuple[TextRules, TextRules], output: Path
) -> beam.PCollection:
    """Rows that end with a source and a target text become `Cleaned` rows."""
    return shards | each_shard(_clean, raw, rules, output)


def _clean(name: str, raw: Place, rules: tuple[TextRules, TextRules], output: Place) -> str:
    splitters = Splitter(rules[0]), Splitter(rules[1])
    rows = (clean_pair(source, target, splitters) for *_, source, target in read_shard(raw, name))
    return write_shard(output, name, rows)
