"""What is chosen for translation, on texts small enough to work out by hand."""

import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.corpus.example import sentence_pairs
from reorder_tf.selection.pool import Pool
from reorder_tf.selection.ranking import best_first
from reorder_tf.selection.seen_text import SEEN_TEXT, SeenText
from reorder_tf.text.rule_table import rules_for

TRAINED = [*(source for source, _ in sentence_pairs(300)), "The zorblax sees the lamp."]


def seen_of(trained):
    return SeenText.of(rules_for(sample=trained), trained, trained)


@pytest.fixture(scope="module")
def seen():
    return seen_of(TRAINED)


def chosen(lines, seen):
    return list(best_first(Pool(lines, seen)))


def test_a_frequent_unknown_word_comes_first_and_then_gives_way_to_the_next(seen):
    goat = ["We wash the goat.", "The goat sees my car.", "They take your goat.", "I send a goat now."]
    boat = ["The cook sees the boat.", "My boat is in the garden.", "The driver sells the boat today."]
    known = "They sell the big flower."
    order = chosen([known, *boat, *goat], seen)
    assert order[0] in goat and order[1] in boat and order[-1] == known


def test_of_known_words_a_frequent_phrase_wins():
    seen = seen_of(["a b c d e f", "f e d c b a"])
    order = chosen(["b a d", "c a e", "a b c", "d a b", "f a b", "e d f", "c e d"], seen)
    assert order.index("d a b") < order.index("b a d")


def test_near_repeats_are_chosen_once(seen):
    lines = [f"The old goat sees the {thing} in the garden." for thing in ("lamp", "car", "map")]
    assert len(chosen([*lines, lines[0].upper(), "We wash a goat."], seen)) == 2


@pytest.mark.parametrize("filler", ["Quillfeather", "%(goat)s", "1984", "iGoat", "https://goat.example"])
def test_names_numbers_and_placeholders_teach_nothing(seen, filler):
    frames = "We wash {} today.", "The cook sees {} now.", "They send {} in the street."
    plain = "The driver takes the goat."
    assert chosen([*(frame.format(filler) for frame in frames), plain], seen)[0] == plain


def test_a_capital_marks_no_name_where_nouns_have_one():
    seen = seen_of(
        ["Wir sehen den Hund.", "Wir waschen den Hund.", "Sie sehen das Haus.", "Sie waschen das Haus."]
    )
    assert Pool(["Wir sehen das Boot."], seen).sentences[0].words == ("wir", "sehen", "das", "boot")


def test_a_script_without_spaces_has_words_too():
    seen = seen_of(["我看书。", "我看他。", "他看书。"])
    assert chosen(["他看我。", "我看猫。", "猫看书。"], seen)[-1] == "他看我。"


def test_each_line_that_is_left_out_has_its_reason(seen):
    lines = [
        *("", " \t", "-----", "12 34 56 78 p", "<br/> %s", "Привет, мир!"),
        "the ZORBLAX sees the lamp",
        "word " * 200,
        *(f"We wash {count} goats." for count in (1, 2, 3)),
        *("The goat sees my car.", "They take your goat.", "Xqzk vrmpf jjhk wqx."),
    ]
    pool = Pool(lines, seen)
    assert [sentence.text for sentence in pool.sentences] == ["We wash 1 goats.", *lines[-3:-1]]
    assert pool.left_out == {
        "with hardly any words": 4,
        "translated already": 1,
        "too long to train on": 1,
        "repeated": 2,
        "unlike the source language": 1,
    }
    assert not pool.seems_foreign


def test_a_paragraph_is_cut_into_its_sentences(seen):
    sentences = [source.replace("the", "the  shiny") for source, _ in sentence_pairs(320)[300:]]
    found = [sentence.text for sentence in Pool([" ".join(sentences)], seen).sentences]
    assert len(found) > 10 and set(found) <= set(sentences)


@pytest.mark.parametrize("widths", [(60, 60), (35, 100)])
def test_hard_wrapped_text_gives_whole_sentences(seen, widths):
    sentences = [source.replace("the", "the shiny") for source, _ in sentence_pairs(340)[300:]]
    first, second = map(textwrap.wrap, (" ".join(sentences[:20]), " ".join(sentences[20:])), widths)
    found = [sentence.text for sentence in Pool([*first, "", *second], seen).sentences]
    assert len(found) > 20 and set(found) <= set(sentences)


def test_decomposed_text_is_ranked_alike_and_comes_back_as_written():
    seen = seen_of(["Le café est là.", "Le café est bon.", "Le thé est là."])
    lines = ["Le thé est là.", "Où est le café ?", "Le bébé dort là.", "Un bébé est né."]
    decomposed = [unicodedata.normalize("NFD", line) for line in lines]
    order = [lines.index(line) for line in chosen(lines, seen)]
    assert len(order) == 3 and chosen(decomposed, seen) == [decomposed[number] for number in order]


@settings(max_examples=25)
@given(st.lists(st.text(" \t.%<>{}1aAbé猫\u200c\ufdd0", max_size=12), max_size=8))
def test_any_lines_give_some_of_those_lines_once(seen, lines):
    order = chosen(lines, seen)
    assert len(set(order)) == len(order) and set(order) <= set(lines)


def test_its_file_knows_as_much_and_gives_no_word_away(seen, tmp_path):
    seen.save(tmp_path)
    stored = SeenText.load(tmp_path)
    assert stored == seen and stored.uses("lamp") > 1
    assert b"lamp" not in (tmp_path / SEEN_TEXT).read_bytes()
    assert stored.uses("zorblax") == 0 and stored.spelling.familiarity(["zorblax"]) == 0
    with np.load(tmp_path / SEEN_TEXT) as arrays:
        assert list(arrays["words"][:, 0]) == sorted(seen.words)


def test_a_word_counts_once_however_often_its_sentence_is_given():
    assert seen_of(["A zorblax, 1 zorblax.", "a zorblax 2 zorblax"]).uses("zorblax") == 0
