"""The translation page, in Chromium."""

import re
from pathlib import Path

import polib
import pytest
from playwright.sync_api import expect

from tests.reorder_tf.server.browsing import DESKTOP, MARKUP, PHONE, BadNetwork, assert_usable, button
from tests.reorder_tf.server.small_corpus import with_examples
from tests.reorder_tf.server.stand_in import push

CATALOGUE = 'msgid "one zoo"\nmsgstr ""\n'


def translated(page, text, translation):
    page.locator("#source").fill(text)
    expect(page.locator("#output")).to_have_text(translation)


def drop(page, name, content):
    code = "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }"
    page.dispatch_event("h1", "drop", {"dataTransfer": page.evaluate_handle(code, [name, content])})


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_from_typing_to_a_suggestion(server, visit, device):
    page = visit(server, device=device)
    output = page.locator("#output")
    page.get_by_role("textbox", name="English").fill(f"{MARKUP} a ")
    page.keyboard.type("zebra")
    expect(output).to_have_text(f"zebra a {MARKUP} v1")
    expect(page.locator("#label")).to_have_text("Machine translation")
    expect(page.locator("#mirror mark, #output mark")).to_have_text(["zebra", "zebra"])
    warnings = ["The model has never seen this, or just once: zebra.", "New <i>kind</i>."]
    expect(page.locator("#warnings li")).to_have_text(warnings)

    output.get_by_text("a", exact=True).click()
    expect(page.locator("#mirror .touched")).to_have_text("a")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#trace")).to_have_text(f"{MARKUP} comes from {MARKUP}")
    page.get_by_text("How the model read it").click()
    expect(page.locator("#picture ol").nth(1).locator("li")).to_have_text(["zebra", "a", MARKUP])

    with page.expect_file_chooser() as chooser:
        button(page, "Choose files").click()
    chooser.value.set_files({"name": "<img>.po", "mimeType": "", "buffer": CATALOGUE.encode()})
    with page.expect_download() as download:
        page.get_by_role("link", name="Download <img>.de.po").click()
    assert polib.pofile(download.value.path().read_text())[0].msgstr == "zoo one v1"
    expect(page.locator("#files")).to_contain_text("1 machine translation to review")
    assert_usable(page)

    button(page, "Suggest a correction").click()
    page.get_by_label("A better translation").fill(MARKUP)
    for key in "Capitals", "Ü", "ß":
        button(page, key).click()
    assert_usable(page)
    button(page, "Send").click()
    expect(page.locator("#thanks")).to_be_in_viewport()
    (suggestion,) = server.overview()["waiting"]
    assert (suggestion["source"], suggestion["target"]) == (f"{MARKUP} a zebra", f"{MARKUP}Üß")


def test_passages_labels_and_right_to_left_text(models, start, visit, stand_in):
    push(models / "fa-en", 1, ("fa", "en"), letters=["آابپتثجچحخدذرزژ\u200c", ""])
    page = visit(start())
    source = page.locator("#source")
    source.fill("more")
    expect(page.locator("#mirror mark, #output mark")).to_have_text(["v1"])
    source.fill("Save ")
    expect(page.locator("#label")).to_have_text("Translation memory")
    wrapped = "This line is long enough to have been\nwrapped here."
    source.fill(f"Save \n\n{wrapped}")
    expect(page.locator(".sentence")).to_have_count(2)
    expect(page.locator("#label")).to_have_text("Machine translation")
    assert stand_in.batches[-1] == [wrapped]

    page.get_by_label("Languages").select_option("fa-en")
    source.fill("Linux کت")
    page.locator("summary", has_text="Persian letters").click()
    button(page, "آ").focus()
    for key in "ArrowLeft", "Enter", "ArrowLeft", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#output")).to_have_text("کتاب Linux v1")
    expect(source).to_have_attribute("dir", "rtl")
    expect(source).to_have_attribute("lang", "fa")


def test_a_wording_has_its_own_warnings_links_and_picture_and_a_pick_lasts(server, visit):
    page = visit(server)
    translated(page, "not now.", "now. not v1")
    wordings = ["now. not v1", "now. v1The translation may leave out not.", "so now. not v1"]
    expect(page.locator("#wordings label")).to_have_text(wordings)
    expect(page.locator("#wordings b")).to_have_text(["so"])
    expect(page.locator("#verdict")).to_contain_text("fairly sure")
    page.get_by_role("radio").nth(1).check()
    expect(page.locator("#verdict")).to_contain_text("unsure")
    expect(page.locator("#warnings")).to_have_text("The translation may leave out not.")
    page.get_by_role("radio").nth(2).check()
    page.locator("#output").get_by_text("not").click()
    expect(page.locator("#trace")).to_have_text("not comes from not")
    expect(page.locator("#picture ol").last.locator("li")).to_have_text(["so", "now.", "not", "v1"])
    translated(page, "Go on.\nnot now. Or later.", "on. Go v1 so now. not v1 later. Or v1")


@pytest.mark.parametrize("script", ["", "delete Navigator.prototype.clipboard"], ids=["api", "no api"])
def test_copy_gives_what_is_on_the_screen(server, visit, script):
    page = visit(server, script=f"window.board = navigator.clipboard; {script}")
    translated(page, "a b\n\n\n  a b", "b a v1 b a v1")
    page.get_by_role("radio").nth(2).check()
    button(page, "Copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    copied = page.evaluate("board.readText()")
    assert copied == page.locator("#output").inner_text() == "b a v1\n\n\n  so b a v1"


def test_all_reasons_are_shown_and_the_keyboard_reaches_every_sentence(server, visit):
    page = visit(server, device=DESKTOP)
    unknown = [f"z{letter}" for letter in "abcdefg"]
    page.locator("#source").fill(f"one zoo\ntwo cats\n{' '.join(unknown)}")
    expect(page.locator("#insight .warnings mark")).to_have_text([*unknown, "zoo"])
    page.locator("#output").focus()
    page.keyboard.press("ArrowUp")
    expect(page.locator("#place")).to_have_text("Sentence 2 of 3")
    for key in "Tab", "Tab", "Enter", "Tab", "Tab", "ArrowDown", "ArrowDown":
        page.keyboard.press(key)
    expect(page.locator(".sentence").first).to_have_text("so zoo one v1")
    assert_usable(page)


def test_text_in_the_wrong_script_is_not_fairly_sure(server, visit):
    page = visit(server)
    translated(page, "Это мой дом", "дом мой Это v1")
    expect(page.locator("#verdict")).to_have_text("The model cannot read this")
    translated(page, "We came to Сочи", "Сочи to came We v1")
    expect(page.locator("#verdict")).to_contain_text("fairly sure")


def test_a_hung_server_takes_the_old_translation_down_and_is_asked_again(server, visit):
    page = visit(server)
    translated(page, "a b", "b a v1")
    network = BadNetwork(page, "page/sentences", "holds")
    page.locator("#source").fill("c d")
    network.wait_until_held()
    page.clock.fast_forward(4000)
    expect(page.locator("#problem")).to_contain_text("slow to answer")
    expect(page.locator("#output")).to_have_text("")
    page.clock.fast_forward(20_000)
    expect(page.locator("#problem")).to_have_text("The server does not answer. Trying again…")
    network.mend()
    expect(page.locator("#output")).to_have_text("d c v1")
    expect(page.locator("#problem")).to_be_empty()


def test_the_text_outlasts_an_outage_and_a_reload(server, visit):
    page = visit(server)
    network = BadNetwork(page, "page/sentences", "loses replies")
    page.locator("#source").fill("a b\n" * 60)
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    expect(page.locator("#problem")).to_be_in_viewport()
    assert_usable(page)
    network.mend()
    expect(page.locator(".sentence")).to_have_count(60)
    network = BadNetwork(page, "frontend/settings", "loses requests")
    page.reload()
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    network.mend()
    page.clock.fast_forward(3000)
    expect(page.locator(".sentence")).to_have_count(60)


def test_an_open_page_drops_a_wording_that_was_withdrawn(models, start, visit):
    push(models / "en-de", 2, memory={"a cat": "ein Kater"})
    page = visit(server := start())
    translated(page, "a cat", "ein Kater")
    push(models / "en-de", 3)
    server.until('model_version{model="en-de"} 3.0')
    page.clock.fast_forward(10_000)
    expect(page.locator("#output")).to_have_text("cat a v3")
    expect(page.locator("#label")).to_have_text("Machine translation")


def test_each_dropped_file_gets_its_own_answer(server, visit):
    page = visit(server)
    expect(page.locator("#formats")).to_contain_text("Plain text")
    network = BadNetwork(page, "translate_file", "holds")
    for name, content in ("a.po", CATALOGUE), ("b.txt", "a b"), ("c.md", ""), ("d.doc", "x"):
        drop(page, name, content)
    network.wait_until_held()
    network.mend()
    rows = ["Download a.de.po", "Download b.de.txt", "c.md is empty.", "Save it as DOCX."]
    expect(page.locator("#files > li")).to_contain_text(rows)
    with page.expect_download() as download:
        page.get_by_role("link", name=rows[0]).click()
    assert "zoo one v1" in download.value.path().read_text()

    network = BadNetwork(page, "download_file", "loses replies")
    drop(page, "e.txt", "a b")
    expect(button(page, "Try again")).to_be_visible()
    assert_usable(page)
    network.mend()
    button(page, "Try again").click()
    expect(page.get_by_role("link", name="Download e.de.txt")).to_be_visible()


def test_the_dialog_offers_all_the_text_keeps_a_draft_and_speaks_plainly(server, visit):
    page = visit(server)
    translated(page, "a b\nc d", "b a v1 d c v1")
    fields, problem = page.get_by_label("A better translation"), page.locator("#correction-problem")
    button(page, "Suggest a correction").click()
    expect(fields.first).to_have_value("b a v1")
    for text, message in (" ", "The translation is empty."), ("x " * 1001, "The translation is over 2,000"):
        fields.last.fill(text)
        button(page, "Send").click()
        expect(problem).to_contain_text(message)
        expect(problem).to_be_in_viewport()
    assert fields.last.evaluate("field => field.scrollHeight <= field.clientHeight")
    fields.last.fill("mein Text")
    page.keyboard.press("Escape")
    button(page, "Suggest a correction").click()
    expect(fields.last).to_have_value("mein Text")
    network = BadNetwork(page, "suggest", "loses replies")
    button(page, "Send").click()
    expect(problem).to_contain_text("Send it again")
    network.mend()
    button(page, "Send").click()
    expect(page.locator("#thanks")).to_contain_text("Thank you")
    assert [(row["source"], row["target"]) for row in server.overview()["waiting"]] == [("c d", "mein Text")]


def test_a_wrong_key_is_refused_at_once_and_a_removed_one_is_asked_for_again(start, visit):
    page = visit(server := start(keys=("k" * 16,)))
    field = page.get_by_label("needs a key")
    field.fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#key-problem")).to_have_text("The API key is not valid.")
    assert_usable(page)
    field.fill("k" * 16)
    page.keyboard.press("Enter")
    expect(field).to_be_hidden()
    translated(page, "a b", "b a v1")
    server.key_file.write_text("x" * 16)
    translated(page, "c d", "")
    expect(field).to_be_visible()


def test_examples_stand_beside_the_translation_in_both_directions(start, visit):
    page = visit(start(extras=with_examples()), device=DESKTOP)
    network = BadNetwork(page, "page/examples", "loses replies")
    translated(page, "The dog sleeps in the Garten", "Garten the in sleeps dog The v1")
    expect(page.locator("#found")).to_contain_text("The examples are missing")
    network.mend()
    page.clock.fast_forward(3000)
    expect(page.locator("#found > .pairs li").first.locator("mark")).to_have_text(["house", "Haus"])
    page.get_by_role("button", name="dog Hund").click()
    expect(page.locator("#uses li").first).to_have_text("The dog eats.Der Hund frisst.")
    page.locator("#output").get_by_text("Garten").click()
    expect(page.locator("#uses")).to_contain_text("Wir mögen <i>einen</i> Garten.")
    assert_usable(page)

    page.get_by_label("Languages").select_option(label="German to English (examples only)")
    page.get_by_role("textbox", name="German").fill("Mein Hund. Die Katze frisst.")
    expect(page.locator(".gloss b")).to_have_text(["Die", "Katze", "frisst"])
    button(page, "Previous sentence").click()
    expect(page.locator(".gloss span")).to_have_text(["My", "dog"], ignore_case=True)
    expect(page.locator("#output")).to_be_hidden()
    assert_usable(page)


def test_a_poor_model_shows_examples_first_and_folds_its_sentence_away(start, visit):
    page = visit(start(extras=with_examples(is_poor=True)))
    translated(page, "The cat eats", "eats cat The v1")
    expect(page.locator("#found > .pairs li").first).to_be_in_viewport()
    expect(page.locator("#output")).to_be_hidden()
    page.get_by_text("Show the machine's translation").click()
    expect(page.locator("#output")).to_be_visible()
    assert_usable(page)
    button(page, "Suggest a translation").click()
    expect(page.get_by_label("A better translation")).to_have_value("")


def test_every_warning_of_the_manual_has_plain_words():
    root = Path(__file__).parents[3]
    table = (root / "docs/serving.md").read_text().partition("| Warning |")[2].partition("\n\n")[0]
    kinds = re.findall(r"^\| `(.+?)(?:[:,] …)?` \|", table, re.MULTILINE)
    plain = (root / "reorder_tf/server/static/warnings.js").read_text()
    assert len(kinds) > 10 and [kind for kind in kinds if f'["{kind}' not in plain] == []
