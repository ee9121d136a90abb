from pathlib import Path

import pytest

from pipelines.config.data import Data
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.text.languages import base_code, choose, is_written_in, language_of_file, tag_of
from reorder_tf.text.rule_table import rules_for, splitter_for

NAMES = {
    "ja": ["JA", "jpn", "jpn_Jpan", "Japanese", "日本語"],
    "fa": ["fas", "per", "pes_Arab", "Farsi", "فارسی"],
    "am": ["amh_Ethi", "Amharic", "አማርኛ"],
    "gn": ["grn", "gug", "Guarani"],
    "th": ["tha", "Thai"],
    "de": ["ger", "deu", "Deutsch", "German (de)"],
    "pt-BR": ["pt_br", "por-BR", "Brazilian Portuguese", "Portuguese (Brazil)", "pt_BR.UTF-8"],
    "zh-Hant": ["zho_Hant", "cmn_Hant", "Chinese (Traditional)"],
    "sr-Latn": ["srp_Latn", "sr@latin"],
}


@pytest.mark.parametrize("tag", NAMES)
def test_codes_and_names_give_one_tag(tag):
    assert {tag_of(name) for name in NAMES[tag]} == {tag}
    assert {base_code(name) for name in NAMES[tag]} == {tag.partition("-")[0]}


@pytest.mark.parametrize("code", ["", "xx", "src", "L1", "my_dialect_2", "Klingon is fun"])
def test_a_private_code_stays(code):
    assert tag_of(code) == code


def test_the_text_rules_are_the_same_under_every_name():
    assert len({rules_for(name) for name in ("ja", "jpn", "jpn_Jpan", "ja-JP")}) == 1
    assert rules_for("pes_Arab") == rules_for("fa_colloquial") == rules_for("prs") == rules_for("fa")
    assert rules_for("fa") != rules_for("ar")


def test_file_endings():
    endings = {"a.khm_Khmr": "km", "a.pt-BR.txt.gz": "pt-BR", "a.Turkish": "tr", "tur_Latn.devtest": "tr"}
    endings |= {"a.EN": "en", "a.xx": "xx", "a.src": "", "a.txt": "", "a.label": "", "en": ""}
    endings |= {"train.in": "", "train.IN.txt": "", "train.id": "id", "train.in_ID": "id-ID"}
    assert {name: language_of_file(Path(name)) for name in endings} == endings


@pytest.mark.parametrize(
    ("wanted", "labels", "places"),
    [
        (("pt", "pt-BR"), ["pt-BR", "pt"], [1, 0]),
        (("pt", "pt-BR"), ["pt-BR", "pt-PT"], [1, 0]),
        (("en-US", "deu"), ["German", "en-GB", "en"], [2, 0]),
        (("en", "zh-TW"), ["zh_CN", "zho_Hant", "eng"], [2, 1]),
        (("en", "zh-TW"), ["en", "zh-CN"], [0, None]),
        (("l1", "l2"), ["L2", "L1"], [1, 0]),
    ],
)
def test_an_exact_match_wins_over_a_near_one(wanted, labels, places):
    assert choose(wanted, labels) == places


def test_usual_scripts():
    assert is_written_in("amh", ["ሰላም"]) and is_written_in("ja", ["ねこ"])
    assert is_written_in("Khmer", ["Hello"]) is False
    assert is_written_in("xx", ["Hello"]) is None


def test_directories_keep_the_names_that_the_user_wrote():
    data = Data(source="a.eng", target="a.deu")
    assert (data.languages, data.written_languages) == (("en", "de"), ("eng", "deu"))
    data = Data(source="a.jpn_Jpan", target="a.txt", target_lang="Türkçe")
    assert (data.languages, data.written_languages) == (("ja", "tr"), ("", "Türkçe"))
    with pytest.raises(ValueError, match="not a language"):
        Data(source_lang="../up")


@pytest.mark.parametrize("phrase", ["ขอบคุณมากครับ", "អរគុណច្រើន", "ありがとう", "非常感谢"])
def test_length_limits_go_by_the_script(phrase):
    def problem(english, repeats):
        return clean_pair(english, phrase * repeats, (splitter_for(), splitter_for())).problem

    assert problem("Thanks.", 6) is None
    assert problem("Thank you. " * 40, 40) is None
    assert "9 times" in problem("Thanks.", 40)
    assert "150 words" in problem("Thank you. " * 40, 100)
