"""The memory and the glossary of conftest.py."""

import pytest


@pytest.mark.parametrize(
    ("source", "approved"),
    [
        ("Delete the page", "Seite löschen"),
        (" Delete  the page\n", " Seite löschen\n"),
        ("Save 1,200 files for {who}.", "Für {who} 1.200 Dateien speichern."),
        ("Pay 2.25 now", "Zahle 2,25 jetzt"),
        ('Open <b class="x">the file</b>', '<b class="x">Datei</b> öffnen'),
        ("Add 1 page", "Eine Seite hinzufügen"),
        ("Close the page", "Seite zumachen"),
        ("Empty cart", "Leeren"),
        ("Delete the page\n\nClose the page", "Seite löschen\n\nSeite zumachen"),
    ],
)
def test_these_come_from_the_memory(untrained, source, approved):
    (answer,) = untrained(source)
    assert (answer["translation"], answer["origin"]) == (approved, "memory")
    assert (answer["confidence"], answer["warnings"]) == (1, "")


@pytest.mark.parametrize(
    "source",
    [
        "Add 2 page",  # The approved translation has no place for the number.
        "Save %d files for %s.",  # It would swap two placeholders that are filled by position.
        "Open <i>the file</i>",
        "Save the cart",  # Its translation goes against the glossary.
    ],
)
def test_these_do_not(untrained, source):
    assert untrained(source)[0]["origin"] == "network"


def test_a_row_can_be_mixed_and_the_memory_can_be_left_out(untrained):
    (mixed,) = untrained("Save 2 files for %s. Open the page.")
    assert mixed["origin"] == "mixed"
    assert mixed["translation"].startswith("Für %s 2 Dateien speichern. ")
    assert untrained("Delete the page", memory=False)[0]["origin"] == "network"


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("log in page", "Anmeldeseite"),
        ("log in box", "anmelden"),
        ("Log In", "Anmelden"),
        ("LOG IN", "ANMELDEN"),
        ("log, in box", "Protokoll, Eingang"),
        ("acme CLOUD", "acme CLOUD"),
    ],
)
def test_terms_are_found_longest_first_then_leftmost_in_any_case(untrained, source, written):
    assert written in untrained(source)[0]["translation"]


def test_each_use_of_a_term_reaches_the_output(untrained):
    output = untrained("open the cart, the Cart and the carts in 東京")[0]["translation"]
    assert (output.count("Warenkorb"), output.count("Tokio")) == (2, 1)
