"""The requests that Weblate (machinery/base.py) and Discourse (provider/libre_translate.rb) make."""

import pytest

from reorder_tf.formats.weblate import masked_pairs
from reorder_tf.selection.seen_text import SeenText
from reorder_tf.text.rule_table import rules_for
from tests.reorder_tf.server.stand_in import push

TEXTS = {
    "en": ["The dog sleeps in the house.", "The house is new, and the dog sleeps.", "It is new and in here."],
    "es": ["El perro duerme en la casa.", "La casa es nueva, y el perro duerme.", "Es nueva y en orden."],
    "fa": ["سگ در خانه است.", "سگ در این خانه نو است."],
}


def test_weblate_can_be_set_up_with_any_model(start, tmp_path):
    push(tmp_path / "persian", 1, ("en", "fa"))
    server = start(tmp_path / "persian", keys=("k" * 16,))
    assert server.translate(["test"], api_key="k" * 16).json() == {"translatedText": ["test"]}
    assert server.translate(["test"], api_key="wrong").status_code == 403
    for q, target in (["Save"], "de"), (["test", "Save"], "de"), (["test"], "fr"):
        assert server.translate(q, target=target, api_key="k" * 16).status_code == 400


def test_a_german_model_translates_weblates_probe(server):
    assert server.translate(["test"]).json() == {"translatedText": ["test v1"]}


def test_weblates_markers_are_placeholders_to_the_model(server, stand_in):
    answer = server.translate(["Delete [X7X]", "Keep {X7X}"], alternatives=1).json()
    assert stand_in.batches[-1] == ["Delete {X7X}", "Keep {X7X}"]
    assert answer["translatedText"] == ["[X7X] Delete v1", "{X7X} Keep v1"]
    assert answer["alternatives"][0] == ["[X7X] v1"]


@pytest.mark.parametrize(
    ("source", "target", "masked"),
    [
        ("Save", "Speichern", {}),
        ("%s of %s", "%s von %s", {"{X0X} of {X6X}": "{X0X} von {X6X}"}),
        ("%s of %d", "%2$d: %1$s", {"{X0X} of {X6X}": "%2$d: %1$s"}),
        ("{a} or {b}", "{b} oder {a}", {"{X0X} or {X7X}": "{X7X} oder {X0X}"}),
        (
            'See <a href="%s">%d</a>',
            '<a href="%s">%d</a> sehen',
            {
                "See {X4X}%d{X19X}": "{X4X}%d{X19X} sehen",
                'See <a href="{X13X}">{X17X}</a>': '<a href="{X13X}">{X17X}</a> sehen',
                "See {X4X}{X17X}{X19X}": "{X4X}{X17X}{X19X} sehen",
            },
        ),
    ],
)
def test_the_forms_in_which_weblate_asks_for_a_pair(source, target, masked):
    assert dict(masked_pairs(source, target)) == masked


def test_discourse_detects_and_then_translates(start, tmp_path):
    for version, (language, texts) in enumerate(TEXTS.items(), 1):
        push(tmp_path / "forum" / language, version, (language, "pt-BR"))
        seen = SeenText.of(rules_for(language, sample=texts), texts, [])
        seen.save(tmp_path / "forum" / language / str(version))
    server = start(tmp_path / "forum")
    posts = {"My dogs sleep in a new house": "en", "Mis perros duermen en casa": "es", "سگ من کجاست": "fa"}
    for post, language in posts.items():
        (detected,) = server.post("/detect", data={"q": post, "api_key": ""}).json()
        assert detected["language"] == language and 0 < detected["confidence"] <= 100
    assert server.post("/detect", data={"q": "🙂"}).json()[0]["confidence"] == 0
    assert {"es", "pt"} < {language["code"] for language in server.get("/languages").json()}
    cut_short = {"q": '<p>la casa</p><img src="a', "source": "es", "target": "pt", "format": "html"}
    assert server.post("/translate", data=cut_short).json() == {
        "translatedText": '<p>casa la v2</p><img src="a'
    }


def test_discourse_knows_hebrew_by_its_old_code(models, start):
    push(models / "en-he", 2, ("en", "he"))
    server = start()
    assert "iw" in [language["code"] for language in server.get("/languages").json()]
    assert server.translate("a", target="iw").json() == {"translatedText": "a v2"}
