import random
from itertools import pairwise

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.ranking import Hypotheses
from reorder_tf.graph.ops import text
from reorder_tf.graph.source.copying import Acronyms, Copier
from reorder_tf.graph.source.reading import read
from reorder_tf.graph.target.writing import Writer, surroundings_of
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.sentences import chunk_limits, chunks
from reorder_tf.text.subwords import END


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("a b c d e f g h i", ["a b c d e f g h i"]),
        ("a b c d e f g h i j k l .", ["a b c d", "e f g h", "i j k l ."]),
        ("a b , d e f g h i .", ["a b ,", "d e f g h i ."]),
        ("a b c d ' f g h i .", ["a b c", "d ' f g h i ."]),
        ("a b c d e , g h i .", ["a b c d", "e , g h i ."]),
    ],
)
def test_a_long_sentence_is_cut_evenly_after_a_pause_or_else_between_words(sentence, parts):
    tokens = sentence.split()
    assert [" ".join(tokens[at] for at in part) for part in chunks(tokens, 9)] == parts


@pytest.mark.parametrize("limit", [6, 7, 11, 48])
def test_the_graph_cuts_as_python_does_and_no_chunk_is_empty_or_too_long(limit):
    draw = random.Random(limit)
    sentences = [draw.choices(["a", "b", "7", ",", "(", "."], k=size) for size in range(1, 130)]
    splits = tf.cumsum([0, *map(len, sentences)])
    found = text.chunks(tf.constant([token for tokens in sentences for token in tokens]), splits, limit)
    sizes = [stop - start for start, stop in pairwise(found.numpy())]
    assert sizes == [len(part) for tokens in sentences for part in chunks(tokens, limit)]
    assert 0 < min(sizes) <= max(sizes) <= limit


@pytest.mark.parametrize(
    ("sentence", "sizes"),
    [
        ("a b c d e f g h i j k l", [4, 4, 4]),
        ("a b <i>d e f</i> h i j k l", [8, 4]),
        (f"b <i>{'a ' * 98}a</i>", [51, 51]),
    ],
)
def test_only_the_highest_limit_cuts_between_two_tags(sentence, sizes):
    layout = read(tf.constant(["x </b> y", sentence]), text.GraphSplitter(rules_for("en")), " ", longest=7)
    assert np.diff(layout.word_splits).tolist() == [3, *sizes]


def test_the_limits_follow_the_corpus_within_their_bounds():
    assert chunk_limits([]) == chunk_limits([150]) == [90]
    assert chunk_limits([2, 3]) == [24, 18, 14, 11, 9]
    assert chunk_limits([20] * 998 + [40] * 2) == [40, 20]


def test_chunks_lose_the_capitals_and_stops_that_only_a_sentence_has():
    rules, words = rules_for("en"), [" and"] * 40 + [" God"] * 20 + [" And", " I", " i", "."] * 9
    codec = Codec.train((rules, rules), words, words, 100)
    layout = read(
        tf.constant(["a b c d e f g h i j k l m n o p q r s t."]), text.GraphSplitter(rules), " ", longest=7
    )
    copied = Copier(codec)(layout.words, Acronyms.none(layout.words), tf.size(layout.segments.row))
    first_words = layout.word_splits[:-1, None]
    around = tf.nest.map_structure(
        lambda part: tf.gather(part, first_words), surroundings_of(layout, copied, rules)
    )
    surfaces = codec.target_subwords.surfaces
    written = [" And", " And", " God", " I", " And"]
    pieces = tf.constant([[[surfaces.index(word), surfaces.index("."), END]] for word in written])
    found = Hypotheses.blank(tf.range(5), 1)._replace(pieces=pieces, positions=0 * pieces)
    spelled, _ = Writer(codec).spell(found, around)
    assert tf.strings.reduce_join(spelled).numpy() == b" And and God I and."
