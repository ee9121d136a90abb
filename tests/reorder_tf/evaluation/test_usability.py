import pytest

from reorder_tf.evaluation.usability import negations_kept, usability
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter, joined
from tests.negating import PLAIN, corpus, lexicon_of, sentence

SPLITTERS = [Splitter(rules_for("en", sample=["Latin"]))] * 2
HELD_OUT = [(joined(sentence(parts, "en")), joined(sentence(parts, "tr"))) for parts in PLAIN[:12]]


def test_shares_by_hand():
    translations = ["the page was saved", "the page was saved now", "no", "no"]
    shares = usability(translations, ["the page was saved"] * 4, ["low confidence", "", "repetition", ""])
    assert shares._asdict() == {"exact": 0.25, "usable": 0.5, "warned": 0.5, "unwarned": 0.25}


@pytest.mark.parametrize(("forgets", "kept"), [("nothing", 12), ("saved", 10), ("this", 0)])
def test_plain_sentences_are_negated_and_a_lost_suffix_is_counted(forgets, kept):
    def translate(sources):
        parts = {joined(sentence(parts, "en", True)): parts for parts in PLAIN}
        return [joined(sentence(parts[source], "tr", forgets not in source)) for source in sources]

    assert negations_kept(lexicon_of(corpus("en", "tr")), HELD_OUT, SPLITTERS, translate) == (kept, 12)


def test_too_few_negations_give_no_figure():
    assert negations_kept(lexicon_of(corpus("en", "tr")), HELD_OUT[:3], SPLITTERS, list) is None


def test_a_word_that_implies_the_negation_keeps_it():
    lexicon = lexicon_of(corpus("en", "tr"), ("en", "tr"))
    assert negations_kept(lexicon, HELD_OUT, SPLITTERS, lambda rows: ["geçersiz"] * len(rows)) == (12, 12)
