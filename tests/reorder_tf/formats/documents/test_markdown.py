import pytest
from markdown_it import MarkdownIt

PAGE = """\ufeff---
title: stays
---
# Title {#top}

> Read *the [manual](u "t")* and
> run `ls *.py` today.

1. [x] First item

       code stays

```sh
echo stays
```

| Name | Size |
|------|-----:|
| a\\|b | 3 |

<div translate="no">

Stays *too*.

</div>

[label]: https://example.org
""".replace("\n", "\r\n")


def test_only_the_text_changes(translated):
    network = {
        'Read <g id="1">the <g id="2">manual</g></g> and run <x id="3"/> today.': (
            'Heute <x id="3"/> starten und <g id="1">das <g id="2">Buch</g></g> lesen.'
        ),
        **{text: text.upper() for text in ("Title", "First item", "Name", "Size", "a|b")},
    }
    expected = PAGE.replace(
        'Read *the [manual](u "t")* and\r\n> run `ls *.py` today.',
        'Heute `ls *.py` starten\r\n> und *das [Buch](u "t")* lesen.',
    )
    for text in "Title", "First item", "Name", "Size", "a\\|b":
        expected = expected.replace(text, text.upper())
    assert translated("a.md", PAGE, network) == expected


@pytest.mark.parametrize(
    ("page", "texts"),
    [
        ("See <https://a.b> or https://a.b/c_d_e, :tada:", ['See <x id="1"/> or <x id="2"/>, <x id="3"/>']),
        ("Press <kbd>Esc *now*</kbd> or $x_1$.", ['Press <x id="1"/> or <x id="2"/>.']),
        ("One.[^n] Two.\n\n[^n]: Note.", ["One.", "Two.", "Note."]),
        ("An open <code> tag\n\nends here", ["An open", "ends here"]),
        ("!!! note\n    Mind {{< ref a_b >}} it\n\n:::tip\nA tip\n:::", ['Mind <x id="1"/> it', "A tip"]),
        ("<details><summary>More &amp; *more*</summary>\n\n![A cat](c.png)", ["More & *more*", "A cat"]),
        ("caf&eacute; \\*not\\* snake_case", ["café *not* snake_case"]),
    ],
)
def test_what_is_translated(asked, page, texts):
    assert asked("a.md", page) == texts


@pytest.mark.parametrize(
    "translation",
    ["1. *a* _b_ `c` [d](e)", "# a | b", "- a \\ b\\", "> a ~~b~~", "a b - c", "a b ===", "~~~ a \\. b"],
)
def test_a_translation_is_never_read_as_markup(translated, translation):
    html = MarkdownIt().enable("strikethrough").render(translated("a.md", "x\ny", {"x y": translation}))
    assert html.split() == f"<p>{translation.replace('>', '&gt;')}</p>".split()


def test_it_escapes_as_the_source_does_and_no_more(translated):
    network = {"1. A snake_case © 5 * 3": "1. Ein snake_case © 5 * 3"}
    assert (
        translated("a.md", "## 1. A snake_case &copy; 5 * 3", network) == "## 1. Ein snake_case &copy; 5 * 3"
    )


def test_emphasis_that_markdown_cannot_spell_becomes_html(translated):
    network = {'A <g id="1">word</g> here': 'これは<g id="1">「単語」</g>です'}
    assert translated("a.md", "A **word** here", network) == "これは<strong>「単語」</strong>です"


def test_links_by_label_and_to_headings_still_work(translated):
    page = "[Set up](#set-up), [docs] or [docs][].\n\n## Set up\n\n## Other\n\n[docs]: u\n"
    network = {
        '<g id="1">Set up</g>, <g id="2">docs</g> or <g id="3">docs</g>.': (
            '<g id="2">Doku</g> oder <g id="3">Hilfe</g>!<g id="1">Start</g>'
        ),
        "Set up": "Start",
        "Other": "Rest",
    }
    assert translated("a.md", page, network) == (
        "[Doku][docs] oder [Hilfe][docs]\\![Start](#set-up)\n\n"
        '## Start<a id="set-up"></a>\n\n## Rest\n\n[docs]: u\n'
    )
