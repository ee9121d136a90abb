"""Trains the models of Thot's decoder into the files that it reads."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from thot.alignment import HmmAlignmentModel, Ibm1AlignmentModel
from thot.common import NGramLanguageModel
from thot.translation import PhraseExtractParameters, PhraseModel

from pipelines.experiment.smt.climbing import climb
from reorder_tf.align.symmetrize import symmetrized
from reorder_tf.runtime.progress import progress

Tokens = Sequence[str]
LONGEST_PHRASE = 7  # In source words.
_KEPT_TRANSLATIONS, _ALIGNER_PASSES = 20, 5
_ORDER, _BUCKETS, _BUCKET_SIZE, _SMOOTHING_STEPS = 3, 3, 10, 50
_FIXED_MODELS = {
    "lambda": "0.7 0.7",  # The phrase table's share of each probability. The HMMs have the rest.
    "trgcutstable": "0.5",  # Each word that is jumped halves the probability.
    "srcsegmlentable": "Uniform",
    "trgsegmlentable": "Geometric",
}


def write_language_model(path: Path, sentences: Sequence[Tokens], dev: Sequence[Tokens]) -> None:
    """Jelinek-Mercer n-grams, whose smoothing makes `dev` likeliest."""
    counts, seen = Counter[tuple[str, ...]](), set[str]()
    for sentence in sentences:
        # A word's first use stands for the unknown words of new text.
        words = "<s>", *(word if word in seen else "<unk>" for word in sentence), "</s>"
        seen.update(sentence)
        counts[()] += len(words)
        counts.update(words[at : at + n] for n in range(1, _ORDER + 1) for at in range(len(words) - n + 1))
    lines = (f"{' '.join(own)} {counts[own[:-1]]} {counts[own]}\n" for own in sorted(counts, key=len)[1:])
    path.write_text("".join(lines))

    def smooth(weights: np.ndarray) -> None:
        fields = _ORDER, _BUCKETS, _BUCKET_SIZE, *weights.clip(0.01, 0.99)
        Path(f"{path}.weights").write_text(" ".join(map(str, fields)) + "\n")

    def likelihood(weights: np.ndarray) -> float:
        smooth(weights)
        model = NGramLanguageModel()
        model.load(str(path))
        return sum(map(model.get_sentence_log_probability, dev))

    even = np.full(_ORDER * _BUCKETS, 0.5)
    smooth(climb(likelihood, even, even / 3, _SMOOTHING_STEPS))


def write_translation_model(
    prefix: Path, sources: Sequence[Tokens], targets: Sequence[Tokens], wanted: Sequence[Tokens]
) -> None:
    """An HMM each way, and the phrases that agree with their links and occur in a `wanted` sentence."""
    forward, reverse = (
        _aligned(f"{prefix}_invswm", sources, targets),
        _aligned(f"{prefix}_swm", targets, sources),
    )
    links = (symmetrized(one, other.T, "och") for one, other in zip(forward, reverse, strict=True))
    for ending, text in _FIXED_MODELS.items():
        Path(f"{prefix}.{ending}").write_text(text)

    linked, whole = Path(f"{prefix}.A3.final"), Path(f"{prefix}.whole")
    linked.write_text("".join(map(_as_giza, sources, targets, links)))
    model, settings = PhraseModel(), PhraseExtractParameters()
    settings.max_target_phrase_length = LONGEST_PHRASE  # Thot models the opposite direction.
    if not (
        model.build(str(linked), settings, pseudo_ml=False)
        and model.print_phrase_table(str(whole), _KEPT_TRANSLATIONS)
    ):
        raise OSError(f"Cannot write the phrase table to {prefix.parent}")
    phrases = {
        " ".join(words[at : at + n + 1])
        for words in wanted
        for at in range(len(words))
        for n in range(LONGEST_PHRASE)
    }
    with whole.open() as lines, Path(f"{prefix}.ttable").open("w") as table:
        table.writelines(line for line in lines if line.split(" ||| ")[1] in phrases)


def _aligned(prefix: str, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[np.ndarray]:
    """Writes an HMM, and gives its links. The sparser ones of the align stage make worse phrases."""
    lexicon = Ibm1AlignmentModel()
    for source, target in zip(sources, targets, strict=True):
        lexicon.add_sentence_pair(source, target)
    _train(lexicon)
    model = HmmAlignmentModel(lexicon)
    model.hmm_p0, model.lexical_smoothing_factor, model.hmm_alignment_smoothing_factor = 0.1, 0.1, 0.3
    _train(model)
    model.print(prefix)
    return [matrix.to_numpy() for _, matrix in model.get_best_alignments(sources, targets)]


def _train(model: Ibm1AlignmentModel) -> None:
    model.start_training()
    for _ in progress(range(_ALIGNER_PASSES), "Aligning", "passes"):
        model.train()
    model.end_training()


def _as_giza(source: Tokens, target: Tokens, links: Sequence[Sequence[int]]) -> str:
    """Each target word lists its source words, counted from 1. NULL has those without a link."""
    lists = [[one for one, other in links if other == at] for at in range(len(target))]
    lists.insert(0, sorted(set(range(len(source))).difference(*lists)))
    words = (
        f"{word} ({{ {''.join(f'{at + 1} ' for at in own)}}})"
        for word, own in zip(("NULL", *target), lists, strict=True)
    )
    return f"# 1\n{' '.join(source)}\n{' '.join(words)}\n"
