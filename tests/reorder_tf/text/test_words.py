import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.corpus.example import sentence_pairs
from reorder_tf.data.cleaning import suspicions
from reorder_tf.formats.pairs import Pair
from reorder_tf.text import tokenize
from reorder_tf.text.rule_table import ZWNJ, rules_for, splitter_for
from reorder_tf.text.rules import Splitter, joined


def test_words_part_at_spaces_and_punctuation():
    assert tokenize("Don't pay $3.50 (see http://a.example/b).") == [
        *("Don't", "pay", "$3.50", "(", "see", "http://a.example/b", ")", ".")
    ]


@pytest.mark.parametrize(
    "word",
    [
        *(
            "%(user_name)s",
            "%1$s",
            "%-08.2f",
            "%lld",
            "%@",
            "%%",
            "%{n}",
            "%NAME%",
            "{0:>{w}}",
            "{{user}}",
            "${x}",
        ),
        *(
            "&nbsp;",
            "&#x2014;",
            "<br/>",
            "</b>",
            "<0>",
            "settings.py",
            "os.path.join()",
            "user_id",
            "--dry-run",
        ),
        *(
            "https://a.example/a_(b)",
            "http://a.example/علي_١٢",
            "o'neil@a.example",
            "josé@a.example",
            "‼️",
            "1️⃣",
        ),
        *(
            "👩\u200d💻",
            "-5",
            ".5",
            "$5",
            "50%",
            "2½",
            "1,234.5",
            "o‘zbek",
            "bog‘",
            "col·legi",
            "צה״ל",
            'צה"ל',
            "ñe’ẽ",
        ),
    ],
)
@pytest.mark.parametrize("language", ["en", "fa"])
def test_these_are_one_word_and_stay_as_they_are(word, language):
    assert tokenize(f"a {word}, b", language) == ["a", word, ",", "b"]


def test_spans_and_numbers_may_hold_spaces():
    words = Splitter(rules_for("en", sample=["Latin"])).words('<a href="x y">10 000</a> in Нижний Новгород.')
    assert words == [' <a href="x y">', "10\u00a0000", "</a>", " in", " Нижний Новгород", "."]


@pytest.mark.parametrize("language", ["tr", "az", ""])
def test_turkish_case(language):
    assert len(set(splitter_for(language).normalized(["İyi", "iyi", "IŞIK", "ışık"]))) == 2


def test_turkish_keeps_its_two_letters_apart():
    assert splitter_for("tr").normalized(["SIK", "SİK"]) == ["sık", "sik"]


@pytest.mark.parametrize(
    ("first", "gap", "second"),
    [
        *((f"ሰላም ነው{stop}", " ", "ደህና ነኝ") for stop in "።۔։။។।!?"),
        *(("„Geh.“", " ", "Er ging."), ("« Va. »", " ", "Il va."), ("猫だ。", "", "犬だ。")),
        *(("one", "\n\n", "two"), ("Name", "\n", "address"), ("One", "</p><p>", "Two"), ("One", "\t", "two")),
    ],
)
def test_these_are_two_sentences(first, gap, second):
    assert splitter_for().sentences(first + gap + second) == [first, second]


@pytest.mark.parametrize(
    "sentence",
    [
        *(
            "It is approx. 5 km.",
            "Es sind ca. 45 km.",
            "See Fig. 2 now.",
            "Am 3. Mai geht es.",
            "Dr. J. R. Ode came.",
        ),
        "This line is long enough to have been\nwrapped by an editor.",
    ],
)
def test_this_is_one_sentence(sentence):
    assert splitter_for().sentences(sentence) == [sentence]


def test_a_corpus_teaches_abbreviations_and_how_sentences_begin():
    taught = Splitter(rules_for(sample=["Dann Tee bezw. Milch.", "Dann Brot bezw. Reis."]))
    assert len(splitter_for().sentences("Salz bezw. Zucker")) == 2
    assert len(taught.sentences("Salz bezw. Zucker")) == 1
    assert taught.sentences("Nimm 5. Dann geh.") == ["Nimm 5.", "Dann geh."]


@pytest.mark.parametrize(
    ("language", "sample", "written"),
    [
        ("de", [], ("0", ",", ".")),
        ("fa", [], ("۰", "٫", "٬")),
        ("de", ["nur 1.5 oder 2.25 oder 1,200.5"], ("0", ".", ",")),
        ("de", ["mit Python 3.9, Python 3.10 und Python 3.11"], ("0", ",", ".")),
        ("", [], ("0", "", "")),
    ],
)
def test_numbers_are_written_as_the_corpus_shows_or_else_as_cldr_has_them(language, sample, written):
    rules = rules_for(language, sample=sample)
    assert (rules.digits[0], rules.decimal, rules.group) == written


def test_a_corpus_teaches_the_units_of_a_script_without_spaces():
    sample = [
        f"{who}は{what}を{verb}。"
        for who in ("先生", "学生")
        for what in ("カメラ", "時計")
        for verb in ("買う", "売る")
    ]
    words = Splitter(rules_for("ja", sample=sample * 40)).words("学生はカメラを売る。")
    assert "".join(words) == " 学生はカメラを売る。"
    assert {"カメラ", "売る"} <= set(words)


def test_a_long_word_is_split_in_good_time():
    assert tokenize("a" * 200_000) == ["a" * 200_000]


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
    assert persian.normalized(persian.words(typed)) == ["یک", "کتاب", "12", "میخرم"]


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
