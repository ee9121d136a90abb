"""The graph and the offline code must read text alike."""

import os
import random
import subprocess
import sys
import unicodedata
from functools import cache

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from reorder_tf.graph.ops import casing, text
from reorder_tf.graph.ops.normalizing import Normalizer
from reorder_tf.graph.preorder import GraphPreorderer
from reorder_tf.graph.source import reading
from reorder_tf.preorder import train_preorderer
from reorder_tf.text.rule_table import rules_for
from tests.markup_parsing import MarkupSplitter

AWKWARD = [
    *"aZIé1۲٣ .,'’-:/@%{}_$!。\t\r\n\u00a0\u200c\u200d\u200f\u2028\u3000\u0301\u064eـيكاروب猫カﻻİΣ😀▁\ufdd0",
    *("می ", " ها", "http://a.example/", "me@a.example", "<s>", "</s>", "<p>", " 000", ". A", "です"),
]
MARKUP = [
    *"a 1*_`[]|€:x\n\u2068\u2069\u200e\ufdd1\ufdd9\ufdda",
    *("**", "*a*", "[a b]", "](u)", "`a <u>`_", ":ref:`", "[b]", "[/b]"),
    *("%s", "%name%", "50%off", "- ", ". A"),
]
SAMPLES = {"ja": ["猫です。カメラです。", "猫がいます。"] * 200, "en": ["A cat."]}


@cache
def executors(language, pretokenized, letters):
    rules = rules_for(language, pretokenized, SAMPLES.get(language, ()), letters=letters)
    in_graph = text.GraphSplitter(rules)

    @tf.function(input_signature=[tf.TensorSpec((1,), tf.string)], autograph=False)
    def read(line):
        words = reading.words_of(*in_graph.parsed(line), in_graph)
        layout = reading.read(line, in_graph, " ")
        return (
            words.written,
            words.normalized,
            layout.words.written,
            tf.gather(layout.segments.written, tf.unique(layout.segment).y),
        )

    return MarkupSplitter(rules), read


@pytest.mark.parametrize(
    ("language", "pretokenized", "letters"),
    [("en", False, ""), ("fa", False, ""), ("fa", True, ""), ("ja", False, ""), ("", False, "!'*-1:_|’")],
)
@given(st.one_of(st.lists(st.sampled_from(parts), max_size=12) for parts in (AWKWARD, MARKUP)).map("".join))
def test_words_keys_and_sentences_agree(language, pretokenized, letters, line):
    splitter, read = executors(language, pretokenized, letters)
    words, tokens, given_to_network, sentences = (
        [part.decode() for part in parts.numpy()] for parts in read(tf.constant([line]))
    )
    assert words == splitter.words(line)
    assert tokens == splitter.normalized(words)
    assert given_to_network == splitter.words_in_sentences(line)
    assert sentences == [sentence for sentence in splitter.sentences(line) if splitter.words(sentence)]


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_normalising_equals_unicodes(form):
    draw = random.Random(0)
    tricky = "aeAαΩ\u0301\u0314\u0323\u0328\u0345\u0344\u064e\u0651\u0653اḉ"
    tricky += "\u1100\u1161\u11a8가\u09c7\u09be\u0958ｶﾞ\U0001d15e"
    every = [chr(point) for point in range(0x20000) if unicodedata.decomposition(chr(point))]
    texts = ["", *every, *(unicodedata.normalize("NFD", one) for one in every)]
    texts += ["".join(draw.choices(tricky, k=draw.randint(1, 7))) for _ in range(5000)]
    found = Normalizer()(tf.constant(texts), form).numpy()
    assert [one.decode() for one in found] == [unicodedata.normalize(form, one) for one in texts]


@pytest.mark.parametrize("change", ["lower", "upper"])
def test_case_equals_pythons(change):
    texts = ["", "Plain", "ΟΔΌΣ, Σ ΑΣΑ", "straße\ufdd0", *(f"a{chr(point)}" for point in range(0xD800))]
    found = getattr(casing, change)(tf.constant(texts)).numpy()
    assert [one.decode() for one in found] == list(map(getattr(str, change), texts))


def test_case_does_not_follow_the_machines_locale():
    script = """
import tensorflow as tf
from reorder_tf.graph.ops import casing
for found in casing.upper(tf.constant(["in", "in ä"])), casing.lower(tf.constant(["IN", "IN Ä"])):
    print(ascii([one.decode() for one in found.numpy()]))
"""
    turkish = os.environ | {"LANG": "tr_TR.UTF-8", "LC_ALL": "tr_TR.UTF-8"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=turkish, text=True)
    assert printed.splitlines() == [ascii(["IN", "IN Ä"]), ascii(["in", "in ä"])]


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
    tokens = text.GraphSplitter(preorderer.annotator.splitter.rules).normalized(words.values)
    positions = words.with_values(tf.function(GraphPreorderer(preorderer).__call__)(words, tokens))
    assert [row.argsort().tolist() for row in positions.numpy()] == list(map(preorderer.order, unseen))
