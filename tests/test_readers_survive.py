"""Whatever is done to a sound file, its reader answers or raises our own error."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.config.reading import read_config
from reorder_tf import InputError
from reorder_tf.align.links import LinkFile, parse_links
from reorder_tf.formats.dictionary import read_dictionary
from reorder_tf.formats.lines import read_lines
from reorder_tf.formats.pairs import Request
from reorder_tf.formats.readers import read_one_file, read_two_files
from reorder_tf.preorder import Preorderer, read_treebank, train_preorderer
from reorder_tf.preorder.classes import read_classes
from reorder_tf.preorder.orders import parse_order
from tests.reorder_tf.formats.test_field_texts import eaf


def links(path):
    return [parse_links(line, "here", 3, 3) for line in LinkFile(path)]


def pairs(path):
    return list(read_one_file(path, languages=("en", "fa")))


def entries(path):
    return read_dictionary(path, Request(languages=("en", "fa")), [["a"], ["b"]])


READERS = {
    "links": (links, "0-0 1?2\n2-1\n"),
    "A3.final": (links, "# Sentence pair (1)\nx y\nNULL ({ }) a ({ 1 2 })\n"),
    "orders": (lambda path: [parse_order(line.split(), "here") for line in read_lines(path)], "0 2 1\n"),
    "t.conllu": (read_treebank, "# a\n1-2\tab\t_\t_\n1\ta\ta\tDET\t_\t_\t0\t_\t_\t_\n\n"),
    "classes": (read_classes, "a\t1\nb\t2\n"),
    "c.yaml": (lambda path: read_config(path, {}), "seed: 2\ndata: {pairs: a, extra: [{pairs: b}]}\n"),
    "p.csv": (pairs, 'en,fa\n"a,",b\n'),
    "p.jsonl": (pairs, '{"en": "a", "fa": "b"}\n'),
    "p.tsv": (pairs, 'id\tEnglish (US)\tfa\n1\t"a ""b"""\tc\n'),
    "p.json": (pairs, '[{"en": "a", "fa": 1}]'),
    "p.tmx": (
        pairs,
        '<?xml version="1.0" encoding="utf-8"?><tmx><tu><tuv lang="en"><seg>a<ph>%s</ph></seg></tuv>'
        '<tuv lang="fa"><seg>b</seg></tuv></tu></tmx>',
    ),
    "p.po": (
        pairs,
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n'
        '"Plural-Forms: nplurals=2; plural=n>1;\\n"\n\n'
        '#, c-format\nmsgid "a"\nmsgid_plural "b"\nmsgstr[0] "c\\101"\nmsgstr[1] "d"\n',
    ),
    "p.xlf": (
        pairs,
        '<xliff version="2.0" srcLang="en" trgLang="fa"><file><unit><segment><source><pc id="1">a</pc>'
        "</source><target>b</target></segment></unit></file></xliff>",
    ),
    "d.sfm": (entries, "\\lx b\n\\sn 1\n\\ge a\n\\se b b\n\\sn 2\n\\de a (a)\n"),
    "d.lift": (
        entries,
        '<lift><entry><citation><form lang="fa"><text>b</text></form></citation>'
        '<sense><gloss lang="en"><text>a</text></gloss></sense></entry></lift>',
    ),
    "p.flextext": (
        pairs,
        '<document><phrases><phrase><words><word><item type="txt" lang="fa">b</item></word></words>'
        '<item type="gls" lang="en">a</item></phrase></phrases></document>',
    ),
    "p.eaf": (pairs, eaf(("tx", "", [("a", "ب", 0, 1)]), ("ft", "tx", [("b", "c", "a")]))),
    "p.usfm": (lambda path: list(read_two_files(path, path)), "\\id MAL\n\\c 4\n\\p\n\\v 1-2 a\\f + b\\f*\n"),
    "btg.npz": (lambda path: Preorderer.load(path.parent).order(["a", "b"]), None),
}
INSERTS = st.binary(max_size=3) | st.text("0129-.:?[]{}&*!\"'\\<>\t\n ²", max_size=4).map(str.encode)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), INSERTS), min_size=1, max_size=3)


@pytest.fixture(scope="module", params=READERS)
def sound(request, tmp_path_factory):
    read, content = READERS[request.param]
    path = tmp_path_factory.mktemp("sound") / request.param
    if content:
        path.write_text(content)
    else:
        train_preorderer([["a", "b"]], [[(0, 1), (1, 0)]]).save(path.parent)
    assert read(path)
    return read, path, path.read_bytes()


@given(edits=EDITS)
def test_only_our_own_errors_escape(sound, edits):
    read, path, content = sound
    for share, removed, inserted in edits:
        at = int(share * len(content))
        content = content[:at] + inserted + content[at + removed :]
    path.write_bytes(content)
    with suppress(InputError):
        read(path)
