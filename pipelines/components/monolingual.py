"""The sentences of a `--monolingual` file that are fit to train on."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import SPLIT_NAMES, Corpus, Facts, Monolingual
from pipelines.runner import Component, Context
from reorder_tf.data.cleaning import clean_pair, fingerprint
from reorder_tf.data.shards import write_shards
from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.progress import progress, say
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.rules import Splitter

_MOST_FOR_A_PAIR = 10  # More would drown the real pairs, and take hours.
_GLANCE = 500  # Lines that show its language.


@dataclass(frozen=True)
class SelectMonolingual(Component[Monolingual]):
    stage, output, aside = "corpus", Monolingual, "monolingual"

    file: Path
    encoding: str
    corpus: Corpus

    def build(self, into: Path, context: Context) -> Facts:
        return {"lines": write_shards(into, _fit_lines(self.file, self.encoding, self.corpus))}


def _fit_lines(path: Path, encoding: str, corpus: Corpus) -> list[str]:
    """Each sentence comes once. None is a dev or test reference, or shares a sentence with one."""
    splitter = Splitter(corpus.rules[1])

    def marks(text: str) -> set[str]:
        return {fingerprint(splitter.words(part), splitter) for part in {text, *splitter.sentences(text)}}

    held = {mark for split in SPLIT_NAMES for _, target in corpus.pairs(split) for mark in marks(target)}
    kept: dict[str, str] = {}
    read = held_out = 0
    for line in progress(read_lines(path, encoding), "Reading", "lines"):
        read += 1
        if (cleaned := clean_pair(line, line, (splitter, splitter))).problem:
            continue
        if marks(line) & held:
            held_out += 1
        else:
            kept.setdefault(cleaned.fingerprint, line)
    if not kept:
        raise InputError(
            f"{path} has no sentence to train on. Of its {read:,} lines, {held_out:,} are in dev or test."
        )
    lines = spread_sample(kept.values(), len(kept), _MOST_FOR_A_PAIR * corpus.size)
    if _is_in_source_language(spread_sample(lines, len(lines), _GLANCE), corpus):
        raise InputError(
            f"{path} is in the source language. --monolingual takes text in the target language."
        )
    say(
        f"Monolingual text: {read:,} lines read, {len(lines):,} used, "
        f"{held_out:,} left out for being in dev or test."
    )
    return lines


def _is_in_source_language(lines: list[str], corpus: Corpus) -> bool:
    rows, known = corpus.sample(10 * _GLANCE), []
    for side, splitter in enumerate(map(Splitter, corpus.rules)):
        keys = {key for row in rows for key in splitter.normalized((row.source, row.target)[side])}
        words = (key for line in lines for key in splitter.normalized(splitter.words(line)))
        known.append(sum(len(key) for key in words if key in keys and key.isalpha()))
    return known[0] > 2 * known[1]
