import shutil
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from pipelines.corpus.corrections import read_corrections
from reorder_tf.errors import InputError
from reorder_tf.server import limits
from reorder_tf.server.corrections import Approval, Corrections, Edit
from reorder_tf.server.models import Extras
from reorder_tf.server.routes.review import ROUTES, keeps_placeholders
from reorder_tf.server.spreadsheets import import_old_workbooks
from tests.reorder_tf.server.stand_in import push, with_publishing

KEY = "0123456789abcdef"


def approved(server):
    return {row["source"]: row["target"] for row in server.overview()["approved"]}


def decide(server, suggestion, target, replaces=None):
    edit = target and {"source": suggestion["source"], "target": target, "replaces": replaces}
    return server.review("decide", suggestion=suggestion["id"], edit=edit)


def test_only_the_owner_reviews(start):
    server = start(keys=(KEY,))
    for headers in {}, {"Authorization": f"Bearer {KEY}"}, {"Authorization": "Bearer"}:
        for route in ROUTES:
            ask = server.post if "POST" in route.methods else server.get
            assert ask(route.path, headers=headers).status_code == 403


def test_a_decision_is_kept_and_can_be_undone(server):
    for q, s in (" a cat\n", "eine Kaze"), ("a cat", "eine Kaze "), ("dogs", "Unsinn"):
        assert server.suggest(q, s).json() == {"success": True}
    cat, dogs = server.overview()["waiting"]
    changes = [decide(server, cat, " eine Katze").json(), decide(server, dogs, None).json()]
    assert decide(server, dogs, "Hunde").status_code == 409
    overview = server.overview()
    assert (overview["waiting"], approved(server)) == ([], {"a cat": "eine Katze"})
    assert [(change["action"], change["suggestion"]["target"]) for change in overview["history"]] == [
        ("rejected", "Unsinn"),
        ("approved", "eine Kaze"),
    ]
    assert server.translate("a cat").json() == {"translatedText": "cat a v1"}
    for change in changes:
        server.review("undo", **change)
    assert (server.overview()["waiting"], approved(server)) == ([cat, dogs], {})


def test_a_wording_is_replaced_only_by_an_owner_who_has_seen_it(server):
    server.suggest("cat", "Kater")
    (suggestion,) = server.overview()["waiting"]
    server.approve("cat", "Katze")
    assert decide(server, suggestion, "Kater").status_code == 409
    assert server.overview()["waiting"] == [{**suggestion, "replaces": "Katze"}]
    change = decide(server, suggestion, "Kater", replaces="Katze").json()
    assert approved(server) == {"cat": "Kater"}
    server.review("undo", **change)
    assert approved(server) == {"cat": "Katze"}


@pytest.mark.parametrize(
    ("source", "target", "keeps"),
    [
        ("<b>%(n)s</b> files", "<b>%(n)s</b> Dateien", True),
        ("<b>%(n)s</b> files", "%(n)s Dateien", False),
        ("%s of %s", "%s", False),
        (
            "{n, plural, one {# file} other {# files}}",
            "{n, plural, one {# plik} few {# pliki} other {# plików}}",
            True,
        ),
        (
            "{n, plural, one {# file} other {# files of {who}}}",
            "{n, plural, one {# plik} other {# plików}}",
            False,
        ),
        ("{n, plural, other {files}}", "pliki", False),
        (":count file|%count% files", ":count plik|%count% pliki|%count% plików", True),
    ],
)
def test_an_approval_must_keep_the_placeholders(source, target, keeps):
    assert keeps_placeholders(source, target) == keeps


def test_an_approval_that_loses_a_placeholder_is_refused(server):
    server.suggest("%s dogs", "Hunde")
    (dogs,) = server.overview()["waiting"]
    assert not dogs["keepsPlaceholders"]
    for refused in decide(server, dogs, "Hunde"), server.approve("%s dogs", "Hunde"):
        assert "placeholders" in refused.json()["error"]
    assert decide(server, dogs, "%s Hunde").ok


def test_text_stays_text_in_the_spreadsheet_and_the_memory(server, write):
    texts = [
        "=1+1",
        "+49 30",
        "-x",
        "@SUM(A1)",
        "007",
        "1/2",
        "#N/A",
        "TRUE",
        "'tis",
        'a\t"b"',
        "_x0041_",
        "سلام",
    ]
    for text in texts:
        server.approve(text, text)
    workbook = write("a.xlsx", server.download())
    assert {cell.data_type for row in load_workbook(workbook).active for cell in row} == {"s"}
    assert [unit[:2] for unit in read_corrections(workbook, ("en", "de"), "utf-8")] == [(t, t) for t in texts]


def test_an_upload_undoes_nothing_that_was_decided_since_the_download(server, write):
    for source, target in ("cat", "Kater"), ("dog", "Hund"), ("cow", "Kuh"), ("hen", "Huhn"):
        server.approve(source, target)
    book = load_workbook(path := write("a.xlsx", server.download()))
    book.active["B4"] = "Rind"
    for row in ["bird", "Vogel"], ["%d ants", "Ameisen"], ["fox"]:
        book.active.append(row)
    book.save(path)
    server.approve("cat", "Katze", replaces="Kater")
    server.approve("dog", None, replaces="Hund")
    server.approve("fish", "Fisch")

    found = server.compare("a.xlsx", path.read_bytes())
    assert [(edit["replaces"], edit["target"]) for edit in found["new"]] == [("Kuh", "Rind"), (None, "Vogel")]
    assert [edit["target"] for edit in found["outdated"] + found["broken"]] == ["Kater", "Hund", "Ameisen"]
    assert found["halves"] == ["8"]
    before, change = approved(server), server.review("change", action="uploaded", edits=found["new"]).json()
    assert approved(server) == {
        "cat": "Katze",
        "cow": "Rind",
        "hen": "Huhn",
        "fish": "Fisch",
        "bird": "Vogel",
    }
    server.review("undo", **change)
    assert approved(server) == before
    assert server.compare("a.xlsx", "damaged")["error"].startswith("a.xlsx is damaged")


def test_what_is_served_follows_each_publish(start):
    server = start(extras=with_publishing)
    assert server.overview()["isPublished"]
    for target, replaces, served in ("Katze", None, "Katze"), (None, "Katze", "cat v3"):
        server.approve("cat", target, replaces)
        assert not server.overview()["isPublished"]
        assert server.review("publish").ok and server.overview()["isPublished"]
        assert server.translate("cat").json() == {"translatedText": served}


def test_a_publish_that_fails_says_why_and_is_still_due(start, models):
    def busy(*_):
        raise InputError("work/en-de is busy.")

    def damaged(*_):
        push(models / "en-de", 2, graph="half")

    for publish, reason in (None, "--workdir"), (busy, "is busy"), (damaged, "does not load"):
        server = start(extras=lambda *_, publish=publish: Extras(publish))
        server.approve("cat", "Katze")
        assert reason in server.review("publish").json()["error"]
        assert not server.overview()["isPublished"]


def test_suggestions_have_limits(server, start, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SUGGESTIONS", 1)
    statuses = [server.suggest("a", s).status_code for s in (" ", "\0", "b" * 2001, "b", "c")]
    assert statuses == [400, 400, 413, 200, 503]
    assert start(has_corrections=False).suggest("a", "b").status_code == 403


def test_the_database_and_workbook_of_0_3_0_are_taken_in_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "released/0.3.0/files.tar.xz", tmp_path)
    workbook = tmp_path / "corrections/en-fa.xlsx"
    content, pairs = workbook.read_bytes(), read_corrections(workbook, ("en", "fa"), "utf-8")
    import_old_workbooks(corrections := Corrections(workbook.parent))
    assert corrections.approved("en-fa") == pairs and len(pairs) == 2
    assert [(row.id, row.source) for row in corrections.waiting("en-fa", 9)] == [
        (4, "Thank you."),
        (5, "Thank you."),
    ]
    corrections.change("en-fa", "taken back", [Edit(pairs[0].source, None, replaces=pairs[0].target)])
    import_old_workbooks(corrections := Corrections(workbook.parent))
    assert (corrections.approved("en-fa"), workbook.read_bytes()) == (pairs[1:], content)


def test_an_old_workbook_keeps_its_contexts_and_is_read_again_once_mended(tmp_path, write, capsys):
    path = write("en-de.xlsx", "damaged")
    import_old_workbooks(corrections := Corrections(tmp_path))
    assert "not imported yet" in capsys.readouterr().err
    book = Workbook()
    rows = [("Open", "Öffnen", "menu"), ("Open", "Offen", "state"), ("%d left", "übrig", None)]
    for row in [("source", "target", "context"), *rows]:
        book.active.append(row)
    book.save(path)
    import_old_workbooks(corrections)
    assert corrections.approved("en-de") == [Approval(*row[:2], row[2] or "") for row in rows]


def test_a_damaged_database_is_left_as_it_is(write, tmp_path):
    path = write("suggestions.sqlite", "no database " * 100)
    with pytest.raises(InputError, match="damaged"):
        Corrections(tmp_path)
    assert path.read_text() == "no database " * 100
