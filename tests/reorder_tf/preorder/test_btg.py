import random

import numpy as np
import pytest

from reorder_tf import InputError
from reorder_tf.preorder import Preorderer, read_treebank, train_preorderer
from reorder_tf.preorder.features import ROOT, STATES
from reorder_tf.preorder.search import best_tree, search_top_down, tree_score
from reorder_tf.preorder.tagger import train_tagger
from reorder_tf.runtime.storage import write_arrays
from reorder_tf.text.rule_table import rules_for


def totals_of_all_trees(scores, p, q, state):
    if q - p == 1:
        return [0.0]
    return [
        scores[p, r, q, state, turn] + left + right
        for r in range(p + 1, q)
        for turn in (0, 1)
        for left in totals_of_all_trees(scores, p, r, 1 + 2 * turn)
        for right in totals_of_all_trees(scores, r, q, 2 + 2 * turn)
    ]


@pytest.mark.parametrize("length", range(2, 7))
def test_the_chart_equals_brute_force_and_the_beam_never_beats_it(length):
    for seed in range(10):
        scores = np.random.default_rng(seed).normal(size=(*[length + 1] * 3, STATES, 2))
        best = tree_score(scores, best_tree(scores))
        assert best == pytest.approx(max(totals_of_all_trees(scores, 0, length, ROOT)))
        anything = np.ones((*scores.shape[:3], 2), bool)
        assert tree_score(scores, search_top_down(scores, anything, 2)[0]) <= best + 1e-9
        assert tree_score(scores, search_top_down(scores, anything, 2000)[0]) == pytest.approx(best)


@pytest.fixture(scope="module", params=["extended", "nakagawa"])
def verb_last(request):
    draw = random.Random(0)
    sentences = [[draw.choice(kind) for kind in ("abcd", "VWX", "efg", "hijk")] for _ in range(200)]
    # No tree can order the last sentence, which must not stop the learner.
    links = [[(0, 0), (1, 3), (2, 1), (3, 2)]] * 199 + [[(0, 1), (1, 3), (2, 0), (3, 2)]]
    return train_preorderer(sentences, links, method=request.param)


def test_it_learns_to_move_the_verb(verb_last):
    assert verb_last.order(["a", "V", "e", "new"]) == [0, 2, 3, 1]
    assert verb_last.order(["a", "V", "e", "h"], "beam") == [0, 2, 3, 1]


@pytest.mark.parametrize("length", [0, 1, 2, 17, 1000])
def test_every_order_is_a_permutation(verb_last, length):
    assert sorted(verb_last.order(random.Random(0).choices("aVeh,z", k=length))) == list(range(length))


def test_a_saved_model_orders_alike(verb_last, tmp_path):
    verb_last.save(tmp_path)
    words = list("aVehbWfi")
    assert Preorderer.load(tmp_path).bracket(words) == verb_last.bracket(words)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write_arrays(tmp_path / "btg.npz", 99, {}, {})
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        Preorderer.load(tmp_path)


def test_loading_never_unpickles(tmp_path):
    np.savez(tmp_path / "btg.npz", header=np.array([object()]))
    with pytest.raises(InputError, match="allow_pickle=False"):
        Preorderer.load(tmp_path)


def test_the_tagger_uses_context_and_endings(write):
    sentences = ["the/DET walk/NOUN", "we/PRON walk/VERB", "we/PRON talked/VERB", "the/DET cats/NOUN"]
    lines = ["# made up", "1-2\tthe walk\t_\t_"]
    for sentence in sentences * 5:
        words = (word.split("/") for word in sentence.split())
        lines += [*(f"{n}\t{form}\t_\t{tag}\t_\t_\t0\t_\t_\t_" for n, (form, tag) in enumerate(words, 1)), ""]
    tagger = train_tagger(rules_for(), read_treebank(write("t.conllu", lines)))
    assert tagger.tag(["the", "walk"]) == ["DET", "NOUN"]
    assert tagger.tag(["we", "walk"]) == ["PRON", "VERB"]
    assert tagger.tag(["jumped"]) == ["VERB"]
