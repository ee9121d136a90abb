"""Tables, glossaries and memories as translation tools write them."""

import csv
import gzip
import io
import json
import zipfile

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from reorder_tf import InputError
from reorder_tf.formats.pairs import Pair, Request
from reorder_tf.formats.readers import read_one_file, read_terms, read_two_files
from reorder_tf.formats.tables import delimited, json_records
from reorder_tf.formats.tables.table import Table

GOOD, BAD = ("Save the page", "Seite speichern"), ("Do not delete the folder", "Ordner löschen")
TERMS = [("basket", "Korb"), ("voucher", "Gutschein")]


def pairs_in(path, languages=("en", "de"), **options):
    return [pair[1:3] for pair in read_one_file(path, languages=languages, **options) if pair.target]


def terms_in(path, languages=("en", "de")):
    return [pair[1:3] for pair in read_terms(path, Request(languages=languages)) if pair.target]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def sheet_of(rows):
    sheet = Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def saved(sheet):
    content = io.BytesIO()
    sheet.parent.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "good", "bad", "reason"),
    [
        ("fuzzy", False, True, "fuzzy or unreviewed"),
        ("Fuzzy", "FALSCH", "WAHR", "fuzzy or unreviewed"),
        ("is_unverified", 0, 1, "fuzzy or unreviewed"),
        ("needsReview", "", "x", "fuzzy or unreviewed"),
        ("Approved", "yes", "no", "fuzzy or unreviewed"),
        ("state", "translated", "needs-review-translation", "fuzzy or unreviewed"),
        ("state", 20, 10, "fuzzy or unreviewed"),
        ("flags", "c-format", "fuzzy, c-format", "fuzzy or unreviewed"),
        ("Status", "Translation Approved", "Not approved", "fuzzy or unreviewed"),
        ("Review status", "", "REJECTED", "rejected or deleted"),
        ("Status [de]", "preferred", "not recommended", "rejected or deleted"),
        ("deleted_at", "", "2024-05-01T10:00:00Z", "rejected or deleted"),
        ("de_status", "MT, post-edited and approved", "machine_translated", "machine-made"),
        ("origin", "human", "DeepL", "machine-made"),
        ("MT", "no", "yes", "machine-made"),
        ("status", "final", "on hold", "with an unknown status"),
    ],
)
def test_a_row_that_is_not_approved_is_skipped_and_counted(write, capsys, name, good, bad, reason):
    header, *body = rows = [("en", "de", name), (*GOOD, good), (*BAD, bad)]
    records = json.dumps([dict(zip(header, row, strict=True)) for row in body])
    for file, content in ("p.csv", as_csv(rows)), ("p.xlsx", saved(sheet_of(rows))), ("p.json", records):
        assert pairs_in(write(file, content)) == [GOOD]
        assert f"skipped 1 {reason}." in capsys.readouterr().err


@pytest.mark.parametrize(
    "content",
    [
        "en,de,fr,Status [fr]\nYes,Ja,Oui,draft\nGo,Los,Va,draft\n",
        "en,status,de,status,fr,status\nYes,,Ja,,Oui,draft\nGo,,Los,,Va,\nStop,,Halt,draft,Stop,\n",
        "source,MT,target\nYes,Ja,Ja\nGo,Geh,Los\n,Halt,\n",
        "en,de,state\nYes,Ja,Texas\nGo,Los,Ohio\n",
        "en,de,origin,reviewed\nYes,Ja,MT,true\nGo,Los,TM,true\n",
        "Quelle;Ziel;Status\nYes;Ja;final\nStop;Halt;draft\nGo;Los;final\n",
        "en,de,origlang\nYes,Ja,en\nGo,Los,de\n",
    ],
)
def test_only_what_speaks_against_the_pair_itself_counts(write, content):
    assert pairs_in(write("p.csv", content)) == [("Yes", "Ja"), ("Go", "Los")]


def test_weblate_s_export_gives_contexts_and_loses_its_formula_guards(write):
    rows = [
        (
            "location",
            "source",
            "target",
            "id",
            "fuzzy",
            "context",
            "translator_comments",
            "developer_comments",
        ),
        ("a.py:1", *GOOD, "", "False", "", "", ""),
        ("a.py:2", *BAD, "", "True", "", "", ""),
        ("a.py:3", "Print the list", "", "", "False", "", "", ""),
        ("a.py:4", r"'%s a\|b'", "'%s oder'", "", "False", "menu", "", ""),
    ]
    assert [pair for pair in read_one_file(write("p.csv", as_csv(rows))) if pair.target] == [
        Pair(2, *GOOD),
        Pair(5, "%s a|b", "%s oder", "menu"),
    ]


def test_a_mark_counts_in_the_last_record_and_outside_the_translation(write):
    good, bad = ({"translation": {"en": source, "de": target}} for source, target in (GOOD, BAD))
    records = [good] * 1001 + [bad | {"fuzzy": True}, bad | {"meta": {"status": "draft"}}]
    assert pairs_in(write("p.jsonl", list(map(json.dumps, records)))) == [GOOD] * 1001


def test_a_cell_that_is_struck_out_is_blank(write):
    sheet = sheet_of([("en", "de"), GOOD, BAD])
    sheet["B3"].font = Font(strike=True)
    assert pairs_in(write("p.xlsx", saved(sheet))) == [GOOD]


def unit(pair, attributes="", target="", **properties):
    notes = "".join(f'<prop type="x-{name}">{value}</prop>' for name, value in properties.items())
    return (
        f'<tu {attributes}>{notes}<tuv xml:lang="en"><seg>{pair[0]}</seg></tuv>'
        f'<tuv xml:lang="de" {target}><seg>{pair[1]}</seg></tuv></tu>'
    )


def test_a_memory_gives_what_a_person_has_confirmed(write, capsys):
    units = [
        unit(BAD, 'creationid="MT!"'),
        unit(BAD, 'creationid="ann"', target='changeid="MT!"'),
        unit(BAD, Origin="Nmt"),
        unit(BAD, Origin="MachineTranslation"),
        unit(BAD, ConfirmationLevel="Draft"),
        unit(BAD, ConfirmationLevel="RejectedSignOff"),
        unit(GOOD, 'creationid="MT!" changeid="ann"'),
        unit(GOOD, r'creationid="MT-PC\ann"'),
        unit(GOOD, Origin="Nmt", ConfirmationLevel="Translated", Context="0, -17"),
        unit(("a\nb", "c\nd"), context="verb"),
    ]
    path = write("a.tmx", f"<tmx><body>{''.join(units)}</body></tmx>")
    assert list(read_one_file(path, languages=("en", "de"))) == [
        *(Pair(number, *GOOD) for number in (7, 8, 9)),
        Pair(10, "a\nb", "c\nd", "verb"),
    ]
    assert "4 machine-made, 1 fuzzy or unreviewed and 1 rejected or deleted" in capsys.readouterr().err


BY_ROW = {
    "deepl": "basket,Korb,en,de\nbasket,panier,en,fr\nvoucher,Gutschein,EN,DE\nvoucher,bon,en,fr\n",
    "google": "English,French,basket,panier\nEnglish,German,basket,Korb\nEnglish,German,voucher,Gutschein",
    "headed": "tgt_lang,src_lang,tgt,src\nde,en,Korb,basket\nfr,en,bon,voucher\nde,en,Gutschein,voucher\n",
    "target only": "source,target,locale\nbasket,Korb,de_DE\nvoucher,bon,fr_FR\nvoucher,Gutschein,de_DE\n",
    "one column": "basket,Korb,en-de\nvoucher,bon,en-fr\nvoucher,Gutschein,en-de\n",
    "regions": "basket,Korb,en,de\nbasket,Chorb,en,de-CH\nvoucher,Gutschein,en-GB,de\n",
    "the way back": "Korb,basket,de,en\nbon,voucher,fr,en\nGutschein,voucher,de,en\n",
}


@pytest.mark.parametrize("form", BY_ROW)
def test_rows_in_other_languages_are_skipped(write, form):
    path = write("p.csv", BY_ROW[form])
    assert terms_in(path) == pairs_in(path) == TERMS
    with pytest.raises(InputError, match="but not en to ko"):
        pairs_in(path, ("en", "ko"))


def test_the_way_back_is_turned_round_in_a_corpus_and_left_out_of_a_glossary(write):
    path = write("p.csv", "basket,Korb,en,de\nGutschein,voucher,de,en\n")
    assert (pairs_in(path), terms_in(path)) == (TERMS, TERMS[:1])
    assert terms_in(path, ("de", "en")) == [("Gutschein", "voucher")]
    assert pairs_in(path, ("de", "en"), columns=("2", "1")) == [term[::-1] for term in TERMS]
    with pytest.raises(InputError, match="has en to de and de to en, so name two"):
        pairs_in(path, ("", ""))


def test_names_of_languages_may_be_the_text(write):
    rows = [("German", "Deutsch", "in a menu", "short"), ("French", "Französisch", "in a list", "long")]
    assert pairs_in(write("p.csv", as_csv(rows))) == [row[:2] for row in rows]


GLOSSARIES = {
    "omegat.txt": '# Glossary -*- coding: utf-8 -*-\nbasket\tKorb\nvoucher\tGutschein\tnot "Coupon"\n',
    "mostly comments.tsv": "# One\n# Two\n#cart\tWagen\nbasket\tKorb\tshop\n# Three\nvoucher\tGutschein\n",
    "ragged.csv": "# From the shop, in May\nbasket ,Korb\nvoucher,Gutschein,noun,masculine\n",
    "header.tsv": "#de\ten\nKorb\tbasket\tshop\nGutschein\tvoucher\n",
    "numbered.csv": "#,Term,Translation,Comment\n1,basket,Korb\n2,voucher,Gutschein,shop\n",
    "forbidden.csv": "en,de,forbidden\nbasket,Korb,false\nvoucher,Coupon,true\nvoucher,Gutschein,false\n",
}


@pytest.mark.parametrize("name", GLOSSARIES)
def test_a_glossary_s_comments_are_not_terms(write, capsys, name):
    assert terms_in(write(name, GLOSSARIES[name])) == TERMS
    assert "warning" not in capsys.readouterr().err.lower()


def test_terms_may_look_like_identifiers(write):
    path = write("g.txt", "Node.js\tNode.js\tleave as it is\n2FA\tZwei-Faktor\tspell it out\n")
    assert terms_in(path) == [("Node.js", "Node.js"), ("2FA", "Zwei-Faktor")]


def strict_workbook():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("_rels/.rels", '<Relationship Type="http://purl.oclc.org/ooxml/officeDocument"/>')
    return content.getvalue()


MISTAKABLE = {
    "flat.json": ('{"Save the file": "Datei speichern", "Open": "Öffnen"}', "an object for each pair"),
    "resource.json": ('{"Open": "Auf", "English": "Englisch", "German": "Deutsch"}', "maps keys to values"),
    "nested.json": ('{"menu": {"open": "Auf"}, "help": {"about": "Über"}}', "an object for each pair"),
    "flat.jsonl": ('{"Save": "Sichern", "Go": "Los"}\n{"Open": "Auf"}\n', "an object for each pair"),
    "strict.xlsx": (strict_workbook(), "Strict Open XML"),
    "noseg.tmx": ('<tmx><tu><tuv xml:lang="en">Go</tuv><tuv xml:lang="de">Los</tuv></tu></tmx>', "<seg>"),
    "nolang.tmx": ("<tmx><tu><tuv><seg>Go</seg></tuv><tuv><seg>Los</seg></tuv></tu></tmx>", "xml:lang"),
    "nounit.tmx": ("<tmx><body/></tmx>", "<tu>"),
    "one side.csv": ("de,fuzzy\nLos,false\n", "has de, but not en to de"),
    "qt.ts": ("<TS/>", "does not read"),
}


@pytest.mark.parametrize("name", MISTAKABLE)
def test_a_file_of_another_shape_is_named_for_what_it_is(write, name):
    content, cause = MISTAKABLE[name]
    with pytest.raises(InputError, match=cause):
        pairs_in(write(name, content))


def test_keys_in_place_of_sources_are_pointed_out(write, capsys):
    assert len(pairs_in(write("p.csv", "key,de\nmenu.open,Öffnen\nmenu.save,Sichern\nAPP_QUIT,Ende\n"))) == 3
    assert "column 1 (key) holds keys" in capsys.readouterr().err


def test_a_spreadsheet_s_quotes_are_not_text(write):
    quoted, text = (
        ['"Yes, gladly."', '"Say ""no""."', '"Well, go."', "Go"],
        ["Yes, gladly.", 'Say "no".', "Well, go.", "Go"],
    )
    speech = ['"Wait,', 'he said."', '"Go."', '"Hi.""Hello.""Bye."']
    pairs = read_two_files(write("s", quoted), write("t", speech))
    assert [pair[1:3] for pair in pairs] == list(zip(text, speech, strict=True))
    assert pairs_in(write("p.tsv", ['5" disk\tDiskette', '"Say ""no""."\tNein.'])) == [
        ('5" disk', "Diskette"),
        ('Say "no".', "Nein."),
    ]


WIDE = ["word"] * 100_000


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("p.tsv", "\t".join(WIDE)),
        ("p.csv", ",".join(WIDE)),
        ("p.jsonl", json.dumps(["a"] * 100_000)),
        ("p.jsonl", json.dumps(dict.fromkeys(range(1001), "a"))),
    ],
    ids=["tsv", "csv", "array", "object"],
)
def test_a_row_of_too_many_cells_is_refused_before_more_are_read(monkeypatch, tmp_path, name, row):
    lines = iter([row] * 1000)
    for module in delimited, json_records:
        monkeypatch.setattr(module, "read_lines", lambda *_: lines)
    with pytest.raises(InputError, match="line 1: more than 1,000 cells"):
        pairs_in(tmp_path / name)
    assert len(list(lines)) >= 998


def test_blank_cells_at_a_row_s_end_do_not_count(write):
    assert pairs_in(write("p.csv", "Go,Los" + "," * 16_382)) == [("Go", "Los")]
    with pytest.raises(InputError, match="row 1: more than 1,000 cells"):
        pairs_in(write("p.xlsx", saved(sheet_of([{1: "Go", 2: "Los", 1001: "lost"}]))))


@pytest.mark.parametrize("name", ["p.tsv.gz", "p.csv.gz", "p.jsonl.gz"])
def test_a_gzip_file_past_the_ratio_is_refused_before_any_row_is_read(monkeypatch, write, name):
    monkeypatch.setattr(Table, "__init__", None)
    with pytest.raises(InputError, match="expands more than 200 times"):
        pairs_in(write(name, gzip.compress(b"a\tb\n" * 2_000_000)))
