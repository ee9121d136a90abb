"""The summary of a run, which follows from its config and its artifacts."""

from collections.abc import Mapping, Sequence
from os.path import relpath
from typing import Any

from pipelines.artifacts import Artifact
from pipelines.config.run import Config
from pipelines.store.layout import LEXICON_REPORT, REVIEW, SUMMARY_FORMAT

Summary = dict[str, Any]


def summary_of(config: Config, made: Mapping[str, Sequence[Artifact]]) -> Summary:
    """`made` has the artifacts of each stage that the run reached."""
    summary: Summary = {
        "format": SUMMARY_FORMAT,
        "name": config.name,
        "config": config.stored,
        "artifacts": {
            name: [relpath(artifact.path, config.home) for artifact in made[name]] for name in made
        },
    }
    for stage in filter(made.get, ("corpus", "preorder", "records", "export", "evaluate")):
        summary |= made[stage][-1].facts
    if "lexicon" in made:
        lexicon = made["lexicon"][-1].facts
        summary |= {key: lexicon[key] for key in ("negators", "checks_negation")}
        summary["lexicon"] = str(config.home / LEXICON_REPORT)
    if "train" in made:
        summary["models"] = [model.facts for model in made["train"]]
    if "export" in made:
        stopped = {
            "path": str(made["export"][-1].path),
            "pushed": False,
            "reason": "the run stopped before push",
        }
        summary["export"] = made["push"][-1].facts if "push" in made else stopped
    if "evaluate" in made:
        summary["review"] = str(config.home / REVIEW)
    return summary
