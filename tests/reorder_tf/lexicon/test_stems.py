from collections import Counter

import pytest

from reorder_tf.lexicon.stems import learn_inflections

NOUNS = {"book": "knig", "map": "kart", "school": "shkol", "lamp": "lamp", "street": "ulic"}


@pytest.fixture(scope="module")
def inflections():
    linked = [pair for noun, stem in NOUNS.items() for pair in ((noun, stem + "a"), (noun + "s", stem + "y"))]
    return learn_inflections(Counter([*linked, *[("new", "svezhij"), ("news", "izvestija")] * 3]))


def test_a_word_outside_the_corpus_takes_the_corpus_s_endings(inflections):
    assert inflections.forms("cart") == ["carts"]


def test_a_word_that_the_corpus_translates_otherwise_is_no_form(inflections):
    assert inflections.forms("new") == []


@pytest.mark.parametrize(
    ("term", "stem"),
    [("korzina", "korzin"), ("novaja Korzina", "novaja Korzin"), ("dom", "dom"), ("era", "era")],
)
def test_a_stem_lacks_only_an_ending_that_gives_way(inflections, term, stem):
    assert inflections.stem(term) == stem


def test_a_rarer_change_makes_no_form_where_the_translation_loses_its_stem():
    plurals = [
        pair for noun, stem in NOUNS.items() for pair in ((noun, stem + "a"), (noun + "s", stem + "y"))
    ]
    verbs = {"open": "otkry", "load": "zagruz", "lock": "zaper"}
    pasts = [pair for verb, stem in verbs.items() for pair in ((verb, stem + "t"), (verb + "ed", stem + "l"))]
    found = learn_inflections(Counter([*plurals, *pasts, ("booked", "zaknigan")] * 2))
    assert "booked" in found.forms("book")
    found = learn_inflections(Counter([*plurals, *pasts, ("booked", "zakniv")] * 2))
    assert found.forms("book") == ["books"]
