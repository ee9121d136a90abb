"""Whether an export may replace the version being served. In doubt, it may not."""

from pathlib import Path

from pipelines.artifacts import Evaluation, Export
from pipelines.components.evaluate import Evaluate
from pipelines.components.push import served_languages
from pipelines.runner import Runner
from reorder_tf.errors import InputError
from reorder_tf.serving.versions import newest_version

# Below these, chance decides which of two models has the higher BLEU.
LEAST_DEV_PAIRS, LEAST_BLEU = 100, 5.0


def objection(
    evaluate: Evaluate,
    evaluation: Evaluation,
    languages: tuple[str, str],
    base: Path,
    runner: Runner,
    forced: bool,
) -> str | None:
    """Why the export may not be pushed, if it may not."""
    if not evaluation.facts["answers"]:
        return "it translates no dev or test sentence"
    if forced or not (served := newest_version(base)):
        return None
    ours = evaluation.facts["scores"]["dev"]["bleu"]
    try:
        doubt = _doubt(evaluate, ours, languages, served, runner)
    except InputError as error:
        doubt = f"version {served.name} cannot be compared with it: {str(error).rstrip('.')}"
    return doubt and f"{doubt} (--force-push overrides this)"


def _doubt(
    evaluate: Evaluate, ours: float, languages: tuple[str, str], served: Path, runner: Runner
) -> str | None:
    version, other = f"version {served.name}", served_languages(served)
    if any(a and b and a.lower() != b.lower() for a, b in zip(languages, other, strict=True)):
        return f"{version} translates another language pair, {'-'.join(tag or '?' for tag in other)}"
    if (pairs := len(evaluate.corpus.pairs("dev"))) < LEAST_DEV_PAIRS:
        return f"a dev set of {pairs} pair(s) is too small to tell it from {version}"
    if ours < LEAST_BLEU:
        return f"its dev BLEU of {ours:.2f} is too low to tell it from {version}"
    rival = runner.run(Evaluate(Export.at(served), evaluate.corpus, evaluate.tokenize, ("dev",)))
    theirs = rival.facts["scores"]["dev"]["bleu"]
    if ours < theirs:
        return f"its dev BLEU of {ours:.2f} is below the {theirs:.2f} of {version}"
    if theirs < LEAST_BLEU and not all((*languages, *other)):
        return f"{version} scores only {theirs:.2f} on this dev set, and may be for another language pair"
    return None
