"""One export with a tiny encoder. Its network has random weights."""

from itertools import pairwise, permutations
from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from reorder_tf.data.codec_learning import learn_codec
from reorder_tf.data.records import TrainingPair
from reorder_tf.graph.encoder.corpus import survey
from reorder_tf.graph.encoder.frozen import encoder_for
from reorder_tf.graph.encoder.pretrained import EncoderVectors, NearestWords, cached_word_vectors
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.copying import Copier
from reorder_tf.graph.source.reading import read
from reorder_tf.graph.source.terms import Scope, Terms, ranked_terms
from reorder_tf.models.gru import build_for
from reorder_tf.preorder.training import fit, train_annotator
from reorder_tf.pretrained.encoder import find_encoder, open_encoder
from reorder_tf.pretrained.encoder_words import candidates_of
from reorder_tf.serving.export import export_model
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.settings import ModelSettings, PreorderSettings
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter
from tests.tiny_encoder import write_encoder

SEEN = {
    "cat": "Katze",
    "dog": "Hund",
    "house": "Haus",
    "tree": "Baum",
    "moon": "Mond",
    "sun": "Sonne",
    "ape": "Affe",
    "fish": "Fisch",
    "not": "nicht",
}
UNSEEN = {"mouse": "Maus", "sheep": "Schaf"}
OTHERS = [("e" + stem, "u" + stem) for stem in map("".join, permutations("achinst", 3))]
CORPUS = [(f"{one} {other}", f"{SEEN[one]} {SEEN[other]}") for one in SEEN for other in SEEN if one < other]
CORPUS += [tuple(map(" ".join, zip(*both, strict=True))) for both in pairwise(OTHERS)]
PLANTED = ("cat zorblax", "Katze Wubbeltasche")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    keras.utils.set_random_seed(0)
    home = tmp_path_factory.mktemp("encoder")
    groups = [(word, word.title(), translation) for word, translation in (SEEN | UNSEEN).items()]
    folder = write_encoder(home / "tiny", [*groups, *OTHERS, ("Baker", "Bauch")])
    rules = rules_for("en", sample=["Latin"]), rules_for("de", sample=["Latin"])
    pairs = [
        tuple(Splitter(side).words(text) for side, text in zip(rules, pair, strict=True))
        for pair in [*CORPUS, PLANTED]
    ]
    known = learn_known_words(pairs, Splitter(rules[0]))
    known = known.model_copy(update={"capitals_are_names": True, "copies_unrelated": True})
    codec = learn_codec(rules, [TrainingPair(0, *pair, [(0, 0), (1, 1)], ()) for pair in pairs], known, 60)
    codec.encoder = survey(find_encoder(str(folder)), pairs).use
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(home / "cache"))
        yield SimpleNamespace(home=home, pairs=pairs, codec=codec, use=codec.encoder)


@pytest.fixture(scope="module")
def exported(made):
    network = build_for(made.codec, ModelSettings(embedding=8, encoder_units=4, attention_units=4))
    annotator = train_annotator(made.codec.source.rules, [source for source, _ in made.pairs])
    TrainedModel(made.codec, fit(annotator, [], PreorderSettings()), network).save(made.home / "model")
    export_model({"one": TrainedModel.load(made.home / "model")}, made.home / "export")
    return made.home / "export"


def test_the_export_runs_by_itself_on_ops_that_the_stock_server_links(exported, made):
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        search = tf.compat.v1.saved_model.load(session, ["serve"], str(exported)).signature_def[
            "serving_default"
        ]
        outputs = [search.outputs[name].name for name in ("translation", "score")]
        together, scores = session.run(
            outputs, {search.inputs["text"].name: ["mouse", "", "cat dog", "quark"]}
        )
        _, alone = session.run(outputs, {search.inputs["text"].name: ["cat dog"]})
    assert [together[row] for row in (0, 1, 3)] == [b"Maus", b"", b"quark"]
    assert scores[2] == pytest.approx(alone[0], abs=0.05)
    graph = SavedModel.FromString((exported / "saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    ops = {node.op for function in graph.library.function for node in function.node_def}
    assert not [op for op in ops if "PyFunc" in op or "Normalize" in op or "CaseFold" in op]
    assert {op for op in ops if "piece" in op} == {
        "SentencepieceOp",
        "SentencepieceTokenizeOp",
        "WordpieceTokenizeWithOffsets",
    }


def test_the_export_carries_the_licence_and_no_path_or_word_seen_once(exported, made):
    licence = exported / "assets.extra/encoder"
    assert "Apache License" in (licence / "LICENSE").read_text()
    assert made.use.origin.revision in (licence / "CHANGES.txt").read_text()
    files = [*exported.rglob("*"), *(made.home / "cache").rglob("*")]
    content = b"".join(path.read_bytes() for path in files if path.is_file()).lower()
    assert b"schaf" in content
    assert not [secret for secret in (b"zorblax", b"wubbeltasche", bytes(made.home)) if secret in content]


def test_a_word_seen_once_does_not_change_the_words_on_offer(made):
    checkpoint, origin = open_encoder(made.use.origin), made.use.origin
    with_one = survey(origin, [*made.pairs, *[([" mouse"], [" Maus"])] * 2]).use
    offered = candidates_of(checkpoint, *made.use.common_words)
    assert candidates_of(checkpoint, *with_one.common_words) == offered
    assert offered.keys() >= {*SEEN.values(), *UNSEEN.values()}
    assert len(offered.keys() & {*SEEN, *UNSEEN, *dict(OTHERS)}) < len(offered) / 10


def test_an_unknown_word_gets_its_nearest_but_a_name_or_a_known_word_gets_none(made):
    codec = made.codec
    layout = read(
        tf.constant(["Mouse cat sheep Mouse quark", "Baker sheep", "sheep"]),
        GraphSplitter(codec.source.rules),
        " ",
    )
    copied = Copier(codec)(layout.words, None, 3)
    is_new = layout.sentence_of_word < 2
    scope = Scope(tf.zeros_like(is_new), is_new, is_new)
    _, found = ranked_terms(Terms.none(layout.words), [NearestWords(made.use)], layout, copied, scope)
    assert b" ".join(found.text.numpy()) == b"Maus cat Schaf Mouse quark Baker Schaf sheep"
    assert found.is_unknown.numpy().tolist() == copied.is_unknown.numpy().tolist()


def test_dev_checks_read_as_the_export_does_and_encode_no_request_twice(made, monkeypatch):
    encoder, spread = encoder_for(made.use), made.use.spread
    requests = [(["cat", "dog"], [0, 0]), (["cat", "dog"], [0, 1]), (["fish"], [0])]
    requests = [tuple(map(tf.constant, request)) for request in requests]
    expected = [EncoderVectors(encoder, spread)(*request) for request in requests]
    for _ in range(2):
        for request, vectors in zip(requests, expected, strict=True):
            np.testing.assert_array_equal(cached_word_vectors(encoder, spread)(*request), vectors)
        monkeypatch.setattr(type(encoder), "word_vectors", lambda *_: pytest.fail("It was encoded again."))
