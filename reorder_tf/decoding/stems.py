"""Sees to it that the stem of each required hint is written, in whatever pieces and with whatever ending."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE, Candidates, with_prompts
from reorder_tf.decoding.control_flow import when
from reorder_tf.text.inflection import folded
from reorder_tf.text.subwords import END, FACTOR, HINTED, PAD, REQUIRED

# In log probability, the most that a hint's first piece costs while it is attended to or the network would
# end, and that a later one costs. All are under the cost of stalling, or made-up words would put them off.
_ATTENDED_COST, _ENDING_COST, _LATER_COST = 1.0, 2.5, 0.7
_BEGUN = 0.1  # Each piece of a hint that is written counts as so much attention.


class Progress(NamedTuple):
    written: tf.Tensor  # [hypotheses, hints] how many characters of each stem the text ends with, or all
    run: tf.Tensor  # [hypotheses, source] how many of a hint's pieces before this one were just written


def spelling_of(surfaces: Sequence[str]) -> np.ndarray:
    """[vocabulary, characters] `folded` code points, filled up with 0."""
    width = max(map(len, surfaces))
    return np.array([list(map(ord, folded(surface).ljust(width, "\0"))) for surface in surfaces], np.int32)


class Stems:
    """`stems` [sentences, source] holds each hint's stem, `folded`, at every position of that hint."""

    def __init__(self, source: tf.Tensor, stems: tf.Tensor, spelling: np.ndarray) -> None:
        self._source, self._spelling, self._margin = source, spelling, spelling.shape[1]
        before = _after(source)
        begins = (source >= FACTOR) & ((before < FACTOR) | ((before >= REQUIRED) & (source < REQUIRED)))
        # Hint 0 has no stem, and stands for all that is outside the others.
        self._hint = tf.where(source >= HINTED, tf.cumsum(tf.cast(begins, tf.int32), 1), 0)
        self._is_first = (source >= REQUIRED) & (before < REQUIRED)
        sentences, hints = tf.shape(source)[0], tf.reduce_max(self._hint) + 1
        by_hint = tf.strings.unsorted_segment_join(
            tf.where(self._is_first, stems, ""),
            tf.range(sentences)[:, None] * hints + self._hint,
            sentences * hints,
        )
        letters = tf.strings.unicode_decode(by_hint, "UTF-8").to_tensor()
        letters = tf.pad(letters, [[0, 0], [self._margin, self._margin]])
        self._letters = tf.reshape(letters, (sentences, hints, tf.shape(letters)[1]))
        self._sizes = tf.math.count_nonzero(self._letters, 2, dtype=tf.int32)
        self.exist = tf.reduce_any(self._sizes > 0)

    def start(self) -> Progress:
        return Progress(tf.zeros_like(self._sizes), tf.zeros_like(self._source))

    def unmet(self, progress: Progress, sentence: tf.Tensor) -> tf.Tensor:
        """Whether a stem is still to be written, [hypotheses, hints]."""
        return progress.written < tf.gather(self._sizes, sentence)

    def candidates(
        self,
        text: Candidates,
        progress: Progress,
        sentence: tf.Tensor,
        distribution: tf.Tensor,
        attention: tf.Tensor,
        is_late: tf.Tensor,
    ) -> Candidates:
        """`text`, and a prompt towards a stem."""

        def compute() -> Candidates:
            prompt = self._prompt(progress, sentence, distribution[:, END : END + 1], attention, is_late)
            return with_prompts(text, *prompt, distribution)

        return when(self.exist, compute, text)

    def _prompt(
        self,
        progress: Progress,
        sentence: tf.Tensor,
        ending: tf.Tensor,
        attention: tf.Tensor,
        is_late: tf.Tensor,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The next piece of the unmet hint that is attended to, or PAD, and its least log probability.

        Both are [hypotheses, 1], as are the log probability of `ending` and whether a hypothesis `is_late`.
        A late one finishes the hint that it has begun.
        """
        source, hint, is_first = (
            tf.gather(part, sentence) for part in (self._source, self._hint, self._is_first)
        )
        unmet = self.unmet(progress, sentence)
        on_hints = tf.reduce_sum(tf.one_hot(hint, tf.shape(unmet)[1]) * attention[..., None], 1)
        attended = tf.gather(on_hints, hint, batch_dims=1)
        is_due = tf.gather(unmet, hint, batch_dims=1) & (is_first | (progress.run > 0))
        urgency = attended + tf.where(is_late, 2.0, _BEGUN) * tf.cast(progress.run, tf.float32)
        at = tf.argmax(tf.where(is_due, urgency, -1.0), 1, tf.int32)[:, None]
        source, attended, is_first, is_due = (
            tf.gather(part, at, batch_dims=1) for part in (source, attended, is_first, is_due)
        )
        to_begin = tf.math.log(attended + 1e-9) - _ATTENDED_COST, ending - _ENDING_COST
        least = tf.where(is_first, tf.maximum(*to_begin), -_LATER_COST)
        return tf.where(is_due, source % FACTOR, PAD), tf.where(is_due, least, IMPOSSIBLE)

    def advanced(self, progress: Progress, sentence: tf.Tensor, piece: tf.Tensor) -> Progress:
        """After each hypothesis has written its `piece`."""
        return when(self.exist, lambda: self._advanced(progress, sentence, piece), progress)

    def _advanced(self, progress: Progress, sentence: tf.Tensor, piece: tf.Tensor) -> Progress:
        letters, sizes, source, is_first = (
            tf.gather(part, sentence) for part in (self._letters, self._sizes, self._source, self._is_first)
        )
        spelled, within = tf.gather(self._spelling, piece)[:, None, None], tf.range(self._margin)
        # A piece goes on with a stem, or one begins inside it: [hypotheses, hints, offsets].
        written = progress.written[..., None]
        offsets = tf.concat([written, tf.zeros_like(written) - within], 2)
        wanted = tf.gather(letters, offsets[..., None] + self._margin + within, batch_dims=2)
        fits = tf.reduce_all((wanted == spelled) | (wanted == 0) | (spelled == 0), 3)
        reached = tf.reduce_max(
            tf.where(fits, offsets + tf.math.count_nonzero(spelled, 3, dtype=tf.int32), 0), 2
        )
        is_met, ends = progress.written >= sizes, reached >= sizes
        # A term that is used twice is written twice.
        longest = tf.argmax(tf.where(ends & ~is_met, sizes, -1), 1, tf.int32)
        is_met |= ends & (tf.range(tf.shape(sizes)[1]) == longest[:, None])
        follows = (is_first | (progress.run > 0)) & (source % FACTOR == piece[:, None])
        return Progress(
            tf.where(is_met, sizes, tf.where(ends, 0, reached)),
            tf.where(source >= REQUIRED, _after(tf.where(follows, progress.run + 1, 0)), 0),
        )


def _after(values: tf.Tensor) -> tf.Tensor:
    """Each of [rows, source] moved one position on."""
    return tf.pad(values[:, :-1], [[0, 0], [1, 0]])
