"""What a request holds, and why a row of it is refused."""

import tensorflow as tf

from reorder_tf.graph.sentences import Options
from reorder_tf.serving.limits import MAX_BEAM, MAX_BYTES, MAX_LENGTH_PENALTY, MAX_REQUEST_BYTES, OK

SEARCH_INPUTS = [
    tf.TensorSpec((None,), tf.string, "text"),
    tf.TensorSpec((None,), tf.int32, "beam"),
    tf.TensorSpec((None,), tf.float32, "length_penalty"),
    tf.TensorSpec((None,), tf.int32, "n_best"),
]
# RE2 is strict about UTF-8 in these ranges, but not in one that reaches from U+0080 to the last character.
_VALID = r"[\x00-\x{D7FF}\x{E000}-\x{10FFFF}]*"


def status_of(raw: tf.Tensor, options: Options) -> tf.Tensor:
    """[rows]."""
    size = tf.cast(tf.strings.length(raw), tf.int64)
    short = size <= MAX_BYTES
    in_time = tf.cumsum(tf.where(short, size, 0)) <= MAX_REQUEST_BYTES
    beam, length_penalty, n_best = options
    checks = {
        f"longer than {MAX_BYTES:,} bytes": short,
        f"past the {MAX_REQUEST_BYTES:,} bytes of one request": in_time,
        "invalid UTF-8": tf.strings.regex_full_match(tf.where(short & in_time, raw, ""), _VALID),
        f"beam must be from 1 to {MAX_BEAM}": (beam >= 1) & (beam <= MAX_BEAM),
        "n_best must be from 1 to beam": (n_best >= 1) & (n_best <= beam),
        f"length_penalty must be from 0 to {MAX_LENGTH_PENALTY}": (length_penalty >= 0)
        & (length_penalty <= MAX_LENGTH_PENALTY),
    }
    status = tf.fill(tf.shape(raw), OK)
    for problem, passed in reversed(checks.items()):
        status = tf.where(passed, status, problem)
    return status
