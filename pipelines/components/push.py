"""The push stage: blesses an export, and publishes it as the next version under a base path."""

import shutil
from collections.abc import Callable
from pathlib import Path

from pipelines.artifacts import FACTS, MANIFEST, Evaluation, Export, Facts, file_digest
from pipelines.components.evaluate import Evaluate
from pipelines.runner import Runner
from reorder_tf.errors import InputError
from reorder_tf.progress import warn
from reorder_tf.serving.versions import newest_version, versions
from reorder_tf.storage import atomic, read_json

CARD = "assets.extra/model_card.md"


def objection(evaluate: Evaluate, evaluation: Evaluation, base: Path, runner: Runner) -> str | None:
    """Why the export may not replace the version being served, if it may not."""
    if not evaluation.facts["answers"]:
        return "it translates no dev or test sentence"
    if not (served := newest_version(base)):
        return None
    try:
        rival = runner.run(Evaluate(Export.at(served), evaluate.corpus, evaluate.tokenize, ("dev",)))
    except InputError as error:
        warn(f"Version {served.name} cannot be compared with the new export: {error}")
        return None
    ours, theirs = (found.facts["scores"]["dev"]["bleu"] for found in (evaluation, rival))
    return (
        f"its dev BLEU of {ours:.2f} is below the {theirs:.2f} of version {served.name}"
        if ours < theirs
        else None
    )


def push(export: Export, base: Path, card: str, object_to: Callable[[], str | None]) -> Facts:
    served = newest_version(base)
    if served and _is_copy(served, export):
        return {
            "path": str(served.absolute()),
            "pushed": False,
            "reason": f"it is already version {served.name}",
        }
    if reason := object_to():
        return {"path": str(export.path), "pushed": False, "reason": reason}
    version = base.absolute() / str(max((int(path.name) for path in versions(base)), default=0) + 1)
    # A server looks only at numbered directories, so it sees the whole version or none of it.
    with atomic(version) as partial:
        shutil.copytree(export.path, partial, ignore=shutil.ignore_patterns(MANIFEST, FACTS))
        (partial / CARD).write_text(card, encoding="utf-8")
    return {"path": str(version), "pushed": True}


def _is_copy(version: Path, export: Export) -> bool:
    listed = read_json(export.path / MANIFEST)
    return all(
        (version / name).is_file() and file_digest(version / name) == digest
        for name, digest in listed.items()
        if name != FACTS
    )
