"""Writes an experiment's figures as JSON, and as one page that needs no other file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pipelines.experiment.figures import Figures
from pipelines.experiment.rows import UPPER_BOUND
from pipelines.reports.pages import write_page
from reorder_tf.runtime.storage import write_json

FORMAT = 1
PAGE, FIGURES = "report.html", "figures.json"


def write_report(directory: Path, command: str, studies: Sequence[Figures]) -> None:
    figures = {"format": FORMAT, "command": command, "studies": studies}
    write_json(directory / FIGURES, figures)
    write_page(directory / PAGE, "Does reordering help?", "experiment.js", figures)


def table(study: Figures) -> Iterator[str]:
    """BLEU on each text, for a terminal."""
    yield f"{study['name']}, {study['pairs']:,} pairs"
    yield f"  {'BLEU':12}{'seeds':>6}" + "".join(f"{text:>14}" for text in study["texts"])
    for name, row in study["rows"].items():
        cells = (_with_spread(row["scores"][text]["bleu"]) for text in study["texts"])
        yield f"  {name:12}{len(row['seeds']):>6}" + "".join(f"{cell:>14}" for cell in cells)
    if UPPER_BOUND in study["rows"]:
        yield f"  {UPPER_BOUND} is no result: it has seen the word order of each reference."


def _with_spread(score: Figures) -> str:
    return f"{score['mean']:.1f}" + ("" if score["deviation"] is None else f" ± {score['deviation']:.1f}")
