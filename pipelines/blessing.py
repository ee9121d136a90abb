"""Whether an export may replace the version being served. In doubt, it may not."""

from pathlib import Path

from pipelines.artifacts import Evaluation, Export
from pipelines.components.evaluate import Evaluate
from pipelines.components.export import ExportModels
from pipelines.components.push import has_networks, served_languages
from pipelines.reports.verdict import SPLIT_NAMES
from pipelines.runner import Runner
from reorder_tf.errors import InputError
from reorder_tf.serving.versions import newest_version
from reorder_tf.text.languages import fit

# Below these, chance decides which of two models has the higher BLEU.
LEAST_DEV_PAIRS, LEAST_BLEU = 100, 5.0
MOST_FORGOTTEN = 0.5  # The BLEU that a fine-tuning may lose on its parent's dev text.


def objection(
    evaluate: Evaluate,
    evaluation: Evaluation,
    exporting: ExportModels,
    base: Path,
    runner: Runner,
    forced: bool,
) -> str | None:
    """Why the export may not be pushed, if it may not. Networks are compared, without their memories."""
    if not evaluation.facts["answers"]:
        return "it translates no dev or test sentence"
    if forced or not (served := newest_version(base)) or has_networks(served, exporting.networks):
        return None
    try:
        doubt = _doubt(evaluate, evaluation, exporting.languages, served, runner)
    except InputError as error:
        doubt = f"version {served.name} cannot be compared with it: {str(error).rstrip('.')}"
    return doubt and f"{doubt} (--force-push overrides this)"


def _doubt(
    evaluate: Evaluate, evaluation: Evaluation, languages: tuple[str, str], served: Path, runner: Runner
) -> str | None:
    version, other = f"version {served.name}", served_languages(served)
    if any(a and b and fit(a, b) is None for a, b in zip(languages, other, strict=True)):
        return f"{version} translates another language pair, {'-'.join(tag or '?' for tag in other)}"
    if (pairs := len(evaluate.corpus.pairs("dev"))) < LEAST_DEV_PAIRS:
        return f"a dev set of {pairs} pair(s) is too small to tell it from {version}"
    if (ours := _bleu(evaluation, "dev")) < LEAST_BLEU:
        return f"its dev BLEU of {ours:.2f} is too low to tell it from {version}"
    splits = tuple(split for split in evaluate.splits if split != "test")
    held = evaluate.corpus.part("dev.json", "earlier.json")
    rival = runner.run(Evaluate(Export.at(served), held, evaluate.tokenize, splits))
    for split in reversed(splits):
        ours, theirs = _bleu(evaluation, split), _bleu(rival, split)
        if ours < theirs - (MOST_FORGOTTEN if "earlier" in splits else 0):
            return (
                f"its {SPLIT_NAMES[split].lower()} BLEU of {ours:.2f} is below the {theirs:.2f} of {version}"
            )
    if theirs < LEAST_BLEU and not all((*languages, *other)):
        return f"{version} scores only {theirs:.2f} on this dev set, and may be for another language pair"
    return None


def _bleu(evaluation: Evaluation, split: str) -> float:
    return evaluation.facts["network_scores"][split]["bleu"]
