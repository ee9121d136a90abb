import math

import numpy as np
import pytest
import tensorflow as tf
from safetensors.numpy import load_file

from reorder_tf.align import align
from reorder_tf.align.symmetrize import guided
from reorder_tf.graph.encoder.corpus import similarities_by, survey, word_vectors
from reorder_tf.graph.encoder.frozen import FrozenEncoder, encoder_for
from reorder_tf.pretrained.encoder import find_encoder, open_encoder
from tests.tiny_encoder import HEADS, POSITIONS, SPECIAL, write_encoder

TOKENS = [*SPECIAL, "кот", "the", "cat", "##s", "Cat", ".", "$", "猫"]
ENGLISH, GERMAN = (
    ["cat", "dog", "house", "tree", "bird", "fish"],
    ["Katze", "Hund", "Haus", "Baum", "Vogel", "Fisch"],
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("bert"), zip(TOKENS), pooling="cls", mixing=0.2)


@pytest.fixture(scope="module")
def encoder(folder):
    return FrozenEncoder(open_encoder(find_encoder(str(folder))), ["Latin", "Han"])


def by_the_book(folder, tokens, layers):
    """One sentence's states, in float, with no padding and no batch."""
    weights = load_file(folder / "model.safetensors")

    def dense(name, values):
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, values):
        standard = (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = list(map(TOKENS.index, ["[CLS]", *tokens, "[SEP]"]))
    word, position, kind = (
        weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
    )
    states = norm("embeddings", word[ids] + position[: len(ids)] + kind[0])
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        parts = (dense(f"{layer}.attention.self.{kind}", states) for kind in ("query", "key", "value"))
        heads = []
        for query, key, value in zip(*(np.split(part, HEADS, 1) for part in parts), strict=True):
            scores = np.exp(query @ key.T / math.sqrt(key.shape[1]))
            heads.append(scores / scores.sum(1, keepdims=True) @ value)
        mixed = dense(f"{layer}.attention.output.dense", np.hstack(heads))
        states = norm(f"{layer}.attention.output", states + mixed)
        wide = dense(f"{layer}.intermediate.dense", states)
        gelu = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        states = norm(f"{layer}.output", states + dense(f"{layer}.output.dense", gelu))
    return states


def test_tokens_keep_their_case_and_those_of_other_scripts_are_unknown(encoder):
    ids, text = encoder.tokenizer(tf.constant(["the\u00a0cat\u200cs.", "", "$Cat猫 кот"]))
    kept = [token for token in TOKENS if token != "кот"]
    assert [kept[number] for number in ids] == ["the", "cat", "##s", ".", "$", "Cat", "猫", "[UNK]"]
    assert text.numpy().tolist() == [0, 0, 0, 0, 2, 2, 2, 2]


def test_a_word_is_the_mean_of_its_tokens_whatever_tags_and_sentences_are_beside_it(encoder, folder):
    states = by_the_book(folder, ["the", "cat", "##s", "."], layers=1)
    expected = [states[1], np.zeros_like(states[0]), states[2:4].mean(0), states[4]]
    found = word_vectors(encoder, [[" Cat"] * 9, [], [" the", " <b>", "cats", "."], ["<br/>"]])
    np.testing.assert_allclose(found[2], expected, atol=0.06)
    assert not found[3].any()


def test_a_sentence_is_its_first_state_through_the_dense_layer(encoder, folder):
    dense = load_file(folder / "2_Dense/model.safetensors")
    expected = np.tanh(
        dense["linear.weight"] @ by_the_book(folder, ["Cat", "."], 2)[0] + dense["linear.bias"]
    )
    found = encoder.sentence_vectors(tf.constant(["the cats the cats", "Cat.", ""]))
    assert found[1].numpy() @ expected / np.linalg.norm(expected) > 0.999


def test_words_past_the_last_position_are_not_read(encoder):
    (vectors,) = word_vectors(encoder, [[" cat"] * 50])
    assert vectors.any(1).tolist() == [True] * (POSITIONS - 2) + [False] * (52 - POSITIONS)


def test_the_aligner_settles_a_tie_and_keeps_the_links_of_an_unread_word():
    aligned = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1]], bool)
    similarity = np.array([[0.8, 0.8, 0.1], [0.8, 0.8, 0.1], [0, 0, 0]])
    assert (guided(np.array([aligned, aligned]), similarity) == aligned).all()


@pytest.fixture(scope="module")
def bilingual(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("bilingual"), zip(ENGLISH, GERMAN, strict=True))


def test_the_command_links_words_that_it_sees_once(cli, write, bilingual):
    source = write("a.en", ["cat dog house", "tree bird fish"])
    target = write("a.de", ["Haus Katze Hund", "Fisch Vogel Baum"])
    ran = cli("align", "--source", source, "--target", target, "--encoder", bilingual)
    assert ran.lines == ["0-1 1-2 2-0", "0-2 1-1 2-0"]


@pytest.mark.parametrize(
    ("sources", "targets", "problem", "parts"),
    [
        (ENGLISH, GERMAN, "", ["reading", "words", "links"]),
        (ENGLISH, list("ᎠᎡᎢᎣᎤᎥ"), "cannot read 100% of the target's words", ["reading"]),
        (list("ᎠᎡᎢᎣᎤᎥ"), ENGLISH, "cannot read 100% of the source's words", []),
        (ENGLISH, GERMAN[::-1], "seems not to know both languages", ["reading"]),
    ],
)
def test_a_survey_says_what_still_applies(bilingual, sources, targets, problem, parts):
    found = survey(find_encoder(str(bilingual)), [([a], [b]) for a, b in zip(sources, targets, strict=True)])
    assert problem in found.problem and bool(problem) == bool(found.problem)
    assert found.use.parts == parts


def test_the_real_minilm_links_words_and_tells_a_translation_from_its_opposite():
    sources = [["The", "dog", "has", "seen", "the", "house"], ["Good", "morning"]]
    targets = [["Der", "Hund", "hat", "das", "Haus", "gesehen"], ["Guten", "Morgen"]]
    use, problem = survey(find_encoder("minilm"), list(zip(sources, targets, strict=True)))
    assert not problem
    links = align(sources, targets, similarities=similarities_by(use))
    assert {(1, 1), (3, 5), (5, 4)} <= set(links[0])
    texts = ["The image was not deleted.", "Das Bild wurde nicht gelöscht.", "Das Bild wurde gelöscht."]
    source, right, opposite = encoder_for(use).sentence_vectors(tf.constant(texts)).numpy()
    assert source @ right > max(0.9, source @ opposite + 0.05)
