"""An export's networks' answers to some sentences, with their words and attention links."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Answers, Export, Facts
from pipelines.runner import Component, Context
from reorder_tf.runtime.tensorflow_start import start_tensorflow


@dataclass(frozen=True)
class Answer(Component[Answers]):
    stage, output = "evaluate", Answers

    export: Export
    texts: dict[str, list[str]]

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from reorder_tf.serving.translator import Translator

        translator = Translator.load(self.export.path)
        return {
            "answers": {
                name: [
                    {key: answer[key] for key in ("translation", "words", "links")}
                    for answer in translator.search(sources, memory=False)
                ]
                for name, sources in self.texts.items()
            }
        }
