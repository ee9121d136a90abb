"""The phrase-based row: trains the models of Thot's decoder, tunes their weights, and translates."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from thot.alignment import AlignmentModelType, HmmAlignmentModel, Ibm1AlignmentModel
from thot.common import NGramLanguageModel
from thot.translation import PhraseExtractParameters, PhraseModel, SmtDecoder, SmtModel

from pipelines.artifacts import Answers, Corpus, Facts
from pipelines.experiment.mert import Hypothesis, climb, tuned_weights
from pipelines.runner import Component, Context
from reorder_tf.align.symmetrize import symmetrized
from reorder_tf.data.cleaning import MAX_WORDS
from reorder_tf.evaluation.scores import tokenizer_for
from reorder_tf.runtime.progress import progress, say
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.rules import Splitter, joined
from reorder_tf.text.sentences import chunks

# Word penalty, language model, phrase penalty, jumps, phrase lengths, p(t|s), p(s|t) and sentence length.
_FIRST_WEIGHTS = (-1.5, 1.0, 0.3, 1.0, 0.3, 1.0, 1.0, 0.0)
_LONGEST_JUMP, _OPTIONS, _STACK = 4, 10, 5
_FUTURE_COST = 6  # Thot's number for the estimate that includes the jumps.
_TUNING_WORDS, _TUNING_STACK, _N_BEST = 3000, 2, 100

Tokens = Sequence[str]
_LONGEST_PHRASE = 7  # In source words.
_KEPT_TRANSLATIONS, _ALIGNER_PASSES = 20, 5
_ORDER, _BUCKETS, _BUCKET_SIZE, _SMOOTHING_STEPS = 3, 3, 10, 50
_FIXED_MODELS = {
    "lambda": "0.7 0.7",  # The phrase table's share of each probability. The HMMs have the rest.
    "trgcutstable": "0.5",  # Each word that is jumped halves the probability.
    "srcsegmlentable": "Uniform",
    "trgsegmlentable": "Geometric",
}


@dataclass(frozen=True)
class PhraseBased(Component[Answers]):
    stage, output = "train", Answers

    corpus: Corpus
    tokenize: str
    texts: dict[str, list[str]]

    def build(self, into: Path, context: Context) -> Facts:
        words = _Words(self.corpus)
        texts = {name: list(map(words.parts, lines)) for name, lines in self.texts.items()}
        dev = [(words.parts(source), reference) for source, reference in self.corpus.pairs("dev")]
        dev_sentences = [(parts[0], reference) for parts, reference in dev if len(parts) == 1]
        wanted = [part for lines in texts.values() for parts in lines for part in parts]
        model = self._trained(words, wanted + [source for source, _ in dev_sentences])
        scores = self._tune(model, words, dev_sentences)
        decoder = _decoder(model, _STACK)

        def answer(parts: Sequence[Tokens]) -> dict[str, str]:
            found = (token for part in parts for token in decoder.translate(" ".join(part)).target)
            return {"translation": words.text(found)}

        answers = {
            name: list(map(answer, progress(lines, f"Translating {name}", "lines")))
            for name, lines in texts.items()
        }
        return {"answers": answers, "weights": model.weights, "tuning_bleu": scores}

    def _trained(self, words: "_Words", wanted: Sequence[Tokens]) -> SmtModel:
        rows = list(self.corpus.sentences())
        sources = [words.source(row.source) for row in rows]
        targets = [words.tokens(row.target) for row in rows]
        dev = [words.tokens(words.target_side.words(target)) for _, target in self.corpus.pairs("dev")]
        model = SmtModel(AlignmentModelType.INCR_HMM)
        with TemporaryDirectory() as scratch:
            ngrams, phrases = Path(scratch, "ngrams"), Path(scratch, "phrases")
            _write_language_model(ngrams, targets, dev)
            _write_translation_model(phrases, sources, targets, wanted)
            if not (model.load_language_model(str(ngrams)) and model.load_translation_model(str(phrases))):
                raise OSError(f"Cannot read the phrase-based models in {scratch}")
        model.non_monotonicity, model.w, model.a = _LONGEST_JUMP, _OPTIONS, _LONGEST_PHRASE
        model.heuristic, model.weights = _FUTURE_COST, _FIRST_WEIGHTS
        return model

    def _tune(self, model: SmtModel, words: "_Words", dev: Sequence[tuple[Tokens, str]]) -> list[float]:
        """Sets the model's weights, by a bounded part of `dev`. Returns that part's BLEU in each round."""
        if not dev:
            return []
        count = _TUNING_WORDS * len(dev) // sum(len(source) for source, _ in dev)
        sources, references = zip(*spread_sample(dev, len(dev), count), strict=True)

        def n_best(weights: np.ndarray) -> Iterator[list[Hypothesis]]:
            model.weights = weights.tolist()
            decoder = _decoder(model, _TUNING_STACK)
            for source in sources:
                found = decoder.translate_n(" ".join(source), _N_BEST)
                yield [Hypothesis(words.text(one.target), tuple(one.score_components)) for one in found]

        tokenize = tokenizer_for(self.tokenize, references)
        weights, scores = tuned_weights(n_best, references, _FIRST_WEIGHTS, tokenize)
        model.weights = weights.tolist()
        say(f"Tuning took BLEU from {scores[0]:.1f} to {max(scores):.1f} on {len(sources):,} dev sentences.")
        return scores


class _Words:
    """Turns words into numbers and back. A word itself might hold one of Thot's separators."""

    def __init__(self, corpus: Corpus) -> None:
        self._source_side, self.target_side = map(Splitter, corpus.rules)
        self._tokens: dict[str, str] = {}
        self._words: dict[str, str] = {}

    def tokens(self, words: Iterable[str]) -> Tokens:
        return [self._tokens.get(word) or self._new(word) for word in words]

    def source(self, words: Sequence[str]) -> Tokens:
        """Each word gets a space before it, since Thot copies unknown words into the translation."""
        return self.tokens(f" {token}" for token in self._source_side.normalized(words))

    def parts(self, source: str) -> list[Tokens]:
        """A line, in chunks that are short enough to decode."""
        words = self._source_side.words(source)
        parts = chunks(self._source_side.normalized(words), MAX_WORDS)
        return [self.source(words[part.start : part.stop]) for part in parts if part]

    def text(self, tokens: Iterable[str]) -> str:
        return joined(self._words[token] for token in tokens)

    def _new(self, word: str) -> str:
        self._tokens[word] = token = str(len(self._tokens))
        self._words[token] = word
        return token


def _decoder(model: SmtModel, stack: int) -> SmtDecoder:
    decoder = SmtDecoder(model)
    decoder.s, decoder.is_breadth_first = stack, True
    return decoder


def _write_language_model(path: Path, sentences: Sequence[Tokens], dev: Sequence[Tokens]) -> None:
    """Writes n-gram counts, with the Jelinek-Mercer weights that make `dev` likeliest."""
    counts, seen = Counter[tuple[str, ...]](), set[str]()
    for sentence in sentences:
        # A word's first use stands for the unknown words of new text.
        words = "<s>", *(word if word in seen else "<unk>" for word in sentence), "</s>"
        seen.update(sentence)
        counts[()] += len(words)
        counts.update(words[at : at + n] for n in range(1, _ORDER + 1) for at in range(len(words) - n + 1))
    lines = (f"{' '.join(gram)} {counts[gram[:-1]]} {counts[gram]}\n" for gram in sorted(counts, key=len)[1:])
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


def _write_translation_model(
    prefix: Path, sources: Sequence[Tokens], targets: Sequence[Tokens], wanted: Sequence[Tokens]
) -> None:
    """Writes an HMM each way, and the phrases that fit their links and occur in a `wanted` sentence."""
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
    settings.max_target_phrase_length = _LONGEST_PHRASE  # Thot models the opposite direction.
    if not (
        model.build(str(linked), settings, pseudo_ml=False)
        and model.print_phrase_table(str(whole), _KEPT_TRANSLATIONS)
    ):
        raise OSError(f"Cannot write the phrase table to {prefix.parent}")
    phrases = {
        " ".join(words[at : at + n + 1])
        for words in wanted
        for at in range(len(words))
        for n in range(_LONGEST_PHRASE)
    }
    with whole.open() as lines, Path(f"{prefix}.ttable").open("w") as table:
        table.writelines(line for line in lines if line.split(" ||| ")[1] in phrases)


def _aligned(prefix: str, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[np.ndarray]:
    """Writes an HMM and returns its links. The align stage's sparser links make worse phrases."""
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
        f"{word} ({{ {''.join(f'{at + 1} ' for at in linked)}}})"
        for word, linked in zip(("NULL", *target), lists, strict=True)
    )
    return f"# 1\n{' '.join(source)}\n{' '.join(words)}\n"
