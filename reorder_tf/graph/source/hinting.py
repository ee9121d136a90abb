"""The one way to give the network a target word for some source words."""

from typing import NamedTuple

import regex
import tensorflow as tf

from reorder_tf.text.codec import Codec
from reorder_tf.text.hints import folded
from reorder_tf.text.subwords import Subwords, for_normalized

MOST_PIECES = 24  # Of one word, or one hint. This bounds a sentence, and so the search's memory.
# Whatever has signs, digits or inner capitals must be written just so, and takes no ending.
_WORD = r"\p{L}[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Cherokee}\u200c]*"
_INFLECTABLE = regex.compile(rf"{_WORD}(?:[ '’-]{_WORD})*")


class Hints(NamedTuple):
    """Each is [words]. The network reads a hinted word, even one that it would otherwise copy."""

    covers: tf.Tensor
    text: tf.Tensor  # At the last word that it covers.
    stem: tf.Tensor  # Beside it, `folded`: what must be written. With none, the hint may be passed over.

    @classmethod
    def soft(cls, text: tf.Tensor) -> "Hints":
        """One for each word whose `text` is not empty."""
        return cls(text != "", text, tf.zeros_like(text))

    def or_else(self, others: "Hints") -> "Hints":
        """No hint of the `others` may overlap one of these."""
        return Hints(*(tf.where(self.covers, *both) for both in zip(self, others, strict=True)))


class Stemmer:
    """For a codec that has `inflections`."""

    def __init__(self, codec: Codec) -> None:
        assert codec.inflections
        self.forms, self._stem = codec.inflections.forms, codec.inflections.stem
        self._subwords = Subwords(for_normalized(codec.target_subwords.model))

    def __call__(self, term: str) -> str:
        """The stem of a target term, or nothing if the network cannot inflect or spell it."""
        pieces = self._subwords.encode(" " + term)
        is_spelled = "".join(self._subwords.surfaces[piece] for piece in pieces) == " " + term
        fits = is_spelled and len(pieces) <= MOST_PIECES and _INFLECTABLE.fullmatch(term)
        return folded(self._stem(term)) if fits else ""
