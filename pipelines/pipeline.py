"""The stages of a run, in the order of their diagram."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelines.artifacts import (
    SPLIT_NAMES,
    Alignment,
    Corpus,
    Entries,
    Export,
    Model,
    Monolingual,
    Ordering,
    Records,
    StoredLexicon,
    Synthetic,
    Vectors,
)
from pipelines.components.align import Align, ImportLinks
from pipelines.components.corpus import CleanCorpus, Refresh, Subset
from pipelines.components.encode import Encode, EncodeSynthetic, SurveyEncoder
from pipelines.components.evaluate import Evaluate
from pipelines.components.export import BuildGraph, ExportModels
from pipelines.components.lexicon import LearnLexicon, keep_lexicon
from pipelines.components.preorder import Preorder
from pipelines.components.push import Push
from pipelines.components.records import LearnVocabulary, MakeRecords
from pipelines.components.synthesize import BackTranslate, SelectMonolingual, WordByWord
from pipelines.components.text import Annotate, SelectEntries
from pipelines.components.train import Train
from pipelines.config.run import Config
from pipelines.plan import PREPARING, Plan
from pipelines.reports.model_card import model_card
from pipelines.reports.summary import summary_of
from pipelines.runner import Runner
from pipelines.store.approved import Approved
from pipelines.store.model_index import ModelIndex
from pipelines.store.provenance import Provenance
from reorder_tf.runtime.deadline import Deadline
from reorder_tf.text.codec import Codec
from reorder_tf.text.pretrained_use import EncoderUse


class _Prepared(NamedTuple):
    """The training pairs, and what is known of them before there is a vocabulary."""

    pairs: Corpus
    entries: Entries | None  # Those of a dictionary.
    lexicon: StoredLexicon
    encoder: EncoderUse | None
    vectors: Vectors | None
    alignment: Alignment
    ordering: Ordering


def learn(plan: Plan, runner: Runner, reverse: Export | None = None) -> tuple[Corpus, list[Model]]:
    """From corpus to train. `reverse` is the model of the opposite direction, for back-translation."""
    corpus = _corpus(plan, runner)
    if plan.models:
        for stage, artifact in plan.prepared.items():
            runner.reuse(artifact, stage)
        return corpus, [runner.reuse(model, "train") for model in plan.models]
    config = plan.config
    plain = config.monolingual and runner.run(
        SelectMonolingual(config.monolingual, config.data.encoding, corpus)
    )
    prepared = _prepare(plan, runner, corpus)
    synthetic = tuple(_synthesize(plan, runner, prepared, plain, reverse)) if plain else ()
    records = _records(plan, runner, prepared, synthetic)
    return corpus, [runner.run(train) for train in _trainings(plan, runner, corpus, records)]


def exported(
    config: Config, approved: Approved, corpus: Corpus, models: Sequence[Model], runner: Runner
) -> Export:
    """The export stage. After a change of corrections or terms, the graph comes from the cache."""
    runner.enter("export")
    known = corpus.part("train", "raw", "units.json", "memory_only.json", "inherited.json", "dev.json")
    in_graph = Approved(
        dictionary=approved.dictionary, protect=approved.protect, near_matches=approved.near_matches
    )
    lexicon = _lexicon(config, approved, corpus, runner)
    graph = runner.run(BuildGraph(tuple(models), config.decode, known, in_graph, config.languages, lexicon))
    return runner.run(ExportModels(graph, graph.path.name, tuple(models), known, approved))


def publish(
    config: Config,
    approved: Approved,
    corpus: Corpus,
    models: Sequence[Model],
    runner: Runner,
    is_forced: bool,
) -> None:
    """From export to push."""
    make, export = runner.run, exported(config, approved, corpus, models, runner)
    lexicon = _lexicon(config, approved, corpus, runner)
    evaluation = make(Evaluate(export, corpus, config.bleu_tokenizer, lexicon))
    origin, card = (
        Provenance.new(export, models, config, approved),
        model_card(summary_of(config, runner.made)),
    )
    push = Push(export, evaluation, corpus, config.bleu_tokenizer, origin, card, is_forced, config.base_path)
    if make(push).facts["pushed"]:
        index = ModelIndex(runner.context.workdir)
        index.note_push(origin.networks, index.record_of(config, corpus, models))


def _corpus(plan: Plan, runner: Runner) -> Corpus:
    if plan.corpus:
        kept = plan.corpus.pairs("test"), plan.corpus.units()
        given = plan.text.given_splits["test"] or kept[0], plan.text.units
        return (
            runner.reuse(plan.corpus, "corpus") if given == kept else runner.run(Refresh(plan.corpus, *given))
        )
    config, filters = plan.config, plan.recipe.resolved["filter"]
    corpus = runner.run(
        CleanCorpus(plan.text, plan.rules, plan.parent, bool(config.links), config.letters, filters)
    )
    most = config.train_pairs
    return runner.run(Subset(corpus, most)) if most and most < corpus.size else corpus


def _prepare(plan: Plan, runner: Runner, corpus: Corpus) -> _Prepared:
    """The text, align and preorder stages."""
    make, config, recipe = runner.run, plan.config, plan.recipe
    pairs = corpus.part("train", "rules.json")
    annotation = make(Annotate(pairs, recipe.preorder.sample, config.classes, config.treebank))
    entries = make(SelectEntries(corpus, plan.approved.taught)) if plan.approved.taught else None
    lexicon = _lexicon(config, plan.approved, corpus, runner)
    use = _encoder_use(plan, runner, pairs)
    compares = bool(use and use.is_bilingual and not config.links)
    vectors = make(Encode(pairs, use, compares)) if use and (use.spread or compares) else None
    alignment: Alignment = make(
        ImportLinks(pairs, config.links)
        if config.links
        else Align(pairs, recipe.align, vectors if compares else None, entries)
    )
    ordering = make(Preorder(pairs, annotation, alignment, recipe.preorder))
    return _Prepared(pairs, entries, lexicon, use, vectors, alignment, ordering)


def _lexicon(config: Config, approved: Approved, corpus: Corpus, runner: Runner) -> StoredLexicon:
    """It is learnt before training, or else before the export of a model that is already trained."""
    if "lexicon" not in runner.made:
        pairs = corpus.part("train", "rules.json", "inherited.json")
        keep_lexicon(
            runner.run(LearnLexicon(pairs, config.languages, approved.negators)), runner.context.workdir
        )
    return runner.made["lexicon"][0]


def _synthesize(
    plan: Plan, runner: Runner, prepared: _Prepared, plain: Monolingual, reverse: Export | None
) -> Iterator[Synthetic]:
    """Pairs from monolingual text, in each way that was asked for."""
    inputs = prepared.pairs, prepared.alignment, prepared.ordering, plain
    for way in plan.syntheses:
        yield runner.run(
            BackTranslate(*inputs, reverse)
            if reverse and way == "back_translated"
            else WordByWord(*inputs, plan.recipe.preorder, way == "reordered")
        )


def _records(plan: Plan, runner: Runner, prepared: _Prepared, synthetic: tuple[Synthetic, ...]) -> Records:
    """The vocabulary, and the records in its pieces."""
    make, (pairs, entries, lexicon, use, vectors, alignment, ordering) = runner.run, prepared
    vocabulary = plan.vocabulary or make(
        LearnVocabulary(
            pairs,
            alignment,
            synthetic,
            entries,
            plan.config.vocabulary,
            plan.parent_model,
            use,
            lexicon,
            plan.translator,
            plan.config.languages,
        )
    )
    read = (
        (vectors, *(make(EncodeSynthetic(made, use)) for made in synthetic))
        if use and use.spread and vectors
        else ()
    )
    orders = plan.recipe.preorder.orders
    return make(
        MakeRecords(pairs, alignment, ordering, orders, synthetic, vocabulary.codec, lexicon, read, entries)
    )


def _encoder_use(plan: Plan, runner: Runner, corpus: Corpus) -> EncoderUse | None:
    if plan.vocabulary:
        return Codec.load(plan.vocabulary.path).encoder
    return runner.run(SurveyEncoder(corpus, plan.encoder, plan.parent_model)).use if plan.encoder else None


def _trainings(plan: Plan, runner: Runner, corpus: Corpus, records: Records) -> Iterator[Train]:
    """Each is entered in the index when its turn comes."""
    runner.enter("train")
    index, config, count = ModelIndex(plan.config.home), plan.config, len(plan.networks)
    held_out = count * sum(len(source) for split in SPLIT_NAMES for source, _ in corpus.pairs(split))
    sources = {stage: runner.made[stage][0] for stage in PREPARING}
    for number, (recipe, begun) in enumerate(plan.networks):
        training = begun or index.begin(recipe, plan.corpus or corpus, plan.holds_out_test, sources)
        deadline = (
            Deadline(
                config.time_limit, plan.began, count - number, held_out, bool(plan.encoder or plan.translator)
            )
            if config.time_limit
            else None
        )
        yield Train(
            training,
            plan.epochs(training),
            corpus,
            records,
            config.bleu_tokenizer,
            plan.start,
            deadline,
        )
