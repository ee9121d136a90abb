"""Writes an experiment's figures as JSON, and as one page that needs no other file."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pipelines.experiment.figures import Figures
from pipelines.experiment.rows import UPPER_BOUND
from pipelines.reports.pages import write_page
from reorder_tf.evaluation.scores import METRICS
from reorder_tf.runtime.storage import write_json

FORMAT = 1
PAGE, FIGURES = "report.html", "figures.json"


def write_report(directory: Path, command: str, studies: Sequence[Figures]) -> None:
    figures = {"format": FORMAT, "command": command, "studies": studies}
    write_json(directory / FIGURES, figures)
    write_page(directory / PAGE, "Does reordering help?", "experiment.js", figures)


def table(study: Figures) -> Iterator[str]:
    """BLEU and TER on each text, for a terminal."""
    encoder = f", with the pretrained {study['encoder']}" if study["encoder"] else ""
    yield f"{study['name']}, {study['pairs']:,} pairs{encoder}"
    columns = [(text, metric) for text in study["texts"] for metric in ("bleu", "ter")]
    headings = [f"{text} {METRICS[metric]}" for text, metric in columns]
    widths = [max(len(heading), len("10.0 ± 0.1")) + 2 for heading in headings]

    def line(name: str, seeds: object, cells: Iterable[str]) -> str:
        return f"  {name:12}{seeds:>5}" + "".join(map(str.rjust, cells, widths))

    yield line("", "seeds", headings)
    for name, row in study["rows"].items():
        cells = (_with_spread(row["scores"][text][metric]) for text, metric in columns)
        yield line(name, len(row["seeds"]), cells)
    if UPPER_BOUND in study["rows"]:
        yield f"  {UPPER_BOUND} is no result: it has seen the word order of each reference."
    if (tau := study["tau"])["predicted"] is not None:
        yield f"  Test tau: {tau['unchanged']:.3f} unchanged, {tau['predicted']:.3f} in the BTG's order."


def _with_spread(score: Figures) -> str:
    return f"{score['mean']:.1f}" + ("" if score["deviation"] is None else f" ± {score['deviation']:.1f}")
