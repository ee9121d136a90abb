import polib
import pytest

from reorder_tf.formats.messages.search import search_messages
from tests.reorder_tf.formats.stand_in import translator


def answer(text, language="de", in_catalogue=False, **answers):
    return search_messages(translator(**answers), [text], language, in_catalogue=in_catalogue)[0]


FILES = "{n, plural, one {# file} other {# files}}"


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("de", FILES, "{n, plural, one {*# file} other {*# files}}"),
        ("", FILES, "{n, plural, one {*# file} other {*# files}}"),
        ("ja", FILES, "{n, plural, other {*# files}}"),
        ("pl", FILES, "{n, plural, one {*# file} few {*# files} many {*# files} other {*# files}}"),
        (
            "ru",  # Its `one` also holds 21.
            "{n, plural, one {A file} other {# files}}",
            "{n, plural, =1 {*A file} one {*# files} few {*# files} many {*# files} other {*# files}}",
        ),
        ("de", "{n,plural,=0{None}=1{One}other{#}}", "{n, plural, =0 {*None} =1 {*One} other {*#}}"),
        (
            "de",
            "{n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}} try",
            "{n, selectordinal, other {*#th try}}",
        ),
        (
            "de",
            "Delete {n, plural, one {this user} other {these users}}?",
            "{n, plural, one {*Delete this user?} other {*Delete these users?}}",
        ),
        (
            "ja",
            "{n, plural, other {# cats}} for {g, select, f {her} other {them}}",
            "{g, select, f {{n, plural, other {*# cats for her}}} "
            "other {{n, plural, other {*# cats for them}}}}",
        ),
        (
            "ja",  # Within another plural, `#` would be the other's count.
            "{a, plural, other {# cats}} in {b, plural, other {# rooms}}",
            "{a, plural, other {{b, plural, other {*{a, number} cats in # rooms}}}}",
        ),
        (
            "ja",
            "{n, plural, offset:1 =0 {Nobody} other {{g, select, other {They}} and # more}}",
            "{n, plural, offset:1 =0 {*Nobody} other {*{g, select, other {*They}} and # more}}",
        ),
        (
            "ja",
            "No. #5: {n, plural, other {it''s '{'#'}', {sum, number, ::currency/EUR}, {n}}}",
            "{n, plural, other {*No. '#'5: it's '{'#'}', {sum, number, ::currency/EUR}, {n}}}",
        ),
        (
            "de",
            "{VAR_SELECT, select, a {The users'} b {Ann's}}",
            "{VAR_SELECT, select, a {*The users’} b {*Ann's}}",
        ),
        ("de", "One page.|%count% pages.", "*One page.|*%count% pages."),
        ("pl", "One page.|:count pages.", "*One page.|*:count pages.|*:count pages."),
        ("pl", "{0} None|{1} One|]1,Inf[ %count% users", "{0} *None|{1} *One|]1,Inf[ *%count% users"),
        ("de", "{0} None|[1,19] Some|[20,*] Many", "{0} *None|[1,19] *Some|[20,*] *Many"),
        ("de", "Home | News", "*Home | News"),
    ],
)
def test_branches_are_translated_as_sentences_with_the_targets_forms(language, source, expected):
    assert answer(source, language)["translation"] == expected


def test_an_apostrophe_never_quotes_an_argument():
    found = answer("{g, select, other {the {x}}}", network={"the {x}": "l'{x}"})
    assert found["translation"] == "{g, select, other {l’{x}}}"


def test_only_a_message_that_was_approved_whole_is_from_the_memory():
    assert answer(FILES, memory={FILES: "Ganz"})["translation"] == "Ganz"
    found = answer(FILES, memory={"{n} file": "{n} Datei", "{n} files": "{n} Dateien"})
    assert found["translation"] == "{n, plural, one {# Datei} other {# Dateien}}"
    assert (found["origin"], found["confidence"] < 1) == ("draft", True)


def test_a_message_that_cannot_be_translated_says_why():
    assert "placeholders" in answer(FILES, network={"{n} file": "Datei"})["status"]
    assert "not a valid ICU message" in answer(FILES[:-1])["warnings"]
    assert "not a valid ICU message" in answer("{a, select, b {" * 999 + "}}" * 999)["warnings"]
    assert "1,000 branches" in answer("{n, plural, other {" * 10 + "x" + "}}" * 10, "ar")["status"]


WORDS = {
    "File": "Datei",
    "Exit": "Beenden",
    "Save As...": "Speichern unter...",
    "Edit": "Bearbeiten",
    "Preview": "Vorschau",
    "Add user": "Benutzer hinzufügen",
    "Open %s": "%s öffnen",
    "Stop <b>it</b>": "<b>Halt</b>",
    "Print...": "印刷...",
    "Tom and Ann": "Tom & Ann",
    "ファイル": "Datei",
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("&File", "&Datei"),
        ("E&xit", "&Beenden"),
        ("Save &As...", "&Speichern unter..."),
        ("_Edit", "B_earbeiten"),
        ("Pre_view", "_Vorschau"),
        ("Add _user", "Ben_utzer hinzufügen"),
        ("~File", "~Datei"),
        ("&Open %s", "%s &öffnen"),
        ("&Stop <b>it</b>", "<b>&Halt</b>"),
        ("&Print...", "印刷(&P)..."),
        ("ファイル(&F)", "&Datei"),
        ("&Tom and Ann", "&Tom && Ann"),
        ("Users && &groups", "*Users && &groups"),
        ("apple|apples", "*apple|*apples"),
        ("\n   Please enter your\n   Password.\n   Thanks\n ", "\n   *Please enter your Password. Thanks\n "),
        ("Enter your\n    password", "*Enter your password"),
        ("It''s {0}", "*It''s {0}"),
    ],
)
def test_a_catalogues_text_reaches_the_model_as_plain_words(source, expected):
    assert answer(source, in_catalogue=True, network=WORDS)["translation"] == expected


@pytest.mark.parametrize(
    "text",
    [
        *("R&D", "Q&A", "Drag&Drop", "Tom & Ann", "A&nbsp;b", "See http://a.org/?b=1&c", "About ~5 days"),
        *(
            "user_name",
            "Invalid user_name",
            "MAX_SIZE",
            "Hi %(first_name)s",
            "The _id is set.",
            "An _odd_ one",
        ),
        *("| Name | Status |", "See |name| here", "Run `a|b`", "Use [on|off]", "{{ a|upper }}", "a || b"),
        *("Usage: a\n   b", "Steps\n  - one\n  - two", "One\n\n  Two", "Options\n  -a   all"),
        *("  -a, --all\n      show them all", "  footer\n    show it\n", "run -V | --version", "A ``b'' c"),
    ],
)
def test_signs_that_only_look_like_markup_are_left_to_the_model(text):
    assert "parts" not in answer(text, in_catalogue=True)


def test_a_plain_line_has_an_accelerator_only_before_a_capitalised_word():
    assert answer("_Open image", network={"Open image": "Bild holen"})["translation"] == "Bild h_olen"
    for text in ("rock&roll", "_Bool is a type.", "_Two words_", "Set _private", "Tom &Auml;rger"):
        assert "parts" not in answer(text)


def test_phrases_paired_tags_reach_the_model_as_tags():
    found = answer("The {1>tenant<1} pays {2}", in_catalogue=True)
    assert found["parts"] == ["The <phrase1>tenant</phrase1> pays {2}"]
    assert found["translation"] == "*The {1>tenant<1} pays {2}"


def test_a_catalogue_that_marks_keys_with_underscores_has_them_in_any_word(fill):
    entries = "".join(f'msgid "{text}"\nmsgstr ""\n\n' for text in ("_File", "_Edit", "Select a_ll"))
    output = fill("a.po", entries, network=WORDS, memory={"Edit": "Ändern", "_File": "Da_tei"})
    assert [(entry.msgstr, entry.fuzzy) for entry in polib.pofile(str(output))] == [
        ("Da_tei", False),
        ("Änd_ern", True),
        ("*Se_lect all", True),
    ]
