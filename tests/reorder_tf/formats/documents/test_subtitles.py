import pytest

from reorder_tf.errors import InputError


def srt(*texts, step=1):
    cues = (
        f"{n + 1}\n00:00:{n * step:02},000 --> 00:00:{n * step:02},900\n{text}\n\n"
        for n, text in enumerate(texts)
    )
    return "".join(cues)


def test_a_sentence_is_translated_whole_and_shared_out(translated):
    before = srt("<i>When the rain</i>\n<i>had stopped</i>", "<i>we all went home.</i>", "- Why?\n- No idea.")
    after = srt(
        "<i>Als der Regen</i>\n<i>aufgehört hatte,</i>",
        "<i>gingen wir alle heim.</i>",
        "- *Why?\n- *No idea.",
    )
    network = {
        "When the rain had stopped we all went home.": "Als der Regen aufgehört hatte, gingen wir alle heim."
    }
    assert translated("a.srt", f"\ufeff{before}".replace("\n", "\r\n").encode("utf-16-le"), network) == (
        f"\ufeff{after}".replace("\n", "\r\n")
    )


def test_a_style_that_crosses_a_cue_is_closed_in_each(translated):
    network = {'a <g id="1">b</g> c d.': 'e <g id="1">f g</g> h.'}
    assert translated("a.srt", srt("a <b>b</b>", "c d."), network) == srt("e <b>f</b>", "<b>g</b> h.")


def test_no_cue_is_left_empty(translated):
    before, source = srt("Thank\nyou", "very", "much."), "Thank you very much."
    assert translated("a.srt", before, {source: "Danke."}) == srt("Danke.", "Danke.", "Danke.")
    assert translated("b.srt", srt("Thank you", "very much."), {source: "真的，谢谢。"}) == srt(
        "真的，", "谢谢。"
    )


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (srt("I saw", "Maria there.", "Really..."), ["I saw Maria there.", "Really..."]),
        (srt("no stops here", "New line", "goes on"), ["no stops here", "New line goes on"]),
        (srt("I saw", "nothing.", step=5), ["I saw", "nothing."]),
        (
            srt("[door slams]", "who is it", "JOE: me.", "♪ la la ♪"),
            ["[door slams]", "who is it", "JOE: me.", "la la"],
        ),
        (srt("{\\an8}Up here", "{\\an8}we stay.", "", "a < b"), ["Up here we stay.", "a < b"]),
        (srt("Delete {\\i1}this{\\i0} file."), ['Delete <g id="1">this</g> file.']),
        (srt("{\\i1}Delete", "{\\i1}this file."), ["Delete this file."]),
        (srt("{\\an8}Main Street", "We are late."), ["Main Street", "We are late."]),
        (srt(*"abcdefghi"), ["a b c d e f g h", "i"]),
        ("00:00:01,000 --> 00:00:02,000\nNo number.\n\nA blank line.\n", ["No number.", "A blank line."]),
    ],
)
def test_where_a_sentence_ends(asked, content, texts):
    assert asked("a.srt", content) == texts


def test_all_of_webvtt_but_its_words_stays(translated):
    page = """WEBVTT - a title

STYLE
::cue(.loud) { color: red }

NOTE this stays

intro
00:01.000 --> 00:02.000 line:0 align:start
<v Ann>{}

00:02.000 --> 00:03.000
<v Bob>{}</v>
""".replace("{ color: red }", "{{ color: red }}")
    before = page.format("Tom &amp; <c.loud>Jerry</c>", "one<00:02.300><c> two</c> <00:02.600>three")
    network = {
        'Tom & <g id="1">Jerry</g>': '<g id="1">Jerry</g> & Tom',
        'one <g id="1">two</g> three': 'eins <g id="1">zwei</g> drei',
    }
    after = page.format("<c.loud>Jerry</c> &amp; Tom", "eins <00:02.300><c>zwei</c> <00:02.600>drei")
    assert translated("a.vtt", before, network) == after


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.srt", "Hello\n", "line 1: it must begin with a cue's number"),
        ("a.vtt", srt("a"), "line 1: it must begin with the word WEBVTT"),
        ("a.srt", srt("a", "b").replace("01,000 -->", "01,000 ->"), "line 6: this cue cannot be read"),
        ("a.srt", srt("a", "b")[:-15], "line 6: this cue cannot be read"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> soon\na\n", "line 3: this cue cannot be read"),
    ],
)
def test_damage_is_refused_with_its_line(asked, name, content, cause):
    with pytest.raises(InputError, match=cause):
        asked(name, content)


def test_times_may_be_as_short_as_players_allow(translated):
    page = "1\n00:00:01 --> 00:00:03,04\n{}Delete it.\n\n2\n0:0:4,5 --> 00:00:06:250 X1:5\n{}Add one.\n"
    assert translated("a.srt", page.format("", "")) == page.format("*", "*")


def test_a_line_end_may_be_a_code(translated):
    network = {"Delete it and add one.": "Lösche es, und füge eins an."}
    assert translated("a.srt", srt("Delete it\\Nand add one."), network) == srt(
        "Lösche es,\\Nund füge eins an."
    )


def test_a_sign_does_not_cut_the_sentence_that_it_is_shown_with(translated):
    page = (
        "1\n00:00:04,000 --> 00:00:06,000\n{}\n\n2\n00:00:04,000 --> 00:00:06,000\n{{\\an8}}{}\n\n"
        "3\n00:00:06,100 --> 00:00:08,000\n{}\n"
    )
    network = {"Enter the new password.": "Gib das neue Passwort ein.", "No access": "Kein Zugang"}
    assert translated("a.srt", page.format("Enter the", "No access", "new password."), network) == (
        page.format("Gib das neue", "Kein Zugang", "Passwort ein.")
    )


def test_rolling_captions_are_translated_once_and_their_repeats_follow(translated):
    page = (
        "WEBVTT\nKind: captions\nLanguage: {0}\n\n00:00.010 --> 00:03.000\n \n{1}\n\n"
        "00:03.000 --> 00:03.010\n{2}\n \n\n00:03.010 --> 00:06.000\n{2}\n{3}\n\n"
        "00:06.000 --> 00:06.010\n{4}\n \n"
    )
    before = page.format(
        "en", "enter<00:00.400><c> your</c>", "enter your", "password<00:03.400><c> now</c>", "password now"
    )
    after = page.format(
        "de", "gib<00:00.400> jetzt", "gib jetzt", "dein<00:03.400> Kennwort", "dein Kennwort"
    )
    assert translated("a.vtt", before, {"enter your password now": "gib jetzt dein Kennwort"}) == after


def test_a_caption_that_grows_is_translated_once(translated):
    before = srt("Enter", "Enter your", "Enter your name.", "Enter your name.\nThen", "Then go.")
    assert translated("a.srt", before, {"Enter your name.": "A.", "Then go.": "B."}) == srt(
        "A.", "A.", "A.", "A.\nB.", "B."
    )


def test_a_speaker_may_repeat_a_line(asked):
    assert asked("a.srt", srt("No.", "No.", "No.")) == ["No."] * 3
