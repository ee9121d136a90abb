"""Beam search, in which a sentence's result never depends on its batch-mates.

The open hypotheses of all sentences form one list, so nothing is computed for an ended or a hopeless one.
"""

from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.candidates import (
    IMPOSSIBLE,
    NO_COPY,
    Candidates,
    ending_of,
    ordinary_of,
    with_prompts,
)
from reorder_tf.decoding.constraints import Placeholders, Unwritten, stalling_costs
from reorder_tf.decoding.control_flow import loop, take, when
from reorder_tf.decoding.coverage import omissions
from reorder_tf.decoding.guidance import Guide, shifts
from reorder_tf.decoding.ranking import Hypotheses, appended
from reorder_tf.decoding.repeats import History, repeat_costs, source_repeats, without_repeats
from reorder_tf.decoding.selection import Finished, Options, chosen, owes_after
from reorder_tf.decoding.stems import Progress, Stems
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.subwords import END, PAD, START

_OMISSION_COST = 2.0  # In log probability.
_FEWEST_CANDIDATES = 4  # Even a greedy search needs some, to get round a repeat.


class Stepwise(Protocol):
    """A network as the search sees it. What it encodes, and its state, are its own business."""

    def start(self, inputs: Any, /) -> tuple[Any, Any]:
        """The encoded sentences, and the first state, in which each tensor is [sentences, ...]."""

    def step(
        self, previous: tf.Tensor, state: Any, encoded: Any, sentence: tf.Tensor, /
    ) -> tuple[tf.Tensor, tf.Tensor, Any]:
        """Log probabilities [hypotheses, vocabulary], attention [hypotheses, source] and the next state.

        Each hypothesis has its `previous` piece, its `state`, and the number of its `sentence`.
        """


class TargetPieces(NamedTuple):
    """What the search must know of the target's pieces. Each array has a row for each piece."""

    banned: np.ndarray  # IMPOSSIBLE for the pieces that are no ordinary text, or else 0.
    opens_word: np.ndarray
    spelling: np.ndarray


class SearchBatch(NamedTuple):
    """A batch of sentences."""

    inputs: Any  # The network's. The search reads only their `source`, [sentences, source] piece ids.
    copied: tf.Tensor  # [sentences, source] placeholders
    ordered: tf.Tensor  # [sentences, source] those of them that keep their order
    stems: tf.Tensor | None = None  # [sentences, source] of the required hints, at their positions
    guide: Guide | None = None


class Forced(NamedTuple):
    """What a second search must write, and how good its results must be to matter."""

    pieces: tf.Tensor  # [sentences, any] of which one must be written, or PAD
    floor: tf.Tensor  # [sentences] the lowest total

    @classmethod
    def none(cls, sentences: tf.Tensor) -> "Forced":
        return cls(tf.fill((sentences, 1), PAD), tf.fill([sentences], IMPOSSIBLE))


class _Goal(NamedTuple):
    """What one search looks for."""

    options: Options
    forced: Forced
    width: tf.Tensor  # The widest beam.
    candidates: tf.Tensor  # How many ordinary ones each hypothesis gets.
    spare: tf.Tensor  # [sentences, candidates] those that exist only for a wider batch-mate
    is_constrained: tf.Tensor  # Whether any sentence owes anything. If none does, a step skips many ops.


class _Owed(NamedTuple):
    """What each hypothesis has still to write."""

    unwritten: Unwritten
    progress: Progress | tuple[()]
    forced: tf.Tensor


class _Open(NamedTuple):
    """The hypotheses that have not ended. Each tensor is [hypotheses, ...]."""

    found: Hypotheses
    last: tf.Tensor
    runs: tf.Tensor  # Of its `History`.
    owed: _Owed
    states: Any  # The network's.


_Turn = tuple[tf.Tensor, _Open, Hypotheses, Finished]


class BeamSearch:
    """Encodes a request once, for any number of searches."""

    def __init__(
        self, network: Stepwise, vocabulary: TargetPieces, table: PieceTable | None, request: SearchBatch
    ) -> None:
        self._network, self._vocabulary, self._table = network, vocabulary, table
        self._guide = request.guide
        self._source = source = request.inputs.source
        self._limit = tf.minimum(3 * _count(source != PAD) + 12, 600)
        self._repeats = source_repeats(source, self._limit)
        self._placeholders = Placeholders(source, request.copied, request.ordered)
        self._stems = None if request.stems is None else Stems(source, request.stems, vocabulary.spelling)
        self._encoded, self._first_states = network.start(request.inputs)

    def run(self, sentences: tf.Tensor, options: Options, forced: Forced | None = None) -> Hypotheses:
        """The finished hypotheses of `sentences`, with their costs taken off their scores.

        `options` and `forced` have a row for each sentence of the request. Each sentence gets at least one
        hypothesis, unless a forced piece cannot be written.
        """
        forced = forced or Forced.none(tf.size(options.beam))
        width = tf.reduce_max(tf.gather(options.beam, sentences))
        candidates = tf.clip_by_value(width, _FEWEST_CANDIDATES, len(self._vocabulary.banned))
        spare = tf.range(candidates) >= tf.maximum(options.beam, _FEWEST_CANDIDATES)[:, None]
        alive = self._start(sentences, forced)
        is_constrained = tf.reduce_any(alive.owed.forced) | self._placeholders.exist
        is_constrained |= self._stems.exist if self._stems else False
        goal = _Goal(options, forced, width, candidates, spare, is_constrained)
        none = Hypotheses.blank(sentences[:0], tf.shape(self._source)[1])
        start = tf.constant(0), alive, none, Finished.at_start(options)
        _, _, ended, _ = loop(lambda _, alive, *__: tf.size(alive.last) > 0, partial(self._step, goal), start)
        source = tf.gather(self._source, ended.sentence)
        left_out = omissions(self._table, source, ended.pieces, ended.attention).dropped
        return ended._replace(total=ended.total - _OMISSION_COST * tf.reduce_sum(left_out, 1))

    def _start(self, sentences: tf.Tensor, forced: Forced) -> _Open:
        found = Hypotheses.blank(sentences, tf.shape(self._source)[1])
        progress = self._stems.start() if self._stems else ()
        owed = _Owed(self._placeholders.start(), progress, tf.reduce_any(forced.pieces != PAD, 1))
        starts = take((owed, self._first_states), sentences)
        return _Open(found, tf.fill(tf.shape(sentences), START), found.pieces, *starts)

    def _step(
        self, goal: _Goal, time: tf.Tensor, alive: _Open, ended: Hypotheses, finished: Finished
    ) -> _Turn:
        found, owes = alive.found, alive.owed.forced
        distribution, attention, states = self._network.step(
            alive.last, alive.states, self._encoded, found.sentence
        )
        candidates = self._guided(goal, time, alive, distribution, attention)
        totals = found.total[:, None] + (candidates.log_probs - candidates.costs)
        still_owing = partial(owes_after, owes, goal.forced.pieces, found.sentence, candidates.pieces)
        choice = chosen(found, totals, owes, still_owing, finished, time + 1, goal.width)

        stepped = alive._replace(found=found._replace(attention=found.attention + attention), states=states)
        parents, attended = take((stepped, tf.argmax(attention, 1, tf.int32)), choice.parent)
        total, *taken = (tf.gather_nd(part, choice.candidate) for part in (totals, *candidates))
        parents = parents._replace(found=parents.found._replace(total=total, hopeless=choice.hopeless))
        alive = self._extended(goal, parents, Candidates(*taken), attended)
        ends = alive.last == END

        def set_aside() -> tuple[_Open, Hypotheses, Finished]:
            going_on, ending = (
                tf.reshape(tf.where(flags), [-1]) for flags in (~ends, ends & ~alive.owed.forced)
            )
            more = appended(ended, take(alive.found, ending))
            return take(alive, going_on), more, Finished.after(more, goal.options)

        return time + 1, *when(ends, set_aside, (alive, ended, finished))

    def _guided(
        self, goal: _Goal, time: tf.Tensor, alive: _Open, distribution: tf.Tensor, attention: tf.Tensor
    ) -> Candidates:
        """A guide changes the candidates and their costs. Their log probabilities stay the network's own."""
        if self._guide is None:
            return self._candidates(goal, time, alive, distribution, attention)
        shift = shifts(take(self._guide, alive.found.sentence), alive.found.pieces, attention, distribution)
        found = self._candidates(goal, time, alive, distribution + shift, attention)
        shift = tf.gather(shift, found.pieces, batch_dims=1)
        return found._replace(log_probs=found.log_probs - shift, costs=found.costs - shift)

    def _candidates(
        self, goal: _Goal, time: tf.Tensor, alive: _Open, distribution: tf.Tensor, attention: tf.Tensor
    ) -> Candidates:
        found, (banned, opens_word, _) = alive.found, self._vocabulary
        limit, repeats, spare = take((self._limit, self._repeats, goal.spare), found.sentence)
        history, ending = History(found.pieces, alive.runs), distribution[:, END : END + 1]
        costs = repeat_costs(history, found.positions, attention, repeats.first, opens_word)
        text = ordinary_of(distribution, banned, goal.candidates).without(spare)
        text = without_repeats(text, history, costs, repeats)

        def constrained() -> tuple[Candidates, tf.Tensor]:
            (unwritten, progress, owes_forced), sentence = alive.owed, found.sentence
            owed, gives_up = _count(unwritten.positions), time >= 2 * limit  # On a stem that no hint spells.
            if self._stems and progress:
                owed += _count(self._stems.unmet(progress, sentence) & ~gives_up)
            is_late, forced = time + 1 + owed >= limit, take(goal.forced, sentence)
            more = text.without(is_late)._replace(costs=text.costs + stalling_costs(ending, owed > 0))

            def with_forced() -> Candidates:
                pieces = tf.where(owes_forced[:, None] & ~is_late, forced.pieces, PAD)
                return with_prompts(more, pieces, IMPOSSIBLE, distribution)

            more = when(owes_forced, with_forced, more)
            if self._stems and progress:
                more = self._stems.candidates(more, progress, sentence, distribution, attention, is_late)
            more = self._placeholders.candidates(
                more.without(gives_up), unwritten, sentence, distribution, attention
            )
            return more.without(more.log_probs < (forced.floor - found.total)[:, None]), owed == 0

        unconstrained = text.without(time + 1 >= limit), tf.constant([[True]])
        others, may_end = when(goal.is_constrained, constrained, unconstrained)
        return ending_of(ending, may_end & (time > 0)).beside(others)

    def _extended(self, goal: _Goal, parents: _Open, taken: Candidates, attended: tf.Tensor) -> _Open:
        """Each of `parents` has `taken` one candidate, while it `attended` most to one source position."""
        found, piece = parents.found, taken.pieces[:, None]
        position = tf.where(taken.copies == NO_COPY, attended, taken.copies)
        history = History(found.pieces, parents.runs).after(piece)

        def still_owed() -> _Owed:
            (unwritten, progress, owes_forced), sentence = parents.owed, found.sentence
            return _Owed(
                self._placeholders.advanced(unwritten, sentence, taken.copies),
                self._stems.advanced(progress, sentence, taken.pieces) if self._stems and progress else (),
                tf.squeeze(owes_after(owes_forced, goal.forced.pieces, sentence, piece), 1),
            )

        return parents._replace(
            found=found._replace(
                pieces=history.pieces,
                positions=tf.concat([found.positions, position[:, None]], 1),
                log_probs=tf.concat([found.log_probs, taken.log_probs[:, None]], 1),
            ),
            last=taken.pieces,
            runs=history.runs,
            owed=when(goal.is_constrained, still_owed, parents.owed),
        )


def _count(flags: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(flags, tf.int32), 1, keepdims=True)
