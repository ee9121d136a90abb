"""Clients that stall or leave."""

import json
import threading

import pytest

from reorder_tf.server import limits

HEADER = b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
HALF_A_BODY = HEADER % 9 + b"q="


def whole_request(**fields):
    body = json.dumps({"source": "en", "target": "de", **fields}).encode()
    return HEADER % len(body) + body


def read_to_the_end(client):
    with client:
        return b"".join(iter(lambda: client.recv(4096), b""))


@pytest.mark.parametrize(
    ("sent", "status"),
    [(b"", b""), (HEADER[:30], b""), (HALF_A_BODY, b"408"), (whole_request(q="a"), b"200")],
    ids=["nothing", "half a header", "half a body", "a request, and then nothing"],
)
def test_a_client_that_stalls_is_cut_off(server, monkeypatch, sent, status):
    monkeypatch.setattr(limits, "MAX_WAIT_SECONDS", 0.3)
    monkeypatch.setattr("reorder_tf.server.guard._DRAIN_SECONDS", 0)
    assert read_to_the_end(server.connect(sent))[9:12] == status


def test_a_slow_translation_is_no_stall(server, stand_in, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WAIT_SECONDS", 0.3)
    client = server.connect(whole_request(q="wait"))
    stand_in.is_held.wait()
    read_to_the_end(server.connect())  # The time limit has passed by then.
    stand_in.gate.set()
    assert b"wait v1" in read_to_the_end(client)


def test_stopping_waits_only_for_requests_that_have_arrived(server, stand_in):
    stalled = [server.connect(sent) for sent in (b"", HEADER[:30], HALF_A_BODY)]
    answered = server.connect(whole_request(q="wait"))
    stand_in.is_held.wait()
    (stopping := threading.Thread(target=server.stop)).start()
    assert list(map(read_to_the_end, stalled)) == [b""] * 3
    stand_in.gate.set()
    assert b"wait v1" in read_to_the_end(answered)
    stopping.join()


@pytest.mark.parametrize("kind", ["text", "html"])
def test_the_work_of_a_client_that_leaves_is_dropped(server, stand_in, capfd, kind):
    texts = ["wait", *(f"line {number}" for number in range(2000))]
    with server.connect(whole_request(q=texts, format=kind)):
        stand_in.is_held.wait()
    server.until('waiting_bytes{queue="long"} 0.0')
    stand_in.gate.set()
    assert server.translate("x" * 3000).ok
    assert list(map(len, stand_in.batches)) == [1, 64, 1]  # The warm-up, the batch under way, and the last.
    assert "failed" not in capfd.readouterr().err
