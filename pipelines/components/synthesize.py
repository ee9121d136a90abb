"""Makes pairs from a `--monolingual` file: each sentence gets a made-up source, links and an order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import (
    SPLIT_NAMES,
    Alignment,
    Corpus,
    Export,
    Facts,
    Monolingual,
    Ordering,
    Synthetic,
)
from pipelines.runner import Component, Context
from reorder_tf.align.aligner import Aligner
from reorder_tf.align.links import Links
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, symmetrized
from reorder_tf.data.cleaning import clean_pair, fingerprint
from reorder_tf.data.phrase_table import PhraseTable
from reorder_tf.data.shards import Sentences, read_shards, write_shards
from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines
from reorder_tf.lexicon.spelling import Spelling
from reorder_tf.preorder import Preorderer
from reorder_tf.preorder.training import examples_of, fit, train_annotator
from reorder_tf.runtime.progress import progress, say
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import PreorderSettings
from reorder_tf.text.rules import Splitter

_MOST_FOR_A_PAIR = 10  # More would drown the real pairs, and take hours.
_GLANCE = 500  # Lines that show its language.
_CLEARLY = 1.5  # Text that is this many times as like the source as like the target is the source's.
Linked = tuple[list[str], list[str], Links]
_REQUEST = 500


@dataclass(frozen=True)
class SelectMonolingual(Component[Monolingual]):
    """The sentences of the file that are fit to train on."""

    stage, output, aside = "corpus", Monolingual, "monolingual"

    file: Path
    encoding: str
    corpus: Corpus

    def build(self, into: Path, context: Context) -> Facts:
        return {"lines": write_shards(into, _fit_lines(self.file, self.encoding, self.corpus))}


@dataclass(frozen=True)
class Synthesize(Component[Synthetic]):
    stage, output, aside = "records", Synthetic, "synthetic"

    corpus: Corpus
    alignment: Alignment
    ordering: Ordering
    monolingual: Monolingual

    def build(self, into: Path, context: Context) -> Facts:
        pairs = [pair for pair in self._pairs() if pair[0]]
        preorderer = Preorderer.load(self.ordering.path)
        made = Synthetic(into, "")
        rows = (Sentences(number, source, target, 1.0) for number, (source, target, _) in enumerate(pairs))
        write_shards(made.train, rows)
        write_shards(made.links, ({"bg": links} for *_, links in pairs))
        write_shards(
            made.orders, (preorderer.order(pair[0]) for pair in progress(pairs, "Ordering", "pairs"))
        )
        return {"pairs": len(pairs)}

    def _pairs(self) -> Iterable[Linked]:
        raise NotImplementedError


@dataclass(frozen=True)
class WordByWord(Synthesize):
    """With `reorders`, a reverse BTG first puts the sentence into the source language's order."""

    settings: PreorderSettings
    reorders: bool

    def _pairs(self) -> Iterator[Linked]:
        rows = zip(self.corpus.sentences(), read_shards(self.alignment.links), strict=True)
        sample = spread_sample(rows, self.corpus.size, self.settings.sample)
        rules = self.corpus.rules[1]
        splitter = Splitter(rules)
        table = PhraseTable(((row.source, row.target, linked["bg"]) for row, linked in sample), splitter)
        targets = list(map(splitter.words, self.monolingual.lines))
        orders: Iterable = map(range, map(len, targets))
        if self.reorders:
            annotator = train_annotator(rules, [*(row.target for row, _ in sample), *targets])
            # Not the intersection: that leaves out many verbs, which would then never move.
            turned = ((row.target, [(j, i) for i, j in linked["bg"]]) for row, linked in sample)
            share = self.settings.share_of(sum(len(row.target) for row, _ in sample))
            reverse = fit(annotator, examples_of(annotator, turned), self.settings, "Reverse BTG", share)
            orders = map(reverse.order, targets)
        for target, order in zip(progress(targets, "Word by word", "sentences"), orders, strict=True):
            source, links = table.source_of(target, order)
            yield source, target, links


@dataclass(frozen=True)
class BackTranslate(Synthesize):
    reverse: Export

    def _pairs(self) -> Iterator[Linked]:
        start_tensorflow()
        from reorder_tf.serving.translator import Translator

        translator = Translator.load(self.reverse.path)
        splitters = Splitter(self.corpus.rules[0]), Splitter(self.corpus.rules[1])
        # With the user's own links there is no aligner, and these pairs go without.
        has_aligner = self.alignment.aligner.exists()
        aligner = Aligner.load(self.alignment.aligner) if has_aligner else Aligner.train([], "eflomal")
        every = self.monolingual.lines
        for start in progress(range(0, len(every), _REQUEST), "Back-translating", "batches"):
            lines = every[start : start + _REQUEST]
            both = zip(translator.translate(lines, beam=1), lines, strict=True)
            cleaned = (clean_pair(source, target, splitters) for source, target in both)
            pairs = [(pair.source, pair.target) for pair in cleaned if not pair.problem]
            for (source, target), (forward, reverse) in zip(pairs, aligner.directions(pairs), strict=True):
                yield source, target, symmetrized(forward, reverse, GROW_DIAG_FINAL_AND)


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
    pairs = corpus.word_pairs(10 * _GLANCE)
    source, target = (Spelling.of(map("".join, side)).familiarity(lines) for side in zip(*pairs, strict=True))
    return source > _CLEARLY * target
