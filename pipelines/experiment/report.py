"""An experiment's figures, and their forms: JSON, a page that needs no other file, and a terminal's table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import mean, median, stdev
from typing import Any, NamedTuple

from pipelines.artifacts import Facts
from pipelines.experiment.plan import CONTROLS, ROWS, UPPER_BOUND
from pipelines.reports.pages import write_page
from reorder_tf.evaluation.scores import METRICS, bleu, p_values, score, tokenizer_for
from reorder_tf.evaluation.usability import word_order
from reorder_tf.runtime.storage import write_json

Figures = dict[str, Any]
Texts = Mapping[str, tuple[list[str], list[str]]]  # Sources and references, by name.
Lines = tuple[str, ...]
_BROWSED = 200

FORMAT = 1
PAGE, FIGURES = "report.html", "figures.json"


class TrialResult(NamedTuple):
    """The facts of a trial's models, and its answers to each text."""

    row: str
    seed: int
    models: list[Facts]
    answers: Mapping[str, list[dict[str, str]]]

    def translations(self, text: str) -> Lines:
        return tuple(answer["translation"] for answer in self.answers[text])


def study_figures(
    results: Sequence[TrialResult], texts: Texts, sentences: Sequence[Facts], tokenize: str
) -> Figures:
    """All that the report shows of one study. `sentences` come from `explained_sentences`."""
    rows = {row: seeds for row in ROWS if (seeds := [result for result in results if result.row == row])}
    taus, references = [sentence["tau"] for sentence in sentences], tuple(texts["test"][1])
    groups = reordering_groups(taus)
    tokenize = tokenizer_for(tokenize, references)
    predicted = [sentence["predicted_tau"] for sentence in sentences if sentence["trees"]]

    def bleu_among(result: TrialResult, numbers: list[int]) -> float:
        translations = result.translations("test")
        return bleu([translations[n] for n in numbers], [references[n] for n in numbers], tokenize)

    return {
        "signatures": _score(results[0].translations("test"), references, tokenize)["signatures"],
        "tau": {"unchanged": mean(taus), "predicted": mean(predicted) if predicted else None},
        "texts": {name: len(sources) for name, (sources, _) in texts.items()},
        "groups": {name: len(numbers) for name, numbers in groups.items()},
        "rows": {
            row: {
                "meaning": ROWS[row].meaning,
                "seeds": [result.seed for result in seeds],
                "parameters": sum(model["parameters"] for model in seeds[0].models),
                "curves": [result.models[0]["history"] for result in seeds if len(result.models) == 1],
                "scores": {name: _scores(seeds, name, text[1], tokenize) for name, text in texts.items()},
                "p": {
                    control: _p_values(seeds, rows[control], references, tokenize)
                    for control in CONTROLS
                    if control in rows and row not in (control, UPPER_BOUND)
                },
                "bleu_by_reordering": {
                    name: mean(bleu_among(result, numbers) for result in seeds)
                    for name, numbers in groups.items()
                },
            }
            for row, seeds in rows.items()
        },
        "sentences": [
            {**sentence, "answers": {row: seeds[0].answers["test"][number] for row, seeds in rows.items()}}
            for number, sentence in enumerate(sentences[:_BROWSED])
        ],
    }


def reordering_groups(taus: Sequence[float]) -> dict[str, list[int]]:
    """Groups sentence numbers by how much they reorder: none, and the two halves of the rest."""
    middle = median([tau for tau in taus if tau < 1] or [1])
    named = ["none" if tau == 1 else "some" if tau >= middle else "much" for tau in taus]
    return {
        name: numbers
        for name in ("none", "some", "much")
        if (numbers := [number for number, group in enumerate(named) if group == name])
    }


def _scores(results: Sequence[TrialResult], text: str, references: list[str], tokenize: str) -> Figures:
    scores = [_score(result.translations(text), tuple(references), tokenize) for result in results]
    values = {name: [scored[name] for scored in scores] for name in (*METRICS, "order")}
    return {
        name: {"mean": mean(each), "deviation": stdev(each) if len(each) > 1 else None, "values": each}
        for name, each in values.items()
    }


def _p_values(
    results: Sequence[TrialResult], controls: Sequence[TrialResult], references: Lines, tokenize: str
) -> list[float]:
    """One for each seed that both rows have. Pooling seeds would count each sentence several times."""
    return [
        _p_value(control.translations("test"), result.translations("test"), references, tokenize)
        for control, result in zip(controls, results, strict=False)
    ]


# These two take seconds, and the figures are computed again after each seed.
@cache
def _score(system: Lines, references: Lines, tokenize: str) -> Figures:
    return {**score(system, references, tokenize), "order": word_order(system, references)}


@cache
def _p_value(control: Lines, system: Lines, references: Lines, tokenize: str) -> float:
    return p_values([control, system], references, tokenize, ["bleu"])[0]["bleu"]


def write_report(directory: Path, command: str, studies: Sequence[Figures]) -> None:
    figures = {"format": FORMAT, "command": command, "studies": studies}
    write_json(directory / FIGURES, figures)
    write_page(directory / PAGE, "Does reordering help?", "experiment.js", figures)


def table(study: Figures) -> Iterator[str]:
    """BLEU and TER on each text, for a terminal."""
    pretrained = study["encoder"] or study["translator"]
    encoder = f", with the pretrained {pretrained}" if pretrained else ""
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
