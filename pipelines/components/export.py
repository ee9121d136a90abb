"""The export stage: one SavedModel, from one trained model or an ensemble."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pipelines.artifacts import Corpus, Export, Facts, Model
from pipelines.corpus.seen import seen_in
from pipelines.runner import Component, Context
from pipelines.store.approved import Approved
from reorder_tf.data.negation import WordPair
from reorder_tf.graph.additions import Additions
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import DecodeSettings
from reorder_tf.text.rules import Splitter

_CHECK_PAIRS = 30_000


@dataclass(frozen=True)
class ExportModels(Component[Export]):
    stage, output = "export", Export

    models: tuple[Model, ...]
    settings: DecodeSettings
    corpus: Corpus  # Its training pairs are remembered, and its dev pairs calibrate `confidence`.
    approved: Approved
    languages: tuple[str, str]

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from reorder_tf.serving.export import write_export
        from reorder_tf.serving.trained import TrainedModel

        members = {
            f"{model.path} (member {number})": TrainedModel.load(model.path)
            for number, model in enumerate(self.models, 1)
        }
        approved, dev = self.approved, self.corpus.pairs("dev")
        trained = self.corpus.remembered() if approved.remember else []
        given = approved.corrections, approved.glossary, approved.protect
        additions = Additions(
            trained, *given, learnt_from(self.corpus), approved.near_matches, approved.dictionary
        )
        set_aside = write_export(members, into, self.settings, dev, additions, self.languages)
        seen_in(self.corpus, chain(trained, *approved.corrections)).save(into)
        counts = {
            "pairs": len(trained),
            "corrections": sum(map(len, approved.corrections)),
            "terms": len(approved.glossary),
            "headwords": len(dict(approved.dictionary)),
        }
        facts: Facts = {"memory": {**counts, "set_aside": set_aside, "near_matches": approved.near_matches}}
        if use := next(iter(members.values())).codec.encoder:
            facts["encoder"] = {"name": use.origin.label, "revision": use.origin.revision, "parts": use.parts}
        return facts


def learnt_from(corpus: Corpus) -> list[WordPair]:
    """A sample of the pairs that the network has seen, its parent's too."""
    source, target = map(Splitter, corpus.rules)
    inherited = corpus.pairs("inherited")
    earlier = spread_sample(inherited, len(inherited), _CHECK_PAIRS)
    own = ((row.source, row.target) for row in corpus.sample(_CHECK_PAIRS))
    return [*own, *((source.words(one), target.words(other)) for one, other in earlier)]
