"""The graph and the offline code must read text alike."""

import random

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from reorder_tf.preorder import train_preorderer
from reorder_tf.serving import text
from reorder_tf.serving.btg import GraphPreorderer
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

AWKWARD = [
    *"aZé1۲٣ .,'’-:/@\t\r\n\u00a0\u200c\u200d\u200f\u2028\u3000\u0301\u064eـيكاروب猫カﻻİΣ😀▁",
    *("می ", " ها", "http://a.example/", "me@a.example", "<s>"),
]


@pytest.mark.parametrize(("language", "pretokenized"), [("en", False), ("fa", False), ("fa", True)])
@given(st.lists(st.sampled_from(AWKWARD), max_size=12).map("".join))
def test_words_and_keys_agree(language, pretokenized, line):
    rules = rules_for(language, pretokenized)
    splitter, words = Splitter(rules), text.words(text.clean(tf.constant([line]), rules), rules).values
    assert [word.decode() for word in words.numpy()] == splitter.words(line)
    assert [key.decode() for key in text.keys(words, rules).numpy()] == splitter.keys(splitter.words(line))


@pytest.mark.parametrize(("method", "tagged"), [("extended", True), ("nakagawa", False)])
def test_orders_agree(method, tagged):
    draw = random.Random(0)
    vocabulary = ["Cat", "cats", "ran", "runs", "the", "a", ",", "12", "گربه", "of", "big"]
    sentences = [draw.choices(vocabulary, k=6) for _ in range(100)]
    links = [list(enumerate(draw.sample(range(6), 6))) for _ in sentences]
    treebank = [[(word, draw.choice("NVD")) for word in words] for words in sentences] if tagged else ()
    preorderer = train_preorderer(sentences, links, method=method, treebank=treebank)

    unseen = [draw.choices([*vocabulary, "Unknown"], k=length) for length in (*range(1, 25), 90)]
    words = tf.ragged.constant(unseen, row_splits_dtype=tf.int32)
    keys = text.keys(words.values, preorderer.annotator.splitter.rules)
    positions = words.with_values(tf.function(GraphPreorderer(preorderer).__call__)(words, keys))
    assert [row.argsort().tolist() for row in positions.numpy()] == list(map(preorderer.order, unseen))
