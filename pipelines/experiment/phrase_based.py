"""A phrase-based system's answers. Thot is the engine, and the `smt` extra brings its trainer."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipelines.artifacts import Answers, Corpus, Facts
from pipelines.runner import Component, Context
from reorder_tf.data.cleaning import MAX_WORDS
from reorder_tf.runtime.progress import progress, say
from reorder_tf.text.chunks import chunks
from reorder_tf.text.rules import Splitter, joined

# sil-machine's own settings for new models, except that phrases may jump: it keeps them in order.
_DECODING: dict[str, Any] = {
    "model_w": 10,
    "model_a": 7,
    "decoder_breadth_first": False,
    "model_non_monotonicity": 4,
}


@dataclass(frozen=True)
class PhraseBased(Component[Answers]):
    stage, output = "train", Answers

    corpus: Corpus
    texts: dict[str, list[str]]

    def build(self, into: Path, context: Context) -> Facts:
        from machine.translation.thot import ThotSmtModel

        splitter = Splitter(self.corpus.rules[0])

        def translate(model: ThotSmtModel, text: str) -> dict[str, str]:
            keys = splitter.normalized(splitter.words(text))
            parts = (_source(keys[part.start : part.stop]) for part in chunks(keys, MAX_WORDS) if part)
            tokens = (token for part in parts for token in model.translate(part).target_tokens)
            return {"translation": joined(bytes.fromhex(token[1:]).decode() for token in tokens)}

        with TemporaryDirectory() as scratch, ThotSmtModel("hmm", self._train(scratch, splitter)) as model:
            return {
                "answers": {
                    name: [translate(model, text) for text in progress(texts, f"Translating {name}", "lines")]
                    for name, texts in self.texts.items()
                }
            }

    def _train(self, directory: str, splitter: Splitter) -> Any:
        """The trainer tunes its weights on up to 1,000 of the training pairs."""
        from machine.corpora import DictionaryTextCorpus, MemoryText, TextRow
        from machine.translation.thot import ThotSmtModelTrainer, ThotSmtParameters

        pairs = (
            (_source(splitter.normalized(row.source)), _tokens(row.target)) for row in self.corpus.sentences()
        )
        source, target = (
            DictionaryTextCorpus(
                MemoryText("train", [TextRow("train", n, [line]) for n, line in enumerate(side)])
            )
            for side in zip(*pairs, strict=True)
        )
        parameters = ThotSmtParameters(f"{directory}/tm/phrases", f"{directory}/lm/ngrams", **_DECODING)
        say("Thot tunes by translating up to 1,000 sentences about 100 times. On real text that takes hours.")
        with (
            ThotSmtModelTrainer("hmm", source.align_rows(target), parameters) as trainer,
            progress(None, "Phrase-based system", "percent", 100) as bar,
        ):
            trainer.train(lambda status: bar.update(int(100 * (status.percent_completed or 0)) - bar.n))
            trainer.save()
            return trainer.parameters


def _source(keys: Iterable[str]) -> str:
    """Thot copies a word that it does not know, so each brings the space that it would need."""
    return _tokens(f" {key}" for key in keys)


def _tokens(words: Iterable[str]) -> str:
    """In hexadecimal, no word holds one of Thot's separators."""
    return " ".join(f"w{word.encode().hex()}" for word in words)
