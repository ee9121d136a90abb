import keras
import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.data.records import TrainingPair, features_of
from reorder_tf.decoding import guidance
from reorder_tf.graph.additions import Additions, Unit
from reorder_tf.graph.memory import near_matches
from reorder_tf.graph.memory.near_matches import NearMatches
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.models.gru import build_for
from reorder_tf.preorder import train_preorderer
from reorder_tf.settings import ModelSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import END

# Word for word, and each word is one piece.
UNITS = [
    Unit("red hats sell", "rote Hüte gehen"),
    Unit("red cats sleep", "rote Katzen ruhen"),
    Unit("no", "nein"),
]
SOURCES, TARGETS = ([f" {word}" for unit in UNITS for word in unit[side].split()] for side in (0, 1))


@pytest.fixture(scope="module")
def codec():
    return Codec.train((rules_for("en"), rules_for("de")), 3 * SOURCES, 3 * TARGETS, 300)


@pytest.fixture(autouse=True)
def word_for_word(monkeypatch):
    def align(sources, _):
        return [[(at, at) for at in range(len(words))] for words in sources]

    monkeypatch.setattr(near_matches, "align", align)


def guide(codec, *texts, enabled=True):
    pairs = (TrainingPair(0, codec.source.words(text), [], [], []) for text in texts)
    source = tf.ragged.constant([features_of(pair, codec)["source"] for pair in pairs]).to_tensor()
    return NearMatches.of(UNITS, codec).guide(source, tf.constant(enabled))


def test_a_word_of_a_match_counts_only_if_the_request_has_its_source(codec):
    pieces, weights, shared = (part[0].numpy() for part in guide(codec, "red hats sleep"))
    words = np.array(codec.target_subwords.surfaces)[pieces[:2, :3]]
    assert words[weights[:2, :3] > 0].tolist() == [" rote", " Hüte", " rote", " ruhen"]
    assert shared[:2].tolist() == [[1, 1, 0, 1], [1, 0, 1, 1]]
    assert not weights[2:].any()
    assert not weights[pieces == END].any()


def test_similarity_is_1_for_the_same_source_and_falls_with_each_change(codec):
    same, longer, other = guide(codec, "red hats sell", "no red hats sell", "red no").weights[:, :, 0].numpy()
    assert same[0] == pytest.approx(1)
    assert same[0] > longer[0] > other.max() > 0
    assert not guide(codec, "red hats sell", enabled=False).weights.numpy().any()


def test_batch_mates_change_nothing(codec):
    alone, (beside, _) = guide(codec, "cats sell").weights[0], guide(codec, "cats sell", "no " * 9).weights
    np.testing.assert_allclose(alone, beside)


def test_the_graph_follows_a_corrected_match_unless_the_memory_is_off(codec, eagerly, monkeypatch):
    for reward in "_PIECE_REWARD", "_CONTEXT_REWARD":  # Far past any opinion of an untrained network.
        monkeypatch.setattr(guidance, reward, 20.0)
    keras.utils.set_random_seed(0)
    network = build_for(codec, ModelSettings(embedding=8, encoder_units=4, attention_units=4))
    additions = Additions(UNITS, [[("red hats sell", "rote Hüte ruhen")]], near_matches=True)
    graph = TranslationGraph(codec, train_preorderer([SOURCES], [[(0, 0)]], passes=1), [network], additions)

    def translation(network_alone):
        answers = graph.best(tf.constant(["red red hats sell"]), 2, 0.0, network_alone)
        return answers["translation"][0].numpy().decode()

    assert translation(network_alone=False).startswith("rote Hüte ruhen")  # A match does not tell it to end.
    assert "Hüte ruhen" not in translation(network_alone=True)
