"""Each format goes through the example's real export, and an independent reader opens the result."""

from io import BytesIO

import docx
import lxml.html
import regex
from markdown_it import MarkdownIt

from reorder_tf.formats.filling.fill import fill


def translated(translator, path):
    content, report = fill(path, translator.search, translator.languages)
    assert report.left == 0
    return content


def is_persian(text):
    return bool(regex.search(r"\p{Arabic}", text)) and not regex.search("[A-Za-z]", text)


def test_html(translator, write):
    page = (
        "<html><title>The old teacher saw the book.</title>"
        '<p>{% if a %}The doctor bought <a href="{{ u }}">the red car</a> yesterday.{% endif %}</p>'
        "<select><option>We sold the lamp.</option></select><pre>the key</pre></html>"
    )
    root = lxml.html.fromstring(translated(translator, write("a.html", page)))
    assert (root.get("lang"), root.get("dir")) == ("fa", "rtl")
    assert is_persian(root.findtext(".//title")) and is_persian(root.findtext(".//option"))
    assert is_persian(regex.fullmatch("{% if a %}(.+){% endif %}", root.find(".//p").text_content())[1])
    assert is_persian(root.findtext(".//a[@href='{{ u }}']"))
    assert (root.find(".//option").get("value"), root.findtext(".//pre")) == ("We sold the lamp.", "the key")


def test_markdown(translator, write):
    page = (
        "# We sold the lamp.\n\n> [!NOTE]\n> The doctor bought [the red car](u)\n> yesterday.\n\n"
        "- The old teacher saw **the book**.\n\n```\nthe key\n```\n"
    )
    output = translated(translator, write("a.md", page)).decode()
    before, after = (lxml.html.fromstring(MarkdownIt().render(text)) for text in (page, output))
    assert [one.tag for one in after.iter()] == [one.tag for one in before.iter()]
    assert all(is_persian(after.find(f".//{name}").text_content()) for name in ("h1", "a", "li", "strong"))
    assert "\n> [!NOTE]\n> " in output and output.endswith("```\nthe key\n```\n")


def test_docx(translator, write):
    document = docx.Document()
    paragraph = document.add_paragraph("The old teacher saw ")
    paragraph.add_run("the book").bold = True
    paragraph.add_run(" yesterday.")
    document.add_table(1, 1).cell(0, 0).text = "We sold the lamp."
    document.save(stream := BytesIO())
    output = docx.Document(BytesIO(translated(translator, write("a.docx", stream.getvalue()))))
    (paragraph,) = output.paragraphs
    assert is_persian(paragraph.text) and is_persian(output.tables[0].cell(0, 0).text)
    assert is_persian("".join(run.text for run in paragraph.runs if run.bold))
