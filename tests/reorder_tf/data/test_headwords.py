import pytest

from reorder_tf.data.headwords import Frequency, headwords_of
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for

CODEC = Codec.train((rules_for("de"), rules_for("en")), [" kunst"], [" art"], 80)


@pytest.mark.parametrize(
    ("translations", "senses", "frequency"),
    [
        (["a start", "one part", "an artist"], ["cunning", "art"], Frequency.DISPUTED),
        (["an art", "the arts", "one part"], ["art", "cunning"], Frequency.CONFIRMED),
    ],
)
def test_a_sense_counts_only_as_a_whole_word(translations, senses, frequency):
    corpus = [(CODEC.source.words("die Kunst"), CODEC.target.words(text)) for text in translations]
    (headword,) = headwords_of([("Kunst", "cunning"), ("Kunst", "art")], CODEC, corpus)
    assert (headword.senses, headword.frequency) == (senses, frequency)
