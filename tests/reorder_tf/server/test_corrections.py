import signal
import subprocess
import sys

import pytest
from openpyxl import load_workbook

from pipelines.config.data import Files
from pipelines.corpus.files import read_pairs
from reorder_tf.errors import InputError
from reorder_tf.server import limits
from reorder_tf.server.corrections import Corrections

KEY = "0123456789abcdef"


def suggest(server, q, s):
    return server.post("/suggest", data={"q": q, "s": s, "source": "en", "target": "de", "api_key": KEY})


def as_owner(server):
    return {"Authorization": f"Bearer {server.owner_key}"}


def waiting(server):
    return server.get("/review/suggestions", headers=as_owner(server)).json()["suggestions"]


def decide(server, number, approved):
    return server.post("/review/decide", json={"id": number, "approved": approved}, headers=as_owner(server))


def remembered(workbook):
    """As --memory reads it."""
    return [(pair.source, pair.target) for pair in read_pairs(Files(pairs=workbook), ("en", "de"))]


@pytest.fixture
def workbook(tmp_path):
    return tmp_path / "corrections/en-de.xlsx"


def test_only_the_owner_approves(start, workbook):
    server = start(keys=(KEY,))
    for q, s in ("a cat", "eine Kaze"), ("a cat", "eine Kaze"), ("%s dogs", "Unsinn"):
        assert suggest(server, q, s).json() == {"success": True}
    cat, dogs = waiting(server)
    assert (cat["today"], cat["keepsPlaceholders"], dogs["keepsPlaceholders"]) == ("cat a v1", True, False)
    for headers in {}, {"Authorization": f"Bearer {KEY}"}, {"Authorization": "Bearer"}:
        assert server.get("/review/suggestions", headers=headers).status_code == 403
        assert (
            server.post("/review/decide", json={"id": 1, "approved": "x"}, headers=headers).status_code == 403
        )
    assert not workbook.exists()
    assert decide(server, cat["id"], "eine Katze").ok and decide(server, dogs["id"], None).ok
    assert decide(server, dogs["id"], "Hunde").status_code == 404
    assert (waiting(server), remembered(workbook)) == ([], [("a cat", "eine Katze")])
    assert server.translate("a cat", api_key=KEY).json() == {"translatedText": "cat a v1"}


def test_text_stays_text_in_the_workbook_and_the_memory(server, workbook):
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
        suggest(server, text, text)
    for suggestion in waiting(server):
        decide(server, suggestion["id"], suggestion["target"])
    assert {cell.data_type for row in load_workbook(workbook).active for cell in row} == {"s"}
    assert remembered(workbook) == [(text, text) for text in texts]


def test_the_owners_edits_stay_and_the_last_approval_wins(server, workbook):
    for q, s in ("cat", "Kater"), ("cat", "Katze"), ("dog", "Hund"):
        suggest(server, q, s)
    decide(server, 1, "Kater")
    book = load_workbook(workbook)
    book.active.append(["bird", "Vogel"])
    book.save(workbook)
    decide(server, 2, "Katze")
    assert remembered(workbook) == [("cat", "Katze"), ("bird", "Vogel")]
    workbook.write_text("damaged")
    assert decide(server, 3, "Hund").status_code == 409
    assert (workbook.read_text(), len(waiting(server))) == ("damaged", 1)


def test_suggestions_have_limits(server, start, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SUGGESTIONS", 1)
    statuses = [suggest(server, "a", s).status_code for s in (" ", "\0", "b" * 2001, "b", "c")]
    assert statuses == [400, 400, 413, 200, 503]
    assert suggest(start(has_corrections=False), "a", "b").status_code == 403


def test_what_was_acknowledged_survives_a_kill(tmp_path):
    script = """
import pathlib, sys
from reorder_tf.server.corrections import Corrections
corrections = Corrections(pathlib.Path(sys.argv[1]))
for number in range(5000):
    corrections.suggest("en-de", str(number), "x" * 1000)
    print(number, flush=True)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE, text=True
    ) as child:
        acknowledged = [child.stdout.readline().strip() for _ in range(20)]
        child.send_signal(signal.SIGKILL)
        acknowledged += child.stdout.read().split()
    kept, _ = Corrections(tmp_path).waiting(len(acknowledged))
    assert [suggestion.source for suggestion in kept] == acknowledged


def test_a_damaged_database_is_left_as_it_is(write, tmp_path):
    path = write("suggestions.sqlite", "no database " * 100)
    with pytest.raises(InputError, match="damaged"):
        Corrections(tmp_path)
    assert path.read_text() == "no database " * 100
