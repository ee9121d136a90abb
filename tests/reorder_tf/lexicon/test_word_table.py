from itertools import product

import numpy as np
import pytest

from reorder_tf.lexicon.spelling import Spelling
from reorder_tf.lexicon.word_table import TARGET, ModelOne, WordTable
from reorder_tf.text.rule_table import splitter_for

NOUNS = {"page": "Seite", "file": "Datei", "group": "Gruppe", "message": "Nachricht"}
VERBS = {"Save": "speichern", "Delete": "löschen", "Open": "öffnen", "Send": "senden"}


@pytest.fixture(scope="module")
def table():
    splitter = splitter_for()
    pairs = [
        (f"{verb} {noun} %s!", f"{NOUNS[noun]} %s {VERBS[verb]}!") for verb, noun in product(VERBS, NOUNS)
    ]
    return WordTable.learn([tuple(map(splitter.words, pair)) for pair in pairs], [splitter] * 2)


def test_each_word_is_glossed_both_ways_as_the_corpus_spells_it(table):
    assert table.glosses("file") == [("Datei", 1.0)]
    assert table.glosses("löschen", TARGET) == [("Delete", 1.0)]
    assert table.glosses("%s") == table.glosses("!") == table.glosses("lamp") == []


def test_an_unknown_form_finds_the_known_one(table):
    assert [table.nearest(token) for token in ("page", "messages", "lamp")] == ["page", "message", None]


def test_a_stored_table_is_the_same(table):
    assert WordTable.model_validate_json(table.model_dump_json()).glosses("open") == table.glosses("open")


def test_a_token_lifts_its_translation_and_one_that_the_pairs_lack_says_nothing():
    pairs = [(np.array(ids), np.array(ids)) for ids in ([0, 1], [1, 2], [0, 2])]
    lifts = ModelOne(pairs).lifts(np.array([2, 2, 2, 1]), np.array([2, 2, 2, 1]))
    assert lifts[:3].argmax(1).tolist() == [0, 1, 2]
    assert np.ptp(lifts[3, :3]) < 1e-6


def test_familiarity_is_the_share_of_known_runs_of_letters():
    spelling = Spelling.of(["The table"])
    assert spelling.familiar(["cable"]) == [False, False, True, True]
    assert spelling.fits(["tablet"], held_out=["stable"])
    assert not spelling.fits(["Tisch"], held_out=["stable"])
