import random

import pytest

from reorder_tf.errors import InputError
from reorder_tf.text import tokenize
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.letters import letters_by_side
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter
from tests.markup_parsing import MarkupSplitter


def made_up(vowels="aeiou", shape="{}"):
    """Sentences of five words. One word in five is put into `shape`."""
    draw = random.Random(0)

    def word():
        return "".join(draw.choice("kmnptw") + draw.choice(vowels) for _ in range(3))

    return [f"{word().title()} {word()}, {shape.format(word())} {word()} {word()}." for _ in range(100)]


@pytest.mark.parametrize(
    ("sample", "letters"),
    [
        (made_up("aei+"), "+"),
        (made_up(["a", "a:", "ɨ:"]), ":"),
        (made_up(["a1", "a23", "i4"]), "1234"),
        (made_up(["a¹", "a²"]), "²¹"),
        (made_up(shape="{}'"), "'’"),
        (made_up(shape="’{}"), "'’"),
        (made_up(shape="{0}'{0}'{0}'{0}'{0}'"), "'’"),
        (made_up(["a", "+", "a:"], "{}'"), "'+:’"),
    ],
)
def test_a_sign_that_is_used_as_a_letter_cuts_no_word(sample, letters):
    rules = rules_for(sample=sample)
    assert rules.letters == letters
    assert {len(MarkupSplitter(rules).words(line)) for line in sample} == {7}


@pytest.mark.parametrize(
    "shape",
    [
        *(
            "'{}'",
            "‘{0} {0}’",
            "l'{}",
            "{} 's",
            "{}:",
            "{}?",
            "{}!",
            "{0}-{0}",
            "{0}/{0}",
            "{0} + {0}",
            "{} 3",
        ),
        *("*{}*", "#{}", "@{}", ":{}", "{}++", "{0}_{0}", "https://{0}.example/?{0}={0}", "%({})s", "mp3"),
    ],
)
def test_punctuation_and_markup_are_no_letters(shape):
    assert rules_for(sample=made_up(shape=shape)).letters == ""


@pytest.mark.parametrize("how", [{"pretokenized": True}, {"learns_words": False}, {"letters": ""}])
def test_none_is_learnt_where_the_words_are_settled(how):
    assert rules_for(sample=made_up("aei+"), **how).letters == ""


@pytest.mark.parametrize(
    ("letters", "text", "words"),
    [
        ("", "+k+ ne'", "+ k + ne '"),
        ("+ '", "+k+, ne’. (m+'+) +5", "+k+ , ne’ . ( m+'+ ) +5"),
        (":", "ba:b ɨ:t ka: 10:30,:name", "ba:b ɨ:t ka: 10:30 , :name"),
        ("7", "7a, 77", "7a , 77"),
        ("^-", "a^b-c", "a^b-c"),
    ],
)
def test_given_letters(letters, text, words):
    assert tokenize(text, letters=letters) == words.split()


def test_a_letter_marks_nothing():
    text = "!khais |gam| @ma *a* a_b %s"
    assert MarkupSplitter(rules_for(letters="!|@*_")).spans(text) == ["%s"]
    assert len(MarkupSplitter(rules_for()).spans(text)) == 7


@pytest.mark.parametrize("letters", ["%", "+,:", "{", "\n", "\udcff"])
def test_a_sign_that_cannot_be_a_letter_is_refused(letters):
    with pytest.raises(InputError, match="cannot be a letter"):
        tokenize("a", letters=letters)


def test_a_given_sign_goes_to_the_side_that_spells_with_it():
    spanish, other = [*made_up(), "Dijo: no"], made_up(["a", "a:"])
    assert letters_by_side(":=", [spanish, other]) == ["=", ":="]
    assert letters_by_side("'’", [["la casa"], ["ye' di'"]]) == ["", "'’"]


def test_a_word_that_begins_with_a_sign_is_known():
    known = learn_known_words([(["+k+"], ["casa"])], Splitter(rules_for(letters="+")))
    assert known.translated == {"+k+": 1}


@pytest.mark.parametrize(
    ("language", "letters"),
    [("en", ""), ("German", ""), ("haw", "'’"), ("mic", "'+’"), ("bzd", "'+1’"), ("yue", "'+1’")],
)
def test_letters_are_guessed_only_where_the_alphabet_is_unknown(language, letters):
    """CLDR has Cantonese, but not in Latin letters."""
    assert rules_for(language, sample=made_up(["a1", "+", "i"], "{}'")).letters == letters


@pytest.mark.parametrize("language", ["en", ""])
@pytest.mark.parametrize(
    "codes",
    [[f"prc{n}" for n in range(1, 30)], [f"{letter}x{n % 3}" for n, letter in enumerate("abcdefghijkl")]],
)
def test_codes_with_digits_make_no_letters(language, codes):
    assert rules_for(language, sample=[*made_up(), *(f"Paper size {code}" for code in codes)]).letters == ""
