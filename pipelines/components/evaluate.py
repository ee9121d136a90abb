"""The evaluate stage. It feeds raw text to the export, so what is scored is what is served."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Corpus, Evaluation, Export, Facts
from pipelines.runner import Component, Runner
from pipelines.tensorflow_start import start_tensorflow
from reorder_tf.progress import progress

_REQUEST = 500


@dataclass(frozen=True)
class Evaluate(Component[Evaluation]):
    stage, output = "evaluate", Evaluation

    export: Export
    corpus: Corpus
    tokenize: str
    splits: tuple[str, ...] = ("dev", "test")

    def build(self, into: Path, runner: Runner) -> Facts:
        start_tensorflow()
        from reorder_tf.evaluation.scores import score
        from reorder_tf.serving.translator import Translator

        translator = Translator.load(self.export.path)
        scores, answered = {}, False
        for split in self.splits:
            sources, references = self.corpus.held_out(split)
            starts = progress(range(0, len(sources), _REQUEST), f"Translating {split}", "batches")
            translations = [
                answer["translation"]
                for start in starts
                for answer in translator.search(sources[start : start + _REQUEST])
            ]
            (into / f"{split}.txt").write_bytes("".join(f"{line}\n" for line in translations).encode())
            scores[split] = score(translations, references, self.tokenize)
            answered |= any(translations)
        return {"scores": scores, "answers": answered}
