"""Whether an export may replace the version being served. In doubt, it may not."""

from pathlib import Path
from typing import NamedTuple

from pipelines.artifacts import SPLIT_NAMES, Corpus, Evaluation
from pipelines.store.provenance import Provenance
from reorder_tf.errors import InputError
from reorder_tf.evaluation.scores import score
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.languages import differ

# Below these, chance decides which of two models has the higher chrF.
LEAST_DEV_PAIRS, LEAST_CHRF = 100, 10.0
LEAST_BLEU = 5.0  # A model for the same languages reaches this. chrF cannot show that, only the script.
MOST_FORGOTTEN = 0.5  # The chrF that a fine-tuning may lose on its parent's dev text.


class Candidate(NamedTuple):
    """An export that is to be pushed, and the text that it was scored on."""

    provenance: Provenance
    evaluation: Evaluation
    corpus: Corpus
    tokenize: str

    def chrf(self, split: str) -> float:
        return self.evaluation.facts["network_scores"][split]["chrf"]


def objection(candidate: Candidate, served: Path | None) -> str | None:
    """The reason not to push the candidate, or None. It compares networks, without their memories."""
    if not candidate.evaluation.facts["answers"]:
        return "it translates no dev or test sentence"
    try:
        doubt = _doubt(candidate, served) if served else None
    except InputError as error:
        doubt = f"version {served and served.name} cannot be compared with it: {str(error).rstrip('.')}"
    return doubt and f"{doubt} (--force-push overrides this)"


def _doubt(candidate: Candidate, served: Path) -> str | None:
    version, new, old = f"version {served.name}", candidate.provenance, Provenance.of(served)
    if new.networks == old.networks:
        return None
    if any(map(differ, new.languages, old.languages)):
        return f"{version} translates another language pair, {'-'.join(tag or '?' for tag in old.languages)}"
    if (pairs := len(candidate.corpus.pairs("dev"))) < LEAST_DEV_PAIRS:
        return f"a dev set of {pairs} pair(s) is too small to tell it from {version}"
    if (ours := candidate.chrf("dev")) < LEAST_CHRF:
        return f"its dev chrF of {ours:.2f} is too low to tell it from {version}"
    rival = _scores_of(served, candidate)
    for split, scores in rival.items():
        ours, theirs = candidate.chrf(split), scores["chrf"]
        if ours < theirs - (MOST_FORGOTTEN if "earlier" in rival else 0):
            return (
                f"its {SPLIT_NAMES[split].lower()} chrF of {ours:.2f} is below the {theirs:.2f} of {version}"
            )
    if (bleu := rival["dev"]["bleu"]) < LEAST_BLEU and not all((*new.languages, *old.languages)):
        return f"{version} scores only {bleu:.2f} BLEU on this dev set, and may be for another language pair"
    return None


def _scores_of(served: Path, candidate: Candidate) -> dict[str, dict[str, float]]:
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
