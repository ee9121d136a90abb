"""Raw text to raw text, all in TensorFlow ops."""

from collections.abc import Callable, Sequence
from functools import partial

import keras
import tensorflow as tf

from reorder_tf.data.headwords import headwords_of
from reorder_tf.decoding.control_flow import when
from reorder_tf.decoding.selection import Options
from reorder_tf.graph.additions import NO_ADDITIONS, Additions
from reorder_tf.graph.adequacy.check import AdequacyCheck
from reorder_tf.graph.encoder.pretrained import Pretrained
from reorder_tf.graph.memory.layers import layers_of
from reorder_tf.graph.memory.lookup import GraphMemory
from reorder_tf.graph.memory.near_matches import NearMatches
from reorder_tf.graph.memory.recalling import recall
from reorder_tf.graph.ops.text import GraphSplitter, matches
from reorder_tf.graph.output import assembling, explaining, quality_estimation
from reorder_tf.graph.output.outcome import Outcome
from reorder_tf.graph.preorder.btg import GraphPreorderer
from reorder_tf.graph.preorder.given_order import GivenOrder
from reorder_tf.graph.source.copying import Copier
from reorder_tf.graph.source.dictionary import GraphDictionary, Lookup
from reorder_tf.graph.source.glossary import GraphGlossary, Terms
from reorder_tf.graph.source.hinting import Stemmer
from reorder_tf.graph.source.reading import read
from reorder_tf.graph.source.requests import SEARCH_INPUTS, contexts_and_texts, status_of
from reorder_tf.graph.source.subwords import SubwordTokenizer
from reorder_tf.graph.target import evidence, writing
from reorder_tf.graph.target.sentences import SentenceTranslator
from reorder_tf.limits import OK
from reorder_tf.models.ensemble import Ensemble
from reorder_tf.models.network import takes_hints
from reorder_tf.preorder import Preorderer
from reorder_tf.text.codec import Codec


class TranslationGraph:
    """One that `is_frozen` holds its networks' weights as constants, and runs on one thread of the CPU."""

    def __init__(
        self,
        codec: Codec,
        preorderer: Preorderer | GivenOrder,
        networks: Sequence[keras.Model],
        additions: Additions = NO_ADDITIONS,
        pretrained: Pretrained | None = None,
        check: AdequacyCheck | None = None,
        is_frozen: bool = False,
    ) -> None:
        """`pretrained` and `check` take long to build, so a graph that is not exported may bring them."""
        self._codec, self.is_frozen = codec, is_frozen
        self._splitter = GraphSplitter(codec.source.rules, additions.protect)
        self._glossary, self._dictionary = None, None
        self._pretrained = pretrained or Pretrained(codec.encoder)
        stemmer = Stemmer(codec) if all(map(takes_hints, networks)) else None
        if additions.glossary:
            plain_words = _plain_words(codec, preorderer)
            self._glossary = GraphGlossary(additions.glossary, self._splitter, plain_words, stemmer)
        if additions.dictionary:
            headwords = headwords_of(additions.dictionary, codec, additions.corpus)
            self._dictionary = GraphDictionary(headwords, codec, stemmer)
        self._has_hints = bool(
            (self._glossary and self._glossary.has_hints) or (self._dictionary and stemmer)
        )
        layers, self.set_aside = layers_of(additions, self._splitter, self._glossary)
        self._memory = GraphMemory(layers, self._splitter, codec.target.rules) if layers else None
        self._near = NearMatches(layers, codec) if layers and additions.near_matches else None
        self._copier, self._tokenizer = Copier(codec), SubwordTokenizer(codec, self._has_hints)
        self._preorderer = preorderer if isinstance(preorderer, GivenOrder) else GraphPreorderer(preorderer)
        self._check = check = check or (AdequacyCheck(codec, additions.corpus) if additions.corpus else None)
        ensemble = Ensemble(networks, is_frozen)
        self._translator = SentenceTranslator(codec, ensemble, check)
        self.calibration = tf.constant(evidence.PRIOR)
        parts = self._splitter, self._glossary, self._memory, self._copier, self._tokenizer, self._preorderer
        self.resources = [
            *(part for part in (*parts, self._dictionary, self._near, check) if part is not None),
            self._pretrained,
            ensemble.resources,
        ]
        inputs = [*SEARCH_INPUTS, *[tf.TensorSpec((), tf.bool)] * 3, tf.TensorSpec(self.calibration.shape)]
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
        arguments = text, beam, length_penalty, n_best, *flags, self.calibration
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
    ) -> dict[str, tf.Tensor]:
        status = status_of(raw, Options(beam, length_penalty, n_best))
        contexts, raw = contexts_and_texts(tf.where(status == OK, raw, ""))
        target = self._codec.target.rules
        layout = read(raw, self._splitter, target.space, self._glossary.edges if self._glossary else None)
        words = layout.words
        terms = self._glossary(words, use_terms) if self._glossary else Terms.none(words)
        copied = self._copier(words, terms, tf.size(layout.segments.row))
        # An unknown word would take its negation with it, were it copied or replaced.
        is_negator = self._check.negates(words) if self._check else tf.zeros_like(copied.is_unknown)
        negates = copied.is_unknown & is_negator
        copied = copied._replace(is_copied=copied.is_copied & ~negates)
        recalled = recall(self._memory, raw, contexts, layout, terms.is_acronym, remember)
        is_new, lookup = ~tf.gather(recalled.sentence, layout.sentence_of_word), Lookup.none(words)
        if self._dictionary:
            copied, lookup = self._dictionary(layout, copied, is_negator, is_new & remember)
        hints = terms.as_hints().or_else(lookup.hints) if self._has_hints else None
        if self._pretrained.words:
            copied = self._pretrained.words(words, copied, is_new & ~negates)

        sentences = tf.RaggedTensor.from_row_splits(words.written, layout.word_splits, validate=False)
        positions = self._preorderer(sentences, words.normalized)
        pieces = self._tokenizer(words, copied, layout.word_splits, hints)
        has_text = matches(words.bare, r"(?s).*\pL.*") & ~copied.is_copied & ~copied.is_silent
        wanted = (
            layout.in_sentences(has_text | terms.is_inflected | lookup.needs_network) & ~recalled.sentence
        )
        options = Options(*(tf.gather(part, layout.row) for part in (beam, length_penalty, n_best)))
        surroundings = writing.surroundings_of(layout, copied, target)
        most = tf.reduce_max(tf.concat([[1], tf.where(status == OK, n_best, 1)], 0))
        vectors = self._pretrained.vectors(layout, copied, wanted)
        guides = partial(self._near, enabled=remember) if self._near else None
        found = self._translator(
            layout, copied, hints, surroundings, positions, vectors, pieces, wanted, options, most, guides
        )

        outcome = Outcome(layout, copied, recalled, wanted, found)
        outputs = assembling.segment_texts(outcome, surroundings, target.space)
        explained = partial(explaining.explain, outcome, positions, outputs[:, 0], target.space)
        unexplained = dict.fromkeys(("words", "order", "links"), tf.zeros_like(raw))
        return {
            "status": status,
            **assembling.row_texts(outcome, outputs, raw, n_best),
            **quality_estimation.estimate(outcome, lookup, calibration, status == OK),
            **when(explain, explained, unexplained),
        }


def _on_the_cpu(function: Callable[..., dict[str, tf.Tensor]], *arguments: tf.Tensor) -> dict[str, tf.Tensor]:
    """The single-threaded executor cannot run a function that is spread over devices."""
    with tf.device("CPU"):
        return function(*arguments)


def _plain_words(codec: Codec, preorderer: Preorderer | GivenOrder) -> set[str]:
    """Those that a sentence in capitals may hold without meaning an acronym."""
    if isinstance(preorderer, GivenOrder) or (codec.known and codec.known.all_capitals):
        return set()
    return preorderer.annotator.lexicon.repeated - codec.kept
