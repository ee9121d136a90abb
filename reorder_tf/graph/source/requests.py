"""What a request holds, and why a row of it is refused."""

import tensorflow as tf

from reorder_tf.decoding.selection import Options
from reorder_tf.limits import (
    END_OF_CONTEXT,
    MAX_BEAM,
    MAX_BYTES,
    MAX_COUNTED_N_BEST,
    MAX_LENGTH_PENALTY,
    MAX_REQUEST_BYTES,
    OK,
)

SEARCH_INPUTS = [
    tf.TensorSpec((None,), tf.string, "text"),
    tf.TensorSpec((None,), tf.int32, "beam"),
    tf.TensorSpec((None,), tf.float32, "length_penalty"),
    tf.TensorSpec((None,), tf.int32, "n_best"),
]
# RE2 is strict about UTF-8 in these ranges, but not in one that reaches from U+0080 to the last character.
_VALID = r"[\x00-\x{D7FF}\x{E000}-\x{10FFFF}]*"
ICU_MESSAGE = r"(?s:.*\{\s*[^\s{},]+\s*,\s*(?:plural|select|selectordinal)\s*,.*)"


def contexts_and_texts(rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """All are [rows], in valid UTF-8."""
    parts = f"(?s)^(?:([^{END_OF_CONTEXT}]*){END_OF_CONTEXT})?(.*)"
    contexts, texts = (tf.strings.regex_replace(rows, parts, group, False) for group in (r"\1", r"\2"))
    return contexts, texts


def status_of(raw: tf.Tensor, options: Options) -> tf.Tensor:
    """[rows]."""
    size = tf.cast(tf.strings.length(raw), tf.int64)
    short = size <= MAX_BYTES
    beam, length_penalty, n_best = options
    asked = tf.cumsum(tf.where(short, size, 0))
    in_time = asked <= MAX_REQUEST_BYTES
    # All rows get lists as long as the longest that is asked for.
    widest = tf.reduce_max(tf.concat([[1], tf.where(n_best <= tf.minimum(beam, MAX_BEAM), n_best, 1)], 0))
    has_room = asked * tf.cast(tf.minimum(widest, MAX_COUNTED_N_BEST), tf.int64) <= MAX_REQUEST_BYTES
    checks = {
        f"longer than {MAX_BYTES:,} bytes": short,
        f"past the {MAX_REQUEST_BYTES:,} bytes of one request": in_time,
        f"past the {MAX_REQUEST_BYTES:,} bytes of one request, each counted n_best times": has_room,
        "invalid UTF-8": tf.strings.regex_full_match(tf.where(short & has_room, raw, ""), _VALID),
        f"beam must be from 1 to {MAX_BEAM}": (beam >= 1) & (beam <= MAX_BEAM),
        "n_best must be from 1 to beam": (n_best >= 1) & (n_best <= beam),
        f"length_penalty must be from 0 to {MAX_LENGTH_PENALTY}": (length_penalty >= 0)
        & (length_penalty <= MAX_LENGTH_PENALTY),
    }
    status = tf.fill(tf.shape(raw), OK)
    for problem, passed in reversed(checks.items()):
        status = tf.where(passed, status, problem)
    return status
