"""python-docx writes the inputs, and reads the outputs."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from reorder_tf.errors import InputError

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
        (run("See ") + field("REF x", run("Table 1")) + run(" now"), ['See <x id="1"/> now']),
        (run("See ") + field('HYPERLINK "u"', run("our site")), ['See <g id="1">our site</g>']),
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
