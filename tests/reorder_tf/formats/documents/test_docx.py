"""python-docx writes the inputs, and reads the outputs."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from lxml import etree

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.docx_properties import set_text

BOLD, ITALIC, UNDERLINED = "<w:b/>", "<w:i/>", '<w:u w:val="single"/>'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{result}{end}"


def bookmark(number, inside=""):
    return f'<w:bookmarkStart w:id="{number}" w:name="b{number}"/>{inside}<w:bookmarkEnd w:id="{number}"/>'


def saved(*paragraphs, document=None):
    document = document or docx.Document()
    for content in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>"))
    document.save(stream := BytesIO())
    return stream.getvalue()


def repacked(content, **changed):
    with ZipFile(BytesIO(content)) as old, ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, changed.get(name, old.read(name)))
    return stream.getvalue()


def test_a_sentence_over_several_runs_is_whole_and_keeps_its_styles(fill):
    paragraph = (
        '<w:pPr><w:pStyle w:val="Quote"/></w:pPr>'
        + run("Now op", ITALIC)
        + f'<w:proofErr w:type="spellStart"/>{bookmark(0)}'
        + run("en ", ITALIC + '<w:lang w:val="en-GB"/>')
        + run("this ", BOLD)
        + f'<w:hyperlink w:anchor="top">{run("file", UNDERLINED)}</w:hyperlink>'
        + run(".", ITALIC)
    )
    network = {
        'Now open <g id="1">this</g> <g id="2">file</g>.': 'Die <g id="2">Datei</g> <g id="1">da</g> öffnen.'
    }
    (found,) = docx.Document(fill("a.docx", saved(paragraph), network=network)).paragraphs
    assert (found.text, found.style.name) == ("Die Datei da öffnen.", "Quote")
    assert [(one.text, one.bold, one.italic) for one in found.runs] == [
        ("Die ", None, True),
        (" ", None, True),
        ("da", True, None),
        (" öffnen.", None, True),
    ]
    (link,) = found.hyperlinks
    assert (link.text, link.fragment, link.runs[0].underline) == ("Datei", "top", True)
    assert set(found._p.xpath(".//w:lang/@w:val")) == {"de"} and found._p.xpath("w:bookmarkStart")


def test_tables_and_headers_are_translated_and_other_parts_stay(fill):
    document = docx.Document()
    document.add_table(1, 1).cell(0, 0).text = "Cell\tTab"
    document.sections[0].header.paragraphs[0].text = "Header"
    output = fill("a.docx", content := saved(document=document))
    found = docx.Document(output)
    assert found.tables[0].cell(0, 0).text == "*Cell\t*Tab"
    assert found.sections[0].header.paragraphs[0].text == "*Header"
    old, new = ZipFile(BytesIO(content)), ZipFile(output)
    assert old.namelist() == new.namelist()
    assert {name for name in old.namelist() if old.read(name) != new.read(name)} == {
        "word/document.xml",
        "word/header1.xml",
    }


@pytest.mark.parametrize(
    ("paragraph", "texts"),
    [
        (run("See ") + field("REF x", run("Table 1")) + run(" now"), ['See <x id="1"/> now', "Table 1"]),
        (run("See ") + field("REF x \\p", run("above")) + run(" now"), ['See <x id="1"/> now']),
        (run("See ") + field('hyperlink "u"', run("our site")), ['See <g id="1">our site</g>']),
        (field("TOC", run("Start") + "<w:r><w:tab/></w:r>" + field("PAGEREF x", run("iv"))), ["Start"]),
        (
            bookmark(1, run("Figure ") + field("SEQ F", run("1"))) + run(": a cat"),
            ['<g id="1">Figure <x id="2"/></g>: a cat'],
        ),
        (run("Call it as ") + run("ls", '<w:rFonts w:ascii="Consolas"/>'), ['Call it as <x id="1"/>']),
        (run("A screenplay", '<w:rFonts w:ascii="Courier New"/>'), ["A screenplay"]),
        ('<w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>' + run("print it"), []),
        (run("One.") + '<w:r><w:footnoteReference w:id="1"/></w:r>' + run(" Two"), ["One.", "Two"]),
        (run("One") + "<w:r><w:br/></w:r>" + run("line") + run("     Date"), ["One line", "Date"]),
        (
            run("Out") + f"<w:r><w:pict><w:txbxContent><w:p>{run('In')}</w:p></w:txbxContent></w:pict></w:r>",
            ["Out", "In"],
        ),
    ],
)
def test_what_is_translated_and_that_nothing_else_is_lost(asked, fill, paragraph, texts):
    content = saved(paragraph)
    assert asked("a.docx", content) == texts
    before, after = docx.Document(BytesIO(content)), docx.Document(fill("a.docx", content))
    assert others(after) == others(before)
    assert "".join(after.element.xpath("//w:t/text()")).count("*") == len(texts)


def others(document):
    found = document.element.xpath("//*[not(self::w:r | self::w:t | ancestor-or-self::w:rPr)]")
    return [
        (one.tag, one.items(), one.getparent().tag if one.getparent() is not None else "") for one in found
    ]


def test_a_paragraph_turns_with_its_language(fill):
    content = saved('<w:pPr><w:jc w:val="both"/></w:pPr>' + run("Book", BOLD + '<w:lang w:val="en"/>'))
    (found,) = docx.Document(fill("a.docx", content, ("en", "fa"), network={"Book": "کتاب"})).paragraphs
    names = [one.tag.rpartition("}")[2] for one in found._p.xpath("w:pPr/* | .//w:rPr/*")]
    assert names == ["bidi", "jc", "b", "bCs", "rtl", "lang"]
    assert found.runs[0].font.rtl and found._p.xpath(".//w:lang/@w:bidi") == ["fa"]


def test_damage_is_refused_with_its_cause(asked):
    sound, body = saved(run("a")), "word/document.xml"
    for content, cause in (
        (sound[:-200], "no whole ZIP archive"),
        (b"\xd0\xcf\x11\xe0" + sound, "has a password"),
        (repacked(sound, **{body: "<a>"}), "word/document.xml is not well-formed"),
        (repacked(sound, **{body: '<!DOCTYPE a [<!ENTITY e "e">]><a>&e;</a>'}), "has a DOCTYPE"),
        (repacked(sound, **{"[Content_Types].xml": "<Types/>"}), "holds no Word document"),
        (repacked(sound, **{body: " " * 20_000_000}), "expands more than 200 times"),
        (saved(f'<w:ins w:id="1" w:author="A">{run("new")}</w:ins>'), "tracked changes"),
    ):
        with pytest.raises(InputError, match=cause):
            asked("a.docx", content)


def texts_of(path):
    return ["".join(one.xpath(".//w:t/text()")) for one in docx.Document(path).element.xpath("//w:p")]


def test_links_references_and_styles_that_only_sound_like_code_are_translated(fill):
    content = saved(
        bookmark(1, run("Password")),
        run("See ") + field(" REF b1 \\h ", run("Password")) + run(" now."),
        run("See ") + f'<w:fldSimple w:instr=" REF b1 ">{run("Password")}</w:fldSimple>' + run(" now."),
        run("See ") + f'<w:fldSimple w:instr="HYPERLINK u">{run("the list")}</w:fldSimple>',
        '<w:pPr><w:pStyle w:val="Postcode"/></w:pPr>' + run("Address"),
        run("Page ") + f'<w:fldSimple w:instr="PAGE">{run("iv")}</w:fldSimple>',
    )
    network = {"Password": "Passwort", 'See <g id="1">the list</g>': '<g id="1">Liste</g> ansehen'}
    assert texts_of(fill("a.docx", content, network=network)) == [
        *("Passwort", "*See Passwort now.", "*See Passwort now.", "Liste ansehen", "*Address", "*Page iv")
    ]
    assert (fill.report.left, fill.report.kept) == (0, {"fields": 1})


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        (run("The ", '<w:color w:val="000000"/>') + run("file"), "The file"),
        (
            run("Del", '<w:spacing w:val="-2"/>') + run("ete ", '<w:spacing w:val="1"/>') + run("it"),
            "Delete it",
        ),
        (run("The us", '<w:rFonts w:eastAsia="SimSun"/>') + run("er"), "The user"),
        (run("T", BOLD) + run("he whole ") + run("fil", ITALIC) + run("e"), 'The whole <g id="1">file</g>'),
        (run("A ") + run("new", '<w:highlight w:val="none"/>') + run(" one"), "A new one"),
        (run("A user") + run("'", '<w:rFonts w:ascii="Arial"/>') + run("s file"), "A user's file"),
        (run("De") + bookmark(3, run("lete it")) + run(" now"), '<g id="1">Delete it</g> now'),
        (run("The 1st") + run("a", '<w:vertAlign w:val="superscript"/>'), 'The 1st<g id="1">a</g>'),
    ],
)
def test_a_word_is_whole_however_its_runs_differ(asked, paragraph, text):
    assert asked("a.docx", saved(paragraph)) == [text]


def test_a_drop_cap_shows_the_new_first_letter(fill):
    content = saved('<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>' + run("T"), run("he file"))
    assert texts_of(fill("a.docx", content, network={"The file": "Die Datei"})) == ["D", "ie Datei"]


def with_part(content, name, content_type, part):
    types = ZipFile(BytesIO(content)).read("[Content_Types].xml").decode()
    override = f'<Override PartName="/{name}" ContentType="application/vnd.{content_type}+xml"/></Types>'
    stream = BytesIO(repacked(content, **{"[Content_Types].xml": types.replace("</Types>", override)}))
    with ZipFile(stream, "a") as archive:
        archive.writestr(name, part)
    return stream.getvalue()


def test_diagrams_are_translated_and_other_text_is_listed(fill):
    diagram = (
        f"<dgm:dataModel {nsdecls('dgm', 'a')}><dgm:t><a:p><a:r><a:rPr lang='en'/><a:t>Enter </a:t></a:r>"
        "<a:r><a:rPr b='1'/><a:t>it</a:t></a:r><a:endParaRPr/></a:p></dgm:t></dgm:dataModel>"
    )
    chart = (
        f"<c:chartSpace {nsdecls('c')}><c:strCache><c:pt><c:v>Sales</c:v></c:pt></c:strCache></c:chartSpace>"
    )
    content = with_part(saved(), "word/data.xml", "drawingml.diagramData", diagram)
    content = with_part(content, "word/chart.xml", "drawingml.chart", chart)
    content = with_part(content, "word/new.xml", "unknown", "<a><t>Some words</t></a>")
    output = fill("a.docx", content, network={'Enter <g id="1">it</g>': '<g id="1">Es</g> eingeben'})
    *runs, end = etree.fromstring(ZipFile(output).read("word/data.xml")).find(".//{*}p")
    assert [(dict(properties.attrib), text.text) for properties, text in runs] == [
        ({"b": "1", "lang": "de"}, "Es"),
        ({"lang": "de"}, " eingeben"),
    ]
    assert end.tag.endswith("endParaRPr") and fill.report.left == 2
    assert "“Sales” is in the data of a chart" in fill.report.warnings[0][1]
    assert "“Some words” is in the part word/new.xml" in fill.report.warnings[1][1]


def test_word_cannot_put_the_source_back_into_a_content_control(fill):
    control = '<w:sdt><w:sdtPr><w:dataBinding w:xpath="/a"/></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>'
    output = fill("a.docx", saved(control.format(run("Title")), run("No. ") + control.format(run("7"))))
    assert texts_of(output) == ["*Title", "*No. 7"]
    bound = docx.Document(output).element.xpath("//w:sdt[.//w:dataBinding]//w:t/text()")
    assert bound == ["7"]


def test_japanese_is_named_as_an_east_asian_language(fill):
    output = fill("a.docx", saved(run("Book")), ("en", "ja"), network={"Book": "本"})
    assert docx.Document(output).element.xpath("//w:lang/@w:eastAsia | //w:lang/@w:val") == ["ja"]
    assert not docx.Document(output).element.xpath("//w:lang/@w:val")


def test_a_paragraph_that_does_not_read_back_keeps_its_source(fill, monkeypatch):
    def lossy(run, text, *settings):
        set_text(run, text.replace("Zwei", ""), *settings)

    monkeypatch.setattr("reorder_tf.formats.documents.docx_paragraphs.set_text", lossy)
    output = fill("a.docx", saved(run("One"), run("Two")), network={"One": "Eins", "Two": "Zwei"})
    assert texts_of(output) == ["Eins", "Two"] and fill.report.left == 1
