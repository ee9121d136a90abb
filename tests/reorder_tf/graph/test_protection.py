"""What holds for any weights."""

import random
import re
from collections import Counter

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.beam_search import Hypotheses
from reorder_tf.graph.target.writing import Surroundings, Writer
from reorder_tf.text.spans import VALUE
from reorder_tf.text.subwords import COPY_GLUED, END

VALUES = [
    *("%s", "%d", "%.1f", "{}", "%(n)s", "%1$s", "{name}", "{{ a.b }}", "${X}", "&amp;", "<img src='a b'/>"),
    *("https://a.example/a_(b)", "josé@a.example", "app.py", "1️⃣", "北京大学", "#12-ab", "Zorbex"),
]
SPAN = re.compile("|".join(map(re.escape, VALUES)) + "|</?[biu]>")


def phrase(draw, depth):
    parts = []
    for _ in range(draw.randint(1, 3)):
        tag, kind = draw.choice("biu"), draw.random()
        if kind < 0.3 and depth:
            parts.append(f"<{tag}>{phrase(draw, depth - 1)}</{tag}>")
        else:
            parts.append(f"{draw.choice(('the', 'page', 'open,'))} {draw.choice(VALUES)}")
    return " ".join(parts)


def spans_with_their_tags(text):
    found, around = Counter(), []
    for span in SPAN.findall(text):
        found[(*around, span)] += 1
        if re.fullmatch("<[biu]>", span):
            around.append(span)
        elif span.startswith("</"):
            assert around.pop() == span.replace("/", "")
    return found


@pytest.mark.parametrize("seed", range(4))
def test_spans_come_out_once_nested_and_in_order_and_none_is_invented(untrained, seed):
    draw, noise = random.Random(seed), np.random.default_rng(seed)
    for weight in untrained.network.trainable_weights:
        weight.assign(noise.normal(size=weight.shape) * (0.3, 1, 3, 1)[seed])
    sources = [f"Save {phrase(draw, 2)}" for _ in range(25)]
    answers = untrained(*sources, beam=3, n_best=2)
    assert not any("left as it is" in answer["warnings"] for answer in answers)
    for source, answer in zip(sources, answers, strict=True):
        for output in answer["translations"]:
            assert spans_with_their_tags(output) == spans_with_their_tags(source)
            assert re.findall(r"%[sd.]|\{\}", output) == re.findall(r"%[sd.]|\{\}", source)
            signs = "[%$]" if re.search("[%${]", source) else r"%[\w(%]|\$[a-zA-Z_]"
            assert not re.search(rf"{signs}|[{{}}<>]|&\w+;", SPAN.sub(" ", output))


@pytest.mark.parametrize(
    ("pieces", "in_template", "written"),
    [
        (["5", "%", "."], False, "5%."),
        (["$", "5"], False, "$5"),
        (["5", "%", "s"], False, "5% s"),
        (["$", "a", "%", "%"], False, "$ a% %"),
        (["5", "%", "."], True, "5."),
    ],
)
def test_the_network_may_write_a_sign_that_forms_no_placeholder(untrained, pieces, in_template, written):
    writer = Writer(untrained.codec)
    ids = tf.constant([[[*map(writer.surfaces.index, pieces), END]]])
    assert not writer.vocabulary.banned[ids[0, 0, :-1]].any()
    no, text = tf.constant([[False]]), tf.constant([[""]])
    source = Surroundings(text, text, no, no, no, no, tf.constant([[in_template]]), no, no, no, text)
    spelled, _ = writer.spell(Hypotheses(ids, 0 * ids, *[None] * 5), source)
    assert b"".join(spelled[0, 0].numpy()).decode() == written


@pytest.mark.parametrize(
    ("is_spaced", "is_number", "gap"), [(True, False, " "), (False, False, ""), (True, True, "")]
)
def test_a_copied_word_keeps_its_space_after_a_full_stop_unless_it_is_a_number(
    untrained, is_spaced, is_number, gap
):
    writer = Writer(untrained.codec)
    ids = tf.constant([[[writer.surfaces.index("."), COPY_GLUED, END]]])
    no, text = tf.constant([[False]]), tf.constant([["Zorbex"]])
    spaced, number, mark = (tf.constant([[value]]) for value in (is_spaced, is_number, VALUE))
    source = Surroundings(text, text, spaced, no, no, number, no, no, no, no, mark)
    spelled, _ = writer.spell(Hypotheses(ids, 0 * ids, *[None] * 5), source)
    assert b"".join(spelled[0, 0].numpy()).decode() == f".{gap}{VALUE}"


def test_tags_that_do_not_pair_up_in_a_sentence_keep_their_order(untrained):
    (answer,) = untrained("the </b> page <i> the. Open </i> the <u> page")
    assert SPAN.findall(answer["translation"]) == ["</b>", "<i>", "</i>", "<u>"]


@pytest.mark.parametrize("row", ["42", " \t", "%(a)s: %(b)s\n", "<p>…</p>", "1. 2. 3.", "😀", "a_b\u200f"])
def test_a_row_with_nothing_to_translate_comes_back_as_it_is(untrained, row):
    (answer,) = untrained(row)
    assert (answer["translation"], answer["warnings"], answer["confidence"]) == (row, "", 1)


def test_white_space_and_line_breaks_are_kept(untrained):
    wrapped = "Save the page and open the file and\n  save the page"
    (answer,) = untrained(f" \tOpen the page.\r\n\r\n<li>the page</li>\n{wrapped}\n")
    assert re.fullmatch(r" \t[^\n]+\r\n\r\n<li>[^\n]+</li>\n[^\n]+\n  [^\n]*\n", answer["translation"])


@pytest.mark.parametrize(
    ("given", "written"),
    [
        *(
            ("1,234.5", "1.234,5"),
            ("-0.5%", "-0,5%"),
            (".5", "0,5"),
            ("$1,200", "$1.200"),
            ("1.5-2.5", "1,5-2,5"),
        ),
        *((same, same) for same in ("-5", "2½", "10 000", "50 %", "10.0.0.1", "12:30", "1.2.2024")),
        ("۱۲", "12"),
    ],
)
def test_numbers_keep_their_value_in_the_targets_form(untrained, given, written):
    (answer,) = untrained(f"open the {given} page")
    assert re.search(rf"(?<!\d){re.escape(written)}(?!\d)", answer["translation"])


def test_a_version_is_no_decimal_fraction(untrained):
    assert "3.11" in untrained("open the Zorbex 3.11 page")[0]["translation"]


def test_a_sentence_in_capitals_comes_out_like_the_plain_one_in_capitals(untrained):
    plain, shouted = (
        answer["translation"] for answer in untrained("Open the {name} page", "OPEN THE {name} PAGE")
    )
    assert shouted == plain.upper().replace("{NAME}", "{name}")


def test_batch_mates_and_longer_lists_change_no_translation(untrained):
    texts = ["open the page", "the <b>file</b> %s for the page, now", "page"]
    together = [answer["translation"] for answer in untrained(*texts, beam=4)]
    assert [untrained(text, beam=4)[0]["translation"] for text in texts] == together
    assert [answer["translation"] for answer in untrained(*texts, beam=4, n_best=4)] == together
