"""The push stage: publishes an export as the next version under a base path.

In doubt, the version that is being served stays.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pipelines.artifacts import SPLIT_NAMES, Corpus, Evaluation, Export, Facts, Publication
from pipelines.runner import Component, Context
from pipelines.store.base_path import BasePath
from pipelines.store.provenance import Provenance
from reorder_tf.errors import InputError
from reorder_tf.evaluation.scores import score
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.languages import differ

# Below these, chance decides which of two models has the higher chrF.
_LEAST_DEV_PAIRS, _LEAST_CHRF = 100, 10.0
_LEAST_BLEU = 5.0  # A model for the same languages reaches this. chrF cannot show that, only the script.
_MOST_FORGOTTEN = 0.5  # The chrF that a fine-tuning may lose on its parent's dev text.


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
        candidate = _Candidate(self.provenance, self.evaluation, self.corpus, self.tokenize)
        with BasePath.locked(self.base) as base:
            if base.served and base.serves(self.provenance):
                return _not_pushed(base.served, f"it is already version {base.served.name}")
            if reason := _objection(candidate, None if self.is_forced else base.served):
                return {**_not_pushed(self.export.path, reason), "served": base.served and str(base.served)}
            return {"path": str(base.add(self.export, self.provenance, self.card)), "pushed": True}


def _not_pushed(path: Path, reason: str) -> Facts:
    return {"path": str(path), "pushed": False, "reason": reason}


class _Candidate(NamedTuple):
    """An export that is to be pushed, and the text that it was scored on."""

    provenance: Provenance
    evaluation: Evaluation
    corpus: Corpus
    tokenize: str

    def chrf(self, split: str) -> float:
        return self.evaluation.facts["network_scores"][split]["chrf"]


def _objection(candidate: _Candidate, served: Path | None) -> str | None:
    """The reason not to push the candidate, or None. It compares networks, without their memories."""
    if not candidate.evaluation.facts["answers"]:
        return "it translates no dev or test sentence"
    try:
        doubt = _doubt(candidate, served) if served else None
    except InputError as error:
        doubt = f"version {served and served.name} cannot be compared with it: {str(error).rstrip('.')}"
    return doubt and f"{doubt} (--force-push overrides this)"


def _doubt(candidate: _Candidate, served: Path) -> str | None:
    version, new, old = f"version {served.name}", candidate.provenance, Provenance.of(served)
    if new.networks == old.networks:
        return None
    if any(map(differ, new.languages, old.languages)):
        return f"{version} translates another language pair, {'-'.join(tag or '?' for tag in old.languages)}"
    if (pairs := len(candidate.corpus.pairs("dev"))) < _LEAST_DEV_PAIRS:
        return f"a dev set of {pairs} pair(s) is too small to tell it from {version}"
    if (ours := candidate.chrf("dev")) < _LEAST_CHRF:
        return f"its dev chrF of {ours:.2f} is too low to tell it from {version}"
    rival = _scores_of(served, candidate)
    for split, scores in rival.items():
        ours, theirs = candidate.chrf(split), scores["chrf"]
        if ours < theirs - (_MOST_FORGOTTEN if "earlier" in rival else 0):
            return (
                f"its {SPLIT_NAMES[split].lower()} chrF of {ours:.2f} is below the {theirs:.2f} of {version}"
            )
    if (bleu := rival["dev"]["bleu"]) < _LEAST_BLEU and not all((*new.languages, *old.languages)):
        return f"{version} scores only {bleu:.2f} BLEU on this dev set, and may be for another language pair"
    return None


def _scores_of(served: Path, candidate: _Candidate) -> dict[str, dict[str, float]]:
    """The served network's BLEU and chrF on the candidate's dev text, and on its parent's part of that."""
    start_tensorflow()
    from reorder_tf.serving.translator import Translator

    say(f"Scoring version {served.name} on the same dev text.")
    translator, scores = Translator.load(served), {}
    for split in filter(candidate.corpus.pairs, ("earlier", "dev")):
        sources, references = candidate.corpus.held_out(split)
        translations = [answer["translation"] for answer in translator.search(sources, memory=False)]
        scores[split] = score(translations, references, candidate.tokenize, ("bleu", "chrf"))
    return scores
