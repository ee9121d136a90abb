"""The evaluate stage. It feeds raw text to the export, so what is scored is what is served."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipelines.artifacts import SPLIT_NAMES, Corpus, Evaluation, Export, Facts, StoredLexicon
from pipelines.runner import Component, Context
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.storage import write_json
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.rules import Splitter

if TYPE_CHECKING:
    from reorder_tf import Translator

Answer = dict[str, Any]
_REQUEST = 500
_BASELINE_METRICS = ("bleu", "chrf")


@dataclass(frozen=True)
class Evaluate(Component[Evaluation]):
    """Leaves SPLIT.txt with the translations, and test.json with the whole answers."""

    stage, output = "evaluate", Evaluation

    export: Export
    corpus: Corpus
    tokenize: str
    lexicon: StoredLexicon

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from reorder_tf.evaluation.scores import score, sentence_chrf
        from reorder_tf.serving.translator import Translator

        translator = Translator.load(self.export.path)
        facts: Facts = {"scores": {}, "network_scores": {}, "answers": False}
        for split in filter(self.corpus.pairs, SPLIT_NAMES):
            sources, references = self.corpus.held_out(split)
            # Choices are made by the dev text, so no correction may answer for the network there.
            answers = _answers(translator, sources, split, memory=split == "test")
            unaided = self._without_memory(translator, sources, answers) if split == "test" else answers
            served, alone = ([answer["translation"] for answer in rows] for rows in (answers, unaided))
            (into / f"{split}.txt").write_bytes(
                "".join(line.replace("\n", " ") + "\n" for line in served).encode()
            )
            scores = facts["scores"][split] = score(served, references, self.tokenize)
            facts["network_scores"][split] = (
                scores if alone == served else score(alone, references, self.tokenize)
            )
            facts["answers"] |= any(alone)
            if split == "test":
                chrf = (100 * sentence_chrf(served, references)).tolist()
                write_json(
                    into / "test.json",
                    [{**row, "chrf": value} for row, value in zip(answers, chrf, strict=True)],
                )
                facts |= self._baselines_and_spans(sources, references, served, alone)
                facts |= self._for_the_verdict(translator, unaided, references)
        return facts

    def _for_the_verdict(
        self, translator: "Translator", answers: list[Answer], references: list[str]
    ) -> Facts:
        """How many translations are usable or warned of, and how many negations are kept."""
        from reorder_tf.evaluation.usability import negations_kept, usability

        def translate(sources: list[str]) -> list[str]:
            return [answer["translation"] for answer in translator.search(sources, memory=False)]

        translations, warnings = (
            [answer.get(name, "") for answer in answers] for name in ("translation", "warnings")
        )
        held_out = [*self.corpus.pairs("dev"), *self.corpus.pairs("test")]
        negations = negations_kept(
            self.lexicon.load(), held_out, list(map(Splitter, self.corpus.rules)), translate
        )
        return {
            "usability": usability(translations, references, warnings)._asdict(),
            "negations": negations and negations._asdict(),
        }

    def _without_memory(
        self, translator: "Translator", sources: Sequence[str], answers: list[Answer]
    ) -> list[Answer]:
        """Only the memory's hits are translated again, unless near matches may have shaped any answer."""
        if self.export.facts["memory"]["near_matches"]:
            return _answers(translator, sources, "test, with the network alone", memory=False)
        recalled = [at for at, answer in enumerate(answers) if answer["origin"] != "network"]
        alone = translator.search([sources[at] for at in recalled], memory=False)
        anew = dict(zip(recalled, alone, strict=True))
        return [anew.get(at, answer) for at, answer in enumerate(answers)]

    def _baselines_and_spans(
        self, sources: list[str], references: list[str], translations: list[str], alone: list[str]
    ) -> Facts:
        """What a reader needs beside the test scores to judge them."""
        from reorder_tf.evaluation.scores import score
        from reorder_tf.evaluation.usability import least_familiar, nearest_pairs, spans_kept

        known = ((unit.source, unit.target) for unit in self.corpus.remembered())
        nearest, likeness = map(list, zip(*nearest_pairs(sources, known), strict=True))
        baselines, rows = {"copy": sources, "nearest": nearest}, least_familiar(likeness)
        unfamiliar = [alone[row] for row in rows], [references[row] for row in rows]
        return {
            "unfamiliar": score(*unfamiliar, self.tokenize, _BASELINE_METRICS),
            "baselines": {
                name: score(texts, references, self.tokenize, _BASELINE_METRICS)
                for name, texts in baselines.items()
            },
            "spans": spans_kept(sources, translations, self.corpus.rules[0].span),
        }


def _answers(translator: "Translator", sources: Sequence[str], split: str, memory: bool) -> list[Answer]:
    starts = progress(range(0, len(sources), _REQUEST), f"Translating {split}", "batches")
    requests = (sources[start : start + _REQUEST] for start in starts)
    return [answer for request in requests for answer in translator.search(request, memory=memory)]
