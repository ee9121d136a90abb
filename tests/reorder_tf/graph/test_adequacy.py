import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.ranking import Hypotheses, best_of
from reorder_tf.decoding.selection import Options
from reorder_tf.graph.adequacy.check import GRAVE, LIKELY_ADDED, LIKELY_MISSING, AdequacyCheck
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.reading import read
from reorder_tf.graph.target.sentences import checked_search
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import END
from tests.negating import CORPUS, words

RULES = rules_for("en", sample=["Latin"])
CODEC = Codec.train((RULES, RULES), *([word for pair in CORPUS for word in pair[n]] for n in (0, 1)), 75)


@pytest.fixture(scope="module")
def check():
    return AdequacyCheck(CODEC, CORPUS)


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
    found = judge(check, "page was not saved")(pieces_of("sapa kaytmedi", "sapa kaytdi", "kaytmedi"))
    assert (found.missing > LIKELY_MISSING).numpy().tolist() == [False, True, True]
    assert (found.missing > GRAVE).numpy().tolist() == [False, True, False]
    assert found.missing_word[1:].numpy().tolist() == [2, 0]
    assert np.argsort(found.cost).tolist() == [0, 2, 1]


def test_an_added_negation_is_grave_unless_it_comes_from_an_unknown_word(check):
    found = judge(check, "page was saved")(pieces_of("sapa kaytdi", "sapa kaytmedi"))
    assert found.added[0] < LIKELY_ADDED
    assert found.added[1] > GRAVE
    assert found.added_word[1] == "kaytmedi"
    assert judge(check, "unsaved page")(pieces_of("sapa kaytmedi")).added[0] < LIKELY_ADDED


@pytest.mark.parametrize("has_concord", [False, True])
def test_a_double_negation_is_doubted_unless_the_language_has_them(check, has_concord):
    if has_concord:
        check = AdequacyCheck(CODEC, [(own, other + other[-1:] * (" not" in own)) for own, other in CORPUS])
    found = judge(check, "page was not saved")(pieces_of("kaytmedi kaytmedi"))
    assert bool(found.added[0] > LIKELY_ADDED) != has_concord


@pytest.mark.parametrize(
    ("source", "best", "searches"),
    [("page was not saved", "sapa kaytmedi", 2), ("page was saved", "sapa kaytdi", 1)],
)
def test_only_what_lacks_a_word_is_searched_again_with_a_cue_for_it(eagerly, check, source, best, searches):
    asked = []

    def search(sentences, options, cues):
        asked.append(set(cues[0].numpy()) & set(CODEC.target_subwords.encode(" kaytmedi")))
        text, total = ("sapa kaytmedi", -3.5) if asked[-1] else ("sapa kaytdi", -0.1)
        blank, pieces = Hypotheses.blank(tf.constant([0]), 1), pieces_of(text)
        return blank._replace(
            pieces=pieces, positions=pieces, log_probs=tf.zeros((1, 16)), total=blank.total + total
        )

    options, judged = Options(tf.constant([1]), tf.zeros(1), tf.constant([1])), judge(check, source)
    ended, _ = checked_search(search, lambda found: judged(found.pieces), options, 1)
    assert np.array_equal(best_of(ended, options.length_penalty, 1)[0].pieces[0], pieces_of(best))
    assert len(asked) == searches


def test_a_word_of_one_pair_leaves_no_trace_even_if_the_pair_is_repeated():
    def stored(rare):
        pair = words(f"{rare} was saved"), words(f"{rare[::-1]} kaytdi")
        check = AdequacyCheck(CODEC, [*CORPUS, *[pair] * 5])
        parts = (own for module in (check, *check.submodules) for own in vars(module).values())
        return [own.numpy().tolist() for own in parts if tf.is_tensor(own)]

    assert stored("xqjzwq") == stored("jwqxxz") != []


def test_a_new_word_with_a_negating_affix_is_told_from_a_name():
    turned = AdequacyCheck(CODEC, [pair[::-1] for pair in CORPUS])
    layout = read(tf.constant(["silmedi sildi Ahmedi"]), GraphSplitter(RULES), " ")
    assert turned.negates(layout.words).numpy().tolist() == [True, False, False]
