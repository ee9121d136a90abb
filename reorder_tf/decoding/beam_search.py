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
from reorder_tf.decoding.repeats import History, repeat_costs, repeats_too_often, source_repeats
from reorder_tf.decoding.selection import Finished, Options, chosen, owes_after
from reorder_tf.decoding.stems import Progress, Stems
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.subwords import END, PAD, START

_OMISSION_COST = 2.0  # In log probability.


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


class _Goal(NamedTuple):
    """What one search looks for."""

    options: Options
    forced: tf.Tensor | None  # [sentences, any] pieces of which one must be written, or PAD
    width: tf.Tensor  # The widest beam.
    spare: tf.Tensor  # [sentences, width] places in the beam that exist only for a wider batch-mate


class _Open(NamedTuple):
    """The hypotheses that have not ended. Each tensor is [hypotheses, ...]."""

    found: Hypotheses
    last: tf.Tensor
    runs: tf.Tensor  # Of its `History`.
    unwritten: Unwritten
    owes_forced: tf.Tensor
    progress: Progress | tuple[()]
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

    def run(self, sentences: tf.Tensor, options: Options, forced: tf.Tensor | None = None) -> Hypotheses:
        """The finished hypotheses of `sentences`, with their costs taken off their scores.

        `options` and `forced` have a row for each sentence of the request. Each sentence gets at least one
        hypothesis, unless a forced piece cannot be written.
        """
        width = tf.reduce_max(tf.gather(options.beam, sentences))
        ranks = tf.range(tf.minimum(width, len(self._vocabulary.banned)))
        goal = _Goal(options, forced, width, ranks >= options.beam[:, None])
        none = Hypotheses.blank(sentences[:0], tf.shape(self._source)[1])
        start = tf.constant(0), self._start(sentences, forced), none, Finished.at_start(options)
        _, _, ended, _ = loop(lambda _, alive, *__: tf.size(alive.last) > 0, partial(self._step, goal), start)
        source = tf.gather(self._source, ended.sentence)
        left_out = omissions(self._table, source, ended.pieces, ended.attention).dropped
        return ended._replace(total=ended.total - _OMISSION_COST * tf.reduce_sum(left_out, 1))

    def _start(self, sentences: tf.Tensor, forced: tf.Tensor | None) -> _Open:
        found = Hypotheses.blank(sentences, tf.shape(self._source)[1])
        owes_forced = (
            found.hopeless if forced is None else tf.reduce_any(tf.gather(forced, sentences) != PAD, 1)
        )
        starts = self._placeholders.start(), self._stems.start() if self._stems else (), self._first_states
        unwritten, progress, states = take(starts, sentences)
        return _Open(
            found, tf.fill(tf.shape(sentences), START), found.pieces, unwritten, owes_forced, progress, states
        )

    def _step(
        self, goal: _Goal, time: tf.Tensor, alive: _Open, ended: Hypotheses, finished: Finished
    ) -> _Turn:
        found = alive.found
        distribution, attention, states = self._network.step(
            alive.last, alive.states, self._encoded, found.sentence
        )
        candidates = self._guided(goal, time, alive, distribution, attention)
        totals = found.total[:, None] + (candidates.log_probs - candidates.costs)
        owes_forced = None
        if goal.forced is not None:
            owes_forced = owes_after(alive.owes_forced, goal.forced, found.sentence, candidates.pieces)
        choice = chosen(found, totals, owes_forced, finished, time + 1, goal.width)

        def picked(values: tf.Tensor) -> tf.Tensor:
            return tf.gather(tf.reshape(values, [-1]), choice.candidate)

        stepped = alive._replace(found=found._replace(attention=found.attention + attention), states=states)
        parents, attended = take((stepped, tf.argmax(attention, 1, tf.int32)), choice.parent)
        parents = parents._replace(
            found=parents.found._replace(total=picked(totals), hopeless=choice.hopeless),
            owes_forced=parents.owes_forced if owes_forced is None else picked(owes_forced),
        )
        alive = self._extended(parents, Candidates(*map(picked, candidates)), attended)
        ends = alive.last == END

        def set_aside() -> tuple[_Open, Hypotheses, Finished]:
            going_on, ending = (
                tf.reshape(tf.where(flags), [-1]) for flags in (~ends, ends & ~alive.owes_forced)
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
        sentence, ending = alive.found.sentence, distribution[:, END : END + 1]
        limit, repeats, spare = take((self._limit, self._repeats, goal.spare), sentence)
        owed = _count(alive.unwritten.positions)
        if self._stems and alive.progress:
            gives_up = time >= 2 * limit  # On a stem that its hint does not spell.
            owed += _count(self._stems.unmet(alive.progress, sentence) & ~gives_up)
        is_late, owes = time + 1 + owed >= limit, owed > 0

        history, (banned, opens_word, _) = History(alive.found.pieces, alive.runs), self._vocabulary
        costs = repeat_costs(history, alive.found.positions, attention, repeats.first, opens_word)
        text = ordinary_of(distribution, banned, history.pieces, costs, goal.width)
        text = text.without(is_late | spare | repeats_too_often(history, text.pieces, repeats))
        text = text._replace(costs=text.costs + stalling_costs(ending, owes))
        if goal.forced is not None:

            def with_forced() -> Candidates:
                forced = tf.where(
                    alive.owes_forced[:, None] & ~is_late, tf.gather(goal.forced, sentence), PAD
                )
                return with_prompts(text, forced, IMPOSSIBLE, distribution)

            text = when(alive.owes_forced, with_forced, text)
        if self._stems and alive.progress:
            prompt = self._stems.prompt(alive.progress, sentence, ending, attention, is_late)
            text = with_prompts(text, *prompt, distribution).without(gives_up)
        others = self._placeholders.candidates(text, alive.unwritten, sentence, distribution, attention)
        return ending_of(ending, ~owes & (time > 0)).beside(others)

    def _extended(self, parents: _Open, taken: Candidates, attended: tf.Tensor) -> _Open:
        """Each of `parents` has `taken` one candidate, while it `attended` most to one source position."""
        found, piece = parents.found, taken.pieces[:, None]
        position = tf.where(taken.copies == NO_COPY, attended, taken.copies)
        history, progress = History(found.pieces, parents.runs).after(piece), parents.progress
        if self._stems and progress:
            progress = self._stems.advanced(progress, found.sentence, taken.pieces)
        return parents._replace(
            found=found._replace(
                pieces=history.pieces,
                positions=tf.concat([found.positions, position[:, None]], 1),
                log_probs=tf.concat([found.log_probs, taken.log_probs[:, None]], 1),
            ),
            last=taken.pieces,
            runs=history.runs,
            unwritten=self._placeholders.advanced(parents.unwritten, found.sentence, taken.copies),
            progress=progress,
        )


def _count(flags: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(flags, tf.int32), 1, keepdims=True)
