"""Says in words what a run's scores mean, and what to do next."""

from collections.abc import Iterator, Mapping
from typing import Any

BASELINES = {"copy": "copying the source", "nearest": "the nearest training sentence"}
_POOR_BLEU, _CLEAR_LEAD = 20, 3
# What "good" demands, in shares of the test sentences.
_LEAST_EXACT, _LEAST_USABLE, _MOST_WARNED, _MOST_UNWARNED, _LEAST_NEGATIONS = 0.5, 0.85, 0.25, 0.05, 0.95
_ENOUGH_PAIRS = 10_000
_POOR = "This model is poor"


def comparisons(summary: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, float]]]:
    """What the test scores should be read beside."""
    yield "the network alone", summary["network_scores"]["test"]
    if "unfamiliar" in summary:
        yield "the network on the quarter least like the corpus", summary["unfamiliar"]
    yield from ((BASELINES[name], scores) for name, scores in summary["baselines"].items())


def spans_line(summary: Mapping[str, Any]) -> str:
    kept, total = summary["spans"]["kept"], summary["spans"]["total"]
    return f"Protected spans kept: {kept:,} of {total:,} ({kept / total:.1%})." if total else ""


def reader_lines(summary: Mapping[str, Any]) -> tuple[str, str]:
    """The figures that the verdict rests on."""
    shares = (
        "Of the network's test translations, {exact:.0%} are exactly right and {usable:.0%} usable; "
        "{warned:.0%} have a warning, and {unwarned:.0%} are neither usable nor warned of."
    )
    kept = "{kept} of {total}".format(**summary["negations"]) if summary["negations"] else None
    negations = f"Negations kept: {kept or 'not measured, since the corpus shows too few'}. "
    return shares.format(**summary["usability"]), negations * summary["checks_negation"] + summary["negators"]


def verdict(summary: Mapping[str, Any]) -> str:
    """Judges the network alone, since new text is what it must translate."""
    cut = next((model for model in summary["models"] if model.get("cut_short")), None)
    judgement = _judgement(summary)
    if "unfamiliar" in summary and summary["name"] != "example":
        judgement += (
            " Text from elsewhere gets at best the chrF of the test sentences least like the corpus, "
            f"which is {summary['unfamiliar']['chrf']:.1f}."
        )
    if not cut:
        return judgement
    return (
        f"{judgement} The time limit cut training short, in epoch {len(cut['history'])} of "
        f"{cut['plan']['epochs']}: allow more time before you judge the corpus."
    )


def is_poor(summary: Mapping[str, Any]) -> bool:
    """Whether the verdict calls the model poor. A run that stopped before its scores has no verdict."""
    return "scores" in summary and _judgement(summary).startswith(_POOR)


def _judgement(summary: Mapping[str, Any]) -> str:
    scores, pairs = summary["network_scores"]["test"], summary["pairs"]["train"]
    baseline, best = max(summary["baselines"].items(), key=lambda named: named[1]["chrf"])
    if summary["name"] == "example":
        return "The example is synthetic: its model knows one small grammar, and nothing else."
    if scores["chrf"] < best["chrf"] + _CLEAR_LEAD:
        judgement = f"{_POOR}: it does little or no better than {BASELINES[baseline]}."
    elif scores["bleu"] < _POOR_BLEU:
        judgement = f"{_POOR}: expect most of its translations to be wrong."
    elif shortfall := _shortfall(summary):
        return (
            f"This model gives drafts, since {shortfall}: "
            "have a translator read every sentence that is not from the memory."
        )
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


def _shortfall(summary: Mapping[str, Any]) -> str:
    """The gravest reason not to call it good, if any."""
    shares, negations = summary["usability"], summary["negations"]
    reasons = {
        "it loses negations": negations and negations["kept"] < _LEAST_NEGATIONS * negations["total"],
        "too few are usable": shares["usable"] < _LEAST_USABLE,
        "too many are wrong with no warning": shares["unwarned"] > _MOST_UNWARNED,
        "too few are exactly right": shares["exact"] < _LEAST_EXACT,
        "too many have a warning": shares["warned"] > _MOST_WARNED,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")
