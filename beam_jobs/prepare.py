"""The jobs that prepare a corpus for training: they clean and filter it, link its words, and order them."""

import threading
from functools import lru_cache, partial
from pathlib import Path

import apache_beam as beam

from beam_jobs.launch import each_shard, load_from
from reorder_tf.align.aligner import Aligner
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, INTERSECTION, symmetrized
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.data.filtering import verdicts
from reorder_tf.data.shards import read_encoded, read_sentences, read_shard, write_shard
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.preorder import Preorderer
from reorder_tf.preorder.orders import heuristic_order
from reorder_tf.runtime.stores.address import Place
from reorder_tf.text.rules import Splitter, TextRules

_load_aligner = lru_cache(1)(partial(load_from, Aligner.load))
_one_at_a_time = threading.Lock()  # Thot adds new words to a model's vocabulary as it aligns.


@beam.ptransform_fn
def CleanPairs(
    shards: beam.PCollection, raw: Path, rules: tuple[TextRules, TextRules], output: Path
) -> beam.PCollection:
    """Splits each pair into words and notes why it is unfit to train on, if it is. Writes `Cleaned` rows."""
    return shards | each_shard(_clean, raw, rules, output)


def _clean(name: str, raw: Place, rules: tuple[TextRules, TextRules], output: Place) -> str:
    splitters = Splitter(rules[0]), Splitter(rules[1])
    rows = (clean_pair(source, target, splitters) for *_, source, target in read_shard(raw, name))
    return write_shard(output, name, rows)


@beam.ptransform_fn
def JudgePairs(
    shards: beam.PCollection, parts: Path, languages: tuple[str, str], output: Path
) -> beam.PCollection:
    """Writes a `Verdict` for each pair, by what the rest of its shard teaches."""
    return shards | each_shard(_judge, parts, languages, output)


def _judge(name: str, parts: Place, languages: tuple[str, str], output: Place) -> str:
    pairs = [(source, target) for *_, source, target in read_shard(parts, name)]
    return write_shard(output, name, verdicts(pairs, languages))


@beam.ptransform_fn
def LearnWords(
    shards: beam.PCollection,
    sample: Path,
    rules: tuple[TextRules, TextRules],
    languages: tuple[str, str],
    negators: tuple[str, ...],
    output: Path,
) -> beam.PCollection:
    """Learns a `Lexicon` from each shard of pairs of words, and writes it as that shard's one row."""
    return shards | each_shard(_learn_words, sample, rules, languages, negators, output)


def _learn_words(
    name: str,
    sample: Place,
    rules: tuple[TextRules, TextRules],
    languages: tuple[str, str],
    negators: tuple[str, ...],
    output: Place,
) -> str:
    lexicon = Lexicon.learn(read_shard(sample, name), list(map(Splitter, rules)), languages, negators)
    return write_shard(output, name, [lexicon.model_dump()])


@beam.ptransform_fn
def AlignPairs(
    shards: beam.PCollection, corpus: Path, aligner: Path, output: Path, encoded: Path | None = None
) -> beam.PCollection:
    """Links each pair's words. A row holds the intersection (`bi`) and grow-diag-final-and (`bg`) links."""
    return shards | each_shard(_align, corpus, aligner, output, encoded)


def _align(name: str, corpus: Place, aligner: Place, output: Place, encoded: Place | None) -> str:
    pairs = [(row.source, row.target) for row in read_sentences(corpus, name)]
    similarities = None
    if encoded:
        similarities = [
            row.similarity(*pair) for row, pair in zip(read_encoded(encoded, name), pairs, strict=True)
        ]
    with _one_at_a_time:
        directions = _load_aligner(aligner).directions(pairs, similarities)
    rows = (
        {
            "bi": symmetrized(forward, reverse, INTERSECTION),
            "bg": symmetrized(forward, reverse, GROW_DIAG_FINAL_AND),
        }
        for forward, reverse in directions
    )
    return write_shard(output, name, rows)


@beam.ptransform_fn
def OrderByRules(
    shards: beam.PCollection, corpus: Path, links: Path, stable: bool, output: Path
) -> beam.PCollection:
    """Orders each source sentence by the paper's rules, from its grow-diag-final-and links."""
    return shards | each_shard(_order_by_rules, corpus, links, stable, output)


def _order_by_rules(name: str, corpus: Place, links: Place, stable: bool, output: Place) -> str:
    rows = zip(read_sentences(corpus, name), read_shard(links, name), strict=True)
    return write_shard(
        output,
        name,
        (heuristic_order(len(row.source), linked["bg"], stable) for row, linked in rows),
    )


@beam.ptransform_fn
def OrderByBTG(
    shards: beam.PCollection, corpus: Path, models: tuple[Path, ...], output: Path
) -> beam.PCollection:
    """Orders each source sentence with a BTG.

    Pair n goes to model n modulo the number of `models`. In cross-fitting, that model never saw the pair.
    """
    return shards | each_shard(_order_by_btg, corpus, models, output)


def _order_by_btg(name: str, corpus: Place, models: tuple[Place, ...], output: Place) -> str:
    folds = _load_preorderers(models)
    orders = (folds[row.number % len(folds)].order(row.source) for row in read_sentences(corpus, name))
    return write_shard(output, name, orders)


@lru_cache(1)
def _load_preorderers(models: tuple[Place, ...]) -> list[Preorderer]:
    return [load_from(Preorderer.load, model) for model in models]
