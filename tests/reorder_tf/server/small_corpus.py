"""A few model-written pairs, as a concordance."""

from reorder_tf.lexicon.concordance import Concordance, PairIndex
from reorder_tf.lexicon.word_table import WordTable
from reorder_tf.server.models import Extras
from reorder_tf.text.rule_table import splitter_for

PAIRS = [
    ("The cat sleeps.", "Die Katze schläft."),
    ("The dog eats.", "Der Hund frisst."),
    ("The dog sleeps in the house.", "Der Hund schläft im Haus."),
    ("A cat eats in the garden.", "Eine Katze frisst im Garten."),
    ("My house is old.", "Mein Haus ist alt."),
    ("My garden is small.", "Mein Garten ist klein."),
    ("A small dog is in my garden.", "Ein kleiner Hund ist in meinem Garten."),
    ("Our cat likes this house.", "Unsere Katze mag dieses Haus."),
    ("A child sleeps.", "Ein Kind schläft."),
    ("We like <i>one</i> garden.", "Wir mögen <i>einen</i> Garten."),
]


def concordance(corrections=(), terms=()):
    splitters = [splitter_for("en"), splitter_for("de")]
    words = [(splitters[0].words(source), splitters[1].words(target)) for source, target in PAIRS]
    return Concordance(PairIndex(PAIRS, splitters), WordTable.learn(words * 3, splitters), corrections, terms)


def with_examples(is_poor=False):
    return lambda *_: Extras(concordance=concordance(), is_poor=is_poor)
