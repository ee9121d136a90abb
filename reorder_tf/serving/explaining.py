"""The source words, their order and the attention links of each row, as text."""

import tensorflow as tf

from reorder_tf.text.rule_table import ZWNJ
from reorder_tf.text.rules import BINDER


def explain(
    words: tf.RaggedTensor, positions: tf.Tensor, spelled: tf.Tensor, attended: tf.Tensor, row: tf.Tensor
) -> dict[str, tf.Tensor]:
    """`spelled` and `attended` are each output piece's text and source word; `row` each sentence's row."""
    row_of_word, rows = words.value_rowids(), words.nrows()
    order = tf.math.invert_permutation(positions) - tf.gather(words.row_starts(), row_of_word)

    # A target word is what stands between spaces, so a piece's word is found by counting them.
    sentence, time = tf.unstack(tf.cast(tf.where(spelled != ""), tf.int32), axis=1)
    pieces, source = (tf.gather_nd(values, tf.stack([sentence, time], 1)) for values in (spelled, attended))
    pieces = tf.where(time == 0, tf.strings.regex_replace(pieces, "^ ?", " "), pieces)
    spaces = tf.strings.length(tf.strings.regex_replace(pieces, "[^ ]", ""))
    row_of_piece = tf.gather(row, sentence)
    earlier = tf.cumsum(tf.math.unsorted_segment_sum(spaces, row_of_piece, rows), exclusive=True)
    target = tf.cumsum(spaces) - 1 - tf.gather(earlier, row_of_piece)
    links = tf.stack([row_of_piece, source - tf.gather(words.row_starts(), row_of_piece), target], 1)
    links = tf.raw_ops.UniqueV2(x=tf.boolean_mask(links, source < tf.size(positions)), axis=[0]).y

    def joined(values: tf.Tensor, row_of_value: tf.Tensor) -> tf.Tensor:
        return tf.strings.unsorted_segment_join(values, row_of_value, rows, " ")

    return {
        "words": joined(tf.strings.regex_replace(words.values, BINDER, ZWNJ), row_of_word),
        "order": joined(tf.strings.as_string(order), row_of_word),
        "links": joined(
            tf.strings.reduce_join(tf.strings.as_string(links[:, 1:]), 1, separator="-"), links[:, 0]
        ),
    }
