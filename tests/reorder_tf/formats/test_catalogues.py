import polib
import pytest

from pipelines.config.data import CorpusFiles, Data
from pipelines.corpus.files import read_pairs
from reorder_tf import InputError
from reorder_tf.formats.readers import read_one_file


def pairs_in(path, languages=("en", "pl")):
    return [pair[1:3] for pair in read_one_file(path, languages=languages)]


PO = r"""msgid ""
msgstr "Language: pl\nContent-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2;\n"

msgid "%d cat"
msgid_plural "%d cats"
msgstr[0] "%d kot"
msgstr[1] "%d koty"
msgstr[2] "%d kotów"

#, fuzzy
msgid "Doubt"
msgstr "Może"

msgid "Open"
msgstr ""

msgctxt "sign"
msgid "Two\n"
"\"lines\""
msgstr "Dwie\n\"linie\""

#~ msgid "Old"
#~ msgstr "Stary"
"""
APPROVED = [("%d cat", "%d kot"), ("%d cats", "%d kotów"), ('Two\n"lines"', 'Dwie\n"linie"')]


def test_po_and_mo_give_their_approved_entries(write, tmp_path, capsys):
    assert pairs_in(write("a.po", PO)) == APPROVED
    assert "skipped 1 fuzzy or unreviewed; skipped 1 untranslated" in capsys.readouterr().err
    assert pairs_in(write("a.po", PO), ("Polish", "eng")) == [pair[::-1] for pair in APPROVED]
    assert pairs_in(write("a.po", PO.replace("UTF-8", "ISO-8859-2").encode("iso-8859-2"))) == APPROVED
    assert pairs_in(write("a.po", "\ufeff" + PO.replace("\n", "\r\n"))) == APPROVED
    compiled = polib.pofile(PO).to_binary()
    assert pairs_in(write("a.mo", compiled)) == APPROVED
    with pytest.raises(InputError, match="cut short"):
        pairs_in(write("a.mo", compiled[:-4]))
    with pytest.raises(InputError, match="has pl, but not en to cs"):
        pairs_in(tmp_path / "a.po", ("en", "cs"))


@pytest.mark.parametrize(
    ("sound", "damaged", "line"),
    [
        ('"Może"', '"Może', 13),
        ('"Może"', '"Mo"że"', 13),
        ('"Może"', r'"Mo\że"', 13),
        ('msgstr "Może"', "", 15),
        ("msgstr[1]", "msgstr[2]", 8),
        ('msgid "Open"', "<<<<<<< HEAD", 15),
        (PO[PO.index('msgstr "Może"') :], "", 12),
    ],
)
def test_a_damaged_po_file_names_its_line(write, sound, damaged, line):
    with pytest.raises(InputError, match=rf"a\.po, line {line}: not valid PO"):
        pairs_in(write("a.po", PO.replace(sound, damaged)))


def test_xliff_1_gives_its_finished_units(write):
    units = """
    <group><trans-unit id="1"><source>A <g id="7">b</g><ph id="8">%s</ph><x id="9"/></source>
      <target><x id="9"/><ph id="8">%s</ph> <g id="7">c</g></target>
      <alt-trans><source>No</source><target>Nie</target></alt-trans></trans-unit></group>
    <trans-unit id="2"><source>No</source><target state="needs-review-translation">Nie</target></trans-unit>
    <trans-unit id="3"><source>No</source></trans-unit>
    <group translate="no"><trans-unit id="4"><source>No</source><target>No</target></trans-unit></group>
    <trans-unit id="5"><source>D. E.</source>
      <seg-source><mrk mtype="seg" mid="1">D.</mrk> <mrk mtype="seg" mid="2">E.</mrk></seg-source>
      <target><mrk mtype="seg" mid="1">F.</mrk> <mrk mtype="seg" mid="2">G.</mrk></target></trans-unit>"""
    path = write(
        "a.xlf",
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file source-language="en-US" target-language="pl"><body>{units}</body></file></xliff>',
    )
    assert pairs_in(path) == [
        ('A <g id="1">b</g>%s<x id="2"/>', '<x id="2"/>%s <g id="1">c</g>'),
        ("D.", "F."),
        ("E.", "G."),
    ]


def test_xliff_2_takes_native_codes_from_its_original_data(write):
    path = write(
        "a.xliff",
        """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.1" srcLang="en" trgLang="pl">
        <file id="f"><unit id="1">
        <originalData><data id="a">&lt;i></data><data id="b">&lt;/i></data></originalData>
        <segment><source><pc id="1" dataRefStart="a" dataRefEnd="b">Cat</pc></source>
          <target><pc id="1" dataRefStart="a" dataRefEnd="b">Kot</pc></target></segment>
        <segment state="initial"><source>No</source><target>Nie</target></segment>
        </unit></file></xliff>""",
    )
    assert pairs_in(path) == [("<i>Cat</i>", "<i>Kot</i>")]


def memory(*units):
    variants = (
        "".join(f'<tuv xml:lang="{k}"><seg>{v}</seg></tuv>' for k, v in unit.items()) for unit in units
    )
    body = "".join(f"<tu>{unit}</tu>" for unit in variants)
    return f'<tmx xmlns="http://www.lisa.org/tmx14"><body>{body}</body></tmx>'


def test_tmx_codes_become_protected_spans(write):
    bold, rule = r'<bpt i="1" x="1">{\b </bpt>%s<ept i="1">}</ept>', r'<ph x="2">\line</ph>'
    unit = {"en": f"{bold % 'Cat'}{rule}<ph>{{n}}</ph>", "pl_PL": f"{rule}<ph>{{n}}</ph>{bold % 'Kot'}"}
    assert pairs_in(write("a.tmx", memory(unit))) == [
        ('<g id="1">Cat</g><x id="2"/>{n}', '<x id="2"/>{n}<g id="1">Kot</g>')
    ]


def test_tmx_variants_of_one_language_are_kept_apart(write):
    path = write("a.tmx", memory({"fr-CA": "char", "fr": "voiture"}, {"fr-CA": "blonde", "fr-BE": "copine"}))
    assert pairs_in(path, ("fr", "fr-CA")) == [("voiture", "char"), ("copine", "blonde")]
    assert pairs_in(path, ("fr-BE", "fr-CA"))[1] == ("copine", "blonde")


@pytest.fixture
def folder(tmp_path):
    for language, word in {"pt": "Ecrã", "pt_BR": "Tela", "it": "Schermo"}.items():
        path = tmp_path / "locale" / language / "LC_MESSAGES/app.po"
        path.parent.mkdir(parents=True)
        path.write_text(f'msgid "Screen"\nmsgstr "{word}"\n', encoding="utf-8")
        polib.pofile(str(path)).save_as_mofile(str(path.with_suffix(".mo")))
    (tmp_path / "locale/terms.csv").write_text("en,pt\nMouse,Rato\n")
    (tmp_path / "locale/README.txt").write_text("Our translations\n")
    return tmp_path / "locale"


def test_a_folder_gives_the_files_of_the_nearest_language(folder, capsys):
    assert [pair[:3] for pair in read_pairs(CorpusFiles(pairs=folder), ("en", "pt"))] == [
        (f"{folder}/pt/LC_MESSAGES/app.po:1", "Screen", "Ecrã"),
        (f"{folder}/terms.csv:2", "Mouse", "Rato"),
    ]
    assert "Left out 2 file(s) in other languages (it and pt_BR)" in capsys.readouterr().err
    assert [pair.target for pair in read_pairs(CorpusFiles(pairs=folder), ("en", "it"))] == ["Schermo"]
    for languages in ("en", "fi"), ("", ""):
        with pytest.raises(InputError, match=r"it, pt and pt_BR.*--target-lang"):
            list(read_pairs(CorpusFiles(pairs=folder), languages))


def test_one_file_stays_a_path_and_an_empty_folder_is_refused(tmp_path):
    assert (
        CorpusFiles(pairs=[tmp_path / "a.tsv"]).pairs
        == CorpusFiles(pairs=str(tmp_path / "a.tsv")).pairs
        == tmp_path / "a.tsv"
    )
    with pytest.raises(ValueError, match="holds no table"):
        Data(pairs=tmp_path)
