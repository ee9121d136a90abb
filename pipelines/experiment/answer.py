"""Translates an experiment's held-out texts with the networks of one trial."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.artifacts import Answers, Corpus, Facts, Model, Vocabulary
from pipelines.components.export import learnt_from
from pipelines.components.lexicon import LearnLexicon
from pipelines.experiment.reference_links import ReferenceLinks
from pipelines.runner import Component, Context
from pipelines.store.approved import Approved
from reorder_tf.graph.additions import Additions
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import DecodeSettings

if TYPE_CHECKING:
    from pipelines.experiment.trial_graph import SharedParts


@dataclass(frozen=True)
class AnswerTrial(Component[Answers]):
    """What the models' export would answer without its memory."""

    stage, output = "evaluate", Answers

    models: tuple[Model, ...]
    settings: DecodeSettings
    corpus: Corpus
    approved: Approved
    language: str  # The target's.
    texts: dict[str, list[str]]
    # For the upper bound only, one for each of `texts`. It reads each sentence in its reference's order.
    links: tuple[ReferenceLinks, ...] = ()
    shared: dict[str, "SharedParts"] = field(default_factory=dict, compare=False)  # By tokenizer.

    def build(self, into: Path, context: Context) -> Facts:
        start_tensorflow()
        from pipelines.experiment.trial_graph import SharedParts, TrialGraph
        from reorder_tf.serving.export import served_codec
        from reorder_tf.serving.trained import TrainedModel

        members = {str(model.path): TrainedModel.load(model.path) for model in self.models}
        codec, key = served_codec(members), Vocabulary(self.models[0].path, "").codec.digest
        if key not in self.shared:
            lexicon = LearnLexicon(self.corpus, self.approved.languages, self.approved.negators).learn()
            self.shared[key] = SharedParts.of(codec, learnt_from(self.corpus), lexicon)
        approved, shared = self.approved, self.shared[key]
        additions = Additions(corpus=shared.corpus, dictionary=approved.dictionary)
        if not self.links:  # Terms and protected spans would change the words that the links index.
            additions = additions._replace(glossary=approved.glossary, protect=approved.protect)
        graph = TrialGraph(codec, list(members.values()), additions, shared, bool(self.links))
        orders = {name: linked.orders for name, linked in zip(self.texts, self.links, strict=False)}
        graph.tune(self.corpus.pairs("dev"), orders.get("dev", []), self.settings)
        return {
            "answers": {
                name: graph.answers(name, sources, orders.get(name, []), self.language)
                for name, sources in self.texts.items()
            }
        }
