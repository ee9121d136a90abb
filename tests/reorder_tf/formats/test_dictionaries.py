import unicodedata

import pytest
from openpyxl import Workbook

from reorder_tf import InputError
from reorder_tf.formats.dictionary import read_dictionary, read_glossary_terms
from reorder_tf.formats.pairs import Request
from reorder_tf.formats.readers import read_one_file

TEXTS = {
    "en": ["The dog sleeps on the bank of the river.", "They walk through the house with the children."],
    "es": ["El perro duerme en la orilla del río.", "Caminan por la casa con los niños."],
    "fa": ["سگ کنار رود خوابیده است"],
}
ENTRIES = [("dog", "perro"), ("bank", "orilla"), ("bank", "banco"), ("child", "niño"), ("walk", "caminar")]
LIFT = """<?xml version="1.0" encoding="UTF-8" ?>
<lift producer="SIL.FLEx 9.1" version="0.13">
<entry><lexical-unit><form lang="qaa"><text>camin</text></form></lexical-unit>
  <citation><form lang="qaa"><text>caminar</text></form></citation>
  <sense><gloss lang="en"><text>to_walk</text></gloss><gloss lang="fr"><text>marcher</text></gloss>
    <definition><form lang="en"><text>move on foot</text></form></definition>
    <example><form lang="qaa"><text>Caminan.</text></form></example>
    <subsense><reversal type="en"><form lang="en"><text>work</text></form></reversal></subsense>
  </sense></entry>
<entry><lexical-unit><form lang="qaa"><text>pe<span lang="qaa">rro</span></text></form></lexical-unit>
  <etymology><gloss lang="en"><text>growl</text></gloss></etymology>
  <sense><definition><form lang="en"><text>dog, hound (for hunting)</text></form></definition></sense></entry>
<entry><lexical-unit><form lang="qaa"><text>ito</text></form></lexical-unit>
  <trait name="morph-type" value="suffix"/><sense><gloss lang="en"><text>little</text></gloss></sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit><form lang="qaa"><text>can</text></form></lexical-unit>
  <sense><gloss lang="en"><text>dog</text></gloss></sense></entry>
</lift>"""
TOOLBOX = r"""\_sh v3.0  400  MDF 4.0

\lx orilla
\va oriya
\sn 1
\ge river.bank ; shore
\gn کنار
\se orillar
\de skirt; go round the edge of something,
slowly and with care
\sn 2
\ge edge
\xv en la orilla
\xe at the edge

\lx -s
\ge plural

\lx lo
\ge 3SG.OBJ
\re *
"""
TBX = """<martif type="TBX"><text><body><termEntry>
<langSet xml:lang="en-US"><tig><term>e-mail</term></tig></langSet>
<langSet xml:lang="fr"><tig><term>courriel</term></tig></langSet>
<langSet xml:lang="es">
  <tig><term>emilio</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
  <ntig><termGrp><term>mensaje</term></termGrp></ntig>
  <tig><term>correo</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
</langSet></termEntry></body></text></martif>"""
TBX_2019 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"><conceptEntry>
<langSec xml:lang="en"><termSec><term>e-mail</term></termSec></langSec><langSec xml:lang="es">
  <termSec><term>emilio</term><min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec>
  <termSec><term>correo</term></termSec><termSec><term>mensaje</term></termSec>
</langSec></conceptEntry></tbx>"""


def read(path, source="en", target="es", is_named=True):
    languages = (source, target) if is_named else ("", "")
    return read_dictionary(path, Request(languages=languages), [TEXTS[source], TEXTS[target]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.tsv", "dog\tperro\nbank\torilla\nbank\tbanco\nchild\tniño\nto walk\tcaminar\n"),
        ("cells.tsv", "dog\tperro (m.); <b>can</b>\nbank\t1. orilla 2. banco\nchild\tniño\nwalk\tcaminar\n"),
        ("turned.tsv", "perro\tdog\norilla; banco\tbank\nniño\tchild\ncaminar\twalk\n"),
        ("named.csv", 'Spanish,English\nperro,dog\n"orilla, banco",bank\nniño,child\ncaminar,walk\n'),
        ("tagged.tsv", "dog\tn.\tperro\nbank\tn.\torilla / banco\nchild\tn.\tniño\nwalk\tv.i.\tcaminar\n"),
        (
            "linguist.csv",
            "Headword,Notes,Definition,Gloss\nperro,old,it barks,dog\norilla,new,by a river,bank\n"
            "banco,loan,for money,bank\nniño,old,not yet grown,child\ncaminar,old,on foot,walk\n",
        ),
    ],
)
def test_a_table_gives_the_same_entries_however_it_is_laid_out(write, name, content):
    assert read(write(name, content)) == ENTRIES
    saved = unicodedata.normalize("NFD", content).replace("\n", "\r\n").encode("utf-16")
    assert read(write(name, saved)) == ENTRIES


def test_a_workbook_is_a_table_too(tmp_path):
    book = Workbook()
    for row in [("Word", "Meaning"), *ENTRIES]:
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    assert read(tmp_path / "words.xlsx") == ENTRIES


def test_a_table_is_not_turned_on_a_hint_of_chance_nor_headed_by_an_entry(write):
    assert read(write("one.tsv", "word\tpalabra\nperson\thumano\n")) == [
        ("word", "palabra"),
        ("person", "humano"),
    ]
    assert read(write("two.tsv", "burrito\twrap\n")) == [("burrito", "wrap")]


def test_lift_is_read_both_ways_and_only_citation_forms_are_written(write, capsys):
    path = write("words.lift", LIFT)
    assert read(path) == [("walk", "caminar"), ("work", "caminar"), ("dog", "perro"), ("hound", "perro")]
    assert "took en as the source, qaa as the target" in capsys.readouterr().err
    assert read(path, "es", "en")[:3] == [("caminar", "walk"), ("camin", "walk"), ("caminar", "work")]


def test_toolbox_gives_senses_and_subentries_and_accounts_for_the_rest(write, capsys):
    path = write("lexicon.db", TOOLBOX.replace("\n", "\r\n").encode("utf-8-sig"))
    expected = [("river bank", "orilla"), ("shore", "orilla"), ("edge", "orilla"), ("skirt", "orillar")]
    assert read(path) == read(path, is_named=False) == expected
    assert "skipped 1 affixes and roots and 1 without a translation" in capsys.readouterr().err
    assert read(path, "es", "fa") == [("orilla", "کنار"), ("oriya", "کنار")]


@pytest.mark.parametrize(("french", "english"), [("ge", "gn"), ("g_Fre", "g_Eng"), ("de", "dr")])
def test_toolbox_fields_are_taken_by_what_they_hold(write, french, english):
    words = [("perro", "chien", "dog"), ("río", "fleuve", "river"), ("niños", "enfants", "children")]
    path = write("a.sfm", ["\\lx {}\n\\{f} {}\n\\{e} {}".format(*row, f=french, e=english) for row in words])
    assert read(path, "es", "en") == [(row[0], row[2]) for row in words]


def test_a_field_with_a_few_remarks_in_english_does_not_replace_the_glosses(write):
    lines = [f"\\lx perro{n}a\n\\ge dog" for n in range(12)] + ["\\gn it is used for the dogs of a house"]
    assert {sense for _, sense in read(write("a.sfm", lines), "es", "en")} == {"dog"}


def test_a_dictionary_with_only_french_glosses_gives_no_english(write):
    path = write(
        "a.sfm", "\\lx orilla\n\\de le bord de la rivière\n\\lx can\n\\de un chien qui est dans les bois"
    )
    with pytest.raises(InputError, match=r"\\ge \(which reads as fr\), but not es to en"):
        read(path, "es", "en")


@pytest.mark.parametrize(
    ("field", "senses"),
    [
        (r"\de help ‹s.o.›; carry sth; give s.th. up", ["help", "carry", "give up"]),
        (r"\de hammer, saw, etc.; k.o. tree", ["hammer", "saw"]),
        (r"\ge two2; tree_sp.; mother.3POSS; mp3", ["two", "mp3"]),
        (r"\ge type.of.dish; partridge sp; female personal name; wasp; name", ["wasp", "name"]),
        ("\\ge CAUS-good\n\\de mend", ["mend"]),
        (r"\de |fl{the} bank", ["the bank"]),
    ],
)
def test_a_linguists_notes_are_no_senses(write, field, senses):
    assert read(write("a.sfm", ["\\lx orilla", field]), "es", "en") == [("orilla", sense) for sense in senses]


VARIANTS = {
    "a.sfm": "\\lx pero\n\\mn perro1\n\n\\lx perro\n\\hm 1\n\\ge dog\n",
    "a.lift": """<lift><entry><lexical-unit><form lang="es"><text>pero</text></form></lexical-unit>
<relation type="_component-lexeme" ref="p1"><trait name="variant-type" value="Spelling"/></relation></entry>
<entry><lexical-unit><form lang="es"><text>perrera</text></form></lexical-unit>
<relation type="_component-lexeme" ref="p1"><trait name="complex-form-type" value="Stem"/></relation></entry>
<entry id="p1"><lexical-unit><form lang="es"><text>perro</text></form></lexical-unit>
<sense><gloss lang="en"><text>dog</text></gloss></sense></entry></lift>""",
}


@pytest.mark.parametrize("name", VARIANTS)
def test_an_entry_for_a_variant_is_looked_up_and_never_written(write, name):
    path = write(name, VARIANTS[name])
    assert read(path, "es", "en") == [("perro", "dog"), ("pero", "dog")]
    assert read(path) == [("dog", "perro")]


@pytest.mark.parametrize("content", [TBX, TBX_2019])
def test_a_termbase_writes_its_preferred_term_first_and_never_a_deprecated_one(write, content):
    path = write("terms.xml", content)
    assert read(path) == [("e-mail", "correo"), ("e-mail", "mensaje")]
    assert ("emilio", "e-mail") in read(path, "es", "en")
    terms = read_glossary_terms(path, Request(languages=("en", "es")))
    assert [term[1:3] for term in terms] == [("e-mail", "correo")]


def test_other_languages_are_refused_and_another_script_is_warned_of(write, capsys):
    with pytest.raises(InputError, match="has en-US, fr and es, but not en to fa"):
        read(write("terms.tbx", TBX), "en", "fa")
    with pytest.raises(InputError, match="name two with --source-lang"):
        read_glossary_terms(write("terms.tbx", TBX), Request())
    read(write("latin.tsv", "dog\tsag\n"), "en", "fa")
    assert "its target words, such as 'sag', are not spelt like your text" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.sfm", "\\w perro\n\\g dog\n", r"no \\lx field"),
        ("a.sfm", "\\lx perro\n\\gloss dog\n", r"no glosses.* Its markers are \\lx and \\gloss"),
        ("a.lift", "<lift/>", "no word with a translation"),
        ("a.lift", "<lift>\n<entry>", "line 2: not well-formed"),
        ("a.tbx", "<tmx/>", "not TBX"),
        ("a.tsv", "dog\t" + "a;" * 101, "line 1: more than 100 senses"),
        ("a.tsv", f"{'a;' * 100}\t{'b;' * 100}\n" * 51, "more than 500,000 senses"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_gives_no_entries_says_why(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


@pytest.mark.parametrize(("name", "content"), [("a.lift", LIFT), ("a.txt", "\\lx a\n\\ge b"), ("a.tbx", TBX)])
def test_a_dictionary_without_examples_gives_no_pairs(write, name, content):
    with pytest.raises(InputError, match="Give it with --dictionary"):
        read_one_file(write(name, content))
