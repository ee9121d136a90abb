"""A project's approved translations in front of the model: hits, mended drafts, terms and address."""

import pytest

from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.messages.search import search_messages
from reorder_tf.formats.updating.project import Project
from reorder_tf.formats.updating.voice import forms_of_address
from tests.reorder_tf.formats.stand_in import translator

WORDS = {"password": "Passwort", "username": "Benutzername", "really": "wirklich", "It is gone.": "Weg."}
FAMILIAR = {"Your cat": "Deine Katze", "You won": "Du hast gewonnen", "Help for you": "Hilfe für dich"}
ACCOUNTS = {"Account": "Konto", "Delete account": "Konto löschen", "New account": "Neues Konto"}


def answer(pairs, text, model=None, context=""):
    entries = [Entry(0, ("", ""), *pair) for pair in pairs.items()]
    return Project(entries, model or translator(WORDS), ("en", "de")).search([text], [context])[0]


def ranking(*translations, alone=None):
    """A model with several translations of any sentence, each a little less likely than the one before."""

    def search(texts, n_best=1, **_):
        lists = [[alone[text]] if text in (alone or ()) else translations[:n_best] for text in texts]
        return [
            {"status": "ok", "translation": one[0], "translations": one, "scores": [0, -1, -2, -9]}
            for one in lists
        ]

    return search


def test_the_project_wins_over_the_models_memory_but_is_approved_only_in_its_context():
    model = translator(memory={"Save": "Speichern", ("Save", "menu"): "Speichern"})
    found = [answer({"Save": "Sichern"}, "Save", model, context) for context in ("", "menu")]
    assert [(one["translation"], one["origin"]) for one in found] == [
        ("Sichern", "memory"),
        ("Sichern", "draft"),
    ]


@pytest.mark.parametrize(
    ("old", "translation", "new", "mended"),
    [
        ("Two factor code", "Der Zweitcode", "Two-factor Code", "Der Zweitcode"),
        ("Log in first", "Erst anmelden", "Login first!", "Erst anmelden!"),
        (
            "Your password has changed",
            "Passwort ist neu",
            "Your username has changed",
            "Benutzername ist neu",
        ),
        ("Wait 5 days, %(a)s", "%(a)s, 5 Tage warten", "Wait 7 days, %(b)s", "%(b)s, 7 Tage warten"),
        ("Cannot read it!", "Nicht lesbar!", "Cannot read it: %s", "Nicht lesbar: %s"),
        ("Set the new", "Setze neues", "Set the new password", "Setze neues Passwort"),
        ("A password hint", "Ein Passwort-Tipp", "A username hint", "Ein Benutzername-Tipp"),
        ("Don't go, {a}! Bye {a}", "Bleib, {a}! Ade", "Don’t go, {a}! Bye {a}", "Bleib, {a}! Ade"),
        ("Shall we really go?", "Gehen wir wirklich?", "Shall we go?", "Gehen wir?"),
        ("The password is old", "Das Passwort ist alt", "The password %s is old", "Das Passwort %s ist alt"),
        (
            "We looked for the file.",
            "Wir suchten.",
            "We looked for the file. It is gone.",
            "Wir suchten. Weg.",
        ),
        ("We looked for the file. Bye.", "Wir suchten. Ade.", "We looked for the file.", "Wir suchten."),
    ],
)
def test_the_old_translation_follows_a_small_change(old, translation, new, mended):
    found = answer({old: translation}, new)
    assert (found["translation"], found["origin"], found["previous"]) == (mended, "draft", old)


def test_what_cannot_be_mended_is_named_and_a_reversed_or_unlike_source_goes_to_the_model():
    pairs = {"The file that you sent us last week was saved": "Die Datei von letzter Woche ist gesichert"}
    found = answer(pairs, "The file that you sent us last month was saved")
    assert found["translation"] in pairs.values() and "not mended: “week” became “month”" in found["warnings"]
    for text in "The file that you sent us last week was not saved", "The cat that we gave you was fed":
        assert answer(pairs, text)["translation"] == f"*{text}"
    found = answer({"Your password has changed": "Kennwort ist neu"}, "Your username has changed")
    assert found["translation"].startswith("*") and "Kennwort ist neu" in found["warnings"]


def test_an_old_translation_that_cannot_be_mended_stays_only_if_the_model_is_unsure():
    def model(confidence):
        return lambda texts, **_: [{**one, "confidence": confidence} for one in translator()(texts)]

    pairs, text = {"Your password has changed": "Kennwort ist neu"}, "Your username has changed"
    found = [answer(pairs, text, model(confidence))["translation"] for confidence in (0.3, 0.9)]
    assert found == ["Kennwort ist neu", f"*{text}"]


def test_no_phrase_is_put_in_that_the_model_doubts_and_a_sure_model_wins_over_an_addition():
    def model(confidence):
        return lambda texts, **_: [{**one, "confidence": confidence} for one in translator(WORDS)(texts)]

    found = answer({"Your password has changed": "Passwort ist neu"}, "Your username has changed", model(0.2))
    assert found["translation"] == "Passwort ist neu" and "not mended" in found["warnings"]
    found = [answer({"Old hint": "Alter Tipp"}, "Old hint really", model(sure)) for sure in (0.6, 0.9)]
    assert [one["translation"] for one in found] == ["Alter Tipp wirklich", "*Old hint really"]


def test_a_compound_is_not_replaced_by_one_of_its_parts():
    model = translator({"profile": "Benutzerprofil", "removed": "entfernt"})
    assert answer({"The user profile": "Benutzerprofil"}, "The user removed", model)["translation"][0] == "*"


def test_a_likely_translation_in_the_projects_form_of_address_is_preferred():
    polite, familiar = "Sie können Ihr Bild ändern", "Du kannst dein Bild ändern"
    text, others = "You can change the picture", ["Kann das Bild ändern", "Du kannst dein Bild nicht ändern"]
    assert answer(FAMILIAR, text, ranking(polite, others[0], familiar))["translation"] == familiar
    found = answer(FAMILIAR, text, ranking(polite, *others, familiar))
    assert (found["translation"], found["warnings"]) == (polite, "says “Sie”, but the project says “du”")
    assert "warnings" not in answer({"Your cat": "Deine Katze"}, text, ranking(polite, familiar))


def test_the_branches_of_a_message_follow_the_project_though_the_model_takes_it_apart_too():
    def model(texts, **options):
        return search_messages(translator({"Your dogs": "Ihre Hunde"}), texts, "de", **options)

    entries = [Entry(0, ("", ""), *pair) for pair in FAMILIAR.items()]
    text = "{pet, select, cat {Your cat} other {Your dogs}}"
    (found,) = search_messages(Project(entries, model, ("en", "de")).search, [text], "de", in_catalogue=True)
    assert found["translation"] == "{pet, select, cat {Deine Katze} other {Ihre Hunde}}"
    assert "but the project says “du”" in found["warnings"]


def test_an_approved_answer_of_the_model_is_a_draft_if_it_goes_against_the_project():
    found = answer(FAMILIAR, "Try it again", translator(memory={"Try it again": "Versuchen Sie es"}))
    assert (found["translation"], found["origin"]) == ("Versuchen Sie es", "draft")


@pytest.mark.parametrize(
    ("first", "written", "warning"),
    [
        ("Wer sperrt den Zugang heute?", "Wer sperrt den Konto heute?", "was put in"),
        ("Wer sperrt account heute?", "Wer sperrt Konto heute?", "was put in"),
        ("Wer sperrt das Profil heute?", "Wer sperrt das Profil heute?", "translates “account” as “Konto”"),
        ("Wer sperrt Nutzerkonten heute?", "Wer sperrt Nutzerkonten heute?", ""),
    ],
)
def test_the_projects_word_for_a_term_is_put_in_or_missed(first, written, warning):
    found = answer(ACCOUNTS, "Who locks the account today?", ranking(first, alone={"account": "Zugang"}))
    assert found["translation"] == written and warning in found.get("warnings", "")
    assert bool(warning) == ("warnings" in found)


@pytest.mark.parametrize(
    ("language", "text", "forms"),
    [
        ("de", "Bitte gib Ihr Passwort ein", ["du", "Sie"]),
        ("de-AT", "Sie ist da, und sie haben {dir}", []),
        ("de", "Ihr habt schon einen Track", []),
        ("fr", "Veuillez réessayer", ["vous"]),
        ("zh-Hans", "请输入你的密码", ["你"]),
        ("xx", "du Sie", []),
    ],
)
def test_forms_of_address(language, text, forms):
    assert forms_of_address(text, language) == forms
