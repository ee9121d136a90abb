"""The export stage: one SavedModel, from one trained model or an ensemble."""

from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from pipelines.artifacts import Corpus, Export, Facts, Model, StoredLexicon
from pipelines.runner import Component, Context
from pipelines.store.approved import Approved
from reorder_tf.graph.additions import Additions
from reorder_tf.lexicon.word_table import WordPair
from reorder_tf.runtime.sampling import Stream
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import DecodeSettings

_CHECK_PAIRS = 30_000


@dataclass(frozen=True)
class BuildGraph(Component[Export]):
    """An export with an empty memory and glossary. It takes long, and no correction or term changes it."""

    stage, aside, output = "export", "graph", Export
    holds_networks = True

    models: tuple[Model, ...]
    settings: DecodeSettings
    corpus: Corpus  # The check learns from its training pairs, and its dev pairs calibrate `confidence`.
    approved: Approved  # Only its dictionary, `protect` and `near_matches`.
    languages: tuple[str, str]
    lexicon: StoredLexicon

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from reorder_tf.serving.export import write_export
        from reorder_tf.serving.trained import TrainedModel

        members = {
            f"{model.path} (member {number})": TrainedModel.load(model.path)
            for number, model in enumerate(self.models, 1)
        }
        additions = Additions(
            protect=self.approved.protect,
            corpus=learnt_from(self.corpus),
            near_matches=self.approved.near_matches,
            dictionary=self.approved.dictionary,
            lexicon=self.lexicon.load(),
        )
        write_export(members, into, self.settings, self.corpus.pairs("dev"), additions, self.languages)
        use = next(iter(members.values())).codec.encoder
        if not use:
            return {}
        return {"encoder": {"name": use.origin.label, "revision": use.origin.revision, "parts": use.parts}}


@dataclass(frozen=True)
class ExportModels(Component[Export]):
    """A copy of the `graph`, with the training pairs, corrections and terms in its tables."""

    stage, output = "export", Export

    graph: Export = field(compare=False)
    graph_name: str  # A graph that is built again has other bytes, but translates alike.
    models: tuple[Model, ...]
    corpus: Corpus
    approved: Approved

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from reorder_tf.serving.updating import update_export

        approved = self.approved
        trained = Stream(lambda: approved.remembered(self.corpus))
        additions = Additions(
            trained,
            approved.corrections,
            approved.glossary,
            approved.protect,
            near_matches=approved.near_matches,
        )
        set_aside = update_export(self.graph.path, into, self.models[0].path, additions)
        self.corpus.seen(chain(trained, *approved.corrections)).save(into)
        memory = {
            "pairs": sum(1 for _ in trained),
            "corrections": sum(map(len, approved.corrections)),
            "terms": len(approved.glossary),
            "headwords": len(dict(approved.dictionary)),
            "set_aside": set_aside,
            "near_matches": approved.near_matches,
        }
        return {**self.graph.facts, "memory": memory}


def learnt_from(corpus: Corpus) -> list[WordPair]:
    """The sample of pairs that the check of each translation learns from."""
    return corpus.word_pairs(_CHECK_PAIRS)
