import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.example import sentence_pairs
from reorder_tf.text import tokenize
from reorder_tf.text.corpus import Pair
from reorder_tf.text.rule_table import ZWNJ, splitter_for
from reorder_tf.text.rules import joined
from reorder_tf.text.suspicions import suspicions


def test_words_part_at_spaces_and_punctuation():
    assert tokenize("Don't pay $3.50 (see http://a.example/b).") == [
        *("Don't", "pay", "$", "3.50", "(", "see", "http://a.example/b", ")", ".")
    ]


def test_unspaced_scripts_have_characters_as_words():
    assert tokenize("猫がいる。") == list("猫がいる。")


@given(st.text("ab1 .,'(-猫گ", max_size=30))
def test_joining_words_restores_the_text(text):
    assert joined(splitter_for("en").words(text)) == " ".join(text.split())


@pytest.mark.parametrize(
    "typed",
    [
        f"يك كتاب ۱۲ مي{ZWNJ}خرم",
        f"یک کتاب 12 می{ZWNJ}خرم",
        f"یک کتاب ١٢ می{ZWNJ}خرم",
        f"\u200fیک\u00a0کتـــاب ۱۲ می{ZWNJ}خرم\u202c",
        "یک کتاب ۱۲ می خرم",
        "یک کتاب ۱۲ میخرم",
    ],
)
def test_persian_spellings_read_alike(typed):
    persian = splitter_for("fa")
    assert persian.keys(persian.words(typed)) == ["یک", "کتاب", "12", "میخرم"]


def test_a_zwnj_stays_only_where_it_parts_joining_letters():
    assert joined(splitter_for("fa").words(f"می{ZWNJ}روم روز{ZWNJ}ها")) == f"می{ZWNJ}روم روزها"


def test_pretokenized_text_keeps_every_word():
    assert len(splitter_for("fa", True).words(f"a {ZWNJ} b\u00a0c  d. ـ")) == 5


def test_swapped_and_shifted_sides_are_noticed():
    english, persian = zip(*sentence_pairs(300), strict=True)

    def warnings(sources, targets):
        return suspicions([list(map(Pair, range(1, 301), sources, targets))], ("en", "fa"))

    assert warnings(english, persian) == []
    assert "swapped" in warnings(persian, english)[0]
    assert "1 line(s) earlier" in warnings(english, persian[1:])[0]


def test_quotes_around_every_cell_are_suspected_but_quoted_speech_is_not():
    quoted = [Pair(1, '"Good"', '"خوب"'), Pair(2, "", "")]
    (warning,) = suspicions([quoted], ("en", "fa"))
    assert "double quotes" in warning
    assert suspicions([[*quoted, Pair(3, "Bad", "بد")]], ("en", "fa")) == []
