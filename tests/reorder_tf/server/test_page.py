"""The pages, in Chromium."""

import os
import re
import shutil
from pathlib import Path

import polib
import pytest
from axe_playwright_python.sync_playwright import Axe
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright

from tests.reorder_tf.server.stand_in import push

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}
DESKTOP = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}
MARKUP = "<img/src=x/onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page that must raise no error, and ask nothing of another host."""
    contexts, faults = [], []

    def visit(server, path="/", device=DESKTOP):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.goto(server.url + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def assert_usable(page):
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("main img, main i, dialog img")).to_have_count(0)


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_from_typing_to_an_approved_correction(server, visit, device, tmp_path):
    page = visit(server, device=device)
    output = page.locator("#output")
    page.get_by_role("textbox", name="English").fill(f"{MARKUP} a ")
    page.keyboard.type("zebra")
    expect(output).to_have_text(f"zebra a {MARKUP} v1")
    expect(page.locator("#label")).to_have_text("Machine translation")
    expect(page.locator("#mirror mark, #output mark")).to_have_text(["zebra", "zebra"])
    expect(page.locator("#warnings li")).to_have_text(["The model has never seen zebra.", "New <i>kind</i>."])

    output.get_by_text("a", exact=True).click()
    expect(page.locator("#mirror .touched")).to_have_text("a")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#trace")).to_have_text(f"{MARKUP} comes from {MARKUP}")
    page.get_by_text("How the model read it").click()
    expect(page.locator("#picture ol").nth(1).locator("li")).to_have_text(["zebra", "a", MARKUP])
    page.get_by_role("radio").nth(2).check()
    expect(output).to_have_text(f"zebra a {MARKUP} v1!!")

    catalogue = {"name": f"{MARKUP[:4]}>.po", "mimeType": "", "buffer": b'msgid "one zoo"\nmsgstr ""\n'}
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(catalogue)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download <img>.de.po").click()
    assert polib.pofile(download.value.path().read_text())[0].msgstr == "zoo one v1"
    expect(page.locator("#file-result")).to_contain_text("1 machine translation to review")
    assert_usable(page)

    page.get_by_role("button", name="Suggest a correction").click()
    better = page.get_by_label("A better translation")
    expect(better).to_have_value(f"zebra a {MARKUP} v1!!")
    better.fill(MARKUP)
    for key in "Capitals", "Ü", "ß":
        page.get_by_role("button", name=key, exact=True).click()
    assert_usable(page)
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#trace")).to_contain_text("Thank you")

    page.goto(f"{server.url}/review#{server.owner_key}")
    expect(page.get_by_label("The suggestion")).to_have_value(f"{MARKUP}Üß")
    assert_usable(page)
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#commands")).to_contain_text("reorder-tf export work/en-de --memory")
    rows = list(load_workbook(tmp_path / "corrections/en-de.xlsx").active.values)
    assert rows[1:] == [(f"{MARKUP} a zebra", f"{MARKUP}Üß")]


def test_passages_labels_and_right_to_left_text(models, start, visit, stand_in):
    push(models / "fa-en", 1, ("fa", "en"), letters=["آابپتثجچحخدذرزژ\u200c", ""])
    page = visit(start(), device=PHONE)
    source, lines = page.locator("#source"), page.locator("#output p")
    source.fill("more")
    expect(page.locator("#mirror mark, #output mark")).to_have_text(["v1"])
    source.fill("Save")
    expect(page.locator("#label")).to_have_text("Translation memory")
    wrapped = "This line is long enough to have been\nwrapped here."
    source.fill(f"Save\n\n{wrapped}")
    expect(lines).to_have_count(2)
    expect(page.locator("#label")).to_have_text("Machine translation")
    assert stand_in.batches[-1] == [wrapped]

    page.get_by_label("Languages").select_option("fa-en")
    source.fill("Linux کت")
    page.locator("summary", has_text="Persian letters").click()
    page.get_by_role("button", name="آ").focus()
    for key in "ArrowLeft", "Enter", "ArrowLeft", "Enter":
        page.keyboard.press(key)
    expect(lines).to_have_text(["کتاب Linux v1"])
    expect(source).to_have_attribute("dir", "rtl")
    expect(source).to_have_attribute("lang", "fa")


def test_every_warning_of_the_manual_has_plain_words():
    root = Path(__file__).parents[3]
    table = (root / "docs/serving.md").read_text().partition("| Warning |")[2].partition("\n\n")[0]
    kinds = re.findall(r"^\| `(.+?)(?:[:,] …)?` \|", table, re.MULTILINE)
    plain = (root / "reorder_tf/server/static/warnings.js").read_text()
    assert len(kinds) > 10 and [kind for kind in kinds if f'["{kind}' not in plain] == []


def test_a_key_is_asked_for_and_refusals_are_shown(start, visit):
    page = visit(start(keys=("k" * 16,)))
    page.locator("#source").fill("a b")
    expect(page.locator("#problem")).to_have_text("This server needs an API key.")
    page.get_by_label("needs a key").fill("k" * 16)
    page.keyboard.press("Enter")
    expect(page.locator("#output")).to_have_text("b a v1")
    dropped = page.evaluate_handle(
        "() => { const held = new DataTransfer(); held.items.add(new File(['x'], 'a.exe')); return held }"
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(page.locator("#file-result")).to_contain_text("must end in one of")
