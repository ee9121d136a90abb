import tensorflow as tf

from reorder_tf.graph.source.glossary import TermEdges


def test_text_is_cut_around_the_longest_term_and_no_term_spans_a_space_or_two_texts():
    texts = [" 私は東京都に", " a 東京東京 b", " 東 京", " 東", "京", ""]
    cut = TermEdges.of({"東京", "東京都", "は東"}).cut(tf.constant(texts)).numpy()
    parts = [list(filter(None, text.decode().split("\n"))) for text in cut]
    assert parts == [
        [" 私は", "東京都", "に"],
        [" a", " 東京", "東京", " b"],
        [" 東 京"],
        [" 東"],
        ["京"],
        [],
    ]
