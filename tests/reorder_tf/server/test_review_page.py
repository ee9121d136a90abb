"""The owner's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.reorder_tf.server.browsing import DESKTOP, MARKUP, BadNetwork, assert_usable, button
from tests.reorder_tf.server.stand_in import with_publishing


@pytest.fixture
def server(start):
    server = start(extras=with_publishing)
    for source, target in (
        ("a cat", "ein Kater"),
        ("a dog", "ein Hund"),
        ("%d hens", "Hühner"),
        (MARKUP, MARKUP),
    ):
        server.suggest(source, target)
    return server


@pytest.fixture
def review(server, visit):
    def review(**how):
        page = visit(server, f"/review#{server.owner_key}", **how)
        expect(page.locator("#waiting li")).to_have_count(4)
        return page

    return review


def card(page, text):
    return page.locator("li").filter(has_text=text)


def test_from_a_suggestion_to_a_published_correction_and_back(server, review):
    page = review()
    expect(card(page, "a cat")).to_contain_text("cat a v1")
    expect(page.locator("#waiting li").last.locator("mark")).to_have_text(["v1"])
    card(page, "a cat").get_by_role("textbox").fill("eine Katze")
    button(card(page, "a cat"), "Approve").click()
    expect(page.locator("#published")).to_contain_text("not published yet")
    assert_usable(page)
    button(page, "Publish").click()
    expect(page.locator("#published")).to_have_text("All your changes are published.")
    assert server.translate("a cat").json() == {"translatedText": "eine Katze"}

    button(page, "Approved 1").click()
    page.get_by_label("The approved translation").fill("die Katze")
    button(page, "Save").click()
    expect(page.locator(".outcome")).to_have_text("Saved.")
    expect(button(page, "Take back")).to_be_enabled()
    assert_usable(page)
    button(page, "Take back").click()
    expect(page.locator("#approved-count")).to_have_text("0")
    button(page, "Publish").click()
    expect(page.locator("#published")).to_have_text("All your changes are published.")
    assert server.translate("a cat").json() == {"translatedText": "cat a v3"}

    button(page, "History").click()
    expect(page.locator("#history h3")).to_have_text(["Taken back", "Edited", "Approved"])
    expect(page.locator("#history li").last).to_contain_text("The visitor suggestedein Kater")
    button(page, "Undo").first.click()
    expect(page.locator("#approved-count")).to_have_text("1")
    assert_usable(page)


@pytest.mark.parametrize("name", ["Approve", "Reject"])
def test_a_double_tap_decides_one_card(server, review, name):
    page = review()
    box, network = button(page, name).first.bounding_box(), BadNetwork(page, "review/decide", "holds")
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 2, box["y"] + 9)
    network.wait_until_held()
    network.mend()
    expect(page.locator("#waiting-count")).to_have_text("3")
    page.touchscreen.tap(box["x"] + 2, box["y"] + 9)
    assert button(page, name).first.bounding_box() == box
    assert [change["is_undone"] for change in server.overview()["history"]] == [False]
    button(page, "Undo").click()
    expect(page.locator("#waiting-count")).to_have_text("4")
    expect(button(page, name).first).to_be_enabled()


def test_refreshes_keep_the_focus_and_edits_and_follow_another_tab(server, review):
    page, other = review(), review(device=DESKTOP)
    (field := card(page, "a dog").get_by_role("textbox")).fill("der Hu")
    button(card(other, "a cat"), "Reject").click()
    expect(other.locator("#waiting-count")).to_have_text("3")
    server.suggest("a cow", "eine Kuh")
    server.approve("a dog", "ein Köter")
    page.clock.fast_forward(5000)
    expect(card(page, "a cat")).to_contain_text("Rejected meanwhile.")
    expect(page.locator("#waiting li").last).to_contain_text("a cow")
    expect(card(page, "a dog")).to_contain_text("Approved nowein Köter")
    page.keyboard.type("nd")
    page.reload()
    expect(field).to_have_value("der Hund")
    button(card(page, "a dog"), "Replace").click()
    expect(page.locator("#waiting-count")).to_have_text("3")
    assert server.overview()["approved"][0]["target"] == "der Hund"


def test_errors_come_into_view_and_a_lost_reply_loses_nothing(server, review):
    page = review()
    button(hens := card(page, "%d hens"), "Approve").click()
    expect(hens.get_by_role("alert")).to_contain_text("same tags and placeholders")
    expect(hens.get_by_role("alert")).to_be_in_viewport(ratio=1)
    network = BadNetwork(page, "review/", "loses replies")
    hens.get_by_role("textbox").fill("%d Hühner")
    button(hens, "Approve").click()
    expect(hens.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator("#problem")).to_contain_text("Trying again")
    expect(page.locator("#problem")).to_be_in_viewport(ratio=1)
    assert_usable(page)
    network.mend()
    page.clock.fast_forward(5000)
    expect(hens).to_contain_text("Approved meanwhile.")
    expect(page.locator("#problem")).to_be_empty()
    assert [row["target"] for row in server.overview()["approved"]] == ["%d Hühner"]


def test_a_spreadsheet_goes_out_and_comes_back_with_a_preview(server, review):
    server.approve("a cow", "eine Kuh")
    page = review()
    button(page, "Approved 1").click()
    with page.expect_download() as download:
        button(page, "Download a spreadsheet").click()
    assert download.value.suggested_filename == "en-de.xlsx"
    page.locator("#file").set_input_files(
        {"name": "a.xlsx", "mimeType": "", "buffer": download.value.path().read_bytes()}
    )
    expect(page.locator("#upload-result")).to_contain_text("It holds nothing new.")
    page.locator("#file").set_input_files(
        {"name": "a.csv", "mimeType": "", "buffer": b"source,target\na cow,ein Rind"}
    )
    expect(page.locator("#upload-result del")).to_have_text("eine Kuh")
    assert_usable(page)
    button(page, "Approve 1 row").click()
    expect(page.get_by_label("The approved translation")).to_have_value("ein Rind")


def test_a_wrong_key_is_refused(server, visit):
    page = visit(server, "/review#wrong")
    page.get_by_label("The owner's key").fill("also wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#key-problem")).to_have_text("This is not the owner's key.")
    page.get_by_label("The owner's key").fill(server.owner_key)
    page.keyboard.press("Enter")
    expect(page.locator("#waiting li")).to_have_count(4)
