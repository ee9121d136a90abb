"""Which copied word a hypothesis may write next.

Each comes out once, between the tags that it stood between. There is always one that is allowed.
"""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE, NO_COPY, Candidates
from reorder_tf.decoding.control_flow import take, when
from reorder_tf.text.subwords import CLOSE_TAG, COPY_GLUED, COPY_SPACED, END, OPEN_TAG

_OUTSIDE = -1
_COPIES = (COPY_SPACED, COPY_GLUED, OPEN_TAG, CLOSE_TAG)
_READ_AS = (COPY_SPACED, COPY_SPACED, OPEN_TAG, CLOSE_TAG)
# Both in log probability.
_FORCING_COST = 6.0  # For copying a word only because the network wants to end.
_STRAYING_COST = 3.0  # For translating a word outside the tags that it stands between.


class Unwritten(NamedTuple):
    """Each has a row for each hypothesis."""

    positions: tf.Tensor  # [.., source] whether a placeholder is still to be written
    inside: tf.Tensor  # [.., 1] the position of the open tag


class _Nesting(NamedTuple):
    """Each is [sentences or hypotheses, source]."""

    parent: tf.Tensor  # The position of the tag that is open here, or _OUTSIDE.
    closes: tf.Tensor
    ordered: tf.Tensor  # These keep their order among themselves.
    inside_after: tf.Tensor  # The position of the tag that is open once this one has been written.


class Placeholders:
    """The placeholders of one request. All three arguments are [sentences, source]."""

    def __init__(self, source: tf.Tensor, copied: tf.Tensor, ordered: tf.Tensor) -> None:
        self._source, self._copied, self.exist = source, copied, tf.reduce_any(copied)
        outside = tf.fill(tf.shape(source), _OUTSIDE)
        flat = _Nesting(outside, copied, copied, outside)
        self._nesting = when(self.exist, lambda: _nesting_of(source, copied, ordered), flat)

    def start(self) -> Unwritten:
        """What each sentence has still to write before its first step."""
        return Unwritten(self._copied, tf.fill((tf.shape(self._copied)[0], 1), _OUTSIDE))

    def candidates(
        self,
        text: Candidates,
        unwritten: Unwritten,
        sentence: tf.Tensor,
        distribution: tf.Tensor,
        attention: tf.Tensor,
    ) -> Candidates:
        """Each kind of placeholder, for the allowed position that gets most attention, and then `text`."""

        def compute() -> Candidates:
            source, nesting = take((self._source, self._nesting), sentence)
            is_within = nesting.parent == unwritten.inside
            allowed = _allowed(nesting, unwritten.positions, is_within)
            fitting = allowed[:, None] & (source[:, None] == [[kind] for kind in _READ_AS])
            positions = tf.argmax(tf.where(fitting, attention[:, None], -1.0), 2, tf.int32)
            forced = distribution[:, END : END + 1] - _FORCING_COST
            log_probs = tf.maximum(tf.gather(distribution, _COPIES, axis=1), forced)
            log_probs = tf.where(tf.reduce_any(fitting, 2), log_probs, IMPOSSIBLE)
            pieces = tf.broadcast_to(_COPIES, tf.shape(positions))
            astray = tf.reduce_sum(tf.where(is_within, 0.0, attention), 1, keepdims=True)
            copies = Candidates(pieces, log_probs, tf.zeros_like(log_probs), positions)
            return copies.beside(text._replace(log_probs=text.log_probs - _STRAYING_COST * astray))

        return when(self.exist, compute, text)

    def advanced(self, unwritten: Unwritten, sentence: tf.Tensor, copied: tf.Tensor) -> Unwritten:
        """After each hypothesis has `copied` a position, or NO_COPY."""

        def compute() -> Unwritten:
            position, after = copied[:, None], tf.gather(self._nesting.inside_after, sentence)
            inside = tf.gather(after, tf.maximum(position, 0), batch_dims=1)
            left = unwritten.positions & (tf.range(tf.shape(self._source)[1]) != position)
            return Unwritten(left, tf.where(position == NO_COPY, unwritten.inside, inside))

        return when(copied != NO_COPY, compute, unwritten)


def stalling_costs(ending: tf.Tensor, owes: tf.Tensor) -> tf.Tensor:
    """What any text costs where the network would end but still `owes` something. All are [hypotheses, 1].

    Were only the forced placeholder costly, made-up words would be a cheap way to put it off.
    """
    return tf.where(owes, _FORCING_COST * tf.exp(ending), 0.0)


def _nesting_of(source: tf.Tensor, copied: tf.Tensor, ordered: tf.Tensor) -> _Nesting:
    """Tags that do not pair up within their sentence simply keep their order."""
    opens, closes = copied & (source == OPEN_TAG), copied & (source == CLOSE_TAG)
    change = tf.cast(opens, tf.int32) - tf.cast(closes, tf.int32)
    depth = tf.cumsum(change, 1)
    paired = (tf.reduce_min(depth, 1, keepdims=True) >= 0) & (depth[:, -1:] == 0)
    ordered |= opens | closes
    opens, closes = opens & paired, closes & paired

    positions = tf.range(tf.shape(source)[1])
    # [sentences, here, there]
    around = (
        opens[:, None] & (positions < positions[:, None]) & (depth[:, None] == (depth - change)[..., None])
    )
    parent = tf.reduce_max(tf.where(around, positions, _OUTSIDE), 2)
    closing = tf.argmax(tf.cast(closes[:, None] & (parent[:, None] == positions[:, None]), tf.int32), 2)
    # A pair of tags takes its turn among the ordered words that it holds, or they could lock each other out.
    ordered &= ~(opens | closes)
    so_far = tf.cumsum(tf.cast(ordered, tf.int32), 1)
    ordered |= opens & (tf.gather(so_far, closing, batch_dims=1) > so_far)
    outer = tf.gather(parent, tf.maximum(parent, 0), batch_dims=1)
    return _Nesting(parent, closes, ordered, tf.where(opens, positions, tf.where(closes, outer, parent)))


def _allowed(nesting: _Nesting, unused: tf.Tensor, is_within: tf.Tensor) -> tf.Tensor:
    """All are [hypotheses, source]. A position `is_within` the tag that is open."""
    here = unused & is_within
    is_next = tf.cumsum(tf.cast(unused & nesting.ordered, tf.int32), 1) == 1
    is_last = tf.reduce_sum(tf.cast(here, tf.int32), 1, keepdims=True) == 1
    return here & (is_next | ~nesting.ordered) & (is_last | ~nesting.closes)
