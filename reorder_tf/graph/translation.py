"""Raw text to raw text, all in TensorFlow ops."""

from collections.abc import Callable, Sequence
from functools import partial

import keras
import tensorflow as tf

from reorder_tf.data.headwords import headwords_of
from reorder_tf.decoding.selection import Options
from reorder_tf.graph.additions import NO_ADDITIONS, Additions
from reorder_tf.graph.adequacy.check import AdequacyCheck
from reorder_tf.graph.encoder.pretrained import Pretrained
from reorder_tf.graph.memory.lookup import MemoryLookup, Recalled
from reorder_tf.graph.ops.text import GraphSplitter, matches
from reorder_tf.graph.output.answers import Asked, answers
from reorder_tf.graph.output.assembling import Translated
from reorder_tf.graph.preorder import GivenOrder, GraphPreorderer, source_order
from reorder_tf.graph.source.copying import Acronyms, Copier
from reorder_tf.graph.source.dictionary import Dictionary
from reorder_tf.graph.source.reading import read
from reorder_tf.graph.source.requests import SEARCH_INPUTS, contexts_and_texts, status_of
from reorder_tf.graph.source.subwords import SubwordTokenizer
from reorder_tf.graph.source.terms import Scope, Stemmer, Terms, TermSource, ranked_terms
from reorder_tf.graph.tables import Tables, build_tables
from reorder_tf.graph.target import evidence, writing
from reorder_tf.graph.target.sentences import SentenceTranslator
from reorder_tf.limits import OK
from reorder_tf.models.ensemble import Ensemble
from reorder_tf.models.network import reads_order, takes_hints
from reorder_tf.preorder import Preorderer
from reorder_tf.text.codec import Codec
from reorder_tf.text.sentences import chunk_limits


class TranslationGraph:
    """Translates with one network, or with several as an ensemble."""

    def __init__(
        self,
        codec: Codec,
        preorderer: Preorderer | GivenOrder,
        networks: Sequence[keras.Model],
        additions: Additions = NO_ADDITIONS,
        pretrained: Pretrained | None = None,
        check: AdequacyCheck | None = None,
        is_frozen: bool = False,
        is_exported: bool = False,
    ) -> None:
        """`pretrained` and `check` take long to build, so several graphs may share them.

        A graph that `is_frozen` holds its networks' weights as constants, and runs on one thread of the CPU.
        One that `is_exported` has the ops of the glossary and the memory even while their tables are empty.
        """
        self._codec, self.is_frozen = codec, is_frozen
        self.takes_hints = all(map(takes_hints, networks))
        tables, self.set_aside = build_tables(additions, codec, preorderer, self.takes_hints)
        if not is_exported and not additions.glossary:
            tables = tables._replace(glossary=())
        if not is_exported and not (additions.trained or additions.corrections):
            tables = tables._replace(memory=())
        self.tables = tables.as_variables()

        self._pretrained = pretrained or Pretrained(codec.encoder)
        # They rank below the glossary, in this order.
        self._term_sources: list[TermSource] = []
        if additions.dictionary:
            headwords = headwords_of(additions.dictionary, codec, additions.corpus)
            self._term_sources.append(
                Dictionary(headwords, codec, Stemmer(codec) if self.takes_hints else None)
            )
        if self._pretrained.words:
            self._term_sources.append(self._pretrained.words)
        self._has_hints = self.takes_hints and bool(tables.glossary or additions.dictionary)

        self._splitter = GraphSplitter(codec.source.rules, additions.protect)
        self._copier, self._tokenizer = Copier(codec), SubwordTokenizer(codec, self._has_hints)
        self._preorderer: Callable[[tf.RaggedTensor, tf.Tensor], tf.Tensor] = source_order
        if any(map(reads_order, networks)):
            self._preorderer = (
                preorderer if isinstance(preorderer, GivenOrder) else GraphPreorderer(preorderer)
            )
        if not check and additions.corpus and additions.lexicon:
            check = AdequacyCheck(codec, additions.corpus, additions.lexicon)
        self._check = check
        self._ensemble = ensemble = Ensemble(networks, is_frozen)
        self._translator = SentenceTranslator(codec, ensemble, check)
        # A pretrained translator has learnt from long sentences too.
        self.chunk_limits = chunk_limits(
            [] if codec.translator else [len(pair[0]) for pair in additions.corpus]
        )
        self.calibration, self.longest_sentence = tf.constant(evidence.PRIOR), self.chunk_limits[0]
        self.resources = [self._splitter, self._tokenizer, self._pretrained, check, ensemble.resources]

        specs = [tf.TensorSpec(table.shape, table.dtype) for table in self.tables]
        self._table_specs = tf.nest.pack_sequence_as(tables, specs)
        flags = [tf.TensorSpec((), tf.bool)] * 3
        inputs = [*SEARCH_INPUTS, *flags, tf.TensorSpec(self.calibration.shape), tf.TensorSpec((), tf.int32)]
        inputs += [self._table_specs, ensemble.weight_specs]
        search = partial(_on_the_cpu, self._search) if is_frozen else self._search
        # Inlined in its caller, a function would run on the caller's executor.
        attributes = {"_noinline": is_frozen}
        self._traced = tf.function(search, inputs, autograph=False, experimental_attributes=attributes)

    def search(
        self,
        text: tf.Tensor,
        beam: tf.Tensor,
        length_penalty: tf.Tensor,
        n_best: tf.Tensor,
        remember: bool = True,
        use_terms: bool = True,
        explain: bool = True,
    ) -> dict[str, tf.Tensor]:
        """The signature of that name. The flags turn off the memory, the glossary and the explanations."""
        flags = map(tf.constant, (remember, use_terms, explain))
        with tf.device("CPU"):
            tables = tf.nest.pack_sequence_as(self._table_specs, [table.value() for table in self.tables])
            weights = self._ensemble.read()
        tuned = self.calibration, tf.constant(self.longest_sentence)
        arguments = text, beam, length_penalty, n_best, *flags, *tuned, tables, weights
        if not self.is_frozen:
            return self._traced(*arguments)
        # The usual executor takes longer to schedule one of our small ops than to run it.
        with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
            return _on_the_cpu(self._traced, *arguments)

    def best(
        self,
        text: tf.Tensor,
        beam: int,
        length_penalty: float,
        network_alone: bool = False,
        explain: bool = True,
    ) -> dict[str, tf.Tensor]:
        """`search` with the same options for all rows."""
        ones, added = tf.ones_like(text, tf.int32), not network_alone
        return self.search(
            text, beam * ones, length_penalty * tf.cast(ones, tf.float32), ones, added, added, explain
        )

    def _search(
        self,
        raw: tf.Tensor,
        beam: tf.Tensor,
        length_penalty: tf.Tensor,
        n_best: tf.Tensor,
        remember: tf.Tensor,
        use_terms: tf.Tensor,
        explain: tf.Tensor,
        calibration: tf.Tensor,
        longest_sentence: tf.Tensor,
        tables: Tables,
        weights: list[tf.Tensor],
    ) -> dict[str, tf.Tensor]:
        status = status_of(raw, Options(beam, length_penalty, n_best))
        contexts, raw = contexts_and_texts(tf.where(status == OK, raw, ""))
        target = self._codec.target.rules
        glossary, memory, near_matches = tables
        layout = read(
            raw, self._splitter, target.space, glossary.edges.cut if glossary else None, longest_sentence
        )
        words = layout.words
        terms, acronyms = Terms.none(words), Acronyms.none(words)
        if glossary:
            terms, acronyms = glossary.find(words, use_terms)
        recalled = Recalled.none(layout)
        if memory:
            recall = MemoryLookup(memory, self._splitter, target)
            recalled = recall(raw, contexts, layout, acronyms.is_term, remember)

        copied = self._copier(words, acronyms, tf.size(layout.segments.row))
        # An unknown word would take its negation with it, were it copied or replaced.
        is_negator = self._check.negates(words) if self._check else tf.zeros_like(copied.is_unknown)
        copied = copied._replace(is_copied=copied.is_copied & ~(copied.is_unknown & is_negator))
        is_new = ~tf.gather(recalled.sentence, layout.sentence_of_word)
        scope = Scope(is_negator, is_new, may_answer=is_new & remember)
        terms, copied = ranked_terms(terms, self._term_sources, layout, copied, scope)
        hints = terms.hints() if self._has_hints else None

        sentences = tf.RaggedTensor.from_row_splits(words.written, layout.word_splits, validate=False)
        positions = self._preorderer(sentences, words.normalized)
        pieces = self._tokenizer(words, copied, layout.word_splits, hints)
        has_text = matches(words.bare, r"(?s).*\pL.*") & ~copied.is_copied & ~copied.is_silent
        wanted = layout.in_sentences(has_text | terms.needs_network) & ~recalled.sentence
        options = Options(*(tf.gather(part, layout.row) for part in (beam, length_penalty, n_best)))
        surroundings = writing.surroundings_of(layout, copied, target)
        most = tf.reduce_max(tf.concat([[1], tf.where(status == OK, n_best, 1)], 0))
        vectors = self._pretrained.vectors(layout, copied, wanted)
        guides = partial(near_matches.guide, enabled=remember) if near_matches else None
        with self._ensemble.use(weights):
            found = self._translator(
                layout, copied, hints, surroundings, positions, vectors, pieces, wanted, options, most, guides
            )

        translated = Translated(layout, copied, terms, recalled, wanted, found)
        asked = Asked(raw, status == OK, n_best, explain)
        return {
            "status": status,
            **answers(asked, translated, surroundings, positions, calibration, self._codec),
        }


def _on_the_cpu(function: Callable[..., dict[str, tf.Tensor]], *arguments: tf.Tensor) -> dict[str, tf.Tensor]:
    """The single-threaded executor cannot run a function that is spread over devices."""
    with tf.device("CPU"):
        return function(*arguments)
