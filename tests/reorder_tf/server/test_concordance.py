import pytest

from tests.reorder_tf.server.small_corpus import PAIRS, concordance, with_examples


def marked(example, side):
    return [example[side][start:end] for start, end in example[f"{side}_marks"]]


def test_the_pair_one_word_away_comes_first_with_its_difference_marked():
    best = concordance().similar("the DOG sleeps in the boat", 0)[0]
    assert (best["source"], best["target"]) == ("The dog sleeps in the house.", "Der Hund schläft im Haus.")
    assert (marked(best, "source"), marked(best, "target"), best["missing"]) == (
        ["house"],
        ["Haus"],
        ["boat"],
    )
    assert concordance().similar("Quite unlike anything", 0) == concordance().similar("…", 0) == []


def test_it_works_in_the_other_direction():
    (best, *_), (cat, sleeps) = concordance().examples("Katze schläft", 1).values()
    assert (best["source"], best["target"]) == ("Die Katze schläft.", "The cat sleeps.")
    assert (cat["senses"], sleeps["senses"]) == (["cat"], ["sleeps"])


def test_a_gloss_takes_the_dictionary_then_the_corpus_then_a_similar_word():
    terms = [("ice cream", "Eis"), ("ice", "Frost"), ("cat", "Kater"), ("cat", "Mieze")]
    assert concordance(terms=terms).gloss("Cat, <b>dog</b>: 12 gardens! %s Ice cream zzz", 0) == [
        {"word": "Cat", "senses": ["Kater", "Mieze"], "origin": "dictionary"},
        {"word": "dog", "senses": ["Hund"], "origin": "corpus"},
        {"word": "gardens", "senses": ["Garten"], "origin": "corpus", "like": "garden"},
        {"word": "Ice cream", "senses": ["Eis"], "origin": "dictionary"},
        {"word": "zzz", "senses": [], "origin": ""},
    ]


def test_a_words_sentences_come_shortest_first_with_its_translation_marked():
    uses = concordance().uses("„Hund“,", 1)
    assert [use["source"] for use in uses[:2]] == ["Der Hund frisst.", "Der Hund schläft im Haus."]
    assert {(*marked(use, "source"), *marked(use, "target")) for use in uses} == {("Hund", "dog")}
    assert concordance().uses("zzz", 1) == concordance().uses("!", 1) == []


@pytest.mark.parametrize("source", ["🙂  A cafe\u0301 cat", "\u200bA\tcat\u00ad"])
def test_marks_fit_text_that_cleaning_changes(source):
    use = concordance(corrections=[(source, "Eine Katze")]).uses("cat", 0)[0]
    assert use["source"] == source and marked(use, "source")[0].rstrip("\u00ad") == "cat"


def test_a_correction_hides_the_pair_that_it_replaces():
    corrected = concordance(corrections=[("The cat sleeps.", "Der Kater schläft.")])
    found = corrected.similar("The cat sleeps.", 0) + corrected.uses("cat", 0)
    assert {each["target"] for each in found if each["source"] == "The cat sleeps."} == {"Der Kater schläft."}


def test_without_the_flag_no_reply_holds_a_pair(start):
    def replies(server):
        asked = {"model": "en-de", "q": "The cat sleeps here.", "word": ""}
        return "".join(
            reply.text
            for reply in (
                server.post("/page/examples", json=asked),
                server.post("/page/examples", json={**asked, "word": "cat"}),
                server.post("/page/sentences", json={**asked, "q": [asked["q"]]}),
                server.translate(asked["q"], details=True, alternatives=3, examples=True),
                server.get("/frontend/settings"),
            )
        )

    assert "Die Katze schläft." in replies(start(extras=with_examples()))
    hidden = replies(start())
    assert not [text for pair in PAIRS for text in pair if text in hidden]
