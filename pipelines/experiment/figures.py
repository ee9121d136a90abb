"""Turns the trials of a study into its figures."""

from collections.abc import Mapping, Sequence
from functools import cache
from statistics import mean, median, stdev
from typing import Any, NamedTuple

from pipelines.artifacts import Facts
from pipelines.experiment.rows import CONTROLS, ROWS, UPPER_BOUND
from reorder_tf.evaluation.scores import METRICS, bleu, p_values, score, tokenizer_for
from reorder_tf.evaluation.word_order import word_order

Figures = dict[str, Any]
Texts = Mapping[str, tuple[list[str], list[str]]]  # Sources and references, by name.
Lines = tuple[str, ...]
_BROWSED = 200


class Outcome(NamedTuple):
    row: str
    seed: int
    models: list[Facts]
    answers: Mapping[str, list[dict[str, str]]]

    def translations(self, text: str) -> Lines:
        return tuple(answer["translation"] for answer in self.answers[text])


def study_figures(
    outcomes: Sequence[Outcome], texts: Texts, sentences: Sequence[Facts], tokenize: str
) -> Figures:
    rows = {row: own for row in ROWS if (own := [outcome for outcome in outcomes if outcome.row == row])}
    taus, references = [sentence["tau"] for sentence in sentences], tuple(texts["test"][1])
    groups = reordering_groups(taus)
    tokenize = tokenizer_for(tokenize, references)
    predicted = [sentence["predicted_tau"] for sentence in sentences if sentence["trees"]]

    def bleu_among(outcome: Outcome, numbers: list[int]) -> float:
        translations = outcome.translations("test")
        return bleu([translations[n] for n in numbers], [references[n] for n in numbers], tokenize)

    return {
        "signatures": _score(outcomes[0].translations("test"), references, tokenize)["signatures"],
        "tau": {"unchanged": mean(taus), "predicted": mean(predicted) if predicted else None},
        "texts": {name: len(sources) for name, (sources, _) in texts.items()},
        "groups": {name: len(numbers) for name, numbers in groups.items()},
        "rows": {
            row: {
                "meaning": ROWS[row].meaning,
                "seeds": [outcome.seed for outcome in own],
                "parameters": sum(model["parameters"] for model in own[0].models),
                "curves": [outcome.models[0]["history"] for outcome in own if len(outcome.models) == 1],
                "scores": {name: _scores(own, name, text[1], tokenize) for name, text in texts.items()},
                "p": {
                    control: _p_values(own, rows[control], references, tokenize)
                    for control in CONTROLS
                    if control in rows and row not in (control, UPPER_BOUND)
                },
                "bleu_by_reordering": {
                    name: mean(bleu_among(outcome, numbers) for outcome in own)
                    for name, numbers in groups.items()
                },
            }
            for row, own in rows.items()
        },
        "sentences": [
            {**sentence, "answers": {row: own[0].answers["test"][number] for row, own in rows.items()}}
            for number, sentence in enumerate(sentences[:_BROWSED])
        ],
    }


def reordering_groups(taus: Sequence[float]) -> dict[str, list[int]]:
    """Sentence numbers: those in the target's order already, and the two halves of the rest."""
    middle = median([tau for tau in taus if tau < 1] or [1])
    named = ["none" if tau == 1 else "some" if tau >= middle else "much" for tau in taus]
    return {
        name: numbers
        for name in ("none", "some", "much")
        if (numbers := [number for number, own in enumerate(named) if own == name])
    }


def _scores(outcomes: Sequence[Outcome], text: str, references: list[str], tokenize: str) -> Figures:
    scores = [_score(outcome.translations(text), tuple(references), tokenize) for outcome in outcomes]
    values = {name: [own[name] for own in scores] for name in (*METRICS, "order")}
    return {
        name: {"mean": mean(own), "deviation": stdev(own) if len(own) > 1 else None, "values": own}
        for name, own in values.items()
    }


def _p_values(
    outcomes: Sequence[Outcome], controls: Sequence[Outcome], references: Lines, tokenize: str
) -> list[float]:
    """One for each seed that both rows have. Pooling seeds would count each sentence several times."""
    return [
        _p_value(control.translations("test"), outcome.translations("test"), references, tokenize)
        for control, outcome in zip(controls, outcomes, strict=False)
    ]


# The figures are made anew after each seed, and these two take seconds.
@cache
def _score(system: Lines, references: Lines, tokenize: str) -> Figures:
    return {**score(system, references, tokenize), "order": word_order(system, references)}


@cache
def _p_value(control: Lines, system: Lines, references: Lines, tokenize: str) -> float:
    return p_values([control, system], references, tokenize, ["bleu"])[0]["bleu"]
