"""The preorder stage: the served BTG, the orders that the network trains on, and how good they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from beam_jobs.shards import Sentences, read_shards
from pipelines.artifacts import Alignment, Annotation, Corpus, Facts, Ordering
from pipelines.components.text import load_annotator
from pipelines.runner import Component, Runner
from reorder_tf.preorder import Preorderer, heuristic_order, score_orders
from reorder_tf.preorder.training import examples_of, fit
from reorder_tf.sampling import spread_sample
from reorder_tf.settings import PreorderSettings
from reorder_tf.storage import remove

Linked = tuple[Sentences, dict[str, Any]]
_SCORED = 2000
_PROBE_FOLDS = 10  # Without cross-fitting, one BTG leaves out a tenth, to have sentences that it never saw.


@dataclass(frozen=True)
class Preorder(Component[Ordering]):
    stage, output = "preorder", Ordering

    corpus: Corpus
    annotation: Annotation
    alignment: Alignment
    settings: PreorderSettings

    def build(self, into: Path, runner: Runner) -> Facts:
        from beam_jobs.heuristic import OrderByRules
        from beam_jobs.launch import run_job
        from beam_jobs.preorder import OrderByBTG

        settings, train = self.settings, self.corpus.train
        rows = zip(self.corpus.sentences(), read_shards(self.alignment.links), strict=True)
        sample = spread_sample(rows, self.corpus.size, settings.sample)
        annotator = load_annotator(self.annotation)

        def model(links: str, fold: int = 0, folds: int = 1) -> Path:
            """The BTG that leaves out one of `folds`. Of one fold, it leaves out nothing."""
            path = into / "models" / f"{links}-{fold}-{folds}"
            if not path.exists():
                own = (
                    (row.source, linked[links])
                    for row, linked in sample
                    if folds == 1 or row.number % folds != fold
                )
                label = f"BTG, fold {fold + 1} of {folds}" if folds > 1 else "BTG"
                fit(annotator, examples_of(annotator, own), settings, label).save(path)
            return path

        for kind in dict.fromkeys(settings.orders):
            output = into / "orders" / kind
            if kind in ("bi", "bg"):
                job = OrderByBTG(
                    train, tuple(model(kind, fold, settings.folds) for fold in range(settings.folds)), output
                )
            else:
                job = OrderByRules(train, self.alignment.links, kind == "hg_stable", output)
            run_job(f"Ordering ({kind})", job, train, output, runner.beam_options)

        served = Preorderer.load(model(settings.links))
        served.save(into)
        folds = settings.folds if settings.folds > 1 else _PROBE_FOLDS
        probe = Preorderer.load(model(settings.links, 0, folds))
        remove(into / "models")
        left_out = [(row, linked) for row, linked in sample if row.number % folds == 0]
        return {
            "orders": self._scores(spread_sample(left_out, len(left_out), _SCORED), served, probe)
            if left_out
            else {}
        }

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
