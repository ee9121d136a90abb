import pytest
import tensorflow as tf

from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.copying import Copier
from reorder_tf.graph.source.reading import read
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter


@pytest.mark.parametrize(
    ("corpus", "text", "shouted", "copied"),
    [
        ("ᎠᎡᎢ ᎣᎤᎥ ᎦᎧᎨ", "ᎠᎡᎢ ᎩᎪᎫ", False, []),
        ("ᎠᎡᎢ ᎣᎤᎥ ᎦᎧᎨ", "ᎠᎡᎢ ᎩᎪᎫ Acme", False, ["Acme"]),
        ("OPEN THE PAGE", "OPEN THE Pages", False, []),
        ("Open the PDF page", "OPEN THE PAGES", True, []),
        ("Open the page", "Open the Pages", False, ["Pages"]),
    ],
)
def test_capitals_mean_nothing_in_a_corpus_that_is_written_in_them(corpus, text, shouted, copied):
    rules = rules_for(sample=[corpus]), rules_for()
    source, target = Splitter(rules[0]).words(corpus), [" ein", " satz"]
    codec = Codec.train(rules, source, target, 40)
    codec.known = learn_known_words([(source, target)], codec.source)
    layout = read(tf.constant([text]), GraphSplitter(rules[0]), " ")
    found = Copier(codec)(layout.words, None, tf.size(layout.segments.row))
    assert set(found.is_shouted.numpy()) == {shouted}
    assert [word.decode() for word in found.text[found.is_copied].numpy()] == copied


@pytest.mark.parametrize("text", ["Restart web1 and db3 now", "web1 and db3", "RESTART WEB1 AND DB3 NOW"])
def test_a_new_word_with_a_digit_is_copied_though_the_corpus_has_many_codes(text):
    lines = [f"Paper size {code}{size}" for code in ("prc", "roc", "you", "chou") for size in range(1, 5)]
    lines.append("Restart the server and the web page now")
    rules = rules_for("en", sample=lines), rules_for("de")
    source, target = Splitter(rules[0]).words(" ".join(lines)), [" ein", " satz"]
    codec = Codec.train(rules, source, target, 60)
    codec.known = learn_known_words([(source, target)], codec.source)
    layout = read(tf.constant([text]), GraphSplitter(rules[0]), " ")
    found = Copier(codec)(layout.words, None, tf.size(layout.segments.row))
    assert [word.decode().lower() for word in found.text[found.is_copied].numpy()] == ["web1", "db3"]


@pytest.mark.parametrize(
    ("letters", "copied", "unknown"),
    [("", ["ni3ka2", "ni3"], ["ni3ka2", "ni3"]), ("+23", [], ["ni3ka2", "+ni3"])],
)
def test_a_word_with_a_tone_digit_is_no_code(letters, copied, unknown):
    rules = rules_for(letters=letters), rules_for()
    source, target = Splitter(rules[0]).words("ka ta"), [" ein", " satz"]
    codec = Codec.train(rules, source, target, 40)
    codec.known = learn_known_words([(source, target)], codec.source)
    layout = read(tf.constant(["ka ni3ka2 +ni3"]), GraphSplitter(rules[0]), " ")
    found = Copier(codec)(layout.words, None, tf.size(layout.segments.row))
    assert [word.decode() for word in found.text[found.is_copied].numpy()] == copied
    assert [word.decode() for word in found.text[found.is_unknown].numpy()] == unknown
