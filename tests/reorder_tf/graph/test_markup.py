"""Markup survives whatever the weights."""

import re
from collections import Counter

import numpy as np
import pytest
import tensorflow as tf
from markdown_it import MarkdownIt

from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.text.rule_table import rules_for

# What stands between ‹ and › must come out whole.
WHOLE = [
    *("Total: ‹€%s›", "Price: ‹%.2f €›", "Total: ‹£{amount}›", "Price ‹(£)›", "Published at ‹%H:%M›"),
    *("Image size: ‹%dx%d›", "Version ‹%d.%d.%d› is available", "Connect to ‹{host}:{port}›"),
    *("Hello ‹%name%›, your account is ready.", "Delete ‹%title%› from ‹%group%›?"),
    "Be ‹{{ limit }}› or more.",
    *("The ‹:attribute› must be between ‹:min› and ‹:max›.", "Welcome back, ‹:name›!", "the page ‹:title›?"),
    *("Hello ‹@name›, you have ‹@count› messages", "Hello ‹[name]›, ‹[b]›log in‹[/b]› again"),
    *("‹%#@pages@›", "Delete ‹%#@files@› from ‹%#@groups@›", "‹%1$@› the ‹%2$#@comments@›"),
    "‹%arg› new users",
    *("Deleted ‹%Ln› page(s)", "‹%L1› of ‹%L2› files"),
    "‹\u2068{name}\u2069› the page ‹\u2068{title}\u2069›.",
    *("Save ‹50%›off the page at ‹10:30› ‹[sic]›", "The user ‹\u2067שרה\u2069› was deleted."),
]
MARKDOWN = [
    *("Read the [user guide](docs/guide.md) before you start.", "See [the page](https://a.example/b) now."),
    *("**Warning:** this will delete *all* pages.", "## Add a new user", "- Select a file"),
    "1. Open the page",
    *("Run `make clean all` to delete the old files.", "![Site logo](img/logo.png)", "> Save the page."),
    *("Save _the page_, ~~the file~~ or __the cart__", "Open [the **page** now](a.md) or ***the file***"),
    *("**Save the page. Open** the file", "the *page* **%s** file", "| Name | the page |\n|---|---|"),
]
_BEFORE, _AFTER, _WORDS = r"(?<![^\s'\"(/-])", r"(?![^\s.,;:!?'\")/-])", r"[^\s`](?:[^`]*[^\s`])?"
SHAPES = {
    "See :ref:`user-groups` for the page.": f"{_BEFORE}:ref:`user-groups`{_AFTER}",
    "Use the :guilabel:`Save changes` button.": f"{_BEFORE}:guilabel:`{_WORDS}`{_AFTER}",
    "Set ``debug mode`` in the file.": f"{_BEFORE}``debug mode``{_AFTER}",
    "Read the `user guide <https://a.example>`_ first.": f"{_BEFORE}`{_WORDS} <https://a.example>`_{_AFTER}",
    "Call :func:`delete` to remove the page [1]_.": rf"(?=.*{_BEFORE}\[1\]_{_AFTER}).*:func:`delete`{_AFTER}",
    "Open the page::": "::$",
    "- [ ] Publish the page": r"^- \[ \] \S",
    "Add ^[%lld page](inflect: true)": r"\^\[[^\[\]]*%lld[^\[\]]*\]\(inflect: true\)",
    "Open the page, \u2068Robin\u2069!": "\u2068.*Robin.*\u2069",
    "\u200eDelete the page\u200e": "^\u200e.+\u200e$",
    'Open <a href="%s">the page</a> %d the <b>%f</b>': '<a href="%s">.*</a>.*%d.*<b>.*%f.*</b>',
    "the page €%s the %H:%M file %dx%d": "€%s.*%H:%M.*%dx%d",
}


@pytest.fixture(scope="module", params=[0.3, 1, 3])
def translate(untrained, request):
    noise = np.random.default_rng(0)
    for weight in untrained.network.trainable_weights:
        weight.assign(noise.normal(size=weight.shape) * request.param)

    def outputs(sources):
        answers = untrained(*sources, memory=False)
        assert not any("left as it is" in answer["warnings"] for answer in answers)
        return [answer["translation"] for answer in answers]

    return outputs


def test_placeholders_stay_whole(translate):
    outputs = translate([re.sub("[‹›]", "", row) for row in WHOLE])
    for row, output in zip(WHOLE, outputs, strict=True):
        assert [output.count(span) for span in re.findall("‹(.*?)›", row)] == [1] * row.count("‹"), output


def elements(text):
    html = MarkdownIt().enable(["strikethrough", "table"]).render(text)
    return Counter(re.findall("<code>.*?</code>|<[^>]*>", re.sub('alt="[^"]+"', "", html)))


def test_markdown_parses_to_the_same_elements(translate):
    outputs = translate(MARKDOWN)
    for source, output in zip(MARKDOWN, outputs, strict=True):
        assert elements(output) == elements(source), output
    assert not any("the page" in output for output in outputs)


def test_other_markup_keeps_its_shape(translate):
    for shape, output in zip(SHAPES.values(), translate(list(SHAPES)), strict=True):
        assert re.search(shape, output)


def spans_of(splitter, text):
    return [span.decode() for span in splitter.parsed(tf.constant([text]))[1].numpy()]


def test_a_model_with_other_spans_gets_todays():
    stored = rules_for("en").model_copy(update={"protected": r"%[a-z]|[^\P{L}\p{Common}\p{Latin}]+"})
    assert spans_of(GraphSplitter(stored), "%name% is 50%off in Москва") == ["%name%", "Москва"]


def test_what_the_user_protects_is_not_taken_apart():
    splitter = GraphSplitter(rules_for("en"), [r"\[Acme [^\]]*\]\(\w+\)", "SKU-[0-9]+"])
    found = spans_of(splitter, "[Acme Cloud](a) has [a SKU-1](b) at me@SKU-2.example")
    assert found == ["[Acme Cloud](a)", "[", "SKU-1", "](b)", "me@SKU-2.example"]
