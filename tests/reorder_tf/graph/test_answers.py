"""The n best translations of conftest.py's graph."""

LISTS = {
    "translation": "translations",
    "score": "scores",
    "confidence": "confidences",
    "warnings": "all_warnings",
    "links": "all_links",
}


def test_each_wording_has_its_links_and_confidence_and_the_first_is_the_best(untrained):
    (answer,) = untrained("Open the page {a} now", beam=6, n_best=4)
    assert {name: answer[plural][0] for name, plural in LISTS.items()} == {
        name: answer[name] for name in LISTS
    }
    assert len(set(answer["confidences"])) == 4
    for wording, links in zip(answer["translations"], answer["all_links"], strict=True):
        place = next(number for number, word in enumerate(wording.split()) if "{a}" in word)
        assert f"3-{place}" in links.split()


def test_a_row_gets_the_same_wordings_among_others_and_blanks_past_its_last(untrained):
    rows = "Save the file {a}", "Add 1 page", "Open the page. Delete the file."
    together = untrained(*rows, beam=4, n_best=3)
    for row, answer in zip(rows, together, strict=True):
        (alone,) = untrained(row, beam=4, n_best=3)
        for name in "translations", "all_warnings", "all_links":
            assert answer[name] == alone[name]
    assert [together[1][plural][1:] for plural in LISTS.values()] == [
        [blank] * 2 for blank in ("", 0, 0, "", "")
    ]


def test_a_warning_names_every_word_once(untrained):
    (answer,) = untrained("qa qb qa qc qd qe qf qg")
    assert answer["warnings"].split("; ")[0] == "unknown word: qa, qb, qc, qd, qe, qf, qg"
