"""What all kinds of document share."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reorder_tf.errors import InputError
from reorder_tf.formats.documents import pieces
from reorder_tf.formats.documents.html_page import Html
from reorder_tf.formats.documents.markdown_page import Markdown
from reorder_tf.formats.documents.registry import read_document
from reorder_tf.formats.documents.subtitles import Subtitles

SCRAPS = [
    *(
        "word",
        "Zwei é",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        ".",
        "!",
        "*",
        "**",
        "_",
        "`",
        "\\",
        "|",
        "# ",
        "> ",
        "- ",
    ),
    *(
        "<b>",
        "</b>",
        "<p>",
        "<br>",
        "<code>",
        "</code>",
        "<!--c-->",
        "&amp;",
        "<",
        "{{x}}",
        '<img alt="a b">',
    ),
    *("[", "]", "](u)", '<x id="1"/>', "&lt;/g&gt;", "|-|\n", "$", "[^1]", "<00:00:01.500>", "---\n", "\t"),
    *('!!! a "', '"', ":::tip ", "```", "{% a %}", "{% enda %}", "{", "}", "<Tab>", "</Tab>", ": ", "    "),
]
TIMES = "00:00:01.000 --> 00:00:02.000\n"


@settings(max_examples=200)
@given(st.lists(st.sampled_from(SCRAPS), max_size=20).map("".join))
def test_any_text_is_kept_whole_and_takes_its_own_passages_back(text):
    for read, content in (
        (Html, text + "<i>'\"></i>"),
        (Markdown, text),
        (
            lambda content: Subtitles(content, is_vtt=True),
            f"WEBVTT\n\n{TIMES}{text.replace('--', '')}\n\n{TIMES}and so on\n",
        ),
    ):
        document = read(content)
        assert document.saved("").decode() == content
        for passage in document.passages:
            passage.translate(passage.text)
        again = read(document.saved("").decode())
        assert letters(again) == letters(document)


def letters(document):
    return "".join(filter(str.isalpha, "".join(passage.words for passage in document.passages)))


def test_passages_are_listed_as_plain_text(write):
    page = write("a.md", "# One\n\nRun `ls` *now*,\nplease.\n\n```\ncode\n```\n\n- [Two](u) &amp; 3\n")
    assert [one.words for one in read_document(page).passages] == ["One", "Run ls now, please.", "Two"]
    with pytest.raises(InputError, match="is no document"):
        read_document(write("a.po", ""))


@pytest.mark.parametrize(
    "translation",
    ['a <g id="1">b</g> c', 'a <g id="1">b <g id="2">c</g></g>', 'a </g>b<g id="1"> <g id="2">c</g>'],
    ids=["lost", "nested", "inside out"],
)
def test_a_passage_whose_markup_breaks_stays_as_it_is(translated, fill, translation):
    page = "<p>x <a href=u>y</a> <a href=v>z</a>"
    assert translated("a.html", page, {'x <g id="1">y</g> <g id="2">z</g>': translation}) == page
    assert fill.report.left == 1 and "left untranslated" in fill.report.warnings[0][1]


def test_a_link_never_loses_its_words(translated, fill):
    network = {'See <g id="1">this</g>': 'Siehe dies <g id="1"></g>'}
    assert translated("a.html", "See <a href=u>this</a>", network) == "Siehe dies <a href=u>this</a>"
    assert "without words" in fill.report.warnings[0][1]


def test_text_may_quote_our_own_tags(translated):
    page = 'Write &lt;/g&gt; or &lt;x id="1"/&gt; <b>here</b>'
    assert translated("a.html", page) == f"*{page}"


def test_oversized_and_binary_files_are_refused(asked, monkeypatch):
    monkeypatch.setattr(pieces, "MAX_PIECES", 100)
    for name, content in ("a.html", "<b>" * 101), ("a.md", "*a* " * 50), ("a.srt", "\n" * 101):
        with pytest.raises(InputError, match=f"{name}: it has more than 100 lines and tags"):
            asked(name, content)
        with pytest.raises(InputError, match="larger than 20 MB"):
            asked(name, b" " * 20_000_001)
        with pytest.raises(InputError, match="line 2: not valid UTF-8"):
            asked(name, b"a\n\x00\xff")


def test_deep_nesting_is_no_trouble(asked):
    assert asked("a.html", "<b>" * 5000 + "deep" + "</b>" * 5000) == ["deep"]
    assert asked("a.md", ">" * 5000 + " deep") == ["deep"]


def test_raised_digits_are_marked_in_the_plain_text(write):
    page = write("a.html", "<p><sup>2</sup>Every 3 m<sup>2</sup> counts")
    assert [one.words for one in read_document(page).passages] == ["²Every 3 m² counts"]


@pytest.mark.parametrize(
    ("name", "page", "harmful"),
    [
        ("a.md", "One\n\nTwo\n\nThree\n\nFour\n", "!!! Zwei"),  # It would open a block of MkDocs.
        ("a.md", "One\n\nTwo\n\nThree\n\nFour\n", "import a from 'b'"),
        ("a.html", "<p>One<p>Two<p>Three<p>Four", "Zwei @endif"),
        (
            "a.srt",
            "".join(
                f"0:0:{at} --> 0:0:9\n{word}\n\n" for at, word in enumerate(["One", "Two", "Three", "Four"])
            ),
            "00:00:02,5 Uhr",
        ),
    ],
)
def test_a_translation_that_changes_the_structure_is_taken_out_alone(fill, name, page, harmful):
    memory = {"One": "Eins", "Two": harmful, "Three": "Drei", "Four": "Vier"}
    expected = page.replace("One", "Eins").replace("Three", "Drei").replace("Four", "Vier")
    assert fill(name, page, memory=memory).read_text() == expected
    assert (fill.report.approved, fill.report.left) == (3, 1)
    assert "would have changed the structure" in fill.report.warnings[0][1]


def test_the_summary_names_the_rules_that_kept_words(fill):
    fill("a.md", "---\na: b\n---\nRun `ls` and `cd`.\n\n```\ncode\n```\n\n<p translate=no>Acme</p>\n")
    assert fill.report.kept == {"front matter": 1, "code": 3, "marked not to translate": 1}
    assert (len(fill.report.drafts), fill.report.left) == (1, 0)
