import random

import pytest

from reorder_tf.lexicon.variants import find_variants

NOUNS = {
    "okarati": "number",
    "pankotsi": "house",
    "kitaiteri": "day",
    "shirampari": "man",
    "tsinane": "woman",
    "inchato": "tree",
    "kaniri": "manioc",
    "shima": "fish",
    "shina": "canoe",  # It looks like the one before, and is another word.
    "otsiti": "dog",
    "paamari": "fire",
    "kashiri": "moon",
    "impokiro": "star",
    "tonkaari": "hill",
    "maranke": "snake",
    "chakopi": "arrow",
}


def corpus(respelt=lambda word, gloss: (word, gloss)):
    """A third of the uses of each word are `respelt`."""
    draw, pairs = random.Random(0), []
    for _ in range(300):
        words = draw.sample(sorted(NOUNS.items()), 2)
        written = [respelt(*word) if draw.random() < 1 / 3 else word for word in words]
        pairs.append(tuple(" ".join(side) + "." for side in zip(*written, strict=True)))
    return pairs


def with_spellings(**spellings):
    return corpus(lambda word, gloss: (spellings.get(word, word), gloss))


def test_look_alikes_that_are_translated_differently_are_two_words():
    assert find_variants(corpus()) == []


@pytest.mark.parametrize(
    ("word", "variant", "letters"),
    [
        ("okarati", "okaratzi", ("t", "tz")),
        ("kaniri", "kaníri", ("i", "í")),
        ("paamari", "pamari", ("aa", "a")),
    ],
)
def test_a_second_spelling_comes_with_its_letters_and_translation(word, variant, letters):
    (found,) = find_variants(with_spellings(**{word: variant}))
    assert (found.word, found.variant, found.letters) == (word, variant, letters)
    assert found.translations == [NOUNS[word]]


def test_an_affix_that_changes_each_translation_alike_is_listed_after_a_spelling():
    def plural(word, gloss):
        return ("okaratzi", gloss) if word == "okarati" else (f"{word[:2]}w{word[2:]}", f"many {gloss}")

    first, *affixed = find_variants(corpus(plural))
    assert first.variant == "okaratzi" and affixed


def test_the_command_prints_a_table_with_the_smaller_language_first(cli, write):
    pairs = corpus(lambda word, gloss: (word.replace("rati", "ratzi"), gloss.replace("manioc", "manyoc")))
    path = write("pairs.tsv", [f"{english}\t{ashaninka}" for ashaninka, english in pairs])
    ran = cli("corpus", "--pairs", path, "--source-lang", "en", "--target-lang", "cni", "--spelling")
    text = path.read_text()
    assert [line.split("\t") for line in ran.lines[1:]] == [
        [language, word, str(text.count(word)), variant, str(text.count(variant)), *rest]
        for language, word, variant, *rest in [
            ("cni", "okarati", "okaratzi", "t ~ tz", "number"),
            ("en", "manioc", "manyoc", "i ~ y", "kaniri"),
        ]
    ]
