"""Apps' resource files: filled, completed, and read as a corpus."""

import csv
import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from reorder_tf import InputError
from reorder_tf.formats.filling.fill import fill as fill_file
from reorder_tf.formats.filling.fill import fill_documents
from reorder_tf.formats.filling.resources import ResourceDocument
from reorder_tf.formats.readers import read_one_file, read_two_files
from reorder_tf.formats.resources.drafts import Draft, drafts_path, drafts_table, read_drafts
from reorder_tf.formats.resources.files import open_resource
from reorder_tf.formats.resources.naming import language_of_resource
from tests.reorder_tf.formats.stand_in import translator


def completed_file(source, existing, languages=("en", "de")):
    return fill_documents([ResourceDocument(source, "utf-8", existing)], translator(), languages)[0]


def android(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!-- Ours. -->\n'
        f'<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">\n{body}</resources>\n'
    )


def plurals(**forms):
    items = (f'    <item quantity="{form}">{text}</item>' for form, text in forms.items())
    return '<plurals name="cats">', *items, "</plurals>"


def starred(content):
    """`^` shows where the stand-in's star belongs. Gives the input, and the output."""
    return content.replace("^", ""), content.replace("^", "*")


FILES = {
    "a.json": '{\r\n\t"a": {"b": "^Caf\\u00e9 {{name}}", "n": 1.50, "on": true},\r\n\r\n'
    '\t"list": ["^One", "", "%s"],\r\n\t"home": "https://example.com/",\r\n\t"type_other": "^Other"\r\n}',
    "messages.json": '{"hi": {"message": "^Hello $USER$", "description": "A greeting", "note": "Short"}}',
    "b.json": '{"a": {"message": "^A", "description": "B", "max": "C"}, "d": {"message": "^D"}}',
    "c.json": '{"smartling": {"format": "icu"}, "a": {"message": "^A", "comment": "B", "maxLength": 9}}',
    "d.json": '{"_comment": "A", "a": {"b": "^B", "_b.comment": "C", "//": "D", "comment": "^E"}}',
    "nested.json": '{"error": {"title": "^A", "message": "^B", "description": "^C"}}',
    "compiled.json": '{"a": [{"type": 0, "value": "^Hi "}, {"type": 1, "value": "name"}, {"type": 6, '
    '"value": "n", "options": {"one": {"value": [{"type": 0, "value": "^cat"}]}}}]}',
    "a.arb": '{\n  "n": "{n, plural, one {^A cat} other {^{n} cats}}",\n  "@n": {"description": "Pets"}\n}\n',
    "strings.xml": android(
        "<!-- A note. -->",
        '<string name="a">^It\\\'s \\"<b>new</b>\\" &amp; good\\nNow</string>',
        '<string name="b">^Use <xliff:g id="app">Acme</xliff:g> <xliff:g id="n">%1$d</xliff:g></string>',
        '<string name="c"><![CDATA[^See <a href=\\"x\\">it</a>]]></string>',
        '<string name="d">^Is &lt;i&gt;so&lt;/i&gt;</string>',
        '<item type="string" name="e">^Gone</item>',
        '<string-array name="f"><item>@string/a</item><item>^Two</item></string-array>',
        '<array name="g"><item>12dp</item><item>^Three</item></array>',
    ),
    "a.strings": '/* "a" = "b"; */\n"Say \\"hi\\"" = "^Say \\"hi\\"\\nto %@"; // N\nbare="^Word" ;\n// End',
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_texts_change(fill, write, name):
    content, expected = starred(FILES[name])
    assert fill(name, content).read_bytes() == expected.encode()
    assert len(fill.report.beside) == len(fill.report.drafts) > 0

    def unchanged(texts, **_):
        return [{"status": "ok", "translation": text} for text in texts]

    assert fill_file(write(name, content), unchanged, ("en", "de"))[0] == content.encode()


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("\n  One\n  line ", "One line"),
        ('"  It\'s " so\\u2026\\t\\@', "  It's  so…\t@"),
        ("\\ud83d\\ude00 \\\\n", "😀 \\n"),
        ('<xliff:g id="a">%s</xliff:g> in <xliff:g id="app">Acme</xliff:g><br/>', "%s in {app}<br/>"),
    ],
)
def test_an_android_string_is_read_as_aapt_reads_it(write, written, text):
    resource = open_resource(write("a.xml", android(f'<string name="a">{written}</string>')), "utf-8")
    assert [one.text for one in resource.texts.values()] == [text]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"k": "A"}'),
        ("a.strings", '"k" = "A";'),
        ("a.xml", android('<string name="k">A</string>')),
        ("a.xml", android('<string name="k"><![CDATA[A]]></string>')),
    ],
)
def test_any_translation_is_read_back_as_it_was_given(fill, name, content):
    chance, pieces = random.Random(0), [*"'\"\\ @?\n\t&<ä😀;", "  ", "]]>", "\\n", "\\u0041", "/*"]
    for _ in range(100):
        text = "".join(chance.choices(pieces, k=4)) + "1" + "".join(chance.choices(pieces, k=2))
        output = fill(name, content, memory={("A", "k"): text})
        assert [one.text for one in open_resource(output, "utf-8").texts.values()] == [text]
        assert not fill.report.beside


def test_an_android_translation_leaves_out_what_would_override_the_original(fill):
    lines = '<string name="a" translatable="false">Acme</string>', '<color name="b">#fff</color>'
    others = '<array name="c"><item>@drawable/c</item></array>', '<string name="e">#FF0000</string>'
    settings = '<string-array name="theme_values"><item>light</item><item>DARK</item></string-array>'
    output = fill("a.xml", android(lines[0], '<string name="d">D</string>', lines[1], *others, settings))
    assert output.read_text() == android('<string name="d">*D</string>')
    assert "<string" not in fill("donottranslate.xml", android('<string name="d">D</string>')).read_text()


@pytest.mark.skipif(not shutil.which("aapt2"), reason="needs Debian's aapt")
def test_aapt2_compiles_whatever_the_model_writes(fill, write, tmp_path):
    chance, pieces = random.Random(0), [*"'\"\\ @?\n\t&<%ä😀", "  ", "]]>", "\\u00", "a"]
    forms = "Text {}", "%1$s of %2$d, {}", "<![CDATA[Text {}]]>", '<xliff:g id="a">%s</xliff:g> <b>{}x</b>'
    lines = [f'<string name="s{n}">{forms[n % 4].format(n)}</string>' for n in range(200)]
    content = starred(FILES["strings.xml"])[0].replace("<!-- A note. -->", "".join(lines))
    texts = [one.text for one in open_resource(write("a.xml", content), "utf-8").texts.values()]
    memory = {
        (text, f"s{n}"): "".join(chance.choices(pieces, k=4)) + text for n, text in enumerate(texts[:200])
    }
    (folder := tmp_path / "values-de").mkdir()
    output = fill("a.xml", content, memory=memory).rename(folder / "strings.xml")
    assert fill.report.approved + len(fill.report.drafts) > 180
    ran = subprocess.run(["aapt2", "compile", output, "-o", tmp_path], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.parametrize(
    ("source", "translation", "written"),
    [
        ("%1$d percent", "%1$d % mehr", '">%1$d %% mehr'),
        ("%1$d%% more", "%1$d%% mehr", '">%1$d%% mehr'),
        ("Half or a fifth", "50 % oder 20 %", '" formatted="false">50 % oder 20 %'),
        ("Half", "50 %", '">50 %'),
    ],
)
def test_a_percent_sign_is_no_argument_to_android(fill, source, translation, written):
    output = fill("a.xml", android(f'<string name="a">{source}</string>'), network={source: translation})
    assert output.read_text() == android(f'<string name="a{written}</string>')


def test_a_date_pattern_is_copied_unless_the_memory_has_it(fill):
    patterns = "M/d/yy|h:mm a|dd.MM.yyyy HH:mm|yyyyMMdd'T'HHmmss|EEE, MMM d 'at' h a|MMMM Do YYYY|N j, Y|h a"
    patterns += "|yMMMd|g:i a|EEEE do|[Today at] LT|h tt|%1$tH:%1$tM"
    words = "Y/N", "Add", "Hmm", "I am", "See a day", "A-Z", "Use yyyy-MM-dd", "%d h %d m", "do"
    texts = [*patterns.split("|"), *words, "d/M"]
    output = fill("a.json", json.dumps({text: text for text in texts}), memory={"d/M": "d.M."})
    expected = [*patterns.split("|"), *(f"*{text}" for text in words), "d.M."]
    assert list(json.loads(output.read_text()).values()) == expected


def test_links_to_other_messages_and_places_in_templates_stay_whole(fill):
    texts = {"a": "@:common.delete", "b": "Delete the @.lower:file", "c": "Delete ^1"}
    output = fill(
        "a.json", json.dumps(texts), network={texts["b"]: "Lösche @. lower", texts["c"]: "Lösche ^ 1"}
    )
    assert (json.loads(output.read_text()), fill.report.left) == (texts, 2)


def test_a_text_that_is_meant_for_a_program_is_copied(fill):
    kept = ["M 12,2 C 6.48,2 2,6.48 2,12 z", "sans-serif-medium", "com.acme.MainActivity", "pref_key_theme"]
    kept += "en-US", "ltr"
    words = ["M 12 is closed", "e.g.", "log-in", "loading..."]
    output = fill("a.json", json.dumps({"texts": [*kept, *words]}))
    assert json.loads(output.read_text())["texts"] == [*kept, *(f"*{text}" for text in words)]
    assert fill.report.kept["without words"] == len(kept)


def test_words_in_branches_that_we_cannot_read_are_not_taken_for_a_placeholder(fill):
    fill("a.json", '{"a": "{{PLURAL:$1|One file|$1 files}}"}')
    assert "branches are left as they are" in fill.report.beside[0].warnings


def test_a_file_of_records_is_refused_before_it_is_parsed(fill):
    with pytest.raises(InputError, match="larger than 10 MB"):
        fill("a.json", '{"rows": [' + " " * 10_000_000)
    with pytest.raises(InputError, match="one JSON object"):
        fill("a.json", '[{"source": "A"}, and what follows is never read')


def test_a_spreadsheet_takes_no_draft_for_a_formula_and_we_read_each_back(write):
    texts = ["=SUM(A1:A9) adds", "+49 pages", "- first", "@admin", "'=1 quoted", "'tis plain"]
    rows = [Draft("", text, f"{text}!", "approved", "a doubt", "Old one", "Die alte") for text in texts]
    table = write("a.md.drafts.csv", drafts_table(rows))
    cells = [cell for row in csv.reader(table.read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert [pair[1:3] for pair in read_one_file(table)] == [row[1:3] for row in rows]
    assert list(read_drafts(table.with_name("a.md")).values()) == rows


def test_plurals_gain_the_targets_forms(fill):
    output = fill("a.xml", android(*plurals(one="A cat", other="%d cats")), ("en", "pl"))
    many = dict.fromkeys(("few", "many", "other"), "*%d cats")
    assert output.read_text() == android(*plurals(one="*A cat", **many))
    content = '{\n  "cat_one": "A cat",\n  "cat_other": "{{count}} cats",\n  "z": 1\n}'
    # In Russian, `one` also serves 21.
    forms = {f"cat_{form}": "*{{count}} cats" for form in ("one", "few", "many", "other")}
    assert fill("a.json", content, ("en", "ru")).read_text() == json.dumps({**forms, "z": 1}, indent=2)


def test_a_text_that_cannot_be_translated_stays_and_is_listed(fill):
    output = fill(
        "a.arb", '{"@@locale": "en", "a": "Hi {name}"}', ("en", "pt-BR"), network={"Hi {name}": "Oi"}
    )
    assert json.loads(output.read_text()) == {"@@locale": "pt_BR", "a": "Hi {name}"}
    assert [row[:4] for row in fill.report.beside] == [("a", "Hi {name}", "Hi {name}", "untranslated")]


@pytest.mark.parametrize(
    ("ending", "source", "existing", "completed"),
    [
        (
            "json",
            '{"a": "A", "b": "B", "c": {"d": ["D", 1]}, "e": ["E", "F"]}',
            '{"old": "\\u00c4", "b": "", "a": "Ah", "e": ["Eff"]}',
            '{"old": "\\u00c4", "b": "*B", "a": "Ah", "e": ["Eff"],"c": {"d": ["*D", 1]}}',
        ),
        (
            "json",
            '{"a": {"message": "A $B$", "placeholders": {"b": {"content": "$1"}}}}',
            "{}",
            json.dumps({"a": {"message": "*A $B$", "placeholders": {"b": {"content": "$1"}}}}, indent=2),
        ),
        ("strings", '/* b */\n"b" = "B";\n"a" = "A";', 'a = "Ah";\n', 'a = "Ah";\n/* b */\n"b" = "*B";\n'),
        (
            "xml",
            android(
                '<string name="a">A</string>',
                *plurals(one="Cat", other="Cats"),
                '<string name="b">B</string>',
            ),
            android('<string name="a">"Ah"</string>', *plurals(other="Katzen")),
            android(
                '<string name="a">"Ah"</string>',
                *plurals(one="*Cat", other="Katzen"),
                '<string name="b">*B</string>',
            ),
        ),
    ],
)
def test_an_existing_translation_only_gains_what_it_lacks(write, ending, source, existing, completed):
    paths = write(f"en.{ending}", source), write(f"de.{ending}", existing)
    assert completed_file(*paths)[0].decode() == completed
    with pytest.raises(InputError, match="is in de already"):
        fill_file(paths[1], translator(), ("en", "de"))
    with pytest.raises(InputError, match="for de, but the translations would be in fr"):
        completed_file(*paths, ("en", "fr"))


def test_two_files_are_matched_by_key(write):
    source = write(
        "en.json", '{"a": "A", "n_one": "Cat", "n_other": "Cats", "b": "B", "c": "C", "l": ["X", "Y"]}'
    )
    target = write(
        "pl.json", '{"n_few": "Koty", "n_other": "Kota", "c": "C", "a": "Ah", "l": ["Igrek"], "z": "Z"}'
    )
    assert [pair[1:] for pair in read_two_files(source, target)] == [
        *(("A", "Ah", "a"), ("Cats", "Koty", "n_few"), ("Cats", "Kota", "n_other"))
    ]
    with pytest.raises(InputError, match="no key in common"):
        list(read_two_files(source, write("de.json", '{"y": "Y"}')))
    with pytest.raises(InputError, match="with --source and --target"):
        read_one_file(write("a.strings", '"a" = "A";'))


def test_a_draft_is_no_pair_until_its_row_is_approved_or_deleted(fill, write):
    source = write("en.json", '{"a": "A", "b": "B", "c": "C", "d": "D"}')
    output = fill("en.json", source.read_text(), memory={("D", "d"): "De"}).rename(source.with_stem("de"))
    a, b, _ = fill.report.beside
    drafts_path(output).write_bytes(drafts_table(fill.report.beside))
    assert [pair.target for pair in read_two_files(source, output)] == ["De"]
    assert not list(read_one_file(drafts_path(output)))
    assert completed_file(source, output)[1].beside == fill.report.beside

    reviewed = [a._replace(status="approved"), b._replace(target="Be", status="approved")]
    drafts_path(output).write_bytes(drafts_table(reviewed).replace(b",", b";"))
    assert [pair.target for pair in read_two_files(source, output)] == ["*A", "*C", "De"]
    assert [pair[1:] for pair in read_one_file(drafts_path(output))] == [("A", "*A", "a"), ("B", "Be", "b")]
    assert drafts_path(Path("res/values-de/strings.xml")).name == ".strings.xml.drafts.csv"


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def varied(state="translated", **forms):
    return {"variations": {"plural": {form: unit(text, state) for form, text in forms.items()}}}


def catalog(**strings):
    return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2, separators=(",", " : "))


def test_a_string_catalog_gains_a_language_and_marks_its_drafts(fill):
    def pages(**forms):
        return unit("%#@n@") | {"substitutions": {"n": {"argNum": 1, **varied(**forms)}}}

    def entries(**polish):
        own = {"pages": {"en": pages(one="A page", other="%arg pages"), "ru": unit("Страницы")}}
        return {"Acme": {"shouldTranslate": False}} | {
            name: {"localizations": dict(sorted((own.get(name, {}) | ({"pl": one} if one else {})).items()))}
            for name, one in polish.items()
        }

    kept = {"Shut": unit("Zamknij", "needs_review"), "Cats": varied(one="Kot")}
    content = catalog(**entries(Open=None, Save=unit("Save", "new"), pages=None, **kept))
    output = fill("a.xcstrings", content, ("en", "pl"), memory={"Open": "Otwórz"})
    many = "*%arg pages"
    filled = pages(state="needs_review", few=many, many=many, one="*A page", other=many)
    expected = catalog(
        **entries(Open=unit("Otw\u00f3rz"), Save=unit("*Save", "needs_review"), pages=filled, **kept)
    )
    assert output.read_text() == expected
    pairs = read_one_file(output, languages=("en", "pl"))
    assert [pair[1:3] for pair in pairs] == [("Open", "Otwórz"), ("%#@n@", "%#@n@")]


def test_a_string_catalog_gives_the_nearest_variant_alone(write):
    path = write(
        "a.xcstrings", catalog(Bus={"localizations": {"es": unit("Autobús"), "es-MX": unit("Camión")}})
    )
    assert [pair.target for pair in read_one_file(path, languages=("en", "es"))] == ["Autobús"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{\n"a": "A"\n"b": "B"}', "line 3: not valid JSON"),
        ("a.json", '[{"source": "A"}]', "one JSON object"),
        ("a.json", '{"a":' * 60 + "1" + "}" * 60, "nested more than 50 deep"),
        ("a.xcstrings", '{"a": "A"}', "lacks `sourceLanguage`"),
        ("a.strings", '"a" = "A";\n// c\n"b" = "B"\n"c" = "C";', "line 3: not a .strings entry"),
        ("a.xml", android('<string name="a">A & B</string>'), "line 4: not well-formed"),
        ("a.xml", "<project/>", "not Android's strings.xml, since it begins with <project>"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(fill, name, content, cause):
    with pytest.raises(InputError, match=cause):
        fill(name, content)


def test_a_files_place_tells_its_language():
    named = {
        "values-pt-rBR/strings.xml": "pt-BR",
        "values-b+sr+Latn/strings.xml": "sr-Latn",
        "values-de-land/strings.xml": "de",
        "zh-Hant.lproj/Main.strings": "zh-Hant",
        "l10n/app_de.arb": "de",
        "locales/fr/common.json": "fr",
        "locales/en-GB.json": "en-GB",
        **dict.fromkeys(
            ("values/strings.xml", "values-night/strings.xml", "Base.lproj/a.strings", "ui/app.json"), ""
        ),
        "values-in/strings.xml": "id",
        "in/strings.json": "",
        "in.json": "",
        "ci/app.json": "",
    }
    assert {name: language_of_resource(Path("/project", name)) for name in named} == named


def test_arabic_lines_are_not_taken_for_a_resource_file(write):
    assert [pair[1:3] for pair in read_two_files(write("a.eng", "Yes"), write("a.arb", "نعم"))] == [
        ("Yes", "نعم")
    ]
