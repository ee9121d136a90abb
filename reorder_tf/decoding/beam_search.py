"""Beam search, in which a sentence's result never depends on its batch-mates."""

from typing import NamedTuple, TypeVar

import tensorflow as tf

from reorder_tf.decoding.ensemble import Ensemble
from reorder_tf.decoding.top_k import top_k
from reorder_tf.layers.decoder import Context
from reorder_tf.text.subwords import CARRY_GLUED, CARRY_SPACED, END, PAD, RESERVED, START

Nested = TypeVar("Nested")
IMPOSSIBLE = -1e9
_UNCARRIED_COST = 8.0  # In log probability, for ending with a placeholder unused.


class Hypotheses(NamedTuple):
    """Each is [sentences, beam, ...], best first."""

    pieces: tf.Tensor  # [..., time] ends with END, then PAD
    attended: tf.Tensor  # [..., time] the source position that each piece looked at, or carries
    log_probability: tf.Tensor
    uncarried: tf.Tensor  # [..., source] placeholders that the hypothesis has not used


class Request(NamedTuple):
    """Each is [sentences, ...]."""

    source: tf.Tensor
    order: tf.Tensor
    carried: tf.Tensor
    beam: tf.Tensor
    length_penalty: tf.Tensor


class _Search(NamedTuple):
    rows: tf.Tensor  # The sentences still being searched.
    contexts: list[Context]
    states: list[tf.Tensor]
    last: tf.Tensor
    found: Hypotheses


def longest_output(source_length: tf.Tensor) -> tf.Tensor:
    return tf.minimum(3 * source_length + 12, 600)


def no_hypotheses(source: tf.Tensor, width: tf.Tensor, time: tf.Tensor) -> Hypotheses:
    sentences, length = tf.unstack(tf.shape(source), 2)
    pieces = tf.zeros((sentences, width, time), tf.int32)
    return Hypotheses(
        pieces, pieces, tf.zeros((sentences, width)), tf.zeros((sentences, width, length), tf.bool)
    )


def store(into: Hypotheses, rows: tf.Tensor, found: Hypotheses) -> Hypotheses:
    """Writes `found` at `rows`, padded to fit."""

    def write(whole: tf.Tensor, part: tf.Tensor) -> tf.Tensor:
        missing = tf.concat([[0], (tf.shape(whole) - tf.shape(part))[1:]], 0)
        return tf.tensor_scatter_nd_update(whole, rows[:, None], tf.pad(part, missing[:, None] * [0, 1]))

    return tf.nest.map_structure(write, into, found)


def beam_search(ensemble: Ensemble, request: Request, n_best: tf.Tensor) -> Hypotheses:
    """The `n_best` for each sentence. Slots past a row's own beam stay IMPOSSIBLE."""
    width = tf.maximum(tf.reduce_max(request.beam), n_best)
    sentences = tf.shape(request.source)[0]
    limits = longest_output(tf.math.count_nonzero(request.source, 1, dtype=tf.int32))
    contexts, states = ensemble.start(request.source, request.order)
    # The first step has one hypothesis for each sentence.
    empty = no_hypotheses(request.source, 1, 0)._replace(uncarried=request.carried[:, None])
    search = _Search(
        tf.range(sentences),
        contexts,
        [state[:, None] for state in states],
        tf.fill((sentences, 1), START),
        empty,
    )

    def step(search: _Search, results: Hypotheses) -> tuple[_Search, Hypotheses]:
        beam, penalty, limit = _take((request.beam, request.length_penalty, limits), search.rows)
        search, ranks = _extend(ensemble, search, width, beam, penalty, limit)
        # An open hypothesis can do no better than run to the limit at no further cost.
        total = search.found.log_probability
        hope = total / (tf.cast(limit, tf.float32) ** penalty)[:, None]
        done = tf.reduce_all(
            _ended(search.last) | (total <= IMPOSSIBLE) | (hope < ranks[:, n_best - 1, None]), 1
        )

        def retire() -> tuple[_Search, Hypotheses]:
            finished = _take((search.rows, search.found), tf.where(done)[:, 0])
            return _take(search, tf.where(~done)[:, 0]), store(results, *finished)

        return tf.cond(tf.reduce_any(done), retire, lambda: (search, results))

    start = search, no_hypotheses(request.source, width, tf.reduce_max(limits))
    loose = (
        search._replace(
            contexts=tf.nest.map_structure(_loose_but_last, contexts),
            states=[_loose_but_last(state) for state in search.states],
        ),
        start[1],
    )
    invariants = tf.nest.map_structure(
        lambda part: part if isinstance(part, tf.TensorShape) else tf.TensorShape([None] * part.shape.rank),
        loose,
    )
    _, results = tf.while_loop(
        lambda search, _: tf.size(search.rows) > 0, step, start, invariants, parallel_iterations=1
    )
    return Hypotheses(*(part[:, :n_best] for part in results))


def _loose_but_last(tensor: tf.Tensor) -> tf.TensorShape:
    return tf.TensorShape([None] * (tensor.shape.rank - 1) + [tensor.shape[-1]])


def _take(structure: Nested, rows: tf.Tensor) -> Nested:
    return tf.nest.map_structure(lambda values: tf.gather(values, rows), structure)


def _ended(last: tf.Tensor) -> tf.Tensor:
    return (last == END) | (last == PAD)


def _extend(
    ensemble: Ensemble,
    search: _Search,
    width: tf.Tensor,
    beam: tf.Tensor,
    penalty: tf.Tensor,
    limit: tf.Tensor,
) -> tuple[_Search, tf.Tensor]:
    """One more piece for each hypothesis, and the figures that rank them."""
    found = search.found
    distribution, attention, states = ensemble.step(search.last, search.states, search.contexts)
    time = tf.shape(found.pieces)[2]
    ended = _ended(search.last)[..., None]
    owed = tf.reduce_sum(tf.cast(found.uncarried, tf.float32), -1, keepdims=True)

    # Each hypothesis offers its best ordinary pieces, and four special ones: PAD keeps an ended one alive.
    likeliest, ordinary = top_k(distribution[..., RESERVED:], width)
    special = tf.zeros_like(owed, tf.int32) + tf.constant([PAD, END, CARRY_SPACED, CARRY_GLUED])
    pieces = tf.concat([special, ordinary + RESERVED], -1)
    gains = tf.concat([tf.zeros_like(owed), distribution[..., END:RESERVED], likeliest], -1)
    carries = (pieces == CARRY_SPACED) | (pieces == CARRY_GLUED)
    allowed = (ended == (pieces == PAD)) & (~carries | (owed > 0)) & ((pieces != END) | (time > 0))
    allowed &= _ended(pieces) | (time + 1 < limit[:, None, None])
    totals = tf.where(allowed, found.log_probability[..., None] + gains, IMPOSSIBLE)

    lengths = tf.math.count_nonzero(found.pieces, -1, keepdims=True, dtype=tf.float32) + tf.cast(
        ~ended, tf.float32
    )
    ranks = (totals - tf.where(_ended(pieces), _UNCARRIED_COST * owed, 0.0)) / lengths ** penalty[
        :, None, None
    ]
    ranks = tf.where(totals > IMPOSSIBLE, ranks, IMPOSSIBLE)
    sentences, offers = tf.shape(pieces)[0], tf.shape(pieces)[2]
    flat = tf.reshape(ranks, (sentences, -1))
    ranks, chosen = tf.math.top_k(tf.pad(flat, [[0, 0], [0, width]], constant_values=2 * IMPOSSIBLE), width)
    real = (chosen < tf.shape(flat)[1]) & (tf.range(width) < beam[:, None])
    chosen = tf.where(real, chosen, 0)
    piece, total, carrying = (
        tf.gather(tf.reshape(values, (sentences, -1)), chosen, batch_dims=1)
        for values in (pieces, totals, carries)
    )
    found, attention, states = tf.nest.map_structure(
        lambda values: tf.gather(values, chosen // offers, batch_dims=1), (found, attention, states)
    )

    # A placeholder stands for the unused one that gets most attention.
    attended = tf.argmax(tf.where(carrying[..., None] & ~found.uncarried, -1.0, attention), -1, tf.int32)
    used = carrying[..., None] & (tf.range(tf.shape(attention)[2]) == attended[..., None])
    extended = Hypotheses(
        tf.concat([found.pieces, piece[..., None]], -1),
        tf.concat([found.attended, attended[..., None]], -1),
        tf.where(real, tf.maximum(total, IMPOSSIBLE), IMPOSSIBLE),
        found.uncarried & ~used,
    )
    return search._replace(states=states, last=piece, found=extended), tf.where(real, ranks, IMPOSSIBLE)
