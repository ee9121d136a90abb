"""A phrase-based system's answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from thot.alignment import AlignmentModelType
from thot.translation import SmtDecoder, SmtModel

from pipelines.artifacts import Answers, Corpus, Facts
from pipelines.experiment.smt.mert import Hypothesis, tuned_weights
from pipelines.experiment.smt.models import (
    LONGEST_PHRASE,
    Tokens,
    write_language_model,
    write_translation_model,
)
from pipelines.runner import Component, Context
from reorder_tf.data.cleaning import MAX_WORDS
from reorder_tf.evaluation.scores import tokenizer_for
from reorder_tf.runtime.progress import progress, say
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.chunks import chunks
from reorder_tf.text.rules import Splitter, joined

# Word penalty, language model, phrase penalty, jumps, phrase lengths, p(t|s), p(s|t) and sentence length.
_FIRST_WEIGHTS = (-1.5, 1.0, 0.3, 1.0, 0.3, 1.0, 1.0, 0.0)
_LONGEST_JUMP, _OPTIONS, _STACK = 4, 10, 5
_FUTURE_COST = 6  # Thot's number for the estimate that includes the jumps.
_TUNING_WORDS, _TUNING_STACK, _N_BEST = 3000, 2, 100


@dataclass(frozen=True)
class PhraseBased(Component[Answers]):
    stage, output = "train", Answers

    corpus: Corpus
    tokenize: str
    texts: dict[str, list[str]]

    def build(self, into: Path, context: Context) -> Facts:
        words = _Words(self.corpus)
        texts = {name: list(map(words.parts, own)) for name, own in self.texts.items()}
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
        dev = [words.tokens(words.target_side.words(own)) for _, own in self.corpus.pairs("dev")]
        model = SmtModel(AlignmentModelType.INCR_HMM)
        with TemporaryDirectory() as scratch:
            ngrams, phrases = Path(scratch, "ngrams"), Path(scratch, "phrases")
            write_language_model(ngrams, targets, dev)
            write_translation_model(phrases, sources, targets, wanted)
            if not (model.load_language_model(str(ngrams)) and model.load_translation_model(str(phrases))):
                raise OSError(f"Cannot read the phrase-based models in {scratch}")
        model.non_monotonicity, model.w, model.a = _LONGEST_JUMP, _OPTIONS, LONGEST_PHRASE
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
                yield [Hypothesis(words.text(own.target), tuple(own.score_components)) for own in found]

        tokenize = tokenizer_for(self.tokenize, references)
        weights, scores = tuned_weights(n_best, references, _FIRST_WEIGHTS, tokenize)
        model.weights = weights.tolist()
        say(f"Tuning took BLEU from {scores[0]:.1f} to {max(scores):.1f} on {len(sources):,} dev sentences.")
        return scores


class _Words:
    """Thot gets each word as a number, which holds none of its separators."""

    def __init__(self, corpus: Corpus) -> None:
        self._source_side, self.target_side = map(Splitter, corpus.rules)
        self._tokens: dict[str, str] = {}
        self._words: dict[str, str] = {}

    def tokens(self, words: Iterable[str]) -> Tokens:
        return [self._tokens.get(word) or self._new(word) for word in words]

    def source(self, words: Sequence[str]) -> Tokens:
        """Thot copies a word that it does not know, so each brings the space that it would need."""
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
