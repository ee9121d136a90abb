"""The preorder stage: the served BTG, the orders that the network trains on, and how good they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed

from pipelines.artifacts import Alignment, Annotation, Corpus, Facts, Ordering
from pipelines.runner import Component, Context
from reorder_tf.data.shards import Sentences, read_shards
from reorder_tf.preorder import Preorderer, heuristic_order, score_orders
from reorder_tf.preorder.annotator import Annotator
from reorder_tf.preorder.preorderer import FORMAT
from reorder_tf.preorder.training import examples_of, fit
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.storage import read_arrays, remove
from reorder_tf.settings import PreorderSettings

Linked = tuple[Sentences, dict[str, Any]]
_SCORED = 2000
_PROBE_FOLDS = 10  # Without cross-fitting, one BTG leaves out a tenth, to have sentences that it never saw.


class _Fold(NamedTuple):
    """The BTG that leaves out one of `folds`. Of one fold, it leaves out nothing."""

    links: str
    number: int
    folds: int

    def leaves_out(self, row: Sentences) -> bool:
        return self.folds > 1 and row.number % self.folds == self.number


@dataclass(frozen=True)
class Preorder(Component[Ordering]):
    stage, output = "preorder", Ordering

    corpus: Corpus
    annotation: Annotation
    alignment: Alignment
    settings: PreorderSettings

    def build(self, into: Path, context: Context) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.prepare import OrderByBTG, OrderByRules

        settings, train = self.settings, self.corpus.train
        rows = zip(self.corpus.sentences(), read_shards(self.alignment.links), strict=True)
        sample = spread_sample(rows, self.corpus.size, settings.sample)
        served = _Fold(settings.links, 0, 1)
        probe = _Fold(settings.links, 0, settings.folds if settings.folds > 1 else _PROBE_FOLDS)
        crossing = {
            kind: [_Fold(kind, fold, settings.folds) for fold in range(settings.folds)]
            for kind in settings.orders
            if kind in ("bi", "bg")
        }
        models = self._fit(sample, [served, probe, *chain(*crossing.values())], into / "models")
        for kind in dict.fromkeys(settings.orders):
            output = into / "orders" / kind
            if kind in crossing:
                job = OrderByBTG(train, tuple(models[fold] for fold in crossing[kind]), output)
            else:
                job = OrderByRules(train, self.alignment.links, kind == "hg_stable", output)
            run_job(f"Ordering ({kind})", job, train, output, context.beam_options)

        whole, partial = Preorderer.load(models[served]), Preorderer.load(models[probe])
        whole.save(into)
        remove(into / "models")
        left_out = [(row, linked) for row, linked in sample if probe.leaves_out(row)]
        scored = spread_sample(left_out, len(left_out), _SCORED)
        return {"orders": self._scores(scored, whole, partial) if scored else {}}

    def _fit(self, sample: Sequence[Linked], folds: Sequence[_Fold], into: Path) -> dict[_Fold, Path]:
        with read_arrays(self.annotation.arrays, FORMAT) as stored:
            annotator = Annotator.from_stored(*stored)
        share = self.settings.share_of(sum(len(row.source) for row, _ in sample))
        examples = {
            links: [examples_of(annotator, [(row.source, linked[links])]) for row, linked in sample]
            for links in {fold.links for fold in folds}
        }

        def fitted(fold: _Fold) -> Path:
            pairs = zip(sample, examples[fold.links], strict=True)
            of_fold = [example for (row, _), found in pairs if not fold.leaves_out(row) for example in found]
            label = f"BTG, fold {fold.number + 1} of {fold.folds}" if fold.folds > 1 else "BTG"
            fit(annotator, of_fold, self.settings, label, share).save(path := into / "-".join(map(str, fold)))
            return path

        distinct = list(dict.fromkeys(folds))
        paths = Parallel(-1, backend="threading")(map(delayed(fitted), distinct))
        return dict(zip(distinct, paths, strict=True))

    def _scores(self, rows: Sequence[Linked], served: Preorderer, probe: Preorderer) -> Facts:
        """All on the same sentences, which `served` was trained on and `probe` was not."""
        orders = {
            "unchanged": [list(range(len(row.source))) for row, _ in rows],
            "heuristic": [heuristic_order(len(row.source), linked["bg"]) for row, linked in rows],
            "training": [served.order(row.source) for row, _ in rows],
            "unseen": [probe.order(row.source) for row, _ in rows],
        }
        links = [linked[self.settings.links] for _, linked in rows]
        return {name: score_orders(found, links)._asdict() for name, found in orders.items()}
