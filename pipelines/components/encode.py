"""What a pretrained encoder adds to the text stage: a survey of its use, and one pass over the corpus."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Corpus, Facts, Model, Survey, Synthetic, Vectors
from pipelines.runner import Component, Context
from reorder_tf.runtime.storage import write_json
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.codec import Codec
from reorder_tf.text.pretrained_use import EncoderUse, Origin

_SAMPLE = 50_000


@dataclass(frozen=True)
class SurveyEncoder(Component[Survey]):
    stage, output, aside = "text", Survey, "encoder"

    corpus: Corpus
    origin: Origin
    parent: Model | None  # A model that is being fine-tuned reads as it has learnt to.

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from reorder_tf.graph.encoder.corpus import survey

        use, problem = survey(self.origin, [(row.source, row.target) for row in self.corpus.sample(_SAMPLE)])
        problems = [problem] if problem else []
        if self.parent:
            earlier = Codec.load(self.parent.path).encoder
            use = use.model_copy(update={"spread": earlier and earlier.spread})
            if not use.spread:
                problems.append("The --init-from model has not learnt to read an encoder's vectors.")
        write_json(into / Survey.USE, use.model_dump() if use.parts else None)
        outcome = f"So it serves only for: {', '.join(use.parts)}." if use.parts else "So it is not used."
        return {"warnings": [" ".join([*problems, outcome])] if problems else []}


@dataclass(frozen=True)
class Encode(Component[Vectors]):
    stage, output, aside = "text", Vectors, "vectors"

    corpus: Corpus | Synthetic
    use: EncoderUse
    compares: bool = False

    def build(self, into: Path, context: Context) -> Facts:
        from beam_jobs.encode import EncodePairs
        from beam_jobs.launch import run_job

        train, output = self.corpus.train, Vectors(into, "").shards
        job = EncodePairs(train, self.use, self.compares, output)
        run_job("Encoding", job, train, output, context.beam_options)
        return {}


@dataclass(frozen=True)
class EncodeSynthetic(Encode):
    stage = "records"
