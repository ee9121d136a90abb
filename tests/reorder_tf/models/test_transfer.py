import numpy as np

from reorder_tf.models.gru import DECODER, TARGET_EMBEDDING, build_for
from reorder_tf.models.transfer import transfer
from reorder_tf.settings import ModelSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for

SMALL = ModelSettings(embedding=8, encoder_units=4, attention_units=4)


def codec_of(sources, targets):
    words = ([f" {word}" for word in side.split()] * 9 for side in (sources, targets))
    return Codec.train((rules_for("en"), rules_for("")), *words, 30)


def test_a_child_keeps_the_layers_and_the_pieces_that_its_parent_can_spell():
    theirs, ours = codec_of("один два", "red hat"), codec_of("ένα δύο", "hat dreh ζ")
    parent, child = build_for(theirs, SMALL), build_for(ours, SMALL)
    fresh = child.get_layer(TARGET_EMBEDDING).table.numpy()
    transfer(parent, theirs, child, ours)
    for name in DECODER, "encoder":
        pairs = zip(
            parent.get_layer(name).trainable_weights, child.get_layer(name).trainable_weights, strict=True
        )
        assert all(np.array_equal(*pair) for pair in pairs if pair[0].name != "table")
    before, after = (network.get_layer(TARGET_EMBEDDING).table.numpy() for network in (parent, child))
    old, new = theirs.target_subwords, ours.target_subwords
    np.testing.assert_array_equal(after[new.surfaces.index(" hat")], before[old.surfaces.index(" hat")])
    np.testing.assert_allclose(after[new.surfaces.index(" dreh")], before[list(old.encode(" dreh"))].mean(0))
    np.testing.assert_array_equal(after[new.surfaces.index("ζ")], fresh[new.surfaces.index("ζ")])
