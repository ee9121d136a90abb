import re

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


# Each * stands where a passage begins. The page without them is the input.
DIALECTS = {
    "callouts": "> [!WARNING] *Change it\n> *It is short.\n\n> [!example]- *Show all\n> *Select a file.\n",
    "a callout in a list": "- > [!NOTE]\n  > *It is short. ^name-1\n",
    "admonitions": '!!! warning "*Change it"\n\n    *Short.\n\n        code\n\n???+ note\n    *Hidden.\n',
    "tabs": '=== "*One"\n\n    *Body\n\n    !!! tip ""\n        *Inner\n\n    ``` sh\n    rm it\n\n    ```\n',
    "tabs in a definition": '*Term\n\n:   !!! note\n\n        === "*One"\n\n            *A body.\n',
    "blocks": "/// note | *Title\n    open: true\n*A body.\n///\n\n/// html | div.result\n*More.\n///\n",
    "containers": ":::tip[*Title]\n*A body.\n:::\n\n::: info *Title\n*More.\n:::\n\n::: a.b\n    show: no\n",
    "containers of code": "::: mermaid\nA to B\n\nB to C\n:::\n\n/// html | pre\nA line\n///\n\n*Text\n",
    "definitions": '*Password\n:   *The value.\n\n    *More.\n\n--8<-- "file/list.md"\n',
    "terms": "*One\n*Two\n: *A number.\n\n*Apple\n  ~ *A fruit.\n",
    "other components": "<>\n<UI.Tip on={() => a}>*Save</UI.Tip> <Icon>star</Icon>\n</>\n",
    "keys": "*Press ++ctrl+delete++ or ==this== for H~2~O and \\(x^2\\).\n",
    "attributes": "## *Title {#top}\n\n{: .note }\n*See [go](u){ .button } or :smile:{ .big } now\n{: .x}\n",
    "Markdown in HTML": '<div markdown="1">\n- *One `a`\n- *Two\n</div>\n',
    "HTML with blank lines": "<table>\n  <td>\n\n    *A cell.\n\n  </td>\n</table>\n",
    "comment first": "<!-- since 2 --> *See [this](u).\n",
    "labels": "*See [this][elsewhere].\n  [this]: {% link a.md %}\n",
    "rules in mid-page": "*One\n\n---\n*Two\n\n---\n",
    "front matter": "---\n\ntitle: Change it\n---\n*Text\n",
    "a title block": "% The title\n% An author\n\n*Text\n",
    "comments": "*See %%my own note%% this.\n\n%%\nmore notes\n%%\n",
    "titles": '*See [this](u "*The page") and ![it](p ":size=50 wide").\n',
    "a tag with a blank line": '<Chart\n  data={[1]}\n\n  size="big"\n/>\n\n*Text\n',
    "MDX": (
        "import Tabs from '@theme/Tabs';\nimport {\n  A,\n} from './a'\n\n"
        "export function B() {\n  const a = 1\n\n  return a\n}\n\n*It was deleted.\n\n"
        "<Button onClick={() => save(file)} style={{color: 'red'}}>*Save the file</Button>\n\n"
        '<Tabs>\n  <TabItem value="a">\n\n    *Some _text_.\n\n    - *An item\n\n  </TabItem>\n</Tabs>\n\n'
        "<details>\n<summary>*More</summary>\n*See [this](u) for {props.name}.\n</details>\n\n"
        "<CodeBlock>remove the file</CodeBlock>\n\n{/* a note */}\n"
    ),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("marked", DIALECTS.values(), ids=DIALECTS)
def test_the_syntax_of_site_generators_stays_and_all_prose_is_translated(translated, fill, marked, line_end):
    page = re.sub(r"\*(?=[A-Z])", "", marked).replace("\n", line_end)
    assert translated("a.md", page).replace("\\*", "*") == marked.replace("\n", line_end)
    assert fill.report.left == 0


def test_abbreviations_keep_their_lines(translated):
    page = "*[URL]: The address\n*[ID]: The number\n"
    assert translated("a.md", page, {"The address": "A", "The number": "B"}) == "*[URL]: A\n*[ID]: B\n"


def test_a_template_in_an_address_leaves_the_link_whole(translated):
    page = 'See [the list]({% link a_b.md %}) and [the file]({{< ref "f.md" >}}).'
    network = {
        'See <g id="1">the list</g> and <g id="2">the file</g>.': '<g id="2">A</g> und <g id="1">B</g>.'
    }
    assert translated("a.md", page, network) == '[A]({{< ref "f.md" >}}) und [B]({% link a_b.md %}).'


@pytest.mark.parametrize(
    ("page", "warning"),
    [
        ("%%% mystery block\n", "begins with a mark that we do not know"),
        ("A [span]{.smallcaps} of text\n", "may be syntax that we do not know"),
        ("| a row | of no table |\n", "may be syntax that we do not know"),
        ("    This is indented, but it is a sentence.\n", "is indented as code is"),
        ("{isAdmin && <p>You may edit</p>}\n", "“You may edit” stands inside"),
        ("[the list]\n[label]\n", "may be one link or two"),
        ("<<< @/snippets/file.js\n", "begins with a mark that we do not know"),
        ("A note^[in the line]\n", "may be syntax that we do not know"),
        ("```\nnever closed\n", "never closed"),
        ("    ```\n\nA stray fence\n\n    ```\n    cd code\n    ```\n", "never closed"),
        ("Level|Share\n:--|:--|:--\nlow|2\n", "may be syntax that we do not know"),
        ("> <div>\n> Quoted words\n> </div>\n", "in markup that we do not know"),
    ],
)
def test_what_may_not_be_prose_stays_and_is_listed(translated, fill, page, warning):
    assert translated("a.md", f"Text\n\n{page}") == f"\\*Text\n\n{page}"
    ((line, words),) = fill.report.warnings
    assert (fill.report.left, line) == (1, 3) and warning in words


def test_a_draft_keeps_the_space_beside_a_style_and_an_approved_text_stays(fill):
    answers = {'<g id="1">Name</g> provides': '<g id="1">Name</g>bietet'}
    assert fill("a.md", "**Name** provides", network=answers).read_text() == "**Name** bietet"
    assert fill("a.md", "**Name** provides", memory=answers).read_text() == "**Name**bietet"


def test_a_link_whose_text_stays_keeps_its_form(translated, fill):
    page = "See [$ref], [api][] and ![api].\n\nA {{ b [api]\n\n{}\n\n[$ref]: u\n[api]: v\n"
    same = 'See <g id="1">$ref</g>, <g id="2">api</g> and <g id="3">api</g>.'
    output = translated("a.md", page.format("Text"), {same: same.replace("See", "Siehe")})
    assert output == page.format("\\*Text").replace("See", "Siehe")


def test_an_address_that_a_template_makes_is_one_piece(asked):
    assert asked("a.md", "See <{{% param repo %}}/tree/main> now") == ['See <x id="1"/> now']


def test_no_line_begins_with_a_sign(translated):
    assert translated("a.md", "see\nthis", {"see this": "in #1884"}) == "in #1884"


def test_an_anchor_has_the_name_that_the_link_uses(translated):
    page = "[a](#in-out) [b](#ls-1)\n\n## In & out ##\n\n## Ls\n\n## `ls`\n"
    assert translated("a.md", page, {"In & out": "X", "Ls": "Y", "a": "a", "b": "b"}) == (
        '[a](#in-out) [b](#ls-1)\n\n## X<a id="in-out"></a> ##\n\n## Y\n\n## `ls`<a id="ls-1"></a>\n'
    )
