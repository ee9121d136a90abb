"""The page on which a user reads a run's test sentences."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipelines.artifacts import Corpus, Evaluation
from pipelines.reports.pages import write_page
from pipelines.reports.verdict import comparisons, reader_lines, spans_line, verdict
from reorder_tf.runtime.storage import read_json


def write_review(summary: Mapping[str, Any], corpus: Corpus, evaluation: Evaluation) -> None:
    rows = zip(corpus.pairs("test"), read_json(evaluation.path / "test.json"), strict=True)
    sentences = [{"source": source, "reference": reference, **answer} for (source, reference), answer in rows]
    figures = {
        "verdict": " ".join((verdict(summary), *reader_lines(summary))),
        "scores": {"as served": summary["scores"]["test"], **dict(comparisons(summary))},
        "spans": spans_line(summary),
        "sentences": sorted(sentences, key=lambda sentence: sentence["chrf"]),
    }
    write_page(Path(summary["review"]), f"Test sentences of {summary['name']}", "review.js", figures)
