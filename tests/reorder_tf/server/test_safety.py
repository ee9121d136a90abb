from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from reorder_tf.errors import InputError
from reorder_tf.server import limits
from reorder_tf.server.access import prepare_key_file

KEY = "0123456789abcdef"


def test_other_sites_cannot_call(start):
    server = start(names=frozenset(["ours.test"]))
    for headers, status in (
        ({"Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"}, 200),
        ({"Host": "[::1]:5000"}, 200),
        ({"Host": "OURS.test", "Origin": "https://ours.test"}, 200),
        ({"Origin": "https://ours.test"}, 200),  # A proxy has replaced the Host.
        ({"Host": "theirs.test", "Origin": "http://theirs.test"}, 400),
        ({"Host": "localhost.theirs.test"}, 400),
        ({"Host": "["}, 400),
        ({"Origin": "http://theirs.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ):
        answer = server.translate("a", headers)
        assert answer.status_code == status, headers
        assert "Access-Control-Allow-Origin" not in answer.headers


def test_all_that_translates_or_stores_needs_the_key(start, stand_in):
    server = start(keys=("another-key-of-16", KEY))
    posts = (
        "/translate",
        "/translate_file",
        "/suggest",
        "/detect",
        "/page/sentences",
        "/page/examples",
        "/v1/models/en-de:predict",
    )
    for headers in {}, {"Authorization": "Bearer wröng"}:
        assert {server.post(path, json={}, headers=headers).status_code for path in posts} == {403}
        assert {
            server.get(path, headers=headers).status_code for path in ("/metrics", "/v1/models/en-de")
        } == {403}
    assert server.translate("a", api_key=[KEY]).status_code == 403
    assert len(stand_in.batches) == 1  # The warm-up.
    assert (
        server.translate("a", api_key=KEY).ok and server.translate("a", {"Authorization": f"Bearer {KEY}"}).ok
    )
    assert all(server.get(path).ok for path in ("/", "/health", "/languages", "/frontend/settings"))


def test_a_key_file_is_private_and_never_empty(tmp_path, write):
    (key,) = prepare_key_file(tmp_path / "keys")
    assert prepare_key_file(tmp_path / "keys") == [key] != prepare_key_file(tmp_path / "other")
    assert (tmp_path / "keys").stat().st_mode & 0o077 == 0
    assert prepare_key_file(write("windows", f"\ufeff{KEY} \r\n\r\n")) == [KEY]
    for content in "\n", "short":
        with pytest.raises(InputError, match="one key a line"):
            prepare_key_file(write("bad", content))


def test_bad_and_oversized_requests_get_a_4xx_with_a_reason(server):
    def raw(body, kind="application/json"):
        return server.post("/translate", data=body, headers={"Content-Type": kind})

    for answer, status, reason in (
        (server.translate(None), 400, "q: Field required"),
        (server.translate([1]), 400, "q: "),
        (server.translate("a", format="pdf"), 400, "format: "),
        (server.translate("a", alternatives=16), 400, "alternatives: "),
        (server.translate("a", model="other"), 404, "en-de"),
        (server.translate("\ud800"), 400, "JSON"),
        (raw("{"), 400, "JSON"),
        (raw("[]"), 400, "no object"),
        (raw("[" * 100_000), 400, "recursion"),
        (raw("q=%FF&source=en&target=de", "application/x-www-form-urlencoded"), 400, "UTF-8"),
        (raw("nonsense", "multipart/form-data; boundary=x"), 400, "form"),
        (raw("nonsense", "multipart/form-data"), 400, "boundary"),
        (server.get("/translate"), 405, "Method"),
        (server.get("/static/%2e%2e/app.py"), 404, "Not Found"),
        (server.translate("ü" * 50_001), 413, "100,000 bytes"),
        (server.translate(["a"] * 4097), 413, "4,096 texts"),
        (server.translate("a" * 1_000_000), 413, "1,000,000 bytes"),
        (raw(b" " * 100_000 for _ in range(11)), 413, "1,000,000 bytes"),  # With no stated length.
    ):
        assert (answer.status_code, reason in answer.json()["error"]) == (status, True), answer.text
    with pytest.raises(HTTPError, match="413"):  # This client sends all before it listens.
        LibreTranslateAPI(server.url).translate("a" * 8_000_000, "en", "de")


def test_a_removed_key_stops_working_at_once(start):
    other = "another-key-of-16"
    server = start(keys=(other, KEY))
    assert server.translate("a", api_key=KEY).ok
    server.key_file.write_text(f"{other}\nshort\n")
    assert [server.translate("a", api_key=key).status_code for key in (KEY, other, "short")] == [
        403,
        200,
        403,
    ]
    server.key_file.unlink()
    assert server.translate("a", api_key=other).status_code == 403


def test_an_allowed_origin_may_call_and_read_refusals(start):
    server = start(origins=("https://forum.test", "moz-extension://*"), keys=(KEY,))
    for origin in "https://forum.test", "moz-extension://5a1c-77":
        asks = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
        preflight = requests.options(f"{server.url}/translate", headers={"Origin": origin, **asks})
        answers = [preflight, *(server.translate("a", {"Origin": origin}, api_key=key) for key in (KEY, ""))]
        assert [answer.status_code for answer in answers] == [200, 200, 403]
        assert {answer.headers["Access-Control-Allow-Origin"] for answer in answers} == {origin}
    for origin in "http://forum.test", "https://forum.test.evil.test", "chrome-extension://abc":
        refused = server.translate("a", {"Origin": origin}, api_key=KEY)
        assert "--allow-origin" in refused.json()["error"]
        assert "Access-Control-Allow-Origin" not in refused.headers


def test_the_rate_is_for_each_address(start):
    server = start(rate=2)
    answers = [server.translate("a") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[2].headers["Retry-After"] == "60"
    assert server.translate("a", {"X-Forwarded-For": "127.0.0.2"}).ok  # As a proxy on this machine says it.


@pytest.mark.parametrize(
    ("limit", "size", "status"),
    [("MAX_WAITING_BYTES", 4, 503), ("MAX_OPEN_REQUESTS", 1, 503), ("MAX_OPEN_REQUESTS_EACH", 1, 429)],
)
def test_a_full_server_refuses_at_once_and_recovers(start, stand_in, monkeypatch, limit, size, status):
    server = start(rate=100)
    monkeypatch.setattr(limits, limit, size)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(server.translate, "wait")
        stand_in.is_held.wait()
        refused = server.translate("a")
        stand_in.gate.set()
    assert (refused.status_code, "Retry-After" in refused.headers) == (status, True)
    assert held.result().ok and server.translate("a").ok


def test_no_text_reaches_the_log_or_the_metrics(server, capfd, caplog):
    assert server.translate("fail zsecret").status_code == 500
    assert server.post("/translate?q=zsecret&source=en&target=de").ok
    server.get("/zsecret")
    for content in 'msgid "zsecret"\nmsgstr ""\n', "zsecret":
        server.post("/translate_file?source=en&target=de", files={"file": ("zsecret.po", content)})
    metrics, log = server.get("/metrics").text, "".join(capfd.readouterr()) + caplog.text
    assert 'requests_total{route="translate",status="500"} 1.0' in metrics and "RuntimeError" in log
    assert "zsecret" not in metrics + log
