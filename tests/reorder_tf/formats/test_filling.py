import polib
import pytest
from lxml import etree

from reorder_tf import InputError
from reorder_tf.formats.filling.document import Gap, Saved
from reorder_tf.formats.filling.fill import fill_documents
from reorder_tf.formats.readers import read_one_file
from tests.reorder_tf.formats.stand_in import msgfmt_errors, translator, without_notes, xliff_1, xliff_2

HOSTILE = '=1+1 < "a" & \\n ]]>'
HEADER = r"""# Our app.
msgid ""
msgstr ""
"Language: en\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

"""
PO = r"""#. A note.
#: a.c:1   a.c:2
#| msgid "Shut"
msgctxt "verb"
msgid "Close\n"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr ""

#, c-format
msgid ""
"Save "
"%s"
msgstr ""

msgid "Known"
msgstr ""

#, fuzzy
msgid "Mine"
msgstr "Meins"
# The end.
"""
PLURAL = '#, python-format\nmsgid "One file"\nmsgid_plural "%(n)d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_po_file_changes_only_in_translations_marks_and_header(fill, line_end):
    expected = (
        (HEADER + PO)
        .replace("Language: en", "Language: de")
        .replace("#| msgid", "#, fuzzy\n#| msgid")
        .replace('"Close\\n"\nmsgstr ""', '"Close\\n"\nmsgstr "*Close\\n"')
        .replace("#, c-format", "#, fuzzy, c-format")
        .replace('"%s"\nmsgstr ""', '"%s"\nmsgstr "*Save %s"')
        .replace('"Known"\nmsgstr ""', '"Known"\nmsgstr "Bekannt"')
    )
    output = fill("a.po", (HEADER + PO).replace("\n", line_end), memory={"Known": "Bekannt"})
    assert without_notes(output.read_bytes().decode()) == expected.replace("\n", line_end)


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", ["*One file", "*%(n)d files"]),
        ("ja", ["*%(n)d files"]),
        ("pl", ["*One file", "*%(n)d files", "*%(n)d files"]),
        ("ru", ["*%(n)d files"] * 3),
    ],
)
@pytest.mark.parametrize("header", [HEADER, ""])
def test_plural_forms_are_the_targets(fill, header, language, forms):
    output = fill("a.pot", header + PLURAL, ("en", language))
    file = polib.pofile(str(output))
    assert list(file[0].msgstr_plural.values()) == forms
    assert file.metadata["Plural-Forms"].startswith(f"nplurals={len(forms)};")
    assert not msgfmt_errors(output)


def test_a_catalogues_own_plural_forms_stand(fill):
    header = HEADER.replace("Language: en", "Language: tr").replace("2; plural=(n != 1)", "1; plural=0")
    assert fill("a.po", header + PLURAL, ("en", "tr")).read_text().startswith(header)


def test_a_catalogue_of_another_or_no_known_language_is_refused(fill, tmp_path):
    with pytest.raises(InputError, match="a catalogue for fi"):
        fill("a.po", HEADER.replace("Language: en", "Language: fi") + PO)
    with pytest.raises(InputError, match=r"line 2.*--target-lang"):
        fill("a.po", PLURAL, ("", ""))
    assert [path.name for path in tmp_path.iterdir()] == ["a.po"]


@pytest.mark.parametrize(
    ("flag", "source", "translation"),
    [
        ("c-format", "%d of %s", "%s von %d"),
        ("c-format", "Half of %s", "50 % von %s"),
        ("python-format", "Hi %(name)s", "Hallo %(Name)s"),
        ("python-brace-format", "Hi {name}", "Hallo {name} }"),
        ("qt-format", "%1 of %2", "%1 von"),
        ("no-wrap", "<b>Hi</b>", "<b>Hallo"),
    ],
)
def test_a_translation_that_breaks_its_format_is_left_out(fill, flag, source, translation):
    entry = f'#, {flag}\nmsgid "{source}"\nmsgstr ""\n'
    assert fill("a.po", HEADER + entry, network={source: translation}).read_text().endswith(entry)
    assert [(line, words[:17]) for line, words in fill.report.warnings] == [(9, "left untranslated")]


CODES = '<g id="a">Go</g> <bpt id="b">&lt;i&gt;</bpt>to<ept id="b">&lt;/i&gt;</ept> <x id="c"/>'
CODED = '<g id="1">Go</g> <i>to</i> <x id="2"/>'
MARKED = '<target state="needs-review-translation" state-qualifier="mt-suggestion">'


def test_xliff_1_gets_targets_with_the_sources_codes(fill):
    units = """<!-- Ours. -->
      <trans-unit id="1">
        <source>%s</source>%s
        <note>Keep me</note>
      </trans-unit>
      <trans-unit id="2"><source>Known</source><target state="%s</target></trans-unit>
      <trans-unit id="3"><source>Mine</source><target>Meins</target></trans-unit>
      <trans-unit id="4" translate="no"><source>Acme</source></trans-unit>"""
    output = fill(
        "a.xlf",
        xliff_1(units % (CODES, "", 'new">Known'), target=""),
        network={CODED: '<x id="2"/> <g id="1">geh <i>zu</i></g>!'},
        memory={"Known": "Bekannt"},
    )
    target = '<x id="c"/> <g id="a">geh <bpt id="b">&lt;i&gt;</bpt>zu<ept id="b">&lt;/i&gt;</ept></g>!'
    assert output.read_text() == xliff_1(
        units % (CODES, f"\n        {MARKED}{target}</target>", 'translated">Bekannt')
    )


@pytest.mark.parametrize(
    "translation",
    [
        '<g id="1">a</g> <i>b</i>',
        '<g id="1">a</g> <i>b</i> <x id="2"/><x id="2"/>',
        '</g>a<g id="1"> <i>b</i> <x id="2"/>',
        '<g id="1">a</g> </i>b<i> <x id="2"/>',
        '<g id="1">a</g> <i>b</i> <x id="2"/><x id="3"/>',
    ],
)
@pytest.mark.parametrize("origin", ["network", "memory"])
def test_a_translation_with_other_codes_is_left_out(fill, translation, origin):
    content = xliff_1(f'<trans-unit id="1"><source>{CODES}</source></trans-unit>')
    assert without_notes(fill("a.xlf", content, **{origin: {CODED: translation}}).read_text()) == content
    assert [(line, words[:17]) for line, words in fill.report.warnings] == [(2, "left untranslated")]


def test_xliff_1_sentences_keep_their_marks(fill):
    marks = '<mrk mtype="seg" mid="1">{0}A.</mrk> <mrk mtype="seg" mid="2">{0}B.</mrk>'
    unit = (
        f'<trans-unit id="1"><source>A. B.</source><seg-source>{marks.format("")}</seg-source>%s</trans-unit>'
    )
    expected = xliff_1(unit % f"{MARKED}{marks.format('*')}</target>")
    assert fill("a.xlf", xliff_1(unit % ""), memory={"B.": "*B."}).read_text() == expected


def test_xliff_2_marks_only_machine_output_and_we_do_not_train_on_it(fill):
    unit = '<segment%s><source><pc id="p">Go</pc></source>%s</segment>'
    unit += "<segment%s><source>Known</source>%s</segment>"
    output = fill("a.xlf", xliff_2(unit % (("",) * 4), target=""), memory={"Known": "Bekannt"})
    machine = ' state="initial" subState="reorder-tf:needs-review"', '<target>*<pc id="p">Go</pc></target>'
    assert output.read_text() == xliff_2(unit % (*machine, ' state="translated"', "<target>Bekannt</target>"))
    assert [pair.target for pair in read_one_file(output)] == ["Bekannt"]


def test_a_translation_stays_text(fill):
    answers = {"network": {"A": HOSTILE}}
    assert polib.pofile(str(fill("a.po", 'msgid "A"\nmsgstr ""\n', **answers)))[0].msgstr == HOSTILE
    for content in (
        xliff_1("<trans-unit><source>A</source></trans-unit>"),
        xliff_2("<segment><source>A</source></segment>"),
    ):
        target = etree.parse(fill("a.xlf", content, **answers)).find(".//{*}target")
        assert (target.text, len(target)) == (HOSTILE, 0)


def test_plain_text_keeps_its_lines_and_their_edges(fill):
    assert fill("a.txt", "A\r\n\r\n  B c \r\n12").read_bytes() == b"*A\r\n\r\n  *B c \r\n12"


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.doc", "A", "Save it as DOCX"),
        ("a.abc", "A", "Save it in one of those formats"),
        ("a.txt", 'msgid "A"', "the ending of its format"),
        ("a.txt", b"\xe4 A", "Save the file as UTF-8"),
        ("de.json", '{"a": "A"}', "Translate the source language's file"),
    ],
)
def test_a_refusal_says_what_to_do_without_flags(fill, name, content, advice):
    with pytest.raises(InputError) as refusal:
        fill(name, content)
    assert advice in refusal.value.without_flags and "--" not in refusal.value.without_flags


def test_the_report_counts_what_the_format_found_in_its_output():
    class Doubter:
        def gaps(self, languages, warn):
            return [Gap(line, [text], lambda *_: None) for line, text in enumerate("ABC", 1)]

        def saved(self):
            return Saved(b"", failed={1: "it broke"}, left=[(9, "it is odd")], kept={"code": 2})

    ((_, report),) = fill_documents([Doubter()], translator(memory={"A": "Ah", "B": "Be"}), ("en", "de"))
    assert report.summary() == (
        "1 filled from the memory, 1 filled and marked for review, 2 left untranslated. "
        "Kept as they are: code (2)."
    )
    assert [line for line, _ in report.warnings] == [2, 9]
    assert [row[1:4] for row in report.beside] == [("B", "B", "untranslated"), ("C", "*C", "draft")]


@pytest.mark.parametrize("name", ["a.po", "a.json"])
def test_an_output_that_reads_back_wrong_is_not_given_out(fill, monkeypatch, name):
    monkeypatch.setattr("polib.escape", str.lower)
    monkeypatch.setattr("reorder_tf.formats.resources.json_tree.JsonTree.set_text", lambda *_: None)
    with pytest.raises(InputError, match="did not read back"):
        fill(name, {"a.po": 'msgid "A"\nmsgstr ""\n', "a.json": '{"a": "A"}'}[name])
