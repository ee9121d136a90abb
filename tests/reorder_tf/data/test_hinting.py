import pytest

from reorder_tf.data.hinting import Hinter
from reorder_tf.data.records import Hint, TrainingPair, features_of
from reorder_tf.text.codec import Codec
from reorder_tf.text.inflection import Inflections
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import END, FACTOR, HINTED, OPTIONAL, REQUIRED

CORPUS = [("open books", "книги открой"), ("open book", "книга открой"), ("open maps", "карты открой")]


@pytest.fixture(scope="module")
def codec():
    rules = rules_for("en", sample=["Latin"]), rules_for("ru", sample=["да"])
    sides = ([" " + word for text in side for word in text.split()] * 9 for side in zip(*CORPUS, strict=True))
    return Codec.train(rules, *sides, 100)


def pair_of(codec, source, target, number=0):
    words = codec.source.words(source), codec.target.words(target)
    return TrainingPair(number, *words, [(0, 1), (1, 0)], [[1, 0]])


def spelled(codec, pieces):
    return "".join(codec.target_subwords.surfaces[piece % FACTOR] for piece in pieces)


def test_a_hint_follows_its_word_moves_with_it_and_takes_over_its_link(codec):
    hint = Hint(range(1, 2), range(1), "книга", is_required=True)
    features = features_of(pair_of(codec, *CORPUS[0]), codec, hints=[hint])
    (verb,), (noun,) = codec.source_pieces(" open"), codec.source_pieces(" books")
    (given,) = codec.target_subwords.encode(" книга")
    assert features["source"] == [verb, HINTED + noun, REQUIRED + given, END]
    assert features["orders"] == [1, 2, 0, 3]
    assert sorted(zip(features["link_sources"], features["link_targets"], strict=True)) == [(0, 1), (2, 0)]


def test_required_hints_always_fit_in_some_form_and_optional_ones_may_mislead(codec):
    pairs = [pair_of(codec, *CORPUS[number % 3], number) for number in range(150)]
    hinter = Hinter(pairs, codec, Inflections(target_endings=("а", "и", "ы")))
    outcomes = {REQUIRED: set(), OPTIONAL: set()}
    for form in map(hinter.hinted, pairs):
        target = spelled(codec, form["target"])
        for factor, seen in outcomes.items():
            for hint in spelled(
                codec, [piece for piece in form["source"] if piece - piece % FACTOR == factor]
            ).split():
                seen.add(
                    "as given" if hint in target else "inflected" if hint[:4] in target else "passed over"
                )
    assert outcomes[REQUIRED] == {"as given", "inflected"}
    assert outcomes[OPTIONAL] == {"as given", "inflected", "passed over"}


def test_a_dictionarys_entry_takes_the_place_of_a_rare_word_on_both_sides(codec):
    common = [pair_of(codec, *CORPUS[1], number) for number in range(20)]
    rare = [pair_of(codec, "open pans", "книги открой", number) for number in range(20, 30)]
    entries = [([" pens"], [" кара", " тока"]), ([" mens"], [" юг"]), ([" book"], [" ток"])]
    hinter = Hinter([*common, *rare], codec, Inflections(), entries)
    assert not any("ток" in spelled(codec, hinter.hinted(pair)["target"]) for pair in common)
    word = [HINTED + piece for piece in codec.source_pieces(" pens")]
    hint = [REQUIRED + piece for piece in codec.target_subwords.encode(" кара тока")]
    taught = [form for form in map(hinter.hinted, rare) if form["source"][-1 - len(hint) : -1] == hint]
    assert 3 <= len(taught) < len(rare)
    for form in taught:
        assert form["source"][-1 - len(word + hint) : -1] == word + hint
        assert spelled(codec, form["target"]) == " кара тока открой"
