"""The network's part: translates sentences in batches of similar length."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.beam_search import BeamSearch, Forced, SearchBatch, Stepwise
from reorder_tf.decoding.control_flow import fold_by_length, loop, take
from reorder_tf.decoding.coverage import omissions
from reorder_tf.decoding.guidance import Guide
from reorder_tf.decoding.ranking import Hypotheses, best_of, joined, leaders_of
from reorder_tf.decoding.selection import Options
from reorder_tf.graph.adequacy.check import AdequacyCheck, Findings, Source
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout
from reorder_tf.graph.source.subwords import Pieces, batch_of
from reorder_tf.graph.source.terms import Hints
from reorder_tf.graph.target import evidence, writing
from reorder_tf.layers.embedding import unhinted
from reorder_tf.models.network import SourceInputs
from reorder_tf.text import spans
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import PAD, REQUIRED, UNKNOWN

_BATCH_PIECES = 2048
_PRETRAINED_BATCH_PIECES = 512  # Each hypothesis of a Transformer holds the states of all its steps.
_SHORTEST = 8  # A shorter sentence counts as this long, since each has a beam of whole distributions.
_ROUNDS = 2
_FORCED_LENGTH = 2  # The pieces that a second search is expected to add.
_Round = tuple[tf.Tensor, tf.Tensor, Forced, Hypotheses, Findings]


class Translations(NamedTuple):
    """The n best translations of each sentence."""

    text: tf.Tensor  # [sentences, n best]
    total: tf.Tensor  # [sentences, n best] log probability
    length: tf.Tensor  # [sentences, n best] in pieces
    is_sound: tf.Tensor  # [sentences, n best] its placeholders and tags are the source's
    evidence: tf.Tensor  # [sentences, n best, evidence]
    repeats: tf.Tensor  # [sentences, n best]
    findings: Findings  # [sentences, n best] of the check
    untranslated: tf.Tensor  # [words + 1, n best] how many of a word's pieces seem so
    links: tf.Tensor  # [links, 4] sentence, source word, target word, and the translation's rank

    def ranked(self, rank: tf.Tensor) -> "Translations":
        """The translation of this `rank` for each sentence. It has no axis or column for ranks."""
        parts = tf.nest.map_structure(lambda part: tf.gather(part, rank, axis=1), self[:-1])
        links = tf.gather(self.links[:, :3], flat.places_of(self.links[:, 3] == rank))
        return Translations._make((*parts, links))


class _Facts(NamedTuple):
    """Each is [words + 1], or [sentences, source] in a batch. The extra word stands for END and padding."""

    position: tf.Tensor
    is_copied: tf.Tensor
    is_ordered: tf.Tensor
    is_unknown: tf.Tensor
    is_shouted: tf.Tensor
    rarity: tf.Tensor
    stem: tf.Tensor
    surroundings: writing.Surroundings


class SentenceTranslator:
    def __init__(self, codec: Codec, network: Stepwise, check: AdequacyCheck | None) -> None:
        self._check = check
        self._codec, self._network, self._writer = codec, network, writing.Writer(codec)

    def __call__(
        self,
        layout: Layout,
        copied: Copied,
        hints: Hints | None,
        around: writing.Surroundings,
        positions: tf.Tensor,
        vectors: tf.Tensor | None,
        pieces: Pieces,
        wanted: tf.Tensor,
        options: Options,
        n_best: tf.Tensor,
        guides: Callable[[tf.Tensor], Guide] | None,
    ) -> Translations:
        """Translates the `wanted` sentences, and leaves the others empty."""
        no_word = tf.size(positions)
        is_hinted, _, stems = hints or Hints.soft(tf.zeros_like(copied.text))
        is_copied = copied.is_copied & ~is_hinted
        checked = self._check.read(layout, is_copied | copied.is_silent, is_hinted) if self._check else None
        is_ordered = is_copied & matches(layout.words.bare, spans.ORDERED)
        flags = is_copied, is_ordered, copied.is_unknown, copied.is_shouted
        of_words = _Facts(positions, *flags, copied.rarity, stems, around)
        of_words = tf.nest.map_structure(
            lambda part: tf.concat([part, tf.zeros([1], part.dtype)], 0), of_words
        )
        vectors = None if vectors is None else tf.pad(vectors, [[0, 1], [0, 0]])
        chosen = flat.places_of(wanted)

        def add(done: Translations, rows: tf.Tensor) -> Translations:
            sentences = tf.gather(chosen, rows)
            source, word = batch_of(pieces, sentences, no_word)
            facts, asked = take(of_words, word), take(options, sentences)
            order = tf.argsort(tf.where(word == no_word, no_word, facts.position), stable=True)
            inputs = SourceInputs(source, order, None if vectors is None else tf.gather(vectors, word))
            stems, guide = facts.stem if hints else None, guides(source) if guides else None
            request = SearchBatch(inputs, facts.is_copied, facts.is_ordered, stems, guide)
            ended, findings = self._search(request, asked, checked, sentences, word)
            found, best = best_of(ended, asked.length_penalty, n_best)
            # From here on the batch is one list of translations, each with its sentence's source.
            row, rank = tf.unstack(tf.cast(tf.where(tf.ones_like(best)), tf.int32), axis=1)
            found, best = tf.nest.map_structure(
                lambda part: tf.gather_nd(part, tf.stack([row, rank], 1)[:, None]), (found, best)
            )
            source, word, facts = take((source, word, facts), row)
            written = self._written(found, take(findings, best[:, 0]), source, word, facts, no_word)
            return _stored(done, written, tf.gather(sentences, row), rank, word)

        lengths = tf.gather(pieces.splits[1:] - pieces.splits[:-1], chosen) + 1
        blank = _blank(tf.size(wanted), n_best, no_word)
        budget = _PRETRAINED_BATCH_PIECES if self._codec.translator else _BATCH_PIECES
        return fold_by_length(tf.maximum(lengths, _SHORTEST), budget, blank, add)

    def _search(
        self,
        request: SearchBatch,
        options: Options,
        checked: Source | None,
        sentences: tf.Tensor,
        word: tf.Tensor,
    ) -> tuple[Hypotheses, Findings]:
        search = BeamSearch(self._network, self._writer.vocabulary, self._codec.table, request).run

        def check(found: Hypotheses) -> Findings:
            assert self._check
            assert checked
            written_from = tf.gather(tf.gather(word, found.sentence), found.positions, batch_dims=1)
            return self._check(checked, tf.gather(sentences, found.sentence), found.pieces, written_from)

        if checked:
            return _checked_search(search, check, options, tf.shape(word)[1])
        ended = search(tf.range(tf.size(sentences)), options)
        return ended, Findings.none(tf.size(ended.total))

    def _written(
        self,
        found: Hypotheses,
        findings: Findings,
        source: tf.Tensor,
        word: tf.Tensor,
        facts: _Facts,
        no_word: tf.Tensor,
    ) -> Translations:
        """`found` is [translations, 1]. The result is a list of them, with `untranslated` for each piece."""
        spelled, copied = self._writer.spell(found, facts.surroundings)
        texts = self._writer.sentences(spelled, copied, facts.is_shouted[:, 0])
        syntax, table = self._codec.source.rules.syntax, self._codec.table
        best = Hypotheses(*(part[:, 0] for part in found))
        left_out = omissions(table, source, best.pieces, best.attention)
        need = tf.gather(table.need, unhinted(source)) if table else tf.zeros_like(best.attention)
        sizes, copied_sizes = (
            tf.cast(tf.strings.length(part[:, 0], unit="UTF8_CHAR"), tf.float32) for part in (spelled, copied)
        )
        source = tf.where(source < REQUIRED, source, PAD)
        unreadable = source == UNKNOWN
        return Translations(
            texts[:, 0],
            best.total,
            tf.math.count_nonzero(best.pieces, 1, dtype=tf.float32),
            (writing.keeps_syntax(texts, copied, syntax) if syntax else tf.fill(tf.shape(texts), True))[:, 0],
            evidence.evidence_of(
                best,
                left_out,
                findings,
                source,
                need,
                facts.is_unknown | unreadable,
                facts.rarity,
                sizes,
                copied_sizes,
            ),
            evidence.repeats_itself(best.pieces, source),
            findings,
            tf.cast(
                unreadable if self._check else evidence.seems_untranslated(left_out) | unreadable, tf.int32
            ),
            writing.sentence_links(
                (spelled + copied)[:, 0], tf.gather(word, best.positions, batch_dims=1), no_word
            ),
        )


def _blank(sentences: tf.Tensor, n_best: tf.Tensor, words: tf.Tensor) -> Translations:
    shape = sentences, n_best
    return Translations(
        tf.fill(shape, ""),
        tf.zeros(shape),
        tf.zeros(shape),
        tf.fill(shape, True),
        tf.zeros((*shape, len(evidence.Evidence._fields))),
        tf.fill(shape, False),
        take(Findings.none(1), tf.zeros(shape, tf.int32)),
        tf.zeros((words + 1, n_best), tf.int32),
        tf.zeros((0, 4), tf.int32),
    )


def _stored(
    done: Translations, batch: Translations, sentence: tf.Tensor, rank: tf.Tensor, word: tf.Tensor
) -> Translations:
    """Enters each translation of `batch` in `done`, at its `sentence` and `rank`."""
    place = tf.stack([sentence, rank], 1)
    by_sentence = tf.nest.map_structure(
        lambda whole, part: tf.tensor_scatter_nd_update(whole, place, part), done[:-2], batch[:-2]
    )
    of_words = tf.stack([word, rank[:, None] + tf.zeros_like(word)], 2)
    untranslated = tf.tensor_scatter_nd_add(done.untranslated, of_words, batch.untranslated)
    linked = batch.links[:, :1]
    links = tf.concat([tf.gather(sentence, linked), batch.links[:, 1:], tf.gather(rank, linked)], 1)
    return Translations._make((*by_sentence, untranslated, tf.concat([done.links, links], 0)))


def _checked_search(
    search: Callable[[tf.Tensor, Options, Forced], Hypotheses],
    check: Callable[[Hypotheses], Findings],
    options: Options,
    source_length: tf.Tensor,
) -> tuple[Hypotheses, Findings]:
    """Searches, lets the check rank the results, and searches again for a word that the best one lacks.

    Returns all finished hypotheses, and the findings on each. The rounds are a loop, to keep the graph small.
    """

    def next_round(
        done: tf.Tensor, sentences: tf.Tensor, forced: Forced, ended: Hypotheses, judged: Findings
    ) -> _Round:
        # The hypothesis that still owes its forced piece takes one more place in the beam.
        asked = options._replace(beam=options.beam + done, n_best=tf.where(done == 0, options.n_best, 1))
        found = search(sentences, asked, forced)
        findings = check(found)
        ended = joined(ended, found._replace(total=found.total - findings.cost))
        judged = Findings(*(tf.concat(both, 0) for both in zip(judged, findings, strict=True)))
        pieces, total, written = take((judged.forced, ended.total, ended.pieces), leaders_of(ended, penalty))
        # A total only falls, so a hypothesis under this one can no longer outrank the leader.
        floor = total * (1 + _FORCED_LENGTH / tf.math.count_nonzero(written, 1, dtype=tf.float32)) ** penalty
        return done + 1, flat.places_of(tf.reduce_any(pieces != PAD, 1)), Forced(pieces, floor), ended, judged

    count, penalty = tf.size(options.beam), options.length_penalty
    blank = Hypotheses.blank(tf.zeros([0], tf.int32), source_length), Findings.none(0)
    start = tf.constant(0), tf.range(count), Forced.none(count), *blank
    *_, ended, judged = loop(
        lambda done, sentences, *_: (done < _ROUNDS) & (tf.size(sentences) > 0), next_round, start
    )
    # The check cannot see whether a negator that it has insisted on stands in the right place.
    favourites = leaders_of(ended._replace(total=ended.total + judged.cost), penalty)
    was_lost = tf.gather(judged.loses_negation, tf.gather(favourites, ended.sentence))
    return ended, judged._replace(has_forced_negation=was_lost & ~judged.loses_negation)
