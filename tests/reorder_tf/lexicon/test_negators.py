"""All sentences are model-written."""

import pytest
import re2

from pipelines.corpus.example import sentence_pairs
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.negators import _table, find_negators, known_negators, tokens_of
from reorder_tf.lexicon.report import negation_warnings, negators_line, report
from reorder_tf.text.rule_table import splitter_for
from tests.negating import PLAIN, corpus, lexicon_of, words


def negates(negators, text, language=""):
    return negators.negates(tokens_of(splitter_for(language).words(text)))


@pytest.mark.parametrize(
    ("language", "negative", "positive"),
    [
        ("en", "It can’t be saved.", "Not only is it saved, it is also very nice."),
        ("de", "Es gibt keine Seiten.", "Unsere Seite ist ungültig."),
        ("tr", "DOSYA AÇILMADI.", "Dosya açıldı, tamam."),
        ("cs", "Soubor nelze uložit.", "Uložte nejnovější soubor nebo složku."),
        ("fi", "Älä poista tiedostoa.", "Poista tiedosto ensin."),
        ("ru", "Здесь нет файлов.", "Здесь несколько файлов."),
        ("fa", "آن را نمی‌خواهم.", "نمونه‌ای نیاز دارم."),
        ("ja", "ファイルは保存されませんでした。", "すみません、ファイルが少ないです。"),
        ("zh-Hant", "檔案沒有儲存。", "這是非常不同的類別。"),
        ("ko", "파일이 저장되지 않았습니다.", "파일 안에 저장되었습니다."),
        ("fr", "Il n'existe plus.", "Prenez n'importe lequel."),
        ("nb", "Filen ble ikke lagret.", "Filen ble lagret."),
    ],
)
def test_the_table_tells_a_negated_sentence_from_one_that_looks_so(language, negative, positive):
    assert negates(known_negators(language), negative, language)
    assert not negates(known_negators(language), positive, language)


def test_the_table_has_every_negated_verb_of_the_built_in_example():
    persian, split = known_negators("fa"), splitter_for("fa").words
    for source, target in sentence_pairs(1000):
        assert (persian.find(tokens_of(split(target))).total == 1) == (" not " in source), target


def test_a_negator_may_span_tokens():
    assert known_negators("ja").find(["行", "き", "ま", "せ", "ん", "。"]).negators == [2]
    assert known_negators("en").find(["i", "don", "'t", "know"]).negators == [2]
    assert known_negators("en").find(["i", "don", "'", "t", "know"]).negators == [2]


def test_the_table_has_over_forty_languages_and_the_graph_can_read_each():
    assert len(_table()) > 40
    for language in _table():
        negators = known_negators(language)
        assert all(re2.compile(pattern) for pattern, _ in negators.rewrites)
        for entry in negators.entries:
            assert negators.negates(entry.replace("-", "q").split("_")), (language, entry)


@pytest.mark.parametrize(
    ("language", "unseen", "opposite"),
    [("tr", "görülmedi", "görüldü"), ("cs", "nezobrazil", "zobrazil"), ("ru", "не нашёлся", "нашёлся")],
)
@pytest.mark.parametrize("side", [0, 1])
def test_the_unknown_side_is_learnt_from_the_known_one(language, unseen, opposite, side):
    pairs = corpus(*("en", language)[:: 1 if side else -1])
    negators = lexicon_of(pairs, ("en", "") if side else ("", "en")).negators[side]
    assert negators.origin == "learnt"
    assert [negators.negates(tokens_of(pair[side])) for pair in pairs] == [
        " not" in pair[1 - side] for pair in pairs
    ]
    assert negates(negators, unseen)
    assert not negates(negators, opposite)


def with_very():
    """A corpus in which "very" comes and goes as freely as a negation would."""
    pairs = corpus("en", "ru", negated=[])
    return pairs + [([*one, " very", " fast"], [*other, " очень", " быстро"]) for one, other in pairs[::3]]


def test_no_other_word_is_taken_for_a_negation_that_the_corpus_lacks():
    lexicon = lexicon_of(with_very())
    assert (lexicon.negators[1].entries, lexicon.edits) == ((), ([], []))
    assert "every negated sentence will carry a warning" in "".join(negation_warnings(lexicon, ()))


@pytest.mark.parametrize(("marked", "entries"), [(10, ()), (60, ("zu",))])
def test_a_word_that_goes_with_few_of_the_negations_is_no_negator(marked, entries):
    sources = [["not", "it"]] * 100 + [["it"]] * 100
    targets = [["zu", "ka"]] * marked + [["ka"]] * (200 - marked)
    assert find_negators([sources, targets], ("en", ""))[1].entries == entries


def test_nothing_is_guessed_where_neither_side_is_known():
    lexicon = lexicon_of(corpus("cs", "tr"), ("", "xx"))
    assert not (lexicon.checks_negation or lexicon.negators[1].entries)
    assert negators_line(lexicon).startswith("Negation is unchecked")
    assert "--negators" in negators_line(lexicon)


@pytest.mark.parametrize(("named", "side"), [(["ne-"], 0), (["-medi", "-madı"], 1)])
def test_named_negators_go_to_their_side_and_teach_the_other(named, side):
    lexicon = lexicon_of(corpus("cs", "tr"), ("", ""), [*named, "nikdy"])
    assert (lexicon.negators[side].origin, lexicon.negators[1 - side].origin) == ("named", "learnt")
    assert set(lexicon.negators[side].entries) == set(named)
    assert lexicon.negated == lexicon.answered == (len(PLAIN[::3]),) * 2
    assert "no training pair holds nikdy" in "".join(negation_warnings(lexicon, [*named, "nikdy"]))


def test_a_user_adds_to_the_table_and_takes_from_it():
    pairs = [*corpus("en", "ru"), (words("nope , nix"), words("нет"))]
    english = lexicon_of(pairs, ("en", "ru"), ["nix", "!nope"]).negators[0]
    assert [negates(english, word) for word in ("not", "nix", "nope")] == [True, True, False]


def test_a_language_in_another_script_than_the_table_has_is_learnt():
    pairs = [(one, [word.replace("не", "nje") for word in other]) for one, other in corpus("en", "ru")]
    assert negates(lexicon_of(pairs, ("en", "ru")).negators[1], "nje")


def test_names_that_hold_a_negator_do_not_make_others_of_their_translations():
    names = [
        (words(f"fujiwara no {parts[1][0]} {parts[2][0]}"), words(f"фудзивара {parts[1][3]}"))
        for parts in PLAIN
    ]
    russian = lexicon_of([*corpus("en", "ru"), *names], ("en", "ru")).negators[1]
    assert russian == known_negators("ru")


def test_a_lexicon_is_stored_whole_and_can_be_read(tmp_path):
    lexicon = lexicon_of(corpus("en", "ru"))
    lexicon.save(tmp_path)
    assert Lexicon.load(tmp_path).model_dump() == lexicon.model_dump()
    assert "Of the target, learnt from the pairs. 43 sentences have one, 43 on both sides." in report(lexicon)
    assert "\nfile\t21\tфайл 100%\n" in report(lexicon)
