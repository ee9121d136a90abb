import random
import textwrap

import pytest

from pipelines.corpus.example import sentence_pairs
from reorder_tf.align.pairing import aligner
from reorder_tf.formats.plain_text import paragraphs
from reorder_tf.formats.readers import read_one_file

STORY = [
    ("Anna lived in a small house by the river.", "Anna wohnte in einem kleinen Haus am Fluss."),
    ('"Is anyone there?" she called.', '"Ist da jemand?" rief sie.'),
    (
        "In 1987 the water rose so high that the whole village had to leave for 12 days.",
        "1987 stieg das Wasser so hoch, dass das ganze Dorf für 12 Tage fortziehen musste.",
    ),
    ("Nobody was hurt. The bridge held.", "Niemand wurde verletzt, und die Brücke hielt."),
    (
        "Her brother Martin came back from Hamburg to help.",
        "Ihr Bruder Martin kam aus Hamburg, um zu helfen.",
    ),
    ("They still talk of it.", "Sie reden noch heute davon."),
]
ENGLISH, GERMAN = map(list, zip(*STORY, strict=True))
NOTE = (
    "Anmerkung des Verlags (2020): Diese Geschichte erschien zuerst in einer Zeitung, "
    "die es längst nicht mehr gibt, und wurde gekürzt."
)


def rows(ran):
    return [tuple(line.split("\t")) for line in ran.lines]


def wrapped(sentences):
    return "\n\n".join(textwrap.fill(" ".join(part), 40) for part in (sentences[:3], sentences[3:]))


def test_a_story_gives_a_table_that_pairs_takes_and_lists_the_rest(cli, write):
    ran = cli(
        "pair", write("story.en", wrapped(ENGLISH)), write("story.de", [*GERMAN[:2], NOTE, *GERMAN[2:]])
    )
    assert rows(ran) == STORY
    assert f"story.de:3: {NOTE[:60]}…" in ran.err
    assert "6 pairs. Unpaired: 0 of 7 source sentences, and 1 of 7 target sentences." in ran.err
    assert [pair[1:3] for pair in read_one_file(write("pairs.tsv", ran.out))] == STORY


def test_a_clause_is_paired_alone_only_with_a_sentence(cli, write):
    halves = "The river rose for 12 days and nights;", "then Martin came back from Hamburg."
    english = write("a.en", " ".join([*ENGLISH[:2], *halves]))
    for first, second in ("Nächte.", "Dann"), ("Nächte;", "dann"):
        german = f"Der Fluss stieg 12 Tage und {first}", f"{second} kam Martin aus Hamburg zurück."
        found = rows(cli("pair", english, write("a.de", " ".join([*GERMAN[:2], *german]))))[2:]
        whole = [(" ".join(halves), " ".join(german))]
        assert found == (whole if second == "dann" else list(zip(halves, german, strict=True)))


def test_folders_are_matched_by_name_across_formats(cli, write, tmp_path):
    for folder in "en", "de":
        (tmp_path / folder).mkdir()
    write("en/Flood_en.html", "".join(f"<p><b>{text}</b></p><script>x()</script>" for text in ENGLISH[:3]))
    write("de/flood_de.md", "\n\n".join(f"*{text}*" for text in GERMAN[:3]))
    write("en/help.txt", ENGLISH[4:])
    write("de/help.srt", [f"{n}\n00:00:{n}0,000 --> 00:00:{n}2,000\n{GERMAN[n]}\n" for n in (4, 5)])
    write("en/alone.txt", "Alone.")
    write("en/cover.png", b"\x89PNG\0")
    ran = cli("pair", "en", "de", "--source-lang", "English", "--target-lang", "de")
    assert rows(ran) == STORY[:3] + STORY[4:]
    assert "Left out en/alone.txt" in ran.err
    assert "Left out en/cover.png" in ran.err


def test_learnt_words_tell_which_of_equally_long_sentences_is_missing(cli, write):
    draw = random.Random(0)
    words = [["".join(draw.choices(abc, k=5)) for _ in range(60)] for abc in ("abcdefghik", "абвгдежзик")]
    sentences = [draw.sample(range(60), draw.choice((4, 4, 4, 8))) for _ in range(250)]
    pairs = [tuple(" ".join(side[word] for word in ids) + "." for side in words) for ids in sentences]
    source = write("a", [pair[0] for n, pair in enumerate(pairs) if n % 30 != 5])
    target = write("b", [pair[1] for n, pair in enumerate(pairs) if n % 30 != 20])
    assert rows(cli("pair", source, target)) == [pair for n, pair in enumerate(pairs) if n % 15 != 5]


def test_a_long_missing_stretch_is_passed_over(cli, write):
    pairs = sentence_pairs(400)
    kept = pairs[:150] + pairs[270:]
    ran = cli("pair", write("a.en", [pair[0] for pair in pairs]), write("a.fa", [pair[1] for pair in kept]))
    assert rows(ran) == kept
    assert "a.en:151-270" in ran.err


def test_a_long_document_is_searched_in_windows_of_bounded_size(cli, write, monkeypatch):
    rows_searched, search = [], aligner.search

    def counted(band, *rest):
        rows_searched.append(len(band.low) - 1)
        return search(band, *rest)

    monkeypatch.setattr(aligner, "search", counted)
    monkeypatch.setattr(aligner, "_WINDOW", 120)
    pairs = sentence_pairs(400)
    source = write("a.en", [pair[0] for pair in pairs[:250] + pairs[280:]])
    target = write("a.fa", [pair[1] for pair in pairs[:90] + pairs[130:]])
    assert rows(cli("pair", source, target)) == pairs[:90] + pairs[130:250] + pairs[280:]
    assert max(rows_searched) == 120


@pytest.mark.parametrize(
    "names",
    [("a.de.txt", "a.en.txt"), ("a.fr.md", "b.md"), ("a_de.html", "a_en.html"), ("German/a", "English/a")],
    ids=range(4),
)
def test_names_that_contradict_the_flags_are_refused(cli, write, tmp_path, names):
    for name, text in zip(names, (GERMAN, ENGLISH), strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write(name, text)
    ran = cli("pair", *names, "--source-lang", "en", "--target-lang", "de")
    assert (ran.code, ran.out) == (2, "")
    assert "Give the source first" in ran.err


def test_one_file_of_a_folder_in_another_encoding_is_named_to_be_saved_again(cli, write, tmp_path):
    for folder, text in ("in", ENGLISH), ("out", GERMAN):
        (tmp_path / folder).mkdir()
        write(f"{folder}/a.txt", text)
    flags = "--source-lang", "en", "--target-lang", "id"  # `in` was once the code of Indonesian.
    assert rows(cli("pair", "in", "out", *flags)) == STORY
    write("in/b.txt", "Fine."), write("out/b.txt", "Schön.".encode("cp1252"))
    ran = cli("pair", "in", "out")
    assert ran.code == 2 and "out/b.txt, line 1: not valid UTF-8. Save the file as UTF-8." in ran.err
    assert "--encoding" not in ran.err


@pytest.mark.parametrize("foot", ["{}", "- {} -", "Page {} of 4", "{}   The River Press"])
def test_heads_and_page_numbers_of_a_pdf_are_dropped(cli, write, foot):
    def pages(title, sentences):
        lines = textwrap.wrap(" ".join(sentences), 40)
        parts = ["\n".join(lines[start : start + 3]) for start in range(0, len(lines), 3)]
        return "".join(f"{title}\n\n{part}\n\n{foot.format(n)}\n\n\f" for n, part in enumerate(parts, 1))

    ran = cli("pair", write("a.txt", pages("The Flood", ENGLISH)), write("b.txt", pages("Die Flut", GERMAN)))
    assert rows(ran) == STORY


def test_raised_numbers_are_dropped_if_they_count_upwards(cli, write):
    raised = str.maketrans("123456", "¹²³⁴⁵⁶")
    story = [*STORY[:3], ("It covers 12 km² of land.", "Es bedeckt 12 km² Land.")]
    verses = "".join(str(n).translate(raised) + pair[0] for n, pair in enumerate(story, 1))
    notes = " ".join(pair[1] + str(n).translate(raised) for n, pair in enumerate(story, 3))
    assert rows(cli("pair", write("a.txt", verses), write("b.txt", notes))) == story
    tones = "Ni² ruwa⁴³ da³ nne³², ka¹ yu¹."
    assert rows(cli("pair", write("a.txt", ENGLISH[0]), write("b.txt", tones))) == [(ENGLISH[0], tones)]


@pytest.mark.parametrize(
    ("ending", "form"),
    [
        ("html", "<sup>{n}</sup>{text}"),
        ("html", "<span class='verse'>{n}&nbsp;</span>{text}"),
        ("html", "{text}<sup>[{n}]</sup>"),
        ("md", "{text}[^{n}]"),
        ("txt", "{n} {text}"),
    ],
)
def test_numbers_of_verses_and_notes_are_dropped_however_they_are_written(cli, write, ending, form):
    texts = (
        " ".join(form.format(n=n, text=text) for n, text in enumerate(side, 1)) for side in (ENGLISH, GERMAN)
    )
    assert rows(cli("pair", *map(write, (f"a.{ending}", f"b.{ending}"), texts))) == STORY


def test_an_amount_among_numbered_verses_stays(cli, write):
    story = [*STORY, ("40 people came to see it.", "40 Leute kamen, um es zu sehen.")]
    verses = (
        [*(f"{n} {text}" for n, text in enumerate(side[:-1], 1)), side[-1]]
        for side in zip(*story, strict=True)
    )
    assert rows(cli("pair", *map(write, ("a.txt", "b.txt"), verses))) == story


def test_unrelated_texts_give_no_pairs(cli, write):
    english, persian = zip(*sentence_pairs(300), strict=True)
    ran = cli("pair", write("a.en", english[:150]), write("a.fa", persian[150:]))
    assert (ran.code, ran.out) == (2, "")
    assert "may not be a translation" in ran.err


@pytest.mark.parametrize("texts", [("Hello.", "Hallo."), ("7", "۷"), ("x" * 5000, "字" * 5000)], ids=range(3))
def test_one_sentence_is_enough(cli, write, texts):
    assert rows(cli("pair", write("a", texts[0]), write("b", texts[1]))) == [texts]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.txt", "\n", "no text in"),
        ("b.txt", b"Gut.\nSch\xf6n.", "line 2: not valid UTF-8"),
        ("b.pdf", "%PDF", "Save it as DOCX"),
        ("b.po", "", "needs no pairing"),
        ("b.txt", "Ja.\n" * 50_001, "more than 50,000 sentences"),
        ("a.txt", "Same.", "one for each language"),
    ],
    ids=range(6),
)
def test_bad_input_is_refused(cli, write, name, content, message):
    ran = cli("pair", write("a.txt", ENGLISH), write(name, content))
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_files_of_unequal_length_are_pointed_to_pair(cli, write):
    write("my story.en", ENGLISH), write("story.de", GERMAN[1:])
    ran = cli("run", "--source", "my story.en", "--target", "story.de")
    assert ran.code == 2
    assert "reorder-tf pair 'my story.en' story.de > pairs.tsv" in ran.err


def test_only_wrapped_lines_are_joined():
    lines = [
        "A title",
        "The river rose over the em-",
        "bankment, and over the well-",
        "known embankment road.",
    ]
    assert paragraphs([*lines[:1], "", *lines[1:]]) == [
        (1, "A title", False),
        (3, "The river rose over the embankment, and over the well-known embankment road.", True),
    ]
    assert paragraphs(["川の水が増えて村の人たちはみんな", "山へ逃げた。"]) == [
        (1, "川の水が増えて村の人たちはみんな山へ逃げた。", True)
    ]
    commands = [
        "wake me up at nine on friday please",
        "stop",
        "play some jazz",
        "lights off",
        "what time is it",
    ]
    for lines in commands, ENGLISH:
        assert [found[:2] for found in paragraphs(lines)] == list(enumerate(lines, 1))
