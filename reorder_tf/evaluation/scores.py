"""BLEU, TER and chrF. References are scored as the user gave them."""

import logging
from collections.abc import Container, Mapping, Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from reorder_tf.errors import InputError

METRICS = {"bleu": "BLEU", "ter": "TER", "chrf": "chrF"}
_RESAMPLES = 1000


def check_tokenizer(tokenize: str) -> None:
    _metrics(tokenize, [""])


def _metrics(tokenize: str, references: Sequence[str]) -> dict[str, Any]:
    given = [list(references)]
    try:
        bleu = BLEU(tokenize=tokenize, force=True, references=given)
    except (KeyError, ImportError, RuntimeError) as error:
        raise InputError(f"sacreBLEU cannot tokenize with {tokenize!r}: {str(error).strip()}") from error
    return {"bleu": bleu, "ter": TER(references=given), "chrf": CHRF(references=given)}


def score(hypotheses: Sequence[str], references: Sequence[str], tokenize: str = "13a") -> dict[str, Any]:
    metrics = _metrics(tokenize, references)
    scores = {name: metric.corpus_score(hypotheses, None).score for name, metric in metrics.items()}
    return {**scores, "signatures": {name: str(metric.get_signature()) for name, metric in metrics.items()}}


def bleu(hypotheses: Sequence[str], references: Sequence[str], tokenize: str) -> float:
    return BLEU(tokenize=tokenize, force=True).corpus_score(hypotheses, [references]).score


def p_values(
    systems: Sequence[Sequence[str]],
    references: Sequence[str],
    tokenize: str,
    names: Container[str] = METRICS,
) -> list[Mapping[str, float]]:
    """Paired bootstrap of each later system against the first."""
    logging.getLogger("sacrebleu").setLevel(logging.WARNING)
    metrics = {name: metric for name, metric in _metrics(tokenize, references).items() if name in names}
    named = [(str(number), hypotheses) for number, hypotheses in enumerate(systems)]
    _, results = PairedTest(named, metrics, None, test_type="bs", n_samples=_RESAMPLES)()
    columns: list[Any] = [column for name, column in results.items() if name != "System"]
    return [
        {name: column[system].p_value for name, column in zip(metrics, columns, strict=True)}
        for system in range(1, len(systems))
    ]
