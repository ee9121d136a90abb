import keras
import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.layers import ByteDropout, HoistedGRU, Reading
from reorder_tf.layers.basic import normalized
from reorder_tf.models import build_model
from reorder_tf.models.ensemble import Ensemble
from reorder_tf.models.gru import BIAS, build_for
from reorder_tf.models.network import SourceInputs, reads_order
from reorder_tf.settings import ModelSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.inflection import Inflections
from reorder_tf.text.piece_table import learn_piece_table
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import HINTED, OPTIONAL, REQUIRED
from reorder_tf.training.losses import alignment_losses, piece_losses

SMALL = {"embedding": 8, "encoder_units": 4, "decoder_units": 8, "attention_units": 8}
ALONE = {"source": [[7, 8, 9, 3]], "order": [[2, 0, 1, 3]], "previous": [[2, 10, 11]]}


def logits(model, inputs):
    return model({name: tf.constant(ids) for name, ids in inputs.items()})["logits"].numpy()


@pytest.mark.parametrize(
    "settings",
    [{"variant": "baseline"}, {"variant": "ri"}, {}, {"join": "by_step", "decoder": "paper"}],
    ids=str,
)
def test_padding_and_batch_mates_change_nothing(settings):
    model = build_model(20, 20, **SMALL, **settings)
    together = {
        "source": [[7, 8, 9, 3, 0, 0], [9, 9, 12, 13, 14, 3]],
        "order": [[2, 0, 1, 3, 0, 0], [4, 3, 2, 1, 0, 5]],
        "previous": [[2, 10, 11, 0], [2, 7, 8, 9]],
    }
    np.testing.assert_allclose(logits(model, together)[:1, :3], logits(model, ALONE), atol=1e-5)


@pytest.mark.parametrize(
    ("variant", "reads"), [("baseline", False), ("rpl", False), ("ri", True), ("rl", True)]
)
def test_only_reordering_variants_read_the_order(variant, reads):
    model = build_model(20, 20, variant=variant, **SMALL)
    assert np.allclose(logits(model, ALONE), logits(model, {**ALONE, "order": [[0, 1, 2, 3]]})) != reads


def copying_model(target=" bca", inflections=None):
    """By default both sides share an alphabet. The table translates piece 9 as piece 11."""
    rules = rules_for("en")
    codec = Codec.train((rules, rules), [" abc", " cab"], [target], 20)
    codec.inflections = inflections
    pair = {"source": [9], "target": [11], "link_sources": [0], "link_targets": [0]}
    codec.table = learn_piece_table([pair], codec.source_subwords, codec.target_subwords)
    return build_for(codec, ModelSettings(**SMALL))


def model_and_inputs(kind):
    if kind in ("stacked", "paper"):
        return build_model(20, 20, decoder=kind, join="by_step", **SMALL), ALONE
    if kind == "copying":
        return copying_model(), ALONE
    model = copying_model(" где" if "two alphabets" in kind else " bca", Inflections())
    return model, {**ALONE, "source": [[HINTED + 9, REQUIRED + 10, 9, 3]]}


KINDS = ["stacked", "paper", "copying", "hinted", "hinted, in two alphabets"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_answers_alike(kind, tmp_path):
    model, inputs = model_and_inputs(kind)
    model.save(tmp_path / "m.keras")
    np.testing.assert_array_equal(
        logits(keras.saving.load_model(tmp_path / "m.keras"), inputs), logits(model, inputs)
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_frozen", [False, True])
def test_stepping_equals_teacher_forcing(kind, is_frozen):
    model, inputs = model_and_inputs(kind)
    ensemble, source = Ensemble([model], is_frozen), tf.constant(inputs["source"])
    encoded, states = ensemble.start(SourceInputs(source, tf.constant(ALONE["order"])))
    for piece, forced in zip(ALONE["previous"][0], tf.nn.log_softmax(logits(model, inputs))[0], strict=True):
        stepped, _, states = ensemble.step(tf.constant([piece]), states, encoded, tf.constant([0]))
        np.testing.assert_allclose(stepped[0], forced, atol=1e-5)


def test_an_attended_piece_raises_its_copy_and_its_translation():
    bias = copying_model().get_layer(BIAS)
    size, attention = bias.vocabulary, tf.constant([[[1.0, 0.0]]])
    raised = bias(tf.zeros((1, 1, size)), tf.zeros((1, 1, 8)), attention, tf.constant([[9, 10]]))
    assert np.flatnonzero(raised).tolist() == [9, 11]


@pytest.mark.parametrize("factor", [REQUIRED, OPTIONAL])
def test_a_hint_raises_its_own_piece_most_and_its_word_raises_nothing(factor):
    bias = copying_model(inflections=Inflections()).get_layer(BIAS)
    source, attention = tf.constant([[HINTED + 9, factor + 10]]), tf.eye(2)[None]
    on_word, on_hint = bias(tf.zeros((1, 2, bias.hint_pieces)), tf.zeros((1, 2, 8)), attention, source)[0]
    assert not np.any(on_word)
    assert np.argmax(on_hint) == 10


def test_our_normalisation_and_its_gradient_equal_those_of_keras():
    inputs, layer = tf.random.stateless_normal((2, 3, 5), (0, 0)), keras.layers.LayerNormalization()
    layer.build(inputs.shape)
    layer.set_weights(np.random.default_rng(0).normal(size=(2, 5)))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(inputs)
        ours, theirs = tf.sin(normalized(layer, inputs, training=True)), tf.sin(layer(inputs))
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    np.testing.assert_allclose(tape.gradient(ours, inputs), tape.gradient(theirs, inputs), atol=1e-4)


@pytest.mark.parametrize(("by_word", "places"), [(False, [0, 1, 2]), (True, [1, 2, 0])])
def test_the_two_joins(by_word, places):
    words, reading = tf.random.stateless_normal((1, 3, 5), (0, 0)), Reading(4, by_word=by_word)
    states = reading(words, tf.ones((1, 3), tf.bool), tf.constant([[2, 0, 1]]))
    as_read = reading.gru(tf.gather(words, [2, 0, 1], axis=1))
    np.testing.assert_allclose(states, tf.gather(as_read, places, axis=1), atol=1e-6)


@pytest.mark.parametrize("device", ["CPU", "GPU"])
def test_our_gru_and_its_gradient_equal_those_of_keras(device):
    if not tf.config.list_logical_devices(device):
        pytest.skip("needs a GPU, where training uses cuDNN")
    inputs = tf.random.stateless_normal((2, 5, 3), (0, 0))
    weights = [np.random.default_rng(0).normal(size=shape) for shape in ((3, 12), (4, 12), (2, 12))]
    results = []
    for layer in HoistedGRU(4), keras.layers.GRU(4, return_sequences=True, use_cudnn=False):
        layer.build(inputs.shape)
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            states = layer(inputs, training=True)
            loss = tf.reduce_sum(tf.sin(states))
        results.append([states, *tape.gradient(loss, [inputs, *layer.weights])])
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4 if device == "CPU" else 1e-2)


def test_the_translation_loss_and_its_gradient_equal_those_of_keras():
    scores, target = tf.random.stateless_normal((1, 3, 9), (0, 0)), tf.constant([[7, 3, 0]])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(scores)
        ours = piece_losses(target, scores, 0.1)
        theirs = keras.losses.categorical_crossentropy(tf.one_hot(target, 9), scores, True, 0.1) * [1, 1, 0]
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    np.testing.assert_allclose(tape.gradient(ours, scores), tape.gradient(theirs, scores), atol=1e-5)


def test_the_alignment_loss_by_hand():
    losses = alignment_losses(tf.constant([[1.0, 1, 0], [0, 0, 0]]), tf.constant([[0.5, 0.25, 0.25]] * 2))
    np.testing.assert_allclose(losses, [1.5 * np.log(2), 0], atol=1e-4)


def test_dropout_keeps_the_mean_and_draws_anew_each_time():
    layer, ones = ByteDropout(0.25, seed=0), tf.ones((101, 33, 3))
    first, second = (layer(ones, training=True).numpy() for _ in range(2))
    np.testing.assert_allclose(np.unique(first), [0, 4 / 3])
    assert np.mean(first == 0) == pytest.approx(0.25, abs=0.02)
    assert np.mean((first == 0) & (second == 0)) == pytest.approx(0.25**2, abs=0.01)
    assert np.all(layer(ones) == 1)


@pytest.mark.parametrize("variant", ["baseline", "rpl", "ri", "rl"])
def test_a_network_needs_a_preorderer_only_if_the_order_changes_its_logits(variant, tmp_path):
    build_model(20, 20, variant=variant, **SMALL).save(tmp_path / "model.keras")
    model = keras.saving.load_model(tmp_path / "model.keras")
    unchanged = np.allclose(logits(model, ALONE), logits(model, {**ALONE, "order": [[0, 1, 2, 3]]}))
    assert reads_order(model) != unchanged
