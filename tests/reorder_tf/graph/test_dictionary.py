import pytest
import tensorflow as tf

from reorder_tf.data.codec_learning import learn_codec
from reorder_tf.data.headwords import headwords_of
from reorder_tf.data.records import TrainingPair
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.copying import Copier
from reorder_tf.graph.source.dictionary import Dictionary
from reorder_tf.graph.source.glossary import Glossary
from reorder_tf.graph.source.reading import read
from reorder_tf.graph.source.terms import Scope, Stemmer, ranked_terms
from reorder_tf.text.inflection import Inflections
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

CORPUS = [
    *[("the dog is cold", "der Hund ist kalt")] * 16,
    *[("the bank is not a hot seat", "das Ufer ist kein warmer Platz")] * 2,
]
ENTRIES = [
    *(("dog", "Rüde"), ("bank", "Kasse"), ("bank", "Ufer"), ("seat", "Sitz"), ("not", "nie")),
    *(("otter", "Marder"), ("otter", "Otter"), ("hot dog", "Wurst"), ("sea otter", "Kalan")),
    *(
        ("lynx", "Luchs"),
        ("wildebeest", "Gnus"),
        ("Turkey", "Türkei"),
        ("turkey", "Pute"),
        ("baker", "Bäcker"),
        ("cart", "Karren"),
    ),
]


@pytest.fixture(scope="module")
def look_up():
    """Each row as the network gets it: `+optional` and `!required` hints, `=copies` and `?` for unknown."""
    rules = rules_for("en", sample=["Latin"]), rules_for("de", sample=["Latin"])
    corpus = [(Splitter(rules[0]).words(one), Splitter(rules[1]).words(other)) for one, other in CORPUS]
    pairs = [TrainingPair(0, *pair, [(0, 0)], ()) for pair in corpus]
    # `Luchs`, `Bäcker` and `Türkei` cannot be spelt, and `Gnus` only letter by letter.
    others = [[" Marder", " Sitz", " Wurst", " Kalan", " Pute", " G"] * 9]
    codec = learn_codec(rules, pairs, learn_known_words(corpus, Splitter(rules[0])), 90, others)
    codec.inflections = Inflections(source_changes=[("", "s")])
    splitter = GraphSplitter(rules[0])
    glossary, copier = Glossary.of([("cart", "Korb")], splitter), Copier(codec)

    def look_up(*rows, takes_hints=True):
        stemmer = Stemmer(codec) if takes_hints else None
        dictionary = Dictionary(headwords_of(ENTRIES, codec, corpus), codec, stemmer)
        layout = read(tf.constant(rows), splitter, " ")
        words = layout.words
        terms, acronyms = glossary.find(words)
        copied = copier(words, acronyms, tf.size(layout.segments.row))
        scope = Scope(words.bare == "not", *[tf.ones_like(words.is_span)] * 2)
        terms, copied = ranked_terms(terms, [dictionary], layout, copied, scope)
        _, hint, stem = terms.hints()
        marks = tf.where(hint == "", "", tf.where(stem == "", "+", "!") + hint)
        marks += tf.where(copied.is_term, "=" + copied.text, "") + tf.where(copied.is_unknown, "?", "")
        row = tf.gather(layout.row, layout.sentence_of_word)
        shown = tf.strings.unsorted_segment_join(words.bare + marks, row, len(rows), " ")
        return [text.decode() for text in shown.numpy()]

    return look_up


def test_the_corpus_decides_the_sense_and_how_firm_a_hint_is(look_up):
    assert look_up(
        "the dog is not a bank seat", "a hot dog is a sea otter", "otter lynx wildebeest mink"
    ) == [
        "the dog is not a bank!Ufer seat+Sitz",
        "a hot dog+Wurst is a sea otter!Kalan",
        "otter!Marder lynx=Luchs wildebeest=Gnus mink?",
    ]


def test_an_unknown_form_takes_its_headwords_translation(look_up):
    assert look_up("the otters", "the seats", "otters") == [
        "the otters!Marder",
        "the seats+Sitz",
        "otters!Marder",
    ]


def test_names_spans_and_terms_are_left_alone(look_up):
    assert look_up("the Baker is a baker", "a turkey is Turkey", "the {otter} cart") == [
        "the Baker? is a baker=Bäcker",
        "a turkey!Pute is Turkey=Türkei",
        "the {otter} cart=Korb",
    ]


def test_only_a_row_of_one_headword_is_answered(look_up):
    assert look_up("Dog!", "hot dog", "3 dog", "dog dog") == [
        "Dog=Rüde !",
        "hot=Wurst dog",
        "3 dog",
        "dog dog",
    ]


def test_a_network_that_takes_no_hints_gets_new_words_as_copies(look_up):
    assert look_up("the bank otter", takes_hints=False) == ["the bank otter=Marder"]
