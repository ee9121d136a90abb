"""Turns hypotheses into text, in the graph."""

import regex
import tensorflow as tf

from reorder_tf.decoding.beam_search import Hypotheses
from reorder_tf.serving import text
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import NUMBER, SPACED_ALPHANUMERIC
from reorder_tf.text.rules import BINDER, TextRules
from reorder_tf.text.subwords import CARRY_GLUED, CARRY_SPACED, RESERVED


def as_carried(words: tf.Tensor, keys: tf.Tensor, target: TextRules) -> tf.Tensor:
    """How the target would write each word if it were carried: as it stands, or in the target's digits."""
    digits = tuple((str(value), digit) for value, digit in enumerate(target.digits) if digit != str(value))
    numbers = text.rewrite(keys, digits or (("٫", "."), ("٬", ",")))
    return tf.where(tf.strings.regex_full_match(words, NUMBER), numbers, words)


def spell(found: Hypotheses, carried: tf.Tensor, codec: Codec) -> tf.Tensor:
    """Each piece's text, [sentences, beam, time]. `carried` is the text of each source position."""
    surfaces = [""] * RESERVED + [
        piece.replace(BINDER, " ") for piece in codec.target_subwords.surfaces[RESERVED:]
    ]
    opens = [bool(regex.match(SPACED_ALPHANUMERIC, piece)) for piece in surfaces]
    closes = [bool(regex.match(SPACED_ALPHANUMERIC, piece[-1:])) for piece in surfaces]
    pieces = found.pieces
    before = tf.pad(pieces, [[0, 0], [0, 0], [1, 0]])[..., :-1]
    carries, follows_carried = ((ids == CARRY_SPACED) | (ids == CARRY_GLUED) for ids in (pieces, before))
    # A carried word never touches a letter or digit, which would change it.
    spaced = (
        (pieces == CARRY_SPACED)
        | (carries & tf.gather(closes, before))
        | (follows_carried & tf.gather(opens, pieces))
    )
    spelled = tf.where(carries, tf.gather(carried, found.attended, batch_dims=1), tf.gather(surfaces, pieces))
    return tf.where(spaced | (carries & follows_carried), " ", "") + spelled


def sentences(spelled: tf.Tensor, found: Hypotheses, carried: tf.Tensor) -> tf.Tensor:
    """[sentences, beam]. A word that the network left uncarried is added at the end, not lost."""
    leftovers = tf.where(found.uncarried, " " + carried[:, None], "")
    return tf.strings.reduce_join(spelled, -1) + tf.strings.reduce_join(leftovers, -1)


def tidy(translations: tf.Tensor, target: TextRules) -> tf.Tensor:
    return tf.strings.regex_replace(text.rewrite(translations, target.clean), BINDER, " ")
