"""Filled PO files, held to gettext's own tools."""

import random
import re
import subprocess

import polib
import pytest

from reorder_tf import InputError
from reorder_tf.formats.catalogues.format_strings import broken_format
from reorder_tf.formats.messages.plurals import parse_plurals, plurals_of
from reorder_tf.formats.readers import read_one_file
from tests.reorder_tf.formats.stand_in import msgfmt_errors


def header(language="de", forms="nplurals=2; plural=(n != 1);"):
    fields = f"Language: {language}\\nContent-Type: text/plain; charset=UTF-8\\nPlural-Forms: {forms}\\n"
    return f'msgid ""\nmsgstr "{fields}"\n\n'


def entry(source, flag="", context=None, plural=None, translation=""):
    forms = {"msgid_plural": plural, "msgstr_plural": {0: translation, 1: translation}} if plural else {}
    one = polib.POEntry(msgid=source, msgctxt=context, msgstr=translation, flags=[flag] * bool(flag), **forms)
    return f"{one}\n"


def entries_of(path):
    assert not msgfmt_errors(path)
    return [(one.msgstr or [*one.msgstr_plural.values()], one.fuzzy) for one in polib.pofile(str(path))]


def test_context_is_part_of_a_pair_and_of_the_memorys_key(fill, write):
    approved = header() + entry("Archive", context="button", translation="Archivieren")
    approved += entry("Archive", context="folder", translation="Archiv")
    approved += entry("May", context="month", translation="Mai")
    memory = {(pair.source, pair.context): pair.target for pair in read_one_file(write("m.po", approved))}
    compiled = read_one_file(write("m.mo", polib.pofile(approved).to_binary()))
    assert {(pair.source, pair.context): pair.target for pair in compiled} == memory
    asked = [("Archive", "button"), ("Archive", "folder"), ("May", "permission")]
    output = fill("a.po", "".join(entry(text, context=context) for text, context in asked), memory=memory)
    assert entries_of(output) == [("Archivieren", False), ("Archiv", False), ("*May", True)]


@pytest.mark.parametrize(
    ("flag", "source", "approved", "changed"),
    [
        ("c", "Ship %s to %s", "An %2$s geht %1$s", None),
        ("c", "%d of %5i", "%Id von %'d", None),
        ("php", "%s has %d", "%2$d hat %1$s", None),
        ("python-brace", "{} of {}", "{1}: {0}", None),
        ("csharp", "Pay {0}", "Zahle {0:N2}", None),
        ("java", "{0,choice,0#no files|1<{0} files}", "{0,choice,0#keine|1<{0} Dateien}", None),
        ("java", "The user {0} left", "L''utilisateur {0}", None),
        ("java", "The user {0} left", "L'utilisateur {0}", "L''utilisateur {0}"),
        ("java", "Put '{' in {0}", "L'{0} d'un '{'", "L''{0} d''un '{'"),
        ("no-c", "Name: ", "名前：", None),
        ("no-c", "Done\n", "Fertig", "Fertig\n"),
    ],
)
def test_an_approved_translation_is_written_as_it_is_or_marked(fill, flag, source, approved, changed):
    output = fill("a.po", entry(source, f"{flag}-format"), memory={source: approved})
    assert entries_of(output) == [(changed or approved, bool(changed))]


SLOVENIAN = "nplurals=4; plural=(n%100==1 ? 1 : n%100==2 ? 2 : n%100==3 || n%100==4 ? 3 : 0);"
FORMS = 'msgid "%d file"\nmsgid_plural "%d files"\n' + "".join(f'msgstr[{n}] "%d {n}"\n' for n in range(4))


@pytest.mark.parametrize("forms", [f"{SLOVENIAN};", SLOVENIAN[:-1], f"{SLOVENIAN} # ours"])
def test_a_header_that_msgfmt_accepts_stays_with_its_forms(fill, forms):
    content = header("sl", forms) + FORMS
    output = fill("a.po", content, ("en", "sl"))
    assert (output.read_text(), msgfmt_errors(output)) == (content, "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (header("sl", SLOVENIAN.replace(": 0", "")) + FORMS, "Plural-Forms does not work"),
        (entry("A") + entry("A"), "line 4: this entry repeats that of line 1"),
        (header("en_GB") + entry("Color", translation="Colour"), "a catalogue for en_GB"),
    ],
)
def test_a_catalogue_that_filling_would_falsify_is_refused(fill, content, cause):
    with pytest.raises(InputError, match=cause):
        fill("a.po", content, ("en", "sl"))


def test_a_templates_english_forms_give_way(fill):
    output = fill("a.pot", header("") + entry("%d cat", plural="%d cats"), ("en", "pl"))
    assert entries_of(output) == [(["*%d cat", "*%d cats", "*%d cats"], True)]


def test_each_languages_usual_forms_are_msginits(write):
    template = write("a.pot", header("", "nplurals=INTEGER; plural=EXPRESSION;") + entry("a", plural="b"))
    for language in ("ca", "cs", "es", "fr", "ga", "he", "it", "lt", "lv", "pt", "pt_BR", "ro", "sl", "tr"):
        flags = ["--no-translator", "--no-wrap", "-l", language, "-i", template, "-o", "-"]
        written = subprocess.run(["msginit", *flags], capture_output=True, text=True).stdout
        if theirs := parse_plurals(polib.pofile(written).metadata["Plural-Forms"]):  # Older ones know fewer.
            assert plurals_of(language).picks == theirs.picks, language
    assert plurals_of("es-MX").forms == 2


PRINTF = ["%s", "%d", "%i", "%u", "%5d", "%.2f", "%g", "%ld", "%%", "%c"]
DIRECTIVES = {
    **dict.fromkeys(("c", "objc", "php", "javascript", "java-printf", "perl", "lua", "ruby", "awk"), PRINTF),
    "python": ["%(a)s", "%(b)d", "%%"],
    **dict.fromkeys(("python-brace", "csharp", "java"), ("{0}", "{1}", "{2}")),
    **dict.fromkeys(("qt", "kde", "smalltalk"), ("%1", "%2")),
    "sh": ["$a", "${a}", "$b"],
    "lisp": ["~A", "~D"],
}
STRAY = ["%", "%2$s", "%1$d", "{", "}", "'", "$", "~"]


def test_no_translation_is_accepted_that_msgfmt_refuses(write):
    chance, accepted = random.Random(0), []
    for number in range(6000):
        name, is_plural = chance.choice(list(DIRECTIVES)), chance.random() < 0.5
        own = chance.choices(DIRECTIVES[name], k=chance.randint(1, 3))
        others = chance.sample(own, len(own))[chance.random() < 0.3 :]
        others += chance.choices([*DIRECTIVES[name], *STRAY], k=chance.random() < 0.4)
        source, translation = " w ".join(own), " ".join([*others, "w"])
        if not broken_format(source, translation, [name], may_omit=is_plural):
            forms = f'msgid_plural "{source}"\nmsgstr[0] "{translation}"\nmsgstr[1] "{source}"'
            rest = forms if is_plural else f'msgstr "{translation}"'
            accepted.append(f'#, {name}-format\nmsgctxt "{number}"\nmsgid "{source}"\n{rest}\n\n')
    assert 2000 < len(accepted) < 5000
    assert not msgfmt_errors(write("a.po", header() + "".join(accepted)))


PIECES = [
    "Save",
    "&File",
    "it's",
    "%s",
    "%d",
    "{0}",
    "%(n)d",
    "50%",
    "<b>a</b>",
    "a|b",
    "\n",
    "\n  ",
    " ",
    "\\",
]
FLAGS = ["", "c-format", "python-format", "java-format", "python-brace-format", "fuzzy"]


def random_catalogue(chance, size):
    """Entries to fill, and a memory that has some of them: soundly, unsoundly, or in another context."""

    def text():
        return " ".join(chance.choices(PIECES, k=chance.randint(1, 3)))

    entries, memory = {}, {}
    for _ in range(size):
        source, context = text(), chance.choice(["", "a", "b"])
        plural = (
            re.sub(r"(\n*)$", rf" {chance.choice(['%d', 'all'])}\1", source, count=1)
            if source.strip()
            else None
        )
        plural = plural if chance.random() < 0.3 else None
        entries[source, context] = entry(source, chance.choice(FLAGS), context or None, plural)
        for one in filter(None, (source, plural)):
            known = chance.choice([context, context, "c"])
            memory[(one, known) if known else one] = chance.choice([f"ü {one}", f"{one} ü", one, text()])
    return "".join(entries.values()), memory


def check_approved(path, memory):
    """Returns how many texts are unmarked."""
    assert not msgfmt_errors(path)
    unmarked = 0
    for one in polib.pofile(str(path)):
        keys = [(text, one.msgctxt) if one.msgctxt else text for text in (one.msgid, one.msgid_plural)]
        for form, text in enumerate([*one.msgstr_plural.values()] or [one.msgstr]):
            if text and not one.fuzzy:
                assert text in map(memory.get, keys[bool(form) :])
                unmarked += 1
    return unmarked


@pytest.mark.parametrize("language", ["de", "fr", "ja", "pl", "ar"])
def test_whatever_is_unmarked_is_approved_and_msgfmt_accepts_the_file(fill, language):
    content, memory = random_catalogue(random.Random(language), 400)
    assert check_approved(fill("a.po", content, ("en", language), memory=memory), memory) > 30
    assert len(fill.report.drafts) > 30
