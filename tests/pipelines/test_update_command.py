"""`translate --update`, `--check`, `--existing` and folders, with a stand-in for the model."""

import json
import re
import subprocess
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import polib
import pytest
from lxml import etree

from reorder_tf.formats.readers import read_one_file
from reorder_tf.formats.resources.drafts import read_drafts
from tests.reorder_tf.formats.stand_in import msgfmt_errors, translator, xliff_1, xliff_2

HEADER = r"""msgid ""
msgstr "Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"""
KEPT = '\n# Mine.\n#: old.py:1\nmsgid   "Kept"\nmsgstr ""\n"Bl"\n  "eibt"\n'


def po(*entries):
    """Each entry is a source, or a source and its translation."""
    pairs = ((entry, "") if isinstance(entry, str) else entry for entry in entries)
    return "".join(f'\nmsgid "{source}"\nmsgstr "{target}"\n' for source, target in pairs)


def entries_in(path):
    return {entry.msgid: entry for entry in polib.pofile(str(path))}


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.fixture
def model(monkeypatch, cli):
    """It doubts any text with `odd` in it, and loses the placeholder of `Lost %s`."""
    plain = translator({"Lost %s": "Weg", "password": "Passwort", "name": "Name"}, {"Known": "Bekannt"})

    def search(texts, **options):
        answers = zip(texts, plain(texts, **options), strict=True)
        return [{**answer, "warnings": "low confidence" * ("odd" in text)} for text, answer in answers]

    def load(_):
        model.loads += 1
        return model

    model = SimpleNamespace(search=search, languages=("en", "de"), loads=0)
    put("m/saved_model.pb", "")
    put(
        "m/assets.extra/reorder_tf.json",
        {"format": 3, "beam": 5, "length_penalty": 1, "languages": ["en", "de"]},
    )
    monkeypatch.setattr("pipelines.commands.translate._load", load)
    return model


@pytest.fixture
def translate(cli, model):
    return lambda source, output, *flags: cli(
        "translate", "--model", "m", "--input", source, "--output", output, *flags
    )


@pytest.fixture
def update(translate, model):
    """Also checks that --check foretells it, and that a second run has nothing to do."""

    def run(source, output, is_behind=True):
        Path(".stdin").touch()
        before, loads = files(), model.loads
        assert translate(source, output, "--update", "--check").code == is_behind
        assert (files(), model.loads) == (before, loads)
        ran = translate(source, output, "--update")
        assert ran.code == 0, ran.err
        after, loads = files(), model.loads
        assert translate(source, output, "--update").code == 0
        assert translate(source, output, "--update", "--check").code == 0
        assert (files(), model.loads) == (after, loads)
        return ran

    return run


def test_a_po_file_follows_its_template_and_loses_no_translation(update):
    back = '\n#~ msgid "Back"\n#~ msgstr "Wieder da"\n'
    put(
        "de.po",
        HEADER + KEPT + po(("Two factor login", "Zweite Anmeldung"), ("Gone", "Fort"), "Blank") + back,
    )
    put("a.pot", po("First", "Kept", "Two-factor login", "Back", "Something odd", "Lost %s", "Known"))
    assert "3 gone from the source" in update("a.pot", "de.po").err
    entries = entries_in("de.po")
    assert [(one.msgid, one.msgstr, one.fuzzy, bool(one.obsolete)) for one in entries.values()] == [
        ("First", "*First", True, False),
        ("Kept", "Bleibt", False, False),
        ("Two-factor login", "Zweite Anmeldung", True, False),
        ("Back", "Wieder da", False, False),
        ("Something odd", "*Something odd", True, False),
        ("Lost %s", "", False, False),
        ("Known", "Bekannt", False, False),
        ("Two factor login", "Zweite Anmeldung", False, True),
        ("Gone", "Fort", False, True),
    ]
    assert KEPT in Path("de.po").read_text() and not msgfmt_errors("de.po")
    assert entries["Two-factor login"].previous_msgid == "Two factor login"
    assert "low confidence" in entries["Something odd"].tcomment
    assert "left untranslated" in entries["Lost %s"].tcomment


def test_an_approved_entry_that_msgfmt_refuses_stays_and_is_named(update):
    broken = '\n#, python-format\nmsgid "In %(days)s"\nmsgstr "In $(days)s"\n'
    put("de.po", HEADER + broken)
    put("a.pot", po("In %(days)s", "New"))
    assert "'In %(days)s' breaks its python-format" in update("a.pot", "de.po").err
    assert broken in Path("de.po").read_text()


def test_an_entry_whose_plural_has_changed_is_drafted_from_its_old_forms(update):
    entry = '\nmsgid "A cat"\nmsgid_plural "{}"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'
    put("de.po", HEADER + entry.format("%d cats", "Eine Katze", "%d Katzen"))
    put("a.pot", entry.format("%s cats", "", ""))
    update("a.pot", "de.po")
    (found,) = entries_in("de.po").values()
    assert (list(found.msgstr_plural.values()), found.fuzzy) == (["Eine Katze", "%s Katzen"], True)
    assert "%d Katzen" in found.tcomment


def test_a_draft_stays_as_its_reviewer_left_it_and_its_notes_go_with_the_mark(update):
    put("a.pot", po("Something odd"))
    update("a.pot", "de.po")
    put("de.po", edited := Path("de.po").read_text().replace("*Something odd", "Etwas"))
    update("a.pot", "de.po", is_behind=False)
    assert Path("de.po").read_text() == edited
    put("de.po", edited.replace("#, fuzzy\n", "# Checked.\n"))
    update("a.pot", "de.po", is_behind=False)
    assert Path("de.po").read_text().endswith('\n\n# Checked.\nmsgid "Something odd"\nmsgstr "Etwas"\n')


@pytest.mark.parametrize(
    ("flags", "draft"), [([], "*Your name has changed"), (["--previous"], "Name ist neu")]
)
def test_what_msgmerge_left_fuzzy_is_drafted_anew(update, flags, draft):
    put("de.po", HEADER + po(("Your password has changed", "Passwort ist neu")))
    put("a.pot", po("Your password has changed", "The first odd draft"))
    update("a.pot", "de.po")
    put("a.pot", po("Your name has changed", "The first new draft"))
    subprocess.run(["msgmerge", "-q", *flags, "de.po", "a.pot", "-o", "de.po"], check=True)
    update("de.po", "de.po")
    changed, ours = entries_in("de.po").values()
    assert (changed.msgstr, changed.fuzzy, "was: Passwort ist neu" in changed.tcomment) == (draft, True, True)
    assert "new" in ours.msgstr or "not mended" in ours.tcomment
    assert "low confidence" not in ours.tcomment


def test_existing_writes_the_update_to_a_new_file(translate):
    put("old.po", HEADER + KEPT)
    put("a.pot", po("Kept", "Known"))
    assert translate("a.pot", "new.po", "--existing", "old.po").code == 0
    assert Path("new.po").read_text() == HEADER + KEPT + po(("Known", "Bekannt"))
    assert Path("old.po").read_text() == HEADER + KEPT


def xliff(version, *units):
    """Each unit is an id, a source and perhaps a target."""
    sides = [
        (name, f"<source>{source}</source>" + "".join(map("<target>{}</target>".format, rest)))
        for name, source, *rest in units
    ]
    if version == 1:
        return xliff_1("".join(f'<trans-unit id="{name}">{both}</trans-unit>' for name, both in sides))
    body = "".join(f'<unit id="{name}"><segment>{both}</segment></unit>' for name, both in sides)
    return xliff_2("").replace('<unit id="1"></unit>', body)


@pytest.mark.parametrize("version", [1, 2])
def test_an_xliff_file_follows_its_source_and_its_notes_go_on_approval(update, version):
    old = ("a", "Kept", "Bleibt"), ("b", "Two factor login", "Zweite Anmeldung"), ("c", "Gone", "Fort")
    put("de.xlf", xliff(version, *old, ("d", "Moved", "Bewegt")))
    put(
        "a.xlf",
        xliff(version, ("n", "Something odd"), ("a", "Kept"), ("b", "Two-factor login"), ("c", "Moved")),
    )
    update("a.xlf", "de.xlf")

    def units():
        found = etree.parse("de.xlf").iter("{*}trans-unit", "{*}unit")
        return {one.get("id"): [text.text for text in one.iter("{*}target", "{*}note")] for one in found}

    assert list(units()) == ["n", "a", "b", "c-obsolete", "c"]
    assert set(units()["n"]) == {"*Something odd", "low confidence"}
    assert {"Zweite Anmeldung", "old source: Two factor login"} < set(units()["b"])
    assert [pair.target for pair in read_one_file(Path("de.xlf"))] == ["Bleibt", "Bewegt"]
    text = Path("de.xlf").read_text()
    put("de.xlf", text.replace('"needs-review-translation"', '"final"').replace('"initial"', '"final"'))
    update("a.xlf", "de.xlf", is_behind=False)
    assert "note" not in Path("de.xlf").read_text()
    put("a.xlf", xliff(version, ("z", "Gone")))
    update("a.xlf", "de.xlf")
    assert [pair.target for pair in read_one_file(Path("de.xlf"))] == ["Fort"]


def test_an_xliff_translation_that_the_memory_replaces_stays_in_a_note(update):
    put("de.xlf", xliff(1, ("a", "Old", "Alt")))
    put("a.xlf", xliff(1, ("a", "Known")))
    update("a.xlf", "de.xlf")
    texts = [one.text for one in etree.parse("de.xlf").iter("{*}target", "{*}note")]
    assert texts == ["Bekannt", "old source: Old", "was: Alt"]


def test_xliff_units_that_are_only_numbered_are_matched_by_their_sources(update):
    def file(date, *units):
        text = xliff(1, ("1", f"Date: {date}", f"Date: {date}"), *units)
        text = text.replace('id="1"', 'id="1" restype="x-gettext-domain-header"')
        plural = r'<trans-unit id="(\d)\[0\]">.*</trans-unit>'
        return re.sub(plural, r'<group id="\1" restype="x-gettext-plurals">\g<0></group>', text)

    put("de.xlf", file(2024, ("2", "Gone", "Fort"), ("3[0]", "Cat", "Katze")))
    put("a.xlf", file(2025, ("2", "Other"), ("3", "More"), ("4[0]", "Cat")))
    assert "2 new, 1 with another id, 1 gone" in update("a.xlf", "de.xlf").err
    units = etree.parse("de.xlf").iter("{*}trans-unit")
    assert {one.get("id"): [text.text for text in one[1:]] for one in units} == {
        **{"1": ["Date: 2024"], "2": ["*Other"], "3": ["*More"]},
        **{"2-obsolete": ["Fort"], "4[0]": ["Katze"]},
    }


def test_a_new_xliff_unit_gets_its_group_and_not_the_sources_target(update):
    put("de.xlf", xliff(1, ("a", "Kept", "Bleibt")))
    unit = '<trans-unit id="b"><source>B</source><target>B</target></trans-unit>'
    kept = '<trans-unit id="a"><source>Kept</source></trans-unit>'
    put("en.xlf", xliff_1(f'{kept}<group id="g">{unit}</group>', ' target-language="en"'))
    update("en.xlf", "de.xlf")
    assert etree.parse("de.xlf").findtext(".//{*}group[@id='g']//{*}target") == "*B"


def test_a_string_catalog_takes_over_new_sources(update):
    def catalog(**entries):
        def unit(text):
            return {"stringUnit": {"state": "translated", "value": text}}

        strings = {
            key: {"localizations": dict(zip(("en", "de"), map(unit, texts), strict=False))}
            for key, texts in entries.items()
        }
        return {"sourceLanguage": "en", "strings": strings}

    put("old.xcstrings", catalog(a=["A", "Ah"], b=["B", "Be"], c=["C", "Ce"]))
    put("new.xcstrings", catalog(a=["A"], b=["Bee"], d=["D"]))
    update("new.xcstrings", "old.xcstrings")
    strings = json.loads(Path("old.xcstrings").read_text())["strings"]
    assert [tuple(one["localizations"]["de"]["stringUnit"].values()) for one in strings.values()] == [
        *(("translated", "Ah"), ("needs_review", "Be"), ("translated", "Ce"), ("needs_review", "*D"))
    ]
    assert strings["c"]["extractionState"] == "stale"


def test_a_resources_changed_text_is_drafted_anew_unless_a_person_wrote_it(translate, update):
    put("en.json", {"ours": "One", "theirs": "Two factor login", "gone": "Gone", "url": "https://a.org/"})
    assert translate("en.json", "de.json").code == 0
    update("en.json", "de.json", is_behind=False)
    put("de.json", Path("de.json").read_text().replace("*Two factor login", "Zweite Anmeldung"))
    Path("de.json.drafts.csv").unlink()
    put("en.json", {"ours": "Uno", "theirs": "Two-factor login!", "url": "https://b.org/", "new": "Lost %s"})
    assert "a person wrote its translation" in update("en.json", "de.json").err
    assert json.loads(Path("de.json").read_text()) == {
        **{"ours": "*Uno", "theirs": "Zweite Anmeldung", "gone": "*Gone"},
        **{"url": "https://b.org/", "new": "Lost %s"},
    }
    rows = {key: (*row[2:4], *row[5:]) for key, row in read_drafts(Path("de.json")).items()}
    assert rows == {
        "ours": ("*Uno", "draft", "One", "*One"),
        "theirs": ("Zweite Anmeldung!", "outdated", "Two factor login", "Zweite Anmeldung"),
        "new": ("Lost %s", "untranslated", "", ""),
    }


def test_a_row_that_is_approved_in_the_table_reaches_the_resource_unless_that_was_edited(update):
    put("en.json", {"a": "One", "b": "Two"})
    update("en.json", "de.json")
    table = Path("de.json.drafts.csv").read_text()
    put(
        "de.json.drafts.csv",
        table.replace("*One", "Eins").replace("*Two", "Zwo").replace("draft", "approved"),
    )
    put("de.json", {"a": "*One", "b": "Zwei"})
    update("en.json", "de.json")
    assert json.loads(Path("de.json").read_text()) == {"a": "Eins", "b": "Zwei"}


def test_a_persons_resource_file_is_only_noted_at_first(update):
    put("en.json", {"a": "Open"})
    put("de.json", {"a": "Öffnen"})
    update("en.json", "de.json", is_behind=False)
    put("en.json", {"a": "Shut"})
    update("en.json", "de.json")
    assert json.loads(Path("de.json").read_text()) == {"a": "Öffnen"}
    assert read_drafts(Path("de.json"))["a"].status == "outdated"


def test_what_we_wrote_in_utf_8_is_not_read_in_the_sources_encoding(translate):
    put("de.strings", '"a" = "Öffnen";')
    Path("en.strings").write_bytes('"a" = "Open";\n"b" = "Café";'.encode("latin-1"))
    assert translate("en.strings", "de.strings", "--update", "--encoding", "latin-1").code == 0
    assert Path("de.strings").read_text() == '"a" = "Öffnen";\n"b" = "*Café";'


def test_a_document_follows_its_source_until_a_person_edits_it(translate, update):
    put("a.html", "<p>One</p><p>Two</p>")
    assert translate("a.html", "b.html").code == 0
    put("b.html.drafts.csv", Path("b.html.drafts.csv").read_text().replace("*One,draft", "Eins,approved"))
    put("a.html", "<p>One</p><p>Three</p>")
    update("a.html", "b.html")
    assert Path("b.html").read_text().endswith("<p>Eins</p><p>*Three</p>")
    assert [row.status for row in read_drafts(Path("b.html")).values()] == ["approved", "draft"]
    put("b.html", "<p>Meins</p>")
    update("a.html", "b.html", is_behind=False)
    put("a.html", "<p>Four</p>")
    assert "a person has edited" in translate("a.html", "b.html", "--update").err
    assert (translate("a.html", "b.html", "--update", "--check").code, Path("b.html").read_text()) == (
        1,
        "<p>Meins</p>",
    )
    Path(".b.html.sources").unlink()
    update("a.html", "b.html", is_behind=False)


def test_a_project_is_updated_in_its_own_folder_and_its_files_share_their_translations(update):
    put("locale/app.pot", po("Kept"))
    put("locale/shop.pot", po("Kept"))
    put("locale/de_DE/LC_MESSAGES/app.po", HEADER + KEPT)
    put("locale/de_DE/LC_MESSAGES/shop.po", HEADER)
    put("locale/fr/LC_MESSAGES/app.po", HEADER.replace("de", "fr"))
    put("locale/app_en.arb", {"a": "A"})
    put("locale/app_fr.arb", {"a": "Un"})
    put("locale/alone.po", po("A template by another name"))
    put("locale/page.md", "Text")
    before = files()
    update("locale", "locale")
    assert {
        name for name, content in files().items() if before.get(name) != content and "/." not in name
    } == {
        *("locale/de_DE/LC_MESSAGES/shop.po", "locale/app_de.arb", "locale/app_de.arb.drafts.csv", ".stdin")
    }
    assert entries_in("locale/de_DE/LC_MESSAGES/shop.po")["Kept"].msgstr == "Bleibt"


@pytest.mark.parametrize(
    ("names", "written"),
    [
        ("po/app.pot po/de.po po/fr.po", "po/de.po"),
        ("po/app.pot po/fr.po", "po/de.po"),
        ("app.pot", "de/LC_MESSAGES/app.po"),
        ("app.pot de_Formal/LC_MESSAGES/app.po de_DE/LC_MESSAGES/app.po", "de_DE/LC_MESSAGES/app.po"),
        ("en/LC_MESSAGES/django.po ast/LC_MESSAGES/django.po", "de/LC_MESSAGES/django.po"),
        ("values/strings.xml values-fr/strings.xml", "values-de/strings.xml"),
        ("values/strings.xml values-de-rDE/strings.xml", "values-de-rDE/strings.xml"),
        ("values/more.xml values-de-rDE/strings.xml", "values-de-rDE/more.xml"),
        ("values-land/strings.xml", "values-de-land/strings.xml"),
        ("Base.lproj/Main.strings fr.lproj/Main.strings", "de.lproj/Main.strings"),
        ("en/menu.json zh-cn/menu.json", "de/menu.json"),
        ("page.md page.fr.md how-to.md", "page.de.md"),
    ],
)
def test_a_platforms_layout_tells_where_the_translation_belongs(update, names, written):
    contents = {
        ".pot": po("Word"),
        ".po": po("Word"),
        ".xml": '<resources><string name="a">Word</string></resources>',
        ".strings": '"a" = "Word";',
        ".json": {"a": "Word"},
        ".md": "Word",
    }
    put("app/values/colors.xml", '<resources><color name="a">#fff</color></resources>')
    for name in names.split():
        put(f"app/{name}", "<resources/>" if "-de-" in name else contents[Path(name).suffix])
    before = files()
    update("app", "app")
    changed = [name for name, content in files().items() if before.get(name) != content]
    assert [name for name in changed if Path(name).suffix in contents] == [f"app/{written}"]
    assert "*Word" in Path("app", written).read_text()


def test_an_android_string_that_has_moved_to_another_file_is_not_defined_twice(update):
    string = '<string name="{}">{}</string>'.format
    put("res/values/strings.xml", f"<resources>{string('a', 'A')}</resources>")
    put("res/values/more.xml", f"<resources>{string('b', 'B')}{string('c', 'C')}</resources>")
    put("res/values-de/strings.xml", f"<resources>{string('a', 'Ah')}{string('b', 'Be')}</resources>")
    assert "translated in another file (1)" in update("res", "res").err
    assert [one.text for one in etree.parse("res/values-de/more.xml").getroot()] == ["*C"]


def test_a_folder_loads_the_model_once_and_a_damaged_file_stops_no_other(translate, model):
    for number in range(500):
        put(f"docs/{number % 5}/how-to-{number}.md", f"Page {number}")
    put("docs/map.xml", "<urlset/>")
    put("docs/a.json", "{")
    put("docs/logo.png", "")
    ran = translate("docs", "docs/de")
    assert (ran.code, model.loads, len(list(Path("docs/de").rglob("*.md")))) == (2, 1, 500)
    assert "2 file(s) passed over, 1 file(s) refused, 500 file(s) written" in ran.err
    assert "exists" in translate("docs", "docs/de").err
    Path("docs/a.json").unlink()
    put("docs/3/how-to-3.md", "Changed")
    ran = translate("docs", "docs/de", "--update", "--check")
    assert (ran.code, ran.lines) == (1, ["docs/de/3/how-to-3.md: 1 with a changed source"])


def test_after_a_kill_at_any_step_each_file_is_old_or_new_and_the_next_run_finishes(translate, monkeypatch):
    def sources(word):
        put("en/a.json", {"a": word, "b": "Known" if word == "Two" else "Three"})
        put("en/b.md", word)
        put("en/c.pot", po(word))

    def replace(path, target):
        if next(steps) == 0:
            patch.setattr(Path, "unlink", lambda *_, **__: None)  # A killed process tidies nothing.
            raise KeyboardInterrupt
        return Path.rename(path, target)

    sources("One")
    translate("en", "de")
    sources("Two")
    old = files()
    translate("en", "de", "--update")
    new = files()
    for last in count():
        for name in files():
            Path(name).unlink()
        for name, content in old.items():
            Path(name).write_bytes(content)
        with monkeypatch.context() as patch:
            steps = count(last, -1)
            patch.setattr(Path, "replace", replace)
            if translate("en", "de", "--update").code == 0:
                break
        assert all(files()[name] in (old[name], new[name]) for name in new)
        translate("en", "de", "--update")
        assert files() == new
    assert last == 9


def test_an_edit_during_the_update_stays_and_so_do_permissions_and_links(translate, model):
    def search(texts, **_):
        put("real.po", HEADER + po(("A", "Meins")))
        return translator()(texts)

    put("a.pot", po("A", "B"))
    put("real.po", HEADER)
    Path("real.po").chmod(0o640)
    Path("de.po").symlink_to("real.po")
    model.search = search
    assert "was changed while" in translate("a.pot", "de.po", "--update").err
    assert translate("a.pot", "de.po", "--update").code == 0
    assert [entry.msgstr for entry in entries_in("real.po").values()] == ["Meins", "*B"]
    assert Path("real.po").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["en.json", "en.json", "--update"], "does not hold its translations"),
        (["b.pot", "fr.po", "--update"], "b.pot does not exist"),
        (["a.pot", "a.pot", "--update"], "is a template"),
        (["en.json", "de.po", "--update"], "cannot be de.po"),
        (["en.json", "m", "--update"], "both be folders"),
        (["a.pot", "fr.po", "--update"], "a catalogue for fr"),
        (["en.json", "de.json", "--update", "--existing", "en.json"], "--existing goes with"),
        (["a.pot", "de.po", "--existing", "en.json"], "of one format"),
    ],
)
def test_what_does_not_go_together_is_refused(translate, flags, cause):
    put("en.json", {"a": "A"})
    put("a.pot", po("A"))
    put("fr.po", HEADER.replace("de", "fr") + po(("A", "Un")))
    before = files()
    ran = translate(*flags)
    assert (ran.code, cause in ran.err, files()) == (2, True, before | {".stdin": b""})
