"""Synthetic pairs: a made-up source for each monolingual sentence, with its links and its order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Alignment, Corpus, Export, Facts, Monolingual, Ordering, Synthetic
from pipelines.runner import Component, Context
from reorder_tf.align.aligner import Aligner
from reorder_tf.align.links import Links
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, symmetrized
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.data.phrase_table import PhraseTable
from reorder_tf.data.shards import Sentences, read_shards, write_shards
from reorder_tf.preorder import Preorderer
from reorder_tf.preorder.training import examples_of, fit, train_annotator
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import PreorderSettings
from reorder_tf.text.rules import Splitter

Linked = tuple[list[str], list[str], Links]
_REQUEST = 500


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
            # The table's own links. The intersection leaves out many verbs, which then stay where they are.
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
