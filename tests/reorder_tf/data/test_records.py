import pytest

from reorder_tf.data.augmentation import augmented
from reorder_tf.data.records import TrainingPair, features_of
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import CLOSE_TAG, COPY_GLUED, COPY_SPACED, END, OPEN_TAG


@pytest.fixture(scope="module")
def codec():
    rules = rules_for("en", sample=["Latin"]), rules_for("ru", sample=["да"])
    return Codec.train(rules, [" see", " it"] * 9, [" вот", " оно"] * 9, 100)


def pair_of(codec, source, target, links, number=0):
    words = codec.source.words(source)
    return TrainingPair(number, words, codec.target.words(target), links, [range(len(words))])


def test_spans_become_linked_placeholders_and_a_tag_hands_on_its_space(codec):
    features = features_of(pair_of(codec, "<b>see</b> 1.5 %s", "%s (1,5) <b>вот</b>", [(1, 5)]), codec)
    (see,), (here,) = codec.source_pieces(" see"), codec.target_subwords.encode(" вот")
    assert features["source"] == [OPEN_TAG, see, CLOSE_TAG, COPY_SPACED, COPY_SPACED, END]
    assert features["target"][0] == COPY_SPACED
    assert features["target"][-4:] == [OPEN_TAG, here, CLOSE_TAG, END]
    links = dict(zip(features["link_sources"], features["link_targets"], strict=True))
    assert [features["target"][links[at]] for at in range(5)] == [
        OPEN_TAG,
        here,
        CLOSE_TAG,
        COPY_GLUED,
        COPY_SPACED,
    ]


def test_a_foreign_run_stands_for_all_of_its_words_in_the_target(codec):
    assert features_of(pair_of(codec, "вот оно", "вот оно", []), codec)["target"] == [COPY_SPACED, END]


def test_augmentation_puts_the_same_placeholders_and_tags_on_both_sides(codec):
    forms = [augmented(pair_of(codec, "see it", "оно вот", [(0, 1), (1, 0)], n), codec) for n in range(30)]
    marks = [
        [[piece for piece in form[side] if END < piece <= CLOSE_TAG] for side in ("source", "target")]
        for form in forms
    ]
    assert all(source and source == target for source, target in marks)
    assert {source[0] for source, _ in marks} == {COPY_SPACED, OPEN_TAG}
    assert all(sorted(form["orders"]) == list(range(len(form["source"]))) for form in forms)


def test_a_corpus_tells_which_words_it_keeps_and_whether_capitals_mark_names(codec):
    def learnt(*pairs):
        return learn_known_words([(source.split(), target.split()) for source, target in pairs], codec.source)

    english = learnt(("we all use the old and the new PDF", "wir nutzen PDF"))
    assert (english.kept, english.capitals_are_names) == (("pdf",), True)
    assert not learnt(("der Hund sieht die Katze", "the dog sees the cat")).capitals_are_names
