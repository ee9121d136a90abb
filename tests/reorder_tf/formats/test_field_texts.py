"""FLEx and ELAN texts, dictionaries' examples and Bibles, as pairs."""

import pytest

from reorder_tf import InputError
from reorder_tf.formats.readers import read_one_file, read_two_files

PAIRS = [
    ("Ye' shkèxnã bua'ë.", "I woke up well, and that was good."),
    ("Ie' tö i-ché: \"Ìs be'?\"", 'He said to the man: "How is it with you?"'),
]
SPANISH = ["Yo amanecí bien en la casa.", "El dijo con una voz que se oyó: ¿cómo está?"]


def read(path, *languages, **asked):
    return [pair[1:3] for pair in read_one_file(path, languages=languages or ("", ""), **asked)]


def flextext(translations=("en", "es")):
    tokens = [
        ["Ye'", "shkèxnã", "bua'ë", "."],
        ["Ie'", "tö", "i-ché", ":", '"', "Ìs", "be'", '?"'],
        ["Àxã", "!"],
    ]
    phrases = ""
    for words, english, spanish in zip(tokens, [*dict(PAIRS).values(), ""], [*SPANISH, ""], strict=True):
        items = "".join(
            f'<word><item type="{"txt" if word[0].isalpha() else "punct"}" lang="qaa-x-bri">{word}</item>'
            '<morphemes><morph><item type="txt" lang="qaa-x-bri">m-</item></morph></morphemes>'
            '<item type="gls" lang="en">1SG</item></word>'
            for word in words
        )
        free = zip(translations, (english, spanish), strict=False)
        phrases += (
            f'<phrase><words>{items}</words><item type="lit" lang="en">Word for word.</item>'
            + "".join(f'<item type="gls" lang="{system}">{text}</item>' for system, text in free)
            + "</phrase>\n"
        )
    text = f"<paragraphs><paragraph><phrases>\n{phrases}</phrases></paragraph></paragraphs>"
    return f'<document version="2"><interlinear-text>{text}</interlinear-text></document>'


@pytest.mark.parametrize("name", ["story.flextext", "story.xml"])
def test_flex_gives_the_baseline_as_it_was_typed_with_the_free_translation(write, capsys, name):
    path = write(name, flextext())
    assert read(path, "bzd", "en") == PAIRS
    assert "skipped 1 not in both languages" in capsys.readouterr().err
    assert read(path, "es", "bzd") == [
        (spanish, pair[0]) for spanish, pair in zip(SPANISH, PAIRS, strict=True)
    ]


def test_a_choice_among_languages_is_never_left_to_chance(write):
    path = write("story.flextext", flextext())
    for languages in ("", ""), ("fr", "bzd"):
        with pytest.raises(InputError, match=r"has qaa-x-bri, en and es, .* --columns"):
            read(path, *languages)
    assert read(path, columns=["qaa-x-bri", "en"]) == read(write("one.flextext", flextext(["en"]))) == PAIRS
    with pytest.raises(InputError, match=r"has qaa-x-bri and es \(which reads as en\), but not bzd to es"):
        read(write("wrong.flextext", flextext(["es"])), "bzd", "es")


def eaf(*tiers):
    """A tier is its id, parent and annotations: (id, text, parent's id) or (id, text, start, end)."""
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}00"/>' for n in range(10))
    body = ""
    for name, parent, annotations in tiers:
        body += f'<TIER TIER_ID="{name}"' + f' PARENT_REF="{parent}"' * bool(parent) + ">\n"
        for id_, text, *place in annotations:
            kind = "ALIGNABLE" if place[1:] else "REF"
            where = 'TIME_SLOT_REF1="t{}" TIME_SLOT_REF2="t{}"' if place[1:] else 'ANNOTATION_REF="{}"'
            body += (
                f'<ANNOTATION><{kind}_ANNOTATION ANNOTATION_ID="{id_}" {where.format(*place)}>'
                f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></{kind}_ANNOTATION></ANNOTATION>\n"
            )
        body += "</TIER>\n"
    order = f'<TIME_ORDER>{slots}<TIME_SLOT TIME_SLOT_ID="tx"/></TIME_ORDER>'
    return f'<ANNOTATION_DOCUMENT VERSION="3.0">{order}\n{body}</ANNOTATION_DOCUMENT>'


(ONE, FIRST), (TWO, SECOND) = PAIRS
ELAN = {
    "two speakers under references": eaf(
        ("ref@B", "", [("r2", "story.002", 4, 6)]),
        ("tx@B", "ref@B", [("s2", TWO, "r2")]),
        ("ft@B", "tx@B", [("f2", SECOND, "s2")]),
        ("ref@A", "", [("r1", "story.001", 0, 5)]),
        ("nt@A", "ref@A", [("n1", "It is said with a smile, and that was that.", "r1")]),
        ("ft@A", "ref@A", [("f1", FIRST, "r1")]),
        ("tx@A", "ref@A", [("s1", ONE, "r1")]),
        ("mb@A", "tx@A", [("m1", "ye'", "s1"), ("m2", "shkèx", "s1")]),
        ("ge@A", "mb@A", [("g1", "1SG", "m1"), ("g2", "wake", "m2")]),
    ),
    "words without times of their own": eaf(
        ("phrase", "", [("p1", "1", 0, 3), ("p2", "2", 3, 6)]),
        ("Bribri", "phrase", [("w1", "Ye' shkèxnã", 0, "x"), ("w2", "bua'ë.", "x", 3), ("w3", TWO, 3, 6)]),
        ("English", "phrase", [("f1", FIRST, "p1"), ("f2", SECOND, "p2")]),
        ("Español", "phrase", [("e1", SPANISH[0], "p1"), ("e2", SPANISH[1], "p2")]),
    ),
    "numbers under the name of an utterance": eaf(
        ("utterance_id", "", [("p1", "01", 0, 3), ("p2", "02", 3, 6)]),
        ("utterance", "utterance_id", [("s1", ONE, "p1"), ("s2", TWO, "p2")]),
        ("ft", "utterance_id", [("f1", FIRST, "p1"), ("f2", SECOND, "p2")]),
    ),
    "tiers side by side": eaf(
        ("Translation", "", [("f1", FIRST, 0, 3), ("f2", SECOND, 5, 9)]),
        ("Ana", "", [("s1", ONE, 0, 2), ("s0", "Àxã!", 3, 4), ("s2", TWO, 4, 8)]),
    ),
}


@pytest.mark.parametrize("layout", ELAN)
def test_elan_gives_the_same_pairs_however_its_tiers_are_laid_out(write, layout):
    path = write("talk.eaf", ELAN[layout])
    assert read(path, "bzd", "en") == PAIRS
    assert read(path, "en", "bzd") == [pair[::-1] for pair in PAIRS]


def test_tiers_can_be_named_without_their_speakers(write):
    path = write("talk.eaf", ELAN["two speakers under references"])
    assert read(path, columns=["ft", "tx"]) == [pair[::-1] for pair in PAIRS]


def test_a_tier_with_a_few_remarks_is_no_rival_of_the_translation(write):
    tiers = [("tx", "", [(f"s{n}", ONE, n, n + 1) for n in range(4)])]
    tiers += [("ft", "tx", [(f"f{n}", FIRST, f"s{n}") for n in range(4)])]
    remark = "not", "tx", [("n", "It is said with a smile, and that was the end of it.", "s0")]
    assert read(write("talk.eaf", eaf(*tiers, remark))) == [PAIRS[0]] * 4


def test_a_folder_of_texts_leaves_out_those_not_yet_translated(cli, write, tmp_path):
    (tmp_path / "texts").mkdir()
    write("texts/a.flextext", flextext())
    write("texts/b.eaf", ELAN["tiers side by side"])
    write("texts/c.eaf", eaf(("Ana", "", [("a", ONE, 0, 2)]), ("Bob", "", [("b", FIRST, 0, 2)])))
    ran = cli("corpus", "--pairs", "texts", "--source-lang", "bzd", "--target-lang", "en")
    assert ran.lines == list(map("\t".join, PAIRS)) * 2
    assert "Left out 1 file(s)" in ran.err and "Dropped" not in ran.err


def test_toolbox_examples_are_taken_by_their_language_and_once(write):
    examples = [
        f"\\xv {one}\n\\xe {spanish}\n\\xn {other}"
        for (one, other), spanish in zip(PAIRS, SPANISH, strict=True)
    ]
    text = "\\lx a\n\\ge b\n{}\n\\xv Àxã!\n\n\\lx c\n{}\n\\rf text 2\n{}\n".format(examples[0], *examples)
    path = write("lexicon.db", text.replace("woke up", "woke\nup"))
    assert read(path, "bzd", "en") == PAIRS
    assert [source for source, _ in read(path, "es", "bzd")] == SPANISH


def test_a_glossed_example_is_joined_from_its_lines(write):
    text = rf"""\lx a
\xv Àxã
\xv Ye'  shkèxnã
\xvm ye' shkèx -nã
\xv bua'ë.
\xvm bua'ë
\xe {FIRST}
\xv Àxã!
\xvm àxã
\rf text 2
\xv {TWO}
\xe {SECOND}"""
    assert read(write("a.sfm", text)) == PAIRS


def test_a_toolbox_text_gives_whole_sentences_without_their_glosses(write):
    text = rf"""\_sh v3.0  400  Text
\id Story
\ref 1
\tx Ye'   shkèxnã
\mb ye'   shkèx -nã
\ge 1SG   wake  -PFV

\tx bua'ë .
\ft {FIRST}
\ref 2
\tx Àxã!
\ref 3
\tx {TWO}
\ft {SECOND}
\nt With a smile.
"""
    assert read(write("Texts.txt", text), "bzd", "en") == PAIRS


def test_lift_examples_get_their_free_translation(write):
    examples = "".join(
        f'<example><form lang="bzd"><text>{one}</text></form>'
        '<translation type="Literal"><form lang="en"><text>Word for word.</text></form></translation>'
        f'<translation type="Free"><form lang="en"><text>{other}</text></form></translation></example>'
        for one, other in PAIRS
    )
    assert read(write("a.lift", f"<lift><entry><sense>{examples}</sense></entry></lift>")) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.flextext", flextext()[:-30], "line 5: not well-formed XML"),
        ("a.flextext", "<lift/>", "not a FLEx text"),
        ("a.flextext", flextext([]), "no sentence with a free translation"),
        ("a.eaf", eaf(("tx", "", [("a", ONE, 0, 77)])), "line 3: the time slot t77 is missing"),
        ("a.eaf", eaf(("tx", "", []), ("ft", "tx", [("b", ONE, "a")])), "line 5: an annotation refers to a"),
        ("a.eaf", eaf(("ft", "ft", [])), "the tier ft has no parent"),
        ("a.txt", "\\_sh v3.0\n\\w perro", r"no \\tx for text. Its markers are \\_sh and \\w"),
        ("a.sfm", "\\id GEN\n\\c 1\n\\v 1 A.", "is USFM, in one language"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_refused_with_its_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


ENGLISH = r"""\id RUT A sample
\mt1 The Village
\ip An introduction.
\c 1
\s1 A heading
\p
\v 1 The \w village|lemma="village"\w* lies\f + \fr 1:1 \ft Or \fq stands\f* by a hill.\x - \xt Gen 1:1\x*
\v 2 The women sing:
\q1 “The \nd path\nd* is
\s2 Another heading
\q2 narrow.” \fig A path|src="p.png"\fig*
\s5
\p
\v 3 A flood came.
\v 4 The bridge fell.
\v 5 Nobody crossed.
\v 6 It was summer.
"""
GERMAN = r"""\id RUT
\c 1
\p \v 1 Das Dorf liegt an einem Hügel. \v 2a Die Frauen singen: \v 2b „Der Weg ist schmal.“
\v 3-4 Eine Flut riss die Brücke fort.
\v 5
\v 6 Es war Sommer.
"""
VERSES = [
    ("The village lies by a hill.", "Das Dorf liegt an einem Hügel."),
    ("The women sing: “The path is narrow.”", "Die Frauen singen: „Der Weg ist schmal.“"),
    ("A flood came. The bridge fell.", "Eine Flut riss die Brücke fort."),
    ("It was summer.", "Es war Sommer."),
]


def test_usfm_is_matched_by_verse_with_ranges_and_without_notes(cli, write, tmp_path):
    files = write("a.usfm", ENGLISH), write("b.SFM", GERMAN.replace("\n", "\r\n").encode("utf-16"))
    assert [pair.line for pair in read_two_files(*files)] == ["RUT 1:1", "RUT 1:2", "RUT 1:3-4", "RUT 1:6"]
    ran = cli("pair", *files)
    assert ran.lines == list(map("\t".join, VERSES))
    assert (
        "4 pairs by verse, of which 1 span several verses. Verses left out: 1 only in the source." in ran.err
    )
    for folder in "en", "de":
        (tmp_path / folder).mkdir()
    write("en/all.usfm", ENGLISH.replace("RUT", "JON") + ENGLISH), write("de/08RUTdeu.SFM", GERMAN)
    assert cli("pair", "en", "de").lines == ran.lines


def book(code, chapters):
    lines = [rf"\id {code}"]
    for chapter, verses in chapters.items():
        lines += [rf"\c {chapter} \p", *(rf"\v {n} {text}" for n, text in enumerate(verses, 1))]
    return lines


def test_verses_that_are_numbered_differently_are_never_mismatched(write, capsys):
    def pairs(code, *sides):
        files = (write(f"{n}.usfm", book(code, chapters)) for n, chapters in enumerate(sides))
        return [pair[1:3] for pair in read_two_files(*files)]

    verses = [f"Verse {n} is {'very ' * (n * 7 % 10 * 3)}long." for n in range(24)]
    alike = list(zip(verses, verses, strict=True))
    # English Bibles count Malachi 3:19-24 as a fourth chapter.
    assert pairs("MAL", {3: verses[:18], 4: verses[18:]}, {3: verses}) == alike
    assert pairs("XXA", {1: verses}, {1: verses[:9]}) == alike[:9]
    assert pairs("XXA", {1: verses}, {1: [*verses[:12], " ".join(verses[12:14]), *verses[14:]]}) == alike[:12]
    assert "The numbers differ in XXA 1." in capsys.readouterr().err
    assert pairs("XXA", {1: verses}, {1: verses[5:]}) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"\fq stands\f*", "stands", r"line 7: the note \\f is not closed"),
        (r"\v 4 ", r"\v ", "line 15: Bad verse"),
        (r"\v 4 The", r"\v 4The", "line 15: '4The' is no number of a verse"),
        (r"\v 4", r"\v 3", "line 15: verse 1:3 comes twice"),
        (r"\id RUT A sample", "", r"USFM begins with \\id"),
        ("RUT", "JON", "has JON, and .* has RUT"),
    ],
    ids=range(6),
)
def test_damaged_usfm_is_refused_with_its_cause(write, old, new, message):
    with pytest.raises(InputError, match=message):
        list(read_two_files(write("a.sfm", ENGLISH.replace(old, new)), write("b.sfm", GERMAN)))


@pytest.mark.parametrize(
    "command", [("pair", "a.txt", "b.txt"), ("corpus", "--source=a.txt", "--target=b.txt")]
)
def test_files_with_a_verse_a_line_give_one_line_of_counts(cli, write, command):
    write("a.txt", ["Old."] * 2000 + ["One.", "<range>", "Three.", "Four.", "", "Six.", "<range>", "", ""])
    write("b.txt", [""] * 2000 + ["Eins.", "Zwei.", "<range>", "Vier.", "", "Sechs.", "", "Acht."])
    ran = cli(*command)
    assert ran.lines == ["One. Three.\tEins. Zwei.", "Four.\tVier."]
    assert ran.err.splitlines()[0] == (
        "a.txt and b.txt: 2 pairs by verse, of which 1 span several verses. "
        "Verses left out: 2,002 only in the source and 1 only in the target."
    )
    assert len(ran.err.splitlines()) <= 2
