import tempfile
from urllib.error import HTTPError

import polib
import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from reorder_tf.server import limits
from tests.reorder_tf.server.stand_in import push

PAIR = {"source": "en", "target": "de"}
CATALOGUE = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\nmsgid "a zebra"\nmsgstr ""\n'


def upload(server, name, content):
    return server.post("/translate_file", data=PAIR, files={"file": (name, content)})


def test_a_client_from_pypi_works_unchanged(start):
    url = start(keys=("k" * 16,)).url
    client = LibreTranslateAPI(url, "k" * 16)
    assert client.translate("Grüße & 100% mehr", "en", "de") == "mehr 100% & Grüße v1"
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de"]},
        {"code": "de", "name": "German", "targets": []},
    ]
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(url).translate("a b", "en", "de")


def test_omegat_which_has_no_field_for_a_key_sends_it_in_the_address(start):
    assert start(keys=("k" * 16,)).post(f"/translate?api_key={'k' * 16}", data={"q": "a", **PAIR}).ok


def test_what_weblate_omegat_and_curl_send(server):
    assert server.translate(["a b", "c"], api_key="").json() == {"translatedText": ["b a v1", "c v1"]}
    assert server.translate([]).json() == {"translatedText": []}
    as_form = {"Content-Type": "application/x-www-form-urlencoded"}
    for how in (
        {"data": {"q": "a سلام", **PAIR}},
        {"params": {"q": "a سلام", **PAIR}},
        {"data": "q=a سلام&source=en&target=de".encode(), "headers": as_form},
        {
            "data": '{"q": "a سلام", "source": "en", "target": "de", "format": null}'.encode(),
            "headers": as_form,
        },
        {"files": {name: (None, value) for name, value in {"q": "a سلام", **PAIR}.items()}},
    ):
        assert server.post("/translate", **how).json() == {"translatedText": "سلام a v1"}


def test_alternatives_and_details_take_the_shape_of_q(server):
    assert server.translate("a", alternatives=2).json()["alternatives"] == ["v1", "so a v1"]
    answer = server.translate(["a", "Save"], alternatives="1", details=True).json()
    assert answer["alternatives"] == [["v1"], []]
    assert [row["origin"] for row in answer["details"]] == ["network", "memory"]


def test_html_keeps_its_form_and_a_list_shares_a_batch(server, stand_in):
    pages = ["<i translate=no>a b</i><h1>e f", "g &amp; h"]
    assert server.translate(pages, format="html").json()["translatedText"] == [
        "<i translate=no>a b</i><h1>f e v1",
        "h &amp; g v1",
    ]
    assert stand_in.batches[-1] == ["e f", "g & h"]


def test_a_document_comes_with_a_table_of_its_drafts(server):
    answer = upload(server, "a.md", "# a b\n\nSave\n").json()
    assert requests.get(answer["translatedFileUrl"]).text == "# b a v1\n\nSave v1\n"
    table = answer["report"]["draftsFile"]
    assert table["name"] == "a.de.md.drafts.csv"
    assert requests.get(table["url"]).text.splitlines()[1:] == [",a b,b a v1,draft"]


def test_plain_text_is_translated(server):
    answer = upload(server, "a.txt", "a b\n\nc d\n").json()
    assert requests.get(answer["translatedFileUrl"]).text == "b a v1\n\nd c v1\n"


def test_a_catalogues_contexts_reach_the_model(server):
    answer = upload(server, "a.po", CATALOGUE.replace('msgid "a', 'msgctxt "zoo"\nmsgid "a')).json()
    assert polib.pofile(requests.get(answer["translatedFileUrl"]).text)[0].msgstr == "zebra a zoo v1"


def test_the_languages_choose_the_model(models, start):
    push(models / "brazil", 2, ("en", "pt-BR"))
    push(models / "portugal", 3, ("en", "pt-PT"))
    push(models / "fa-de", 4, ("", ""))
    push(models / "mine", 5, ("", ""))
    server = start()
    for source, target, version in ("en-US", "pt_PT", 3), ("en", "pt", 2), ("fa", "de", 4), ("src", "tgt", 5):
        assert server.translate("a", source=source, target=target).json() == {
            "translatedText": f"a v{version}"
        }
    assert server.translate("a", target="pt", model="portugal").json() == {"translatedText": "a v3"}
    assert server.translate("a", source="auto", target="pt").json()["detectedLanguage"]["language"] == "en"
    assert server.translate("سلام", source="auto").json()["translatedText"] == "سلام v4"
    assert "de to en is not supported" in server.translate("a", source="de", target="en").json()["error"]


def test_a_file_comes_back_once_and_nothing_is_kept(server, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    answer = upload(server, '../..\\پرونده "1".po', CATALOGUE).json()
    assert answer["report"]["drafts"] == 1
    assert requests.head(answer["translatedFileUrl"]).ok
    fetched = requests.get(answer["translatedFileUrl"])
    (entry,) = polib.pofile(fetched.content.decode())
    assert (entry.msgstr, entry.fuzzy) == ("zebra a v1", True)
    assert fetched.headers["Content-Disposition"].startswith("attachment; filename*=UTF-8''%D9%BE")
    assert requests.get(answer["translatedFileUrl"]).status_code == 404
    assert not list(scratch.iterdir()) and not list(tmp_path.rglob("*.po"))


def test_a_file_that_is_not_fetched_expires(server, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 0)
    assert requests.get(upload(server, "a.po", CATALOGUE).json()["translatedFileUrl"]).status_code == 404


def test_a_bad_file_is_refused_under_its_own_name(server, monkeypatch):
    damaged = upload(server, "de.po", 'msgid "a\nnonsense')
    assert damaged.status_code == 400 and damaged.json()["error"].startswith("de.po")
    assert ".xliff" in upload(server, "a.exe", "MZ").json()["error"]
    assert "Save it as DOCX" in upload(server, "a.doc", "x").json()["error"]
    assert upload(server, "a.md", " \n").json() == {"error": "a.md is empty."}
    assert "--" not in upload(server, "a.md", "Größe".encode("latin-1")).json()["error"]
    assert upload(server, "a" * 300 + ".po", CATALOGUE).status_code == 400
    assert upload(server, "a.po", b" " * limits.MAX_FILE_BYTES).status_code == 413
    assert server.post("/translate_file", json={**PAIR, "file": "a.po"}).status_code == 400
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 6)
    assert upload(server, "a.po", CATALOGUE).status_code == 413
