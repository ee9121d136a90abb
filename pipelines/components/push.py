"""The push stage: publishes an export as the next version under a base path, if it may."""

from dataclasses import dataclass, field
from pathlib import Path

from pipelines.artifacts import Corpus, Evaluation, Export, Facts, Publication
from pipelines.publishing.base_path import BasePath
from pipelines.publishing.blessing import Candidate, objection
from pipelines.runner import Component, Context
from pipelines.store.provenance import Provenance


@dataclass(frozen=True)
class Push(Component[Publication]):
    """Adds the export to the base path, unless it is there already or may be worse than what is served."""

    stage, output = "push", Publication
    is_cached = False  # Others may change the base path.

    export: Export
    evaluation: Evaluation
    corpus: Corpus
    tokenize: str
    provenance: Provenance
    card: str
    is_forced: bool
    base: Path = field(compare=False)

    def build(self, into: Path, context: Context) -> Facts:
        candidate = Candidate(self.provenance, self.evaluation, self.corpus, self.tokenize)
        with BasePath.locked(self.base) as base:
            if base.served and base.serves(self.provenance):
                return _not_pushed(base.served, f"it is already version {base.served.name}")
            if reason := objection(candidate, None if self.is_forced else base.served):
                return {**_not_pushed(self.export.path, reason), "served": base.served and str(base.served)}
            return {"path": str(base.add(self.export, self.provenance, self.card)), "pushed": True}


def _not_pushed(path: Path, reason: str) -> Facts:
    return {"path": str(path), "pushed": False, "reason": reason}
