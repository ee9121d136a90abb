"""Pages for a browser, such as the one that shows a run's test sentences. Each is a single file."""

import html
import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from pipelines.artifacts import Corpus, Evaluation
from pipelines.reports.verdict import comparisons, reader_lines, spans_line, verdict
from reorder_tf.runtime.storage import atomic, read_json


def write_page(path: Path, title: str, script: str, figures: object) -> None:
    """Writes a page on which `script`, a file of this package, draws the `figures`."""
    page, *scripts = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "elements.js", script)
    )
    # Without `<`, no sentence can end the element that holds the figures.
    inert = json.dumps(figures).replace("<", "\\u003c")
    with atomic(path) as partial:
        filled = Template(page).substitute(title=html.escape(title), figures=inert, script="\n".join(scripts))
        partial.write_text(filled, encoding="utf-8")


def write_review(summary: Mapping[str, Any], corpus: Corpus, evaluation: Evaluation) -> None:
    """Writes the page of a run's test sentences, the worst first."""
    rows = zip(corpus.pairs("test"), read_json(evaluation.path / "test.json"), strict=True)
    sentences = [{"source": source, "reference": reference, **answer} for (source, reference), answer in rows]
    figures = {
        "verdict": " ".join((verdict(summary), *reader_lines(summary))),
        "scores": {"as served": summary["scores"]["test"], **dict(comparisons(summary))},
        "spans": spans_line(summary),
        "sentences": sorted(sentences, key=lambda sentence: sentence["chrf"]),
    }
    write_page(Path(summary["review"]), f"Test sentences of {summary['name']}", "review.js", figures)
