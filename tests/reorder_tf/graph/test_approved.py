"""The memory and the glossary of conftest.py."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reorder_tf.formats.filling.fill import fill
from tests.reorder_tf.formats.test_gettext import check_approved, entry
from tests.reorder_tf.graph.conftest import ADDITIONS

CONTEXT, SPACING = "approved for another context", "spacing or spelling differs"
CASE, SLOTS = "case or closing punctuation differs", "numbers, placeholders or tags differ"
RIVALS, PARTS = "several translations are approved", "put together from approved sentences"
EXCERPT = "taken from a longer approved text"
UNFIT = "like an approved sentence, whose numbers or placeholders do not fit"


@pytest.mark.parametrize(
    ("source", "approved"),
    [
        ("Add 1 page", "Eine Seite hinzufügen"),
        ("Close the page", "Seite zumachen"),
        ("Empty cart", "Leeren"),
        ("button\x04Archive", "Archivieren"),
        ("folder name\x04Archive", "Archiv"),
        ("Ship %s to %s", "An %2$s geht %1$s"),
        ("Showing 10 of 10 results", "Von 10 Ergebnissen werden 10 gezeigt"),
        ("%(a)s %(b)s %(c)s", "%(a)s%(b)s%(c)s"),
        ("Surname: ", "Nachname : "),
        ("Surname:", "Nachname :"),
        ("\u00a0Empty cart\n", "\u00a0Leeren\n"),
        ("It rains. Pay 1.5 now", "Es regnet. Zahle 1,5 jetzt"),
        ("Pay 1.5 now", "Zahle 1,5 jetzt"),  # A longer text has it too, with the same translation.
        ("Call us", "Ruf uns an"),  # A longer text has it too, with another.
        ("Open {X5X}the file{X16X}", "{X5X}Datei{X16X} öffnen"),  # As Weblate masks its tags.
        ("{n, plural, other {# dogs}}", "{n, plural, other {# Hunde}}"),
    ],
)
def test_an_exact_hit_is_approved(untrained, source, approved):
    (answer,) = untrained(source)
    assert (answer["translation"], answer["origin"]) == (approved, "memory")
    assert (answer["confidence"], answer["warnings"]) == (1, "")


@pytest.mark.parametrize(
    ("source", "draft", "reasons"),
    [
        ("Delete the page", "Seite löschen", [RIVALS]),
        ("permission\x04May", "Mai", [CONTEXT]),
        ("May", "Mai", [CONTEXT]),
        ("menu\x04Empty cart", "Leeren", [CONTEXT]),
        ("Archive", "Archiv", [CONTEXT, RIVALS]),
        (" Close  the page\n", " Seite zumachen\n", [SPACING]),
        ("menu\x04Surname:", "Nachname :", [SPACING]),
        ("It rains.", "Es regnet.", [EXCERPT]),
        ("Save & open; 5 % < 6 $ { x", "Sichern & öffnen; 5 % < 6 $ { x", [EXCERPT]),  # Not as trained.
        ("Save 1,200 files for {who}.", "Für {who} 1.200 Dateien speichern.", [SLOTS]),
        ("Pay 2.25 now", "Zahle 2,25 jetzt", [SLOTS]),
        ("{n} days left", "Noch {n} Tage", [SLOTS]),
        ('Open <b class="x">the file</b>', '<b class="x">Datei</b> öffnen', [SLOTS]),
        ("Close The Page.", "Seite zumachen.", [CASE]),
        ("close the page", "Seite zumachen", [CASE]),  # A noun keeps its capital.
        ("%(count)s Days left:", "Noch %(count)s Tage :", [CASE]),  # As the memory's other colon.
        ("add 1 page", "eine Seite hinzufügen", [CASE]),
        ("Yes", "Ja", [CASE]),
        ("Number:", "Nr.", [CASE]),
        ("SAVE 4 FILES FOR %(x)s", "FÜR %(x)s 4 DATEIEN SPEICHERN", [CASE, SLOTS]),
        ("Empty cart\n\nClose the page", "Leeren\n\nSeite zumachen", [PARTS]),
        ("<p>Empty cart</p>", "<p>Leeren</p>", [PARTS]),
    ],
)
def test_any_other_hit_is_a_draft_that_says_why(untrained, source, draft, reasons):
    (answer,) = untrained(source)
    assert (answer["translation"], answer["origin"]) == (draft, "draft")
    assert answer["warnings"].split("; ") == [f"memory draft: {reason}" for reason in reasons]
    assert answer["confidence"] < 1


@pytest.mark.parametrize(
    ("source", "is_similar"),
    [
        ("Add 2 page", True),  # The approved translation has no place for the number.
        ("Showing 3 of 250 results", True),  # Either 10 could be the 3.
        ("1 days left", True),
        ("Save %d files for %s.", True),
        ("Move %s to %s", True),  # It would swap two placeholders that are filled by position.
        ("Buy 2 hats", True),  # The translation that had a place for it was corrected.
        ("_Open image", False),
        ("user_id image", False),
        ("&nbsp; image", False),
        ("Open <i>the file</i>", False),
        ("Emptycart", False),
        ("Stop now", False),  # Only its capitals are approved.
        ("Call US", False),  # A term, which `Call us` does not hold.
        ("Save the cart", False),  # Its translation goes against the glossary.
        ("We wait.", False),  # These three are in longer texts whose sentences do not pair.
        ("Greet {a}.", False),
        ("Look.", False),
    ],
)
def test_these_are_left_to_the_network(untrained, source, is_similar):
    (answer,) = untrained(source)
    assert (answer["origin"], UNFIT in answer["warnings"]) == ("network", is_similar)
    assert answer["confidence"] < 1


@pytest.mark.parametrize("source", ["555 12 34", "%(x)s %(y)s %(z)s"])
def test_a_pair_with_no_words_is_no_template(untrained, source):
    assert untrained(source)[0]["translation"] == source


UNITS = [(*pair, "")[:3] for layer in (ADDITIONS.trained, *ADDITIONS.corrections) for pair in layer]
CHANGES = [str, str.lower, str.upper, str.strip, " {}".format, "{}.".format, "{0}\n{0}".format]
CHANGES += [lambda text: text.replace("1", "7"), lambda text: text.replace(" ", "\u00a0")]
ROWS = st.tuples(st.sampled_from(UNITS), st.sampled_from(CHANGES), st.sampled_from([None, "", "button"]))


@settings(max_examples=5)
@given(st.lists(ROWS, min_size=40, max_size=40))
def test_what_is_approved_is_a_translation_of_that_very_source_and_context(untrained, rows):
    asked = [
        (change(source), usual if context is None else context)
        for (source, _, usual), change, context in rows
    ]
    answers = untrained(*(f"{context}\x04{source}" for source, context in asked))
    for (source, context), answer in zip(asked, answers, strict=True):
        if answer["origin"] == "memory":
            approved = {tuple(map(str.strip, unit)) for unit in UNITS}
            assert (source.strip(), answer["translation"].strip(), context) in approved
        elif answer["origin"] == "draft":
            assert answer["warnings"] and answer["confidence"] < 1


def test_a_row_can_be_mixed_and_the_memory_can_be_left_out(untrained):
    (mixed,) = untrained("Save 2 files for %s. Open the page.")
    assert mixed["origin"] == "mixed"
    assert mixed["translation"].startswith("Für %s 2 Dateien speichern. ")
    assert SLOTS in mixed["warnings"]
    assert untrained("Close the page", memory=False)[0]["origin"] == "network"


def test_the_network_never_sees_a_context(untrained):
    assert untrained("a menu\x04Open the page") == untrained("Open the page")


@pytest.mark.parametrize(
    "message",
    [
        "{n, plural, one {# file} other {# files}}",
        "Delete {n, plural, one {this user} other {these users}}",
        "{role, select, admin {Edit the page} other {View the page}}",
        "{ n,selectordinal,\n other {#th}}",
    ],
)
def test_a_whole_icu_message_is_warned_of(untrained, message):
    answer, plain = untrained(message, "Delete {n, number}")
    assert "ICU message" in answer["warnings"] and "ICU message" not in plain["warnings"]
    assert answer["confidence"] < 0.6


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


@pytest.mark.parametrize(
    ("source", "terms"),
    [
        ("Delete it now.", []),
        ("It is old.", []),
        ("Please contact us.", []),
        ("Contact the IT team.", ["EDV"]),
        ("Pay in us dollars", []),
        ("Pay in US Dollars", ["Dollar"]),
        ("Open the PAY page", ["Lohnbüro"]),
        ("PAY", ["Lohnbüro"]),
        ("OPEN THE IT PAGE", ["EDV"]),  # This corpus has no word `it`.
    ],
)
def test_an_acronym_matches_only_in_capitals(untrained, source, terms):
    output = untrained(source)[0]["translation"]
    assert [term for term in ("EDV", "USA", "Dollar", "Lohnbüro") if term in output] == terms


def test_among_capitals_an_acronym_that_spells_a_word_is_that_word_with_a_warning(untrained):
    (answer,) = untrained("ADD THE OPEN FILE")
    assert "NORM" not in answer["translation"]
    assert "term or plain word: OPEN" in answer["warnings"]


def test_whatever_is_unmarked_in_a_filled_catalogue_is_approved(untrained, write):
    """Asks for the memory's sources, and for texts that are nearly those."""
    units = [*ADDITIONS.trained, *(unit for layer in ADDITIONS.corrections for unit in layer)]
    memory = {(unit[0], unit[2]) if any(unit[2:]) else unit[0]: unit[1] for unit in units}
    changes = (
        str,
        str,
        str.lower,
        "{}.".format,
        lambda text: text.replace(" ", "  "),
        "&{}".format,
        lambda text: text.replace("1", "2"),
    )
    chance = random.Random(0)
    asked = {(chance.choice(changes)(unit[0]), chance.choice(["", "", *unit[2:], "a"])) for unit in units * 3}
    entries = (
        entry(text, "python-format" * ("%(" in text), context or None) for text, context in sorted(asked)
    )

    def search(texts, contexts):
        return untrained(*map("{}\x04{}".format, contexts, texts), beam=1)

    content, report = fill(write("a.po", "".join(entries)), search, ("en", "de"))
    assert check_approved(write("b.po", content), memory) > 5
    assert len(report.drafts) > 30


@pytest.mark.parametrize(("source", "uses"), [("Baskets", 1), ("Save the basket and the baskets.", 2)])
def test_the_stem_of_a_term_in_any_form_is_written_whatever_the_weights(untrained, source, uses):
    (answer,) = untrained(source, n_best=2)
    assert all(text.lower().count("korb") >= uses for text in filter(None, answer["translations"]))
    assert "left as it is" not in answer["warnings"]
