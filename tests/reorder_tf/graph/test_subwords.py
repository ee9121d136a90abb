import tensorflow as tf

from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Words
from reorder_tf.graph.source.subwords import SubwordTokenizer
from reorder_tf.graph.source.terms import Hints
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import HINTED, OPTIONAL


def test_a_loaded_export_cuts_a_hint_into_the_targets_pieces(tmp_path):
    rules = rules_for("en", sample=["Latin"]), rules_for("ru", sample=["да"])
    codec = Codec.train(rules, [" book"] * 9, [" книга", " кот"] * 9, 100)
    module = tf.Module()
    module.tokenizer = SubwordTokenizer(codec, takes_hints=True)

    @tf.function(input_signature=[tf.TensorSpec([1], tf.string)] * 2, autograph=False)
    def cut(word, hint):
        never = tf.constant([False])
        words = Words(word, word, word, never, tf.constant([0]), tf.constant([""]))
        copied = Copied._make([never] * len(Copied._fields))
        return module.tokenizer(words, copied, tf.constant([0, 1]), Hints.soft(hint)).ids

    module.cut = cut
    tf.saved_model.save(module, str(tmp_path))
    assert tf.saved_model.load(str(tmp_path)).cut(["book"], ["кита"]).numpy().tolist() == [
        *(HINTED + piece for piece in codec.source_pieces(" book")),
        *(OPTIONAL + piece for piece in codec.target_subwords.encode(" кита")),
    ]
