"""Says in words what a run's scores mean, and what to do next."""

from collections.abc import Iterator, Mapping
from typing import Any

BASELINES = {"copy": "copying the source", "nearest": "the nearest training sentence"}
_POOR_BLEU, _GOOD_BLEU, _CLEAR_LEAD = 20, 45, 3
_ENOUGH_PAIRS = 10_000


def comparisons(summary: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, float]]]:
    """What the test scores should be read beside."""
    yield "the network alone", summary["network_scores"]["test"]
    yield from ((BASELINES[name], scores) for name, scores in summary["baselines"].items())


def spans_line(summary: Mapping[str, Any]) -> str:
    kept, total = summary["spans"]["kept"], summary["spans"]["total"]
    return f"Protected spans kept: {kept:,} of {total:,} ({kept / total:.1%})." if total else ""


def verdict(summary: Mapping[str, Any]) -> str:
    """Judges the network alone, since new text is what it must translate."""
    own, pairs = summary["network_scores"]["test"], summary["pairs"]["train"]
    baseline, best = max(summary["baselines"].items(), key=lambda named: named[1]["chrf"])
    if summary["name"] == "example":
        return "The example is synthetic: its model knows one small grammar, and nothing else."
    if own["chrf"] < best["chrf"] + _CLEAR_LEAD:
        judgement = f"This model is poor: it does little or no better than {BASELINES[baseline]}."
    elif own["bleu"] < _POOR_BLEU:
        judgement = "This model is poor: expect most of its translations to be wrong."
    elif own["bleu"] < _GOOD_BLEU:
        return "This model gives drafts: have a translator read every sentence that is not from the memory."
    else:
        return (
            "This model is good on text like its corpus. Still review what has a warning or a low confidence."
        )
    if pairs < _ENOUGH_PAIRS:
        return f"{judgement} Next, add pairs: it has {pairs:,}, and new text needs {_ENOUGH_PAIRS:,} or more."
    return (
        f"{judgement} Next, check on the review page that the references match their sources. "
        "If they do, add pairs of the kind of text that you translate, or raise train.epochs."
    )
