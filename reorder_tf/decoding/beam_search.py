"""Beam search, in which a sentence's result never depends on its batch-mates.

The open hypotheses of all sentences form one list, so nothing is computed for an ended or a hopeless one.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.candidates import (
    IMPOSSIBLE,
    Candidates,
    closing_of,
    in_rows,
    ordinary_of,
    stalling_costs,
    with_prompts,
)
from reorder_tf.decoding.constraints import OUTSIDE, allowed_positions, inside_after, nesting_of
from reorder_tf.decoding.coverage import omissions
from reorder_tf.decoding.cues import owes_after, with_one_owing
from reorder_tf.decoding.ensemble import Ensemble
from reorder_tf.decoding.guidance import Guide, shifts
from reorder_tf.decoding.ranking import Hypotheses, appended, demotion, ranks_of, take
from reorder_tf.decoding.repeats import history_of, repeat_costs, repeats_too_often, source_repeats
from reorder_tf.decoding.stems import Progress, Stems
from reorder_tf.models.inputs import SourceInputs
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.subwords import END, PAD, START

# All in log probability.
_HOPELESS = 3.0  # So far behind its sentence's best, a hypothesis is followed only to fill an n-best list.
_OMISSION_COST = 2.0
_STRAYING_COST = 3.0  # For translating a word outside the tags that it stands between.


class Vocabulary(NamedTuple):
    """Each has a row for each piece."""

    banned: np.ndarray  # IMPOSSIBLE for the pieces that are no ordinary text, or else 0.
    opens_word: np.ndarray
    spelling: np.ndarray


class Request(NamedTuple):
    inputs: SourceInputs
    copied: tf.Tensor  # [sentences, source] placeholders
    ordered: tf.Tensor  # [sentences, source] those of them that keep their order
    beam: tf.Tensor  # [sentences]
    length_penalty: tf.Tensor  # [sentences]
    n_best: tf.Tensor  # [sentences]
    stems: tf.Tensor | None = None  # [sentences, source] of the required hints, at their positions
    cues: tf.Tensor | None = None  # [sentences, cues] pieces of which one must be written, or PAD
    guide: Guide | None = None


class _Open(NamedTuple):
    """Each is [hypotheses, ...]."""

    found: Hypotheses
    slot: tf.Tensor  # The place in its sentence's beam.
    last: tf.Tensor
    unused: tf.Tensor  # [.., source] placeholders
    inside: tf.Tensor  # The position of the open tag.
    owes_cue: tf.Tensor
    progress: Progress | tuple[()]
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
        self._stems = None if request.stems is None else Stems(source, request.stems, vocabulary.spelling)
        self._contexts, self._first_states = ensemble.start(request.inputs)

    def run(self) -> Hypotheses:
        """A list of those that have ended, less their costs. Only a sentence with cues may have none."""
        start = self._start()
        variables = tf.constant(0), start, take(start.found, tf.zeros([0], tf.int32))
        shapes = tf.nest.map_structure(lambda part: tf.TensorShape([None] * part.shape.rank), variables)
        sizes = [tf.TensorShape([None, state.shape[-1]]) for state in start.states]
        _, _, ended = tf.while_loop(
            lambda time, alive, ended: tf.size(alive.last) > 0,
            self._step,
            variables,
            (shapes[0], shapes[1]._replace(states=sizes), shapes[2]),
            parallel_iterations=1,
        )
        source = tf.gather(self._source, ended.sentence)
        left_out = omissions(self._table, source, ended.pieces, ended.attention).dropped
        return ended._replace(total=ended.total - _OMISSION_COST * tf.reduce_sum(left_out, 1))

    def _start(self) -> _Open:
        found = Hypotheses.blank(tf.range(self._sentences), tf.shape(self._source)[1])
        zeros, copied, cues = tf.zeros_like(found.sentence), self._request.copied, self._request.cues
        owed = (
            zeros > 0 if cues is None else tf.reduce_any(cues != PAD, 1),
            self._stems.start() if self._stems else (),
        )
        return _Open(found, zeros, zeros + START, copied, zeros + OUTSIDE, *owed, self._first_states)

    def _step(self, time: tf.Tensor, alive: _Open, ended: Hypotheses) -> tuple[tf.Tensor, _Open, Hypotheses]:
        source = tf.gather(self._source, alive.found.sentence)
        distribution, attention, states = self._ensemble.step(
            alive.last, alive.states, self._contexts, alive.found.sentence, source
        )
        candidates = self._guided(time, alive, distribution, attention, source)
        parent, chosen, slot, hopeless = self._chosen(time, alive, candidates, ended)
        taken = Candidates(*(tf.gather_nd(part, tf.stack([parent, chosen], 1)) for part in candidates))
        before = alive._replace(
            found=alive.found._replace(attention=alive.found.attention + attention), states=[]
        )
        extended = self._extended(take(before, parent), taken, slot, hopeless)
        ends = taken.pieces == END
        going_on, ending = (tf.where(which)[:, 0] for which in (~ends, ends & ~extended.owes_cue))
        alive = take(extended, going_on)._replace(states=take(states, tf.gather(parent, going_on)))
        return time + 1, alive, appended(ended, take(extended.found, ending))

    def _guided(
        self, time: tf.Tensor, alive: _Open, distribution: tf.Tensor, attention: tf.Tensor, source: tf.Tensor
    ) -> Candidates:
        """A guide changes the candidates and their costs. Their log probabilities stay the network's own."""
        if self._request.guide is None:
            return self._candidates(time, alive, distribution, attention, source)
        guide = take(self._request.guide, alive.found.sentence)
        shift = shifts(guide, alive.found.pieces, attention, distribution)
        found = self._candidates(time, alive, distribution + shift, attention, source)
        shift = tf.gather_nd(shift, in_rows(found.pieces))
        return found._replace(log_probs=found.log_probs - shift, costs=found.costs - shift)

    def _candidates(
        self, time: tf.Tensor, alive: _Open, distribution: tf.Tensor, attention: tf.Tensor, source: tf.Tensor
    ) -> Candidates:
        nesting, limit, repeats = take((self._nesting, self._limit, self._repeats), alive.found.sentence)
        owed = tf.math.count_nonzero(alive.unused, 1, dtype=tf.int32)
        gives_up = (time >= 2 * limit)[:, None]  # On a stem that its hint does not spell.
        if self._stems and alive.progress:
            unmet = self._stems.unmet(alive.progress, alive.found.sentence) & ~gives_up
            owed += tf.math.count_nonzero(unmet, 1, dtype=tf.int32)
        is_late = time + owed + 1 >= limit
        allowed = allowed_positions(nesting, alive.unused, alive.inside)
        closing = closing_of(distribution, attention, source, allowed, (owed == 0) & (time > 0))
        history, (banned, opens_word, _) = history_of(alive.found.pieces), self._vocabulary
        costs = repeat_costs(history, alive.found.positions, attention, repeats.first, opens_word)
        ordinary = ordinary_of(distribution + banned, costs, attention, self._width)
        # A row takes no candidate that a wider batch-mate alone has caused.
        beam = tf.gather(self._request.beam, alive.found.sentence)[:, None]
        barred = is_late[:, None] | (tf.range(tf.shape(ordinary.pieces)[1]) >= beam)
        barred |= repeats_too_often(history, ordinary.pieces, repeats.most, limit)
        astray = tf.reduce_sum(
            tf.where(nesting.parent == alive.inside[:, None], 0.0, attention), 1, keepdims=True
        )
        ordinary = ordinary._replace(
            log_probs=tf.where(barred, IMPOSSIBLE, ordinary.log_probs),
            costs=ordinary.costs + stalling_costs(distribution, owed > 0),
        )
        ordinary = self._prompted(ordinary, alive, distribution, attention, is_late)
        log_probs = tf.where(gives_up, IMPOSSIBLE, ordinary.log_probs - _STRAYING_COST * astray)
        ordinary = ordinary._replace(log_probs=log_probs)
        return Candidates(*(tf.concat(both, 1) for both in zip(closing, ordinary, strict=True)))

    def _prompted(
        self,
        ordinary: Candidates,
        alive: _Open,
        distribution: tf.Tensor,
        attention: tf.Tensor,
        is_late: tf.Tensor,
    ) -> Candidates:
        """Adds the cues that are owed, and the next piece of a stem."""
        sentence = alive.found.sentence
        if self._request.cues is not None:
            cues = tf.where(
                (alive.owes_cue & ~is_late)[:, None], tf.gather(self._request.cues, sentence), PAD
            )
            ordinary = with_prompts(ordinary, cues, IMPOSSIBLE, distribution)
        if self._stems and alive.progress:
            prompt = self._stems.prompt(alive.progress, sentence, distribution, attention, is_late)
            ordinary = with_prompts(ordinary, *prompt, distribution)
        return ordinary

    def _chosen(
        self, time: tf.Tensor, alive: _Open, candidates: Candidates, ended: Hypotheses
    ) -> tuple[tf.Tensor, ...]:
        """Each sentence's best, as a list: hypothesis, candidate, new slot, and whether hopeless."""
        found, request, count = alive.found, self._request, tf.shape(candidates.pieces)[1]
        totals = found.total[:, None] + (candidates.log_probs - candidates.costs)
        # Slots are filled by adding to zeros, so empty ones are told by their row number.
        where = tf.stack([found.sentence, alive.slot], 1)
        rows = tf.scatter_nd(where, tf.range(1, tf.size(alive.last) + 1), (self._sentences, self._width))

        def by_sentence(values: tf.Tensor, filler: object) -> tf.Tensor:
            filled = tf.pad(values, [[1, 0], [0, 0]], constant_values=filler)
            return tf.reshape(tf.gather(filled, rows), (self._sentences, -1))

        ranks = ranks_of(ended, request.length_penalty)
        leader = tf.math.unsorted_segment_max(ranks, ended.sentence, self._sentences)
        hopeful = tf.math.unsorted_segment_sum(
            tf.cast(~ended.hopeless, tf.int32), ended.sentence, self._sentences
        )
        every = tf.math.unsorted_segment_sum(tf.ones_like(ended.sentence), ended.sentence, self._sentences)
        level = tf.maximum(leader, IMPOSSIBLE) * tf.cast(time + 1, tf.float32) ** request.length_penalty
        keys = by_sentence(totals - demotion(found)[:, None], IMPOSSIBLE)
        if request.cues is not None:
            keys = with_one_owing(keys, by_sentence(self._owes_cue(alive, candidates.pieces), False), level)
        best, chosen = tf.math.top_k(keys, self._width)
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
        owes_cue, progress = self._owes_cue(parents, taken.pieces[:, None])[:, 0], parents.progress
        if self._stems and progress:
            progress = self._stems.advanced(progress, found.sentence, taken.pieces)
        return _Open(found, slot, taken.pieces, parents.unused & ~used, inside, owes_cue, progress, [])

    def _owes_cue(self, alive: _Open, pieces: tf.Tensor) -> tf.Tensor:
        """After each of `pieces` [hypotheses, candidates]."""
        if self._request.cues is None:
            return tf.zeros_like(pieces, tf.bool)
        return owes_after(alive.owes_cue, tf.gather(self._request.cues, alive.found.sentence), pieces)
