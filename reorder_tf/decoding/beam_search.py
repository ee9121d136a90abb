"""Beam search, in which a sentence's result never depends on its batch-mates.

The open hypotheses of all sentences form one list, so nothing is computed for an ended or a hopeless one.
"""

from typing import NamedTuple, TypeVar

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE, Candidates, closing_of, ordinary_of, stalling_costs
from reorder_tf.decoding.constraints import OUTSIDE, allowed_positions, inside_after, nesting_of
from reorder_tf.decoding.coverage import omissions
from reorder_tf.decoding.ensemble import Ensemble
from reorder_tf.decoding.repeats import history_of, repeat_costs, repeats_too_often, source_repeats
from reorder_tf.models.inputs import SourceInputs
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.subwords import END, START

Nested = TypeVar("Nested")
# All in log probability.
_HOPELESS = 3.0  # So far behind its sentence's best, a hypothesis is followed only to fill an n-best list.
_DEMOTION = 10_000.0  # Ranks such a one after all others, so that asking for more does not change the first.
_OMISSION_COST = 2.0
_STRAYING_COST = 3.0  # For translating a word outside the tags that it stands between.


class Vocabulary(NamedTuple):
    """Each is [vocabulary]."""

    banned: np.ndarray  # IMPOSSIBLE for the pieces that are no ordinary text, or else 0.
    opens_word: np.ndarray


class Request(NamedTuple):
    inputs: SourceInputs
    copied: tf.Tensor  # [sentences, source] placeholders
    ordered: tf.Tensor  # [sentences, source] those of them that keep their order
    beam: tf.Tensor  # [sentences]
    length_penalty: tf.Tensor  # [sentences]
    n_best: tf.Tensor  # [sentences]


class Hypotheses(NamedTuple):
    """A list, or [sentences, n best]. The shapes below are those of one hypothesis."""

    pieces: tf.Tensor  # [time] ends with END, then PAD
    positions: tf.Tensor  # [time] the source position that each piece copies, or looked at most
    log_probs: tf.Tensor  # [time]
    attention: tf.Tensor  # [source] summed over time
    total: tf.Tensor  # Summed log_probs, less costs until the search ends. IMPOSSIBLE for no hypothesis.
    hopeless: tf.Tensor
    sentence: tf.Tensor


class _Open(NamedTuple):
    """Each is [hypotheses, ...]."""

    found: Hypotheses
    slot: tf.Tensor  # The place in its sentence's beam.
    last: tf.Tensor
    unused: tf.Tensor  # [.., source] placeholders
    inside: tf.Tensor  # The position of the open tag.
    states: list[tf.Tensor]


class BeamSearch:
    """One search."""

    def __init__(
        self, ensemble: Ensemble, vocabulary: Vocabulary, table: PieceTable | None, request: Request
    ) -> None:
        self._ensemble, self._vocabulary, self._table, self._request = ensemble, vocabulary, table, request
        self._source = source = request.inputs.source
        self._sentences, self._width = tf.shape(source)[0], tf.reduce_max(request.beam)
        self._limit = tf.minimum(3 * tf.math.count_nonzero(source, 1, dtype=tf.int32) + 12, 600)
        self._repeats = source_repeats(source)
        self._nesting = nesting_of(source, request.copied, request.ordered)
        self._inside_after = inside_after(self._nesting)
        self._contexts, self._first_states = ensemble.start(request.inputs)

    def run(self, n_best: tf.Tensor) -> Hypotheses:
        """[sentences, n_best], best first."""
        start = self._start()
        variables = tf.constant(0), start, _take(start.found, tf.zeros([0], tf.int32))
        shapes = tf.nest.map_structure(lambda part: tf.TensorShape([None] * part.shape.rank), variables)
        sizes = [tf.TensorShape([None, state.shape[-1]]) for state in start.states]
        _, _, ended = tf.while_loop(
            lambda time, alive, ended: tf.size(alive.last) > 0,
            self._step,
            variables,
            (shapes[0], shapes[1]._replace(states=sizes), shapes[2]),
            parallel_iterations=1,
        )
        return self._best(ended, n_best)

    def _start(self) -> _Open:
        sentence = tf.range(self._sentences)
        zeros, blank = tf.zeros_like(sentence), tf.zeros((self._sentences, 0), tf.int32)
        attention = tf.zeros_like(self._source, tf.float32)
        log_probs, total = tf.cast(blank, tf.float32), tf.cast(zeros, tf.float32)
        found = Hypotheses(blank, blank, log_probs, attention, total, zeros > 0, sentence)
        return _Open(found, zeros, zeros + START, self._request.copied, zeros + OUTSIDE, self._first_states)

    def _step(self, time: tf.Tensor, alive: _Open, ended: Hypotheses) -> tuple[tf.Tensor, _Open, Hypotheses]:
        source = tf.gather(self._source, alive.found.sentence)
        distribution, attention, states = self._ensemble.step(
            alive.last, alive.states, self._contexts, alive.found.sentence, source
        )
        candidates = self._candidates(time, alive, distribution, attention, source)
        parent, chosen, slot, hopeless = self._chosen(time, alive, candidates, ended)
        taken = Candidates(*(tf.gather_nd(part, tf.stack([parent, chosen], 1)) for part in candidates))
        before = alive._replace(
            found=alive.found._replace(attention=alive.found.attention + attention), states=[]
        )
        extended = self._extended(_take(before, parent), taken, slot, hopeless)
        going_on, ending = (tf.where(which)[:, 0] for which in (taken.pieces != END, taken.pieces == END))
        alive = _take(extended, going_on)._replace(states=_take(states, tf.gather(parent, going_on)))
        return time + 1, alive, _appended(ended, _take(extended.found, ending))

    def _candidates(
        self, time: tf.Tensor, alive: _Open, distribution: tf.Tensor, attention: tf.Tensor, source: tf.Tensor
    ) -> Candidates:
        nesting, limit, repeats = _take((self._nesting, self._limit, self._repeats), alive.found.sentence)
        owed = tf.math.count_nonzero(alive.unused, 1, dtype=tf.int32)
        allowed = allowed_positions(nesting, alive.unused, alive.inside)
        closing = closing_of(distribution, attention, source, allowed, (owed == 0) & (time > 0))
        history, (banned, opens_word) = history_of(alive.found.pieces), self._vocabulary
        costs = repeat_costs(history, alive.found.positions, attention, repeats.first, opens_word)
        ordinary = ordinary_of(distribution + banned, costs, attention, self._width)
        # A row takes no candidate that a wider batch-mate alone has caused.
        beam = tf.gather(self._request.beam, alive.found.sentence)[:, None]
        barred = (time + owed + 1 >= limit)[:, None] | (tf.range(tf.shape(ordinary.pieces)[1]) >= beam)
        barred |= repeats_too_often(history, ordinary.pieces, repeats.most, limit)
        astray = tf.reduce_sum(
            tf.where(nesting.parent == alive.inside[:, None], 0.0, attention), 1, keepdims=True
        )
        ordinary = ordinary._replace(
            log_probs=tf.where(barred, IMPOSSIBLE, ordinary.log_probs - _STRAYING_COST * astray),
            costs=ordinary.costs + stalling_costs(distribution, owed > 0),
        )
        return Candidates(*(tf.concat(both, 1) for both in zip(closing, ordinary, strict=True)))

    def _chosen(
        self, time: tf.Tensor, alive: _Open, candidates: Candidates, ended: Hypotheses
    ) -> tuple[tf.Tensor, ...]:
        """Each sentence's best, as a list: hypothesis, candidate, new slot, and whether hopeless."""
        found, request, count = alive.found, self._request, tf.shape(candidates.pieces)[1]
        totals = found.total[:, None] + (candidates.log_probs - candidates.costs)
        # Slots are filled by adding to zeros, so empty ones are told by their row number.
        where = tf.stack([found.sentence, alive.slot], 1)
        rows = tf.scatter_nd(where, tf.range(1, tf.size(alive.last) + 1), (self._sentences, self._width))
        keys = tf.pad(totals - _demotion(found)[:, None], [[1, 0], [0, 0]], constant_values=IMPOSSIBLE)
        best, chosen = tf.math.top_k(tf.reshape(tf.gather(keys, rows), (self._sentences, -1)), self._width)

        ranks = self._ranks(ended, ended.total)
        leader = tf.math.unsorted_segment_max(ranks, ended.sentence, self._sentences)
        hopeful = tf.math.unsorted_segment_sum(
            tf.cast(~ended.hopeless, tf.int32), ended.sentence, self._sentences
        )
        every = tf.math.unsorted_segment_sum(tf.ones_like(ended.sentence), ended.sentence, self._sentences)
        level = tf.maximum(leader, IMPOSSIBLE) * tf.cast(time + 1, tf.float32) ** request.length_penalty
        hopeless = best < tf.maximum(best[:, :1], level[:, None]) - _HOPELESS
        wanted = ~hopeless | ((request.n_best > 1) & (every < request.n_best))[:, None]
        room = tf.range(self._width) < (request.beam - hopeful)[:, None]
        kept = tf.cast(tf.where(wanted & room & (best > IMPOSSIBLE / 2)), tf.int32)
        chosen = tf.gather_nd(chosen, kept)
        parent = tf.gather_nd(rows, tf.stack([kept[:, 0], chosen // count], 1)) - 1
        hopeless = tf.gather_nd(hopeless, kept) | tf.gather(found.hopeless, parent)
        return parent, chosen % count, kept[:, 1], hopeless

    def _extended(self, parents: _Open, taken: Candidates, slot: tf.Tensor, hopeless: tf.Tensor) -> _Open:
        found = parents.found
        found = found._replace(
            pieces=tf.concat([found.pieces, taken.pieces[:, None]], 1),
            positions=tf.concat([found.positions, taken.positions[:, None]], 1),
            log_probs=tf.concat([found.log_probs, taken.log_probs[:, None]], 1),
            total=found.total + taken.log_probs - taken.costs,
            hopeless=hopeless,
        )
        used = tf.range(tf.shape(parents.unused)[1]) == tf.where(taken.is_copy, taken.positions, -1)[:, None]
        inside = tf.gather_nd(self._inside_after, tf.stack([found.sentence, taken.positions], 1))
        inside = tf.where(taken.is_copy, inside, parents.inside)
        return _Open(found, slot, taken.pieces, parents.unused & ~used, inside, [])

    def _ranks(self, ended: Hypotheses, totals: tf.Tensor) -> tf.Tensor:
        lengths = tf.math.count_nonzero(ended.pieces, 1, dtype=tf.float32)
        return totals / lengths ** tf.gather(self._request.length_penalty, ended.sentence) - _demotion(ended)

    def _best(self, ended: Hypotheses, n_best: tf.Tensor) -> Hypotheses:
        """Ranks the ended hypotheses, of which each sentence has at least one, with a cost for omissions."""
        source = tf.gather(self._source, ended.sentence)
        left_out = tf.reduce_sum(omissions(self._table, source, ended.pieces, ended.attention).dropped, 1)
        ranked = tf.argsort(-self._ranks(ended, ended.total - _OMISSION_COST * left_out), stable=True)
        ranked = tf.gather(ranked, tf.argsort(tf.gather(ended.sentence, ranked), stable=True))
        counts = tf.math.unsorted_segment_sum(tf.ones_like(ranked), ended.sentence, self._sentences)[:, None]
        rank = tf.range(n_best)
        best = _take(
            ended, tf.gather(ranked, tf.cumsum(counts, exclusive=True) + tf.minimum(rank, counts - 1))
        )
        return best._replace(total=tf.where(rank < counts, tf.reduce_sum(best.log_probs, 2), IMPOSSIBLE))


def _demotion(found: Hypotheses) -> tf.Tensor:
    return _DEMOTION * tf.cast(found.hopeless, tf.float32)


def _take(structure: Nested, rows: tf.Tensor) -> Nested:
    return tf.nest.map_structure(lambda values: tf.gather(values, rows), structure)


def _appended(ended: Hypotheses, more: Hypotheses) -> Hypotheses:
    """`more` are one piece longer."""
    timed = "pieces", "positions", "log_probs"
    longer = {name: tf.pad(getattr(ended, name), [[0, 0], [0, 1]]) for name in timed}
    return Hypotheses(*(tf.concat(both, 0) for both in zip(ended._replace(**longer), more, strict=True)))
