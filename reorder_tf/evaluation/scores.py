"""BLEU, TER and chrF. References are scored as the user gave them."""

import logging
from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from reorder_tf.errors import InputError
from reorder_tf.evaluation.character_ter import CharacterTER
from reorder_tf.text.languages import AUTO
from reorder_tf.text.scripts import is_chinese, is_mostly_unspaced

METRICS = {"bleu": "BLEU", "ter": "TER", "chrf": "chrF"}
_RESAMPLES = 1000


def tokenizer_for(tokenize: str, references: Sequence[str]) -> str:
    """`auto` becomes the sacreBLEU tokeniser that suits the references' script."""
    if tokenize != AUTO:
        return tokenize
    if not is_mostly_unspaced(references):
        return "13a"
    return "zh" if is_chinese(references) else "char"


def check_tokenizer(tokenize: str) -> None:
    _metrics(tokenize, [""])


def _metrics(tokenize: str, references: Sequence[str]) -> dict[str, Any]:
    given = [list(references)]
    try:
        bleu = BLEU(tokenize=tokenizer_for(tokenize, references), force=True, references=given)
    except (KeyError, ImportError, RuntimeError) as error:
        raise InputError(f"sacreBLEU cannot tokenize with {tokenize!r}: {str(error).strip()}") from error
    return {"bleu": bleu, "ter": _ter(tokenize, references), "chrf": CHRF(references=given)}


def _ter(tokenize: str, references: Sequence[str]) -> TER:
    if tokenize == "none" or not is_mostly_unspaced(references):
        return TER(references=[list(references)])
    return CharacterTER(list(references))


def score(
    hypotheses: Sequence[str],
    references: Sequence[str],
    tokenize: str = AUTO,
    names: Container[str] = METRICS,
) -> dict[str, Any]:
    """The named scores, and their signatures. TER is by far the slowest."""
    metrics = {name: metric for name, metric in _metrics(tokenize, references).items() if name in names}
    scores = {name: metric.corpus_score(hypotheses, None).score for name, metric in metrics.items()}
    return {**scores, "signatures": {name: str(metric.get_signature()) for name, metric in metrics.items()}}


def bleu(hypotheses: Sequence[str], references: Sequence[str], tokenize: str) -> float:
    metric = BLEU(tokenize=tokenizer_for(tokenize, references), force=True)
    return metric.corpus_score(hypotheses, [references]).score


def sentence_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """Each sentence's chrF, from 0 to 1."""
    metric = CHRF()
    pairs = zip(hypotheses, references, strict=True)
    return np.array(
        [metric.sentence_score(hypothesis, [reference]).score / 100 for hypothesis, reference in pairs]
    )


def length_ratio(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    """In the tokens that BLEU counts."""
    tokenizer = BLEU(tokenize=tokenizer_for(AUTO, references)).tokenizer
    found, wanted = (sum(len(tokenizer(text).split()) for text in side) for side in (hypotheses, references))
    return found / max(wanted, 1)


def p_values(
    systems: Sequence[Sequence[str]],
    references: Sequence[str],
    tokenize: str,
    names: Container[str] = METRICS,
) -> list[Mapping[str, float]]:
    """Paired bootstrap of each later system against the first."""
    logging.getLogger("sacrebleu").setLevel(logging.WARNING)
    found = {
        name: _p_values(metric, systems)
        for name, metric in _metrics(tokenize, references).items()
        if name in names
    }
    return [{name: values[system] for name, values in found.items()} for system in range(len(systems) - 1)]


def _p_values(metric: Any, systems: Sequence[Sequence[str]]) -> list[float]:
    if isinstance(metric, CharacterTER):
        return metric.p_values(systems, _RESAMPLES)
    named = [(str(number), hypotheses) for number, hypotheses in enumerate(systems)]
    results: Any = PairedTest(named, {"": metric}, None, test_type="bs", n_samples=_RESAMPLES)()[1]
    _, (first, *others) = results.values()
    # sacreBLEU counts the resamples that differ by more than the systems do, so a tie gets its smallest p.
    return [1.0 if other.score == first.score else other.p_value for other in others]
