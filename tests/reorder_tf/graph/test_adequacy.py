from itertools import chain

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.ranking import Hypotheses, best_of
from reorder_tf.decoding.selection import Options
from reorder_tf.graph.adequacy.check import GRAVE, LIKELY_ADDED, LIKELY_MISSING, AdequacyCheck
from reorder_tf.graph.adequacy.prediction import WordPredictor
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.reading import read
from reorder_tf.graph.target.sentences import _checked_search as checked_search
from reorder_tf.lexicon.negators import known_negators
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import END
from tests.negating import corpus, lexicon_of, words

CORPUS = corpus("en", "tr")
RULES = rules_for("en", sample=["Latin"])
CODEC = Codec.train((RULES, RULES), *([word for pair in CORPUS for word in pair[n]] for n in (0, 1)), 110)


def check_of(pairs, languages=("en", "")):
    return AdequacyCheck(CODEC, pairs, lexicon_of(pairs, languages))


@pytest.fixture(scope="module")
def check():
    return check_of(CORPUS)


def pieces_of(*translations):
    rows = [[*CODEC.target_subwords.encode(" " + text), END] for text in translations]
    return tf.ragged.constant(rows).to_tensor(shape=(None, 16))


def judge(check, source):
    """Judges pieces, all written from the source's first word."""
    layout = read(tf.constant([source]), GraphSplitter(RULES), " ")
    none = tf.zeros_like(layout.words.is_span)
    checked = check.read(layout, none, none)
    return lambda pieces: check(checked, tf.zeros_like(pieces[:, 0]), pieces, tf.zeros_like(pieces))


def test_a_lost_suffix_is_grave_and_a_lost_word_is_named(check):
    found = judge(check, "this file was not saved")(
        pieces_of("bu dosya kaydedilmedi", "bu dosya kaydedildi", "bu kaydedilmedi")
    )
    assert (found.missing > LIKELY_MISSING).numpy().tolist() == [False, True, True]
    assert (found.missing > GRAVE).numpy().tolist() == [False, True, False]
    assert found.missing_word[1:].numpy().tolist() == [3, 1]
    assert np.argsort(found.cost).tolist() == [0, 2, 1]


def test_an_added_negation_is_grave_unless_it_comes_from_an_unknown_word(check):
    found = judge(check, "this file was saved")(pieces_of("bu dosya kaydedildi", "bu dosya kaydedilmedi"))
    assert found.added[0] < LIKELY_ADDED
    assert found.added[1] > GRAVE
    assert found.added_word[1] == "kaydedilmedi"
    assert judge(check, "xsaved file")(pieces_of("bu dosya kaydedilmedi")).added[0] < LIKELY_ADDED


@pytest.mark.parametrize("has_concord", [False, True])
def test_a_double_negation_is_doubted_unless_the_language_has_them(check, has_concord):
    if has_concord:
        check = check_of([(one, other + other[-1:] * (" not" in one)) for one, other in CORPUS])
    found = judge(check, "this file was not saved")(pieces_of("kaydedilmedi kaydedilmedi"))
    assert bool(found.added[0] > LIKELY_ADDED) != has_concord


@pytest.mark.parametrize(
    ("source", "best", "searches"),
    [
        ("this file was not saved", "bu dosya kaydedilmedi", 2),
        ("this file was saved", "bu dosya kaydedildi", 1),
    ],
)
def test_only_what_lacks_a_word_is_searched_again_with_a_forced_piece(eagerly, check, source, best, searches):
    asked = []

    def search(sentences, options, forced):
        asked.append(set(forced.pieces[0].numpy()) & set(CODEC.target_subwords.encode(" kaydedilmedi")))
        text, total = ("bu dosya kaydedilmedi", -3.5) if asked[-1] else ("bu dosya kaydedildi", -0.1)
        blank, pieces = Hypotheses.blank(tf.constant([0]), 1), pieces_of(text)
        return blank._replace(
            pieces=pieces, positions=pieces, log_probs=tf.zeros((1, 16)), total=blank.total + total
        )

    options, judged = Options(tf.constant([1]), tf.zeros(1), tf.constant([1])), judge(check, source)
    ended, findings = checked_search(search, lambda found: judged(found.pieces), options, 1)
    assert np.array_equal(best_of(ended, options.length_penalty, 1)[0].pieces[0], pieces_of(best))
    assert len(asked) == searches
    assert findings.has_forced_negation.numpy().tolist() == [False, True][:searches]


def test_a_word_of_one_pair_leaves_no_trace_even_if_the_pair_is_repeated():
    def stored(rare):
        pair = words(f"{rare} was saved"), words(f"{rare[::-1]} kaydedildi")
        check = check_of([*CORPUS, *[pair] * 5])
        parts = (part for module in (check, *check.submodules) for part in vars(module).values())
        return [part.numpy().tolist() for part in parts if tf.is_tensor(part)]

    assert stored("xqjzwq") == stored("jwqxxz") != []


def test_a_new_word_with_a_negating_affix_is_told_from_a_name():
    turned = check_of([pair[::-1] for pair in CORPUS], ("", "en"))
    layout = read(tf.constant(["görülmedi görüldü Ahmedi"]), GraphSplitter(RULES), " ")
    assert turned.negates(layout.words).numpy().tolist() == [True, False, False]


@pytest.mark.parametrize("languages", [("en", "tr"), ("en", "")])
def test_a_negation_is_missed_even_if_the_corpus_never_shows_one(languages):
    found = judge(check_of(corpus("en", "tr", []), languages), "this file was never saved")
    assert found(pieces_of("bu dosya kaydedildi")).missing[0] > GRAVE


def test_the_graph_finds_the_negators_that_python_finds():
    sentences = [
        text.split() for text in ("行 き ま せ ん 。", "すみ ま せ ん", "少な い 不 便 じゃ な い", "な")
    ]
    negators = known_negators("ja")
    predictor = WordPredictor(tf.constant(["a b"]), tf.constant(["c d"]), negators)
    owner = [number for number, tokens in enumerate(sentences) for _ in tokens]
    flags = predictor.negating(tf.constant([*chain(*sentences)]), tf.constant(owner), len(sentences))
    in_python = [
        [at in negators.find(row)[kind] for row in sentences for at in range(len(row))] for kind in (0, 1)
    ]
    assert [part.numpy().tolist() for part in flags] == in_python
    assert list(map(sum, in_python)) == [2, 1]
