"""The text stage: the source's word classes, and a tagger if there is a treebank."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Annotation, Corpus, Facts
from pipelines.runner import Component, Context
from reorder_tf.preorder.classes import read_classes
from reorder_tf.preorder.preorderer import FORMAT
from reorder_tf.preorder.training import train_annotator
from reorder_tf.preorder.treebank import read_treebank
from reorder_tf.runtime.storage import write_arrays


@dataclass(frozen=True)
class Annotate(Component[Annotation]):
    stage, output = "text", Annotation

    corpus: Corpus
    sample: int
    classes: Path | None
    treebank: Path | None

    def build(self, into: Path, context: Context) -> Facts:
        annotator = train_annotator(
            self.corpus.rules[0],
            [row.source for row in self.corpus.sample(self.sample)],
            read_classes(self.classes) if self.classes else None,
            read_treebank(self.treebank) if self.treebank else (),
        )
        write_arrays(Annotation(into, "").arrays, FORMAT, *annotator.stored())
        return {"words": len(annotator.lexicon.tokens)}
