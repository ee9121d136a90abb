import pytest
from lxml import etree

from reorder_tf.errors import InputError


def test_a_sentence_is_whole_and_its_markup_moves_with_it(translated):
    link, code = "<a href='u?a&b'>{} <b>{}</b></a>", "<code>ls &lt;x></code>"
    page = f"<P class=a>Open {link.format('the', 'file')}\r\n   with {code} &amp; go.<!-- c -->"
    source = 'Open <g id="1">the <g id="2">file</g></g> with <x id="3"/> & go.'
    target = 'Mit <x id="3"/> & los <g id="1">die <g id="2">Datei</g></g> öffnen.'
    assert translated("a.html", page, {source: target}) == (
        f"<P class=a>Mit {code} &amp; los\r\n   {link.format('die', 'Datei')} öffnen.<!-- c -->"
    )


@pytest.mark.parametrize(
    ("page", "texts"),
    [
        ("<script>if (a<b) x = '<p>no</p>'</script><style>p{}</style><pre>no</pre>yes", ["yes"]),
        ("<div translate=no><p title=no>no <b translate=yes>yes</b></div>also", ["yes", "also"]),
        ("<ul><li translate=no>no<li>yes</ul><p class='a notranslate'>no<p>also", ["yes", "also"]),
        ("Use <span translate=NO>Acme <b>Cloud</b></span> now", ['Use <x id="1"/> now']),
        ("<html lang=en-GB><p lang=en>yes<p lang=fr>non", ["yes"]),
        ("<a href=/>Home</a> | <a href=b><i class=icon></i> Our shop</a>", ["Home", "Our shop"]),
        ("One line<br>goes on.<br>But<br>Not this", ["One line goes on.", "But", "Not this"]),
        (
            "<title>A &lt; B</title><meta name=description content='Text'><meta name=x content=no>",
            ["A < B", "Text"],
        ),
        ("<input type=submit value=Go><input type=submit name=n value=no placeholder=Yes>", ["Go", "Yes"]),
        ("{% if a > b %}Hi {{ user|e }}!{% endif %}", ['Hi <x id="1"/>!']),
        (
            "Done.<sup><a href=#n>1</a></sup> Next <svg><path/><text>no</text></svg> one",
            ['Done.<x id="1"/> Next <x id="2"/> one'],
        ),
        ("<p>Left <code>open</p><p>Closed", ["Left", "Closed"]),
        ("<textarea>no</textarea><p>42 %</p>", []),
    ],
)
def test_what_is_translated(asked, page, texts):
    assert asked("a.html", page) == texts


def test_attributes_are_translated_and_quoted(translated):
    network = {"Cat": 'Die "Katze"', "It's": "C'est", 'A <x id="1"/> b': 'B <x id="1"/> a'}
    assert translated("a.html", "A <img alt=Cat src=Cat title='It&#39;s'> b", network) == (
        "B <img alt=\"Die &quot;Katze&quot;\" src=Cat title='C&#39;est'> a"
    )


def test_a_page_names_its_new_language_direction_and_encoding(translated):
    page = '<html dir=ltr lang=en><head><meta charset="iso-8859-1"></head>Café <q lang=fr>oui</q>'.encode(
        "latin-1"
    )
    assert translated("a.html", page, {'Café <x id="1"/>': 'کافه <x id="1"/>'}, "fa") == (
        '<html  lang="fa" dir="rtl"><head><meta charset="utf-8"></head>کافه <q lang=fr>oui</q>'
    )
    assert translated("b.html", "<p>a</p>", {"a": "ä"}) == "<p>ä</p>"  # A fragment declares nothing.


@pytest.mark.parametrize("end", ['<a href="x', "<!-- note", "<script>a = 1"])
def test_a_page_that_was_cut_off_is_refused(asked, end):
    with pytest.raises(InputError, match=r"a\.html, line 2: it ends inside a tag"):
        asked("a.html", f"<p>Text\n<br>{end}")


def test_a_form_sends_the_same_values(translated):
    page = '<select><option>Save "it"<option value=a>A<option>{{ n }} d</select>'
    assert translated("a.html", page) == (
        '<select><option value="Save &quot;it&quot;">*Save "it"<option value=a>*A<option>{{ n }} d</select>'
    )


def test_the_names_of_icons_stay(asked, translated, fill):
    page = (
        '<button><span class="material-icons">delete</span> Delete the file</button>'
        '<p><i class="big material-symbols-outlined">search</i></p><mat-icon>home</mat-icon>'
    )
    assert asked("a.html", page) == ["Delete the file"]
    assert translated("a.html", page) == page.replace("Delete", "*Delete")
    assert fill.report.kept == {"icons": 3}


def test_other_fonts_icons_are_known_by_a_name_that_stands_alone(asked):
    icons = '<q-icon>menu</q-icon><span class="tab__icon">star</span><i aria-hidden="true">arrow_back</i>'
    icons += """<b style="font-family: 'Material Icons'">face</b>"""
    assert asked("a.html", f'{icons}<p><span class="with-icon">Save it</span>') == ["Save it"]


@pytest.mark.parametrize(
    ("page", "texts"),
    [
        ("<noscript><p>Turn it <b>on</b></p></noscript>", ['Turn it <g id="1">on</g>']),
        (
            "Press <button>Save</button> or <label>No</label>.",
            ['Press <g id="1">Save</g> or <g id="2">No</g>.'],
        ),
        ("<label>Name</label> <input> <small>Short</small> <button>Go</button>", ["Name", "Short", "Go"]),
        ("See <router-link to=a>this</router-link> now", ['See <g id="1">this</g> now']),
        ("<my-card>One<p>Two</p></my-card><my-card>Three</my-card>", ["One", "Two", "Three"]),
    ],
)
def test_controls_and_custom_elements_belong_to_their_sentence(asked, page, texts):
    assert asked("a.html", page) == texts


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<html><body>a", '<html lang="de"><meta charset="utf-8"/><body>ä'),
        ("<!doctype html><p>a", '<!doctype html><html lang="de"><meta charset="utf-8"/><p>ä'),
        ("<head></head>a", '<html lang="de"><head><meta charset="utf-8"/></head>ä'),
        ('<html lang="{{ l }}"><meta charset=utf-8>a', '<html lang="{{ l }}"><meta charset=utf-8>ä'),
        ("<head>{% seo %}<title>a</title></head>", "<head>{% seo %}<title>ä</title></head>"),
    ],
)
def test_a_whole_page_declares_what_it_lacked(translated, page, expected):
    assert translated("a.html", page, {"a": "ä"}) == expected


def test_xhtml_stays_well_formed(translated):
    page = (
        '<!DOCTYPE html [<!ENTITY firm "Acme">]>\n<html xmlns="http://www.w3.org/1999/xhtml"><head>'
        '<script src="a.js"/></head><body><p>10&#160;km</p><p>a</p><p>By &firm;</p></body></html>'
    )
    output = translated("a.xhtml", page, {"a": "b\xa0c"})
    assert [one.text for one in etree.fromstring(output).iter("{*}p")] == ["*10\xa0km", "b\xa0c", "*By Acme"]
