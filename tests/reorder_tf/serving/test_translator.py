import random
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf import InputError
from reorder_tf.data.records import TrainingPair, features_of
from reorder_tf.text.rules import joined
from reorder_tf.text.subwords import END, START

SENTENCE, PERSIAN = "The old doctor buys the red hat.", "دکتر پیر کلاه قرمز را می\u200cخرد."


@pytest.fixture
def sources(demo):
    return [source for source, _ in demo.test_pairs[:40]]


def test_output_is_spaced_and_joined_as_people_write(translator):
    assert translator.translate([SENTENCE], memory=False) == [PERSIAN]


def test_a_paragraph_is_translated_sentence_by_sentence(translator, sources):
    assert translator.translate([" ".join(sources[:3])]) == [" ".join(translator.translate(sources[:3]))]


def test_batch_mates_and_their_order_change_nothing(translator, sources):
    draw = random.Random(0)
    texts = sources + [" ".join(draw.sample(source.lower().split(), 4)) for source in sources]
    together = translator.translate(texts)
    assert translator.translate(texts[::-1]) == together[::-1]
    assert [translator.translate([text])[0] for text in texts] == together


def test_threads_get_the_same_answers(translator, sources):
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(translator.translate, [[source] for source in sources]))
    assert answers == [[translation] for translation in translator.translate(sources)]


def test_the_order_is_that_of_the_offline_btg(translator, trained, sources):
    for source, answer in zip(sources, translator.search(sources), strict=True):
        order = trained.preorderer.order(trained.codec.source.words(source))
        assert answer["order"] == " ".join(map(str, order))


def test_links_follow_attention(translator):
    (answer,) = translator.search([SENTENCE], memory=False)
    assert answer["words"] == "The old doctor buys the red hat ."
    assert {"2-0", "1-1", "6-2", "5-3"} <= set(answer["links"].split())


def greedy(trained, source):
    """The translation, and the mean log probability of its pieces."""
    words = trained.codec.source.words(source)
    features = features_of(TrainingPair(1, words, [], [], [trained.preorderer.order(words)]), trained.codec)
    inputs = {"source": tf.constant([features["source"]]), "order": tf.constant([features["orders"]])}
    pieces, log_probs = [START], []
    while pieces[-1] != END:
        logits = trained.network({**inputs, "previous": tf.constant([pieces])})["logits"][0, -1]
        pieces.append(int(np.argmax(logits)))
        log_probs.append(np.max(tf.nn.log_softmax(logits)))
    return joined(trained.codec.target_subwords.surfaces[piece] for piece in pieces), np.mean(log_probs)


def test_beam_one_is_greedy_and_its_score_is_the_teacher_forced_one(translator, trained):
    """Unless the check finds a word missing, which it does not in a right translation."""
    (answer,) = translator.search([SENTENCE], beam=1, memory=False)
    translation, score = greedy(trained, SENTENCE)
    assert (answer["translation"], answer["score"]) == (translation, pytest.approx(score, abs=1e-5))


def test_stopping_early_loses_no_better_translation(translator, sources):
    texts = [" ".join(source.split()[::-1]) for source in sources]
    # With as many wanted as the beam holds, every hypothesis runs to its end.
    whole = translator.search(texts, beam=5, n_best=5)
    assert translator.translate(texts, beam=5) == [answer["translation"] for answer in whole]


def test_n_best_opens_with_the_best(translator):
    (answer,) = translator.search([SENTENCE], n_best=3, memory=False)
    assert answer["translations"][0] == PERSIAN
    assert len(set(answer["translations"])) == 3
    assert answer["score"] == answer["scores"][0] > max(answer["scores"][1:])


def test_odd_rows_get_one_answer_each_and_spoil_nothing(translator):
    long = "we buy the hat " * 500
    odd = ["", " \t", "?!...", "😀", "<s> </s> <unk>", "\0", long, b"\xff\xfe", "a" * 100_001]
    answers = translator.search([row for text in odd for row in (text, SENTENCE)])
    assert [answer["translation"] for answer in answers[1::2]] == [PERSIAN] * len(odd)
    statuses = [answer["status"] for answer in answers[::2]]
    assert statuses == ["ok"] * 7 + ["invalid UTF-8", "longer than 100,000 bytes"]
    assert [answer["translation"] for answer in answers[:8:2]] == odd[:4]
    assert "😀" in answers[6]["translation"]
    assert len(answers[12]["order"].split()) == 2000
    assert answers[8]["translation"] == "<s> </s> <unk>"
    assert not any(mark in answer["translation"] for answer in answers for mark in ("⁇", "\ufffc"))


def test_translate_raises_on_a_refused_text(translator):
    with pytest.raises(InputError, match="Text 0 was refused: beam must be"):
        translator.translate([SENTENCE], beam=99)


@pytest.mark.parametrize(
    ("given", "copied"),
    [("4096", "۴۰۹۶"), *((word, word) for word in ("https://a.example/B?c=1", "me@a.example", "Москва"))],
)
def test_numbers_addresses_and_foreign_words_are_copied(translator, given, copied):
    assert copied in translator.translate([f"We bought {given} books."])[0].split()


def test_translate_raises_on_what_is_no_text(translator):
    with pytest.raises(InputError, match="Text 1 is None"):
        translator.translate([SENTENCE, None])


def test_a_request_past_its_limit_is_refused_but_python_sends_several(translator):
    outputs = translator._signatures["serving_default"](text=[" " * 100_000] * 10 + ["a"])
    assert outputs["status"].tolist() == [b"ok"] * 10 + [b"past the 1,000,000 bytes of one request"]
    assert translator.translate([" " * 90_000] * 12) == [" " * 90_000] * 12


@pytest.mark.parametrize(("n_best", "fitting"), [(4, 2), (16, 1)])
def test_longer_lists_leave_room_for_fewer_bytes(translator, n_best, fitting):
    rows = [" " * 100_000] * 3
    search = translator._signatures["search"]
    outputs = search(text=rows, beam=[16] * 3, length_penalty=[1.0] * 3, n_best=[1, 1, n_best])
    refusal = b"past the 1,000,000 bytes of one request, each counted n_best times"
    assert outputs["status"].tolist() == [b"ok"] * fitting + [refusal] * (3 - fitting)
    answers = translator.search([" " * 100_001, *rows], n_best=n_best)
    assert [answer["status"] for answer in answers] == ["longer than 100,000 bytes", "ok", "ok", "ok"]


def test_tags_and_names_are_placed_though_the_corpus_has_none(translator):
    """That each comes out once is guaranteed. Where it stands is learnt, and so is a matter of rates."""
    colours = "red", "white", "green"
    people = {"doctor": "دکتر", "nurse": "پرستار", "farmer": "کشاورز", "teacher": "معلم"}
    at_the_object, placed = [], []
    for person, colour, thing in product(people, colours, ("hat", "book", "lamp", "bag")):
        tagged, named = translator.translate(
            [f"The {person} buys the <b>{colour}</b> {thing}.", f"The {person} sells {thing.title()}ozor."]
        )
        assert re.findall("</?b>", tagged) == ["<b>", "</b>"]
        assert named.count(f"{thing.title()}ozor") == 1
        before, _, after = re.split("</?b>", tagged)
        at_the_object.append(people[person] in before and "خرد" in after)
        placed.append(named.split()[:2] == [people[person], f"{thing.title()}ozor"])
    assert np.mean(at_the_object) > 0.5
    assert np.mean(placed) > 0.5


def test_capitals_change_no_translation(translator):
    assert translator.translate([SENTENCE.upper()], memory=False) == [PERSIAN]


def test_quality_estimates_tell_sure_from_unsure(translator):
    sure, unknown, odd = translator.search(
        [
            SENTENCE,
            "The doctor buys the zeppelin.",
            "The old young tired doctor nurse buys the red green hat lamp map.",
        ],
        memory=False,
    )
    assert (sure["warnings"], sure["origin"]) == ("", "network")
    assert unknown["warnings"].startswith("unknown word: zeppelin")
    assert "zeppelin" in unknown["translation"]
    assert "untranslated word" in odd["warnings"]
    assert odd["confidence"] < 0.9 < sure["confidence"] <= 1


def test_a_repeated_word_does_not_run_away(translator):
    assert translator.translate(["hat " * 6])[0].count("کلاه") <= 10
