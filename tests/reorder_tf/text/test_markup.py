import pytest

from reorder_tf.text import tokenize
from reorder_tf.text.rule_table import rules_for, with_todays_spans
from tests.markup_parsing import MarkupSplitter, spans_in


@pytest.mark.parametrize(
    "span",
    [
        *("%name%", "%id%", "%user.name%", "%first%%last%", "%title", ":name", ":Name", ":NAME", ":smile:"),
        *("@name", "!link", "@site-name", "[name]", "[user:name]", "[NAME]", "[[Main page]]", "%L1", "%Ln"),
        "%n",
        *("%#@pages@", "%2$#@pages@", "%arg", "%1$@", "%1$(count)lld", "$t(a.b)", '$t(a, {"n": 1})'),
        "{{- x}}",
        *("$(NAME)", "@NAME@", "@@name@@", "###NAME###", "*|NAME|*", "<<name>>", "__name__", "_blank"),
        "a::b",
        *("%H:%M", "%Y-%m-%dT%H:%M:%S", "%dx%d", "%dx%dpx", "v%d.%d.%d", "{host}:{port}/{path}", "{host}:80"),
        *("{w} × {h}", "%d / %d", "→", "≥", "HH:MM[:ss[.uuu]]"),
        *("127.0.0.1:%d", ":min-:max", "%d%%", "{n}%", "#%d", "%s(%d)", "{t}°C"),
        *("€%s", "%.2f €", "%s\u00a0€", "-£{amount}", "US$%s", "R$ {0}", "(£)", "€", "\u2068{name}\u2069"),
        *("`make clean all`", "`git add <file>`", "``a ` b``", "```\na. B\n```", "![](a.png)", "[^1]"),
        "[Guide][]",
        *("<https://a.example>", "\\*", "[img]a.png[/img]", "[url]https://a.example[/url]"),
        *(":ref:`a-b`", ":py:func:`f`", ":samp:`cd <dir>`", "|version|", "[1]_", "[#note]_", "Python_"),
        "`A b`_",
    ],
)
def test_this_is_one_span(span):
    assert spans_in(f"Use {span}, then go.") == [span]


@pytest.mark.parametrize(
    "marks",
    [
        *((mark, mark) for mark in ("*", "**", "_", "__", "~~")),
        *(
            ("[", "](a.md)"),
            ("![", '](a_(b).png "A b")'),
            ("[", "][1]"),
            ("[", "]"),
            ("^[", "](inflect: true)"),
        ),
        *(("`", " <https://a.example>`_"), (":ref:`", " <a-b>`"), (":guilabel:`", "`")),
        *(("[b]", "[/b]"), ("[url=https://a.example/b]", "[/url]"), ("[link]", "[/link]")),
        *(("\u2068", "\u2069"), ("\u202b", "\u202c")),
    ],
)
def test_the_words_between_these_are_text(marks):
    assert spans_in(f"Use {marks[0]}the guide{marks[1]}, then go.") == list(marks)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("**a *b*** c", ["**", "*", "*", "**"]),
        ("[![a](b.png)](c) [docs](d)", ["[", "![", "](b.png)", "](c)", "[", "](d)"]),
        ("[https://a.example](https://a.example)", ["[", "https://a.example", "](https://a.example)"]),
        ("_see user_id_", ["_", "user_id", "_"]),
        ("`[a](b) *c*`", ["`[a](b) *c*`"]),
        ("%sLearn more%s", ["%s", "%s"]),
        ("5 € %s or %s $5", ["%s", "%s"]),
    ],
)
def test_what_is_inside_or_beside_a_span(text, found):
    assert spans_in(text) == found


@pytest.mark.parametrize(
    "prose",
    [
        *("At 10:30", "Note: this", "Note:this", "café:crème", "Wow!Great", "50%off", "100%ig"),
        "20%discount",
        *("5% of it", "2 * 3 * 4", "a*b*c", "Nutzer*innen", "don`t, it`s", "`this' and `that'", "$5 or 5 €"),
        *("a - b # c > d", "-5 degrees", "#1 seller", "1.5 litres"),
    ],
)
def test_prose_has_no_span(prose):
    assert spans_in(prose) == []


def test_a_percentage_keeps_its_sign_before_a_word():
    assert tokenize("50%off") == ["50%", "off"]


@pytest.mark.parametrize(
    "text",
    [
        *("## One\n- Two ##", "1. One\n   2) Two", "> * [ ] One\n> - [x] Two", "| One | Two |"),
        "One|]1,Inf[ Two",
        *("[^1]: One\n.. note:: Two::", "# One {#a}\n• Two", "**One**\n![Two](a.png)"),
    ],
)
def test_marks_of_lines_and_cells_are_in_no_sentence(text):
    assert MarkupSplitter(rules_for()).sentences(text) == ["One", "Two"]


@pytest.mark.parametrize("pretokenized", [False, True])
@pytest.mark.parametrize("sample", [[], ["Latin"], ["猫がいる"]])
def test_todays_spans_keep_what_the_corpus_taught(sample, pretokenized):
    rules = rules_for("", pretokenized, sample)
    assert with_todays_spans(rules) == rules


def test_a_word_seen_once_is_in_no_rule():
    sample = ["Zorbex met Quillon.", "Zorbex met Quillon.", "Then it rained.", "Then it rained again."]
    stored = rules_for("en", sample=sample).model_dump_json()
    assert [word in stored for word in ("Zorbex", "Quillon", "again", "Then")] == [False, False, False, True]


@pytest.mark.parametrize("span", ["@:common.delete", "@.lower:file", "@:(a.b)", "@:{'a.b'}", "@:file", "^1"])
def test_a_link_to_a_message_or_a_place_in_a_template_is_one_span(span):
    assert spans_in(f"See {span}. It is x^2") == [span]
