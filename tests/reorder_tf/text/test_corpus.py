import gzip
import json

import pytest

from reorder_tf import InputError
from reorder_tf.formats.readers import read_one_file, read_two_files

PAIRS = [('He said "yes', "او گفت بله"), ("a ||| b, c", "الف ب"), ("Good", "خوب")]
TSV = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
CSV = '"He said ""yes",او گفت بله\r\n"a ||| b, c",الف ب\r\nGood,خوب\r\n'
UNITS = "".join(
    f'<tu><tuv xml:lang="fa-IR"><seg>{target}</seg></tuv>'
    f'<tuv xml:lang="EN"><seg><hi>{source}</hi></seg></tuv></tu>'
    for source, target in PAIRS
)
SAVED = {
    "plain.tsv": TSV,
    "bom.tsv": "\ufeff" + TSV,
    "crlf.tsv": TSV.replace("\n", "\r\n"),
    "no final newline.tsv": TSV.rstrip("\n"),
    "blank end.tsv": TSV + "\n\t\n \n",
    "packed.tsv.gz": gzip.compress(TSV.encode()),
    "header.tsv": "English\tPersian\n" + TSV,
    "title.tsv": "My corpus\n\nsource\ttarget\n" + TSV,
    "more columns.txt": TSV.replace("\n", "\tCC-BY\n"),
    "other way round.tsv": "fa\ten\n" + "".join(f"{target}\t{source}\n" for source, target in PAIRS),
    "sheet.csv": "\ufeffen,fa\r\n" + CSV,
    "macintosh.csv": CSV.replace("\n", ""),
    "unicode text.txt": TSV.encode("utf-16"),
    "memory.tmx": f"<tmx><body>{UNITS}</body></tmx>",
    "rows.jsonl": "".join(json.dumps({"en": source, "fa": target}) + "\n" for source, target in PAIRS),
}


def pairs_in(path, **options):
    return [pair[1:3] for pair in read_one_file(path, languages=("en", "fa"), **options)]


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms_give_the_same_pairs(write, name):
    assert pairs_in(write(name, SAVED[name])) == PAIRS


@pytest.mark.parametrize("inside", ["\r", "\u2028", "\u2029", "\x85", "\f"])
def test_only_a_line_feed_ends_a_line(write, inside):
    expected = [(f"a{inside}b", "c"), ("d", "e")]
    two_files = read_two_files(write("s", f"a{inside}b\nd\n"), write("t", "c\ne\n"))
    assert [pair[1:3] for pair in two_files] == expected
    assert pairs_in(write("p.tsv", f"a{inside}b\tc\nd\te\n")) == expected
    assert pairs_in(write("p.csv", f"a{inside}b,c\nd,e\n")) == expected


@pytest.mark.parametrize("encoding", ["utf-16-le", "windows-1256"])
def test_another_encoding_is_named_as_the_cause_and_the_flag_mends_it(write, encoding):
    path = write("p.tsv", "Good\tخوب\n".encode(encoding))
    with pytest.raises(InputError, match=r"p\.tsv, line 1: not valid UTF-8.*--encoding"):
        pairs_in(path)
    assert pairs_in(path, encoding=encoding) == [("Good", "خوب")]


def test_columns_are_chosen_by_name_or_number(write):
    assert pairs_in(write("p.tsv", "id\tout\tin\n7\tb\ta\n"), columns=("in", "out")) == [("a", "b")]
    assert pairs_in(write("p.tsv", "7\tb\ta\n"), columns=("3", "2")) == [("a", "b")]


def test_an_empty_row_keeps_its_number(write):
    assert [pair[:3] for pair in read_one_file(write("p.tsv", "a\tb\n\nc\td\n"))] == [
        (1, "a", "b"),
        (2, "", ""),
        (3, "c", "d"),
    ]


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
REFUSED = {
    "pipes.csv": ("en|fa\na|b\n", "line 1.*separator"),
    "open quote.csv": ('a,b\n"c,d\ne,f\n', "line 2.*quotes"),
    "ids.tsv": ("1\tGood\n2\tBad\n", "only column 2 holds text.*--columns"),
    "german.csv": ("English,German\nGood,Gut\n", "has English and German, but not en to fa"),
    "german.tmx": (f"<tmx>{UNITS.replace('fa-IR', 'de')}</tmx>", "has de and EN, but not en to fa"),
    "fields.jsonl": ('{"a": "x y", "b": "y z", "c": "z x"}\n', "fields a, b and c.*--columns"),
    "cut.json": ('[\n{"en": "a", "fa": "b"},\n{"en": ', "line 3: not valid JSON"),
    "old.xls": (b"\xd0\xcf", r"\.xls is a format that reorder-tf does not read"),
    "renamed.xlsx": (TSV, "not an XLSX workbook"),
    "unquoted comma.csv": ("a,b\nc, d,e\n", "line 2.*quoted"),
    "long.tsv": ("a\tb\n" + "c" * 2_000_000, "line 2: longer than 1,000,000"),
    "bomb.tsv.gz": (gzip.compress((b"a" * 200 + b"\tb\n") * 100_000), "expands more than"),
    "cut.tsv.gz": (gzip.compress(TSV.encode())[:-9], "Cannot read"),
    "laughs.tmx": (f'<!DOCTYPE tmx [<!ENTITY e0 "a">{ENTITIES}]><tmx>&e10;</tmx>', "entities"),
    "bomb.json.gz": (gzip.compress(b" " * 20_000_000), "expands more than"),
    "cut.tmx": (f"<tmx>\n{UNITS}\n<tu>", "line 3: not well-formed"),
    "long.tmx": (
        f"<tmx>{UNITS.replace('Good', 'c' * 2_000_000)}</tmx>",
        "unit 3: longer than .* characters.$",
    ),
    "array.jsonl": ('{"en": "a", "fa": "b"}\n[1]\n', "line 2"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unusable_file_names_the_cause(write, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause):
        pairs_in(write(name, content))
