import csv
import io
import json
import zipfile

import pytest
from openpyxl import Workbook

from reorder_tf import InputError
from reorder_tf.formats.pairs import Pair, why_unusable
from reorder_tf.formats.readers import read_one_file

PAIRS = [("Yes, gladly.", "Evet, seve seve."), ('Say "no"; go.', '"Hayır" de; git.'), ("It's 5", "Saat 5'te")]


def pairs_in(path, languages=("en", "tr"), **options):
    return [pair[1:3] for pair in read_one_file(path, languages=languages, **options)]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    book = Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SHAPES = {
    "bare": PAIRS,
    "names the other way round": [("Türkçe", "English"), *(pair[::-1] for pair in PAIRS)],
    "regions": [("tr_TR", "en-GB"), *(pair[::-1] for pair in PAIRS)],
    "languages against sides": [("Source (tur)", "Target (eng)"), *(pair[::-1] for pair in PAIRS)],
    "suffixes": [("text_tr", "text_en"), *(pair[::-1] for pair in PAIRS)],
    "one language": [("Translation", "English"), *(pair[::-1] for pair in PAIRS)],
    "ids": [("ID", "English", "Turkish"), *((n, *pair) for n, pair in enumerate(PAIRS))],
    "unknown names": [("", "left", "right"), *((n, *pair) for n, pair in enumerate(PAIRS))],
    "keys and scores": [(f"menu.item_{n}", a, 0.5 + n, b) for n, (a, b) in enumerate(PAIRS)],
    "codes": [(n, "eng", a, "tur", b) for n, (a, b) in enumerate(PAIRS)],
    "title": [("My corpus", ""), ("", ""), ("en", "tr"), *PAIRS],
    "margin": [("", *pair) for pair in PAIRS],
}
FORMS = {
    "commas.csv": saved,
    "semicolons.csv": lambda rows: saved(rows, delimiter=";"),
    "hinted.csv": lambda rows: "sep=;\n" + saved(rows, delimiter=";"),
    "all quoted.csv": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "plain.tsv": lambda rows: ["\t".join(map(str, row)) for row in rows],
    "quoted.tsv": lambda rows: saved(rows, delimiter="\t"),
    "unicode text.txt": lambda rows: saved(rows, delimiter="\t").encode("utf-16"),
    "arrays.json": json.dumps,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_pairs_in_every_form(write, tmp_path, shape):
    rows = SHAPES[shape]
    paths = [write(name, save(rows)) for name, save in FORMS.items()]
    paths.append(workbook(tmp_path / "book.xlsx", only=rows))
    assert {path.name: pairs_in(path) for path in paths} == {path.name: PAIRS for path in paths}


@pytest.mark.parametrize(
    "rows",
    [
        [("404", "404"), ("ID", "Kimlik")],
        [("ID", "Kimlik"), ("404", "404")],
        [("404", "Bulunamadı")],
        [("Turkish", "Türkçe"), ("English", "İngilizce")],
        [("Source", "Kaynak"), ("Target", "Hedef")],
        [("It", "Es"), ("No", "Hayır")],
        [('"Go."', "Git."), ("Stay", "Kal")],
        [('"Wait,', "Bekle,"), ('he said."', "dedi.")],
    ],
)
def test_short_terms_are_text(write, rows):
    lines = ["\t".join(row) for row in rows]
    assert pairs_in(write("terms.tsv", lines)) == rows
    assert pairs_in(write("terms.tsv", ["source\ttarget", *lines])) == rows


def test_r_writes_no_name_above_its_row_numbers(write):
    rows = [("tr", "en"), *((n, *pair[::-1]) for n, pair in enumerate(PAIRS))]
    assert pairs_in(write("p.tsv", saved(rows, delimiter="\t"))) == PAIRS


def test_id_is_indonesian_only_above_text(write):
    path = write("p.csv", "id,en,id\n1,Thanks,Terima kasih\n")
    assert pairs_in(path, ("en", "id")) == [("Thanks", "Terima kasih")]


def test_without_languages_two_are_taken_in_order_and_three_are_listed(write, capsys):
    assert pairs_in(write("p.csv", "Khmer,Thai\na,b\n"), ("", "")) == [("a", "b")]
    assert "column 1 (Khmer) is the source, column 2 (Thai) the target" in capsys.readouterr().err
    with pytest.raises(InputError, match="has km, th and lo"):
        pairs_in(write("p.csv", "km,th,lo\na,b,c\n"), ("", ""))


def test_a_third_column_of_text_is_pointed_out(write, capsys):
    assert pairs_in(write("p.tsv", "a\tb\tby Ann\n")) == [("a", "b")]
    assert "columns 1, 2 and 3 all hold text" in capsys.readouterr().err


def test_every_line_is_a_pair_or_has_a_reason(write, capsys):
    lines = ["a\tb", "source\ttarget", "c\td", "Name:\tAnn\tAd: Ann", "source\ttarget", "e", "f\tg\t"]
    read = read_one_file(write("p.tsv", lines))
    assert {line: why_unusable(source) or target for line, source, target, _ in read} == {
        1: "above the header",
        3: "d",
        4: "3 column(s) where the table has 2",
        5: "the header again",
        6: "1 column(s) where the table has 2",
        7: "g",
    }
    assert "on line 4 and 6" in capsys.readouterr().err


@pytest.mark.parametrize("asked", [{}, {"columns": ["1", "2"]}, {"languages": ("en", "de")}])
@pytest.mark.parametrize("place", [1, 3])
def test_names_of_languages_among_pairs_are_a_pair(write, asked, place):
    lines = ["Save\tSpeichern", "Delete the page\tSeite löschen", "Open\tÖffnen", "Close\tSchließen"]
    lines.insert(place, "English\tDeutsch")
    assert ["\t".join(pair[1:3]) for pair in read_one_file(write("p.tsv", lines), **asked)] == lines


def test_a_row_that_may_be_a_pair_does_not_turn_the_table_round(write):
    lines = ["Deutsch\tEnglish", "Schließen\tClose"]
    with pytest.raises(InputError, match="line 2: cannot tell whether this is the header or a pair"):
        read_one_file(write("p.tsv", ["Save\tSpeichern", *lines]), languages=("en", "de"))
    for title in ["Author:\tAnn"], ["Author\tAnn", ""]:
        *_, last = read_one_file(write("p.tsv", [*title, *lines]), languages=("en", "de"))
        assert last[1:3] == ("Close", "Schließen")


def test_a_quoted_cell_may_span_lines(write):
    path = write("p.txt", '"Dear Ann,\nhello."\tMerhaba.\nBye.\tHoşça kal.\n')
    assert list(read_one_file(path)) == [
        Pair(1, "Dear Ann,\nhello.", "Merhaba."),
        Pair(3, "Bye.", "Hoşça kal."),
    ]


@pytest.mark.parametrize(
    "wrap", [lambda rows: rows, lambda rows: {"data": [{"translation": r} for r in rows]}]
)
def test_json_keys_are_languages_and_numbers_are_text(write, wrap):
    rows = [
        {"TUR": "Selam", "English": "Hi"},
        {"english": 1984, "tur": 1.5},
        {"English": "a", "TUR": float("nan")},
    ]
    expected = [("Hi", "Selam"), ("1984", "1.5"), ("a", "")]
    assert pairs_in(write("p.json", json.dumps(wrap(rows), indent=1))) == expected
    assert pairs_in(write("p.jsonl", list(map(json.dumps, rows)))) == expected
    assert pairs_in(write("array.jsonl", json.dumps(rows, indent=1))) == expected
    assert pairs_in(write("lines.json", list(map(json.dumps, rows)))) == expected


def test_a_workbook_gives_its_headed_sheets_and_names_the_rest(tmp_path, capsys):
    path = workbook(
        tmp_path / "p.xlsx",
        cover=[("Author", "Ann")],
        one=[("en", "tr"), (1984, 1984.0), ("Lost", "#N/A")],
        two=[("tr", "en"), ("Selam_x000D_", "Hi")],
    )
    assert [pair[:3] for pair in read_one_file(path, languages=("en", "tr"))] == [
        ("one:2", "1984", "1984"),
        ("one:3", "Lost", ""),
        ("two:2", "Hi", "Selam\r"),
    ]
    assert "sheet cover" in capsys.readouterr().err


def test_a_workbook_that_expands_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(workbook(tmp_path / "p.xlsx", only=PAIRS), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 20_000_000)
    with pytest.raises(InputError, match="expands more than"):
        pairs_in(tmp_path / "p.xlsx")
