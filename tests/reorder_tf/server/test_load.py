"""Batches and new versions, while requests are open."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from reorder_tf.errors import InputError
from reorder_tf.server.models import find_models
from tests.reorder_tf.server.stand_in import push


def test_waiting_requests_share_a_batch_if_their_options_are_alike(server, stand_in):
    with ThreadPoolExecutor(9) as pool:
        pool.submit(server.translate, "wait")
        stand_in.is_held.wait()
        asked = [pool.submit(server.translate, f"{n} x", alternatives=n // 6) for n in range(8)]
        server.until('waiting_bytes{queue="short"} 28.0')
        stand_in.gate.set()
    assert [each.result().json()["translatedText"] for each in asked] == [f"x {n} v1" for n in range(8)]
    assert sorted(map(len, stand_in.batches[2:])) == [2, 6]


def test_a_long_request_holds_up_no_other(server, stand_in):
    texts = ["wait", *(f"line {n}" for n in range(1000))]
    with ThreadPoolExecutor() as pool:
        long = pool.submit(server.translate, texts)
        stand_in.is_held.wait()
        assert server.translate("typed").ok
        pool.submit(server.translate, "x" * 3000)
        server.until(f'waiting_bytes{{queue="long"}} {len("".join(texts)) + 3000}.0')
        stand_in.gate.set()
    assert "x" * 3000 in stand_in.batches[3]  # After the warm-up, the first part, and what was typed.
    assert long.result().json()["translatedText"][1:] == [f"{n} line v1" for n in range(1000)]


def test_a_failed_batch_stops_no_later_one(server):
    assert server.translate(["fail", *"a" * 100]).status_code == 500
    assert server.translate("a").ok


def test_a_push_under_load_loses_no_request(server, models):
    done = threading.Event()

    def client(number):
        versions = []
        while not done.is_set():
            word, version = server.translate(f"w{number}").json()["translatedText"].split()
            assert word == f"w{number}"
            versions.append(version)
        return versions

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(client, number) for number in range(4)]
        try:
            for version in 2, 3:
                push(models / "en-de", version)
                server.until(f'model_version{{model="en-de"}} {version}.0')
        finally:
            done.set()
    assert all(each.result() == sorted(each.result()) for each in clients)
    assert server.translate("a").json() == {"translatedText": "a v3"}


def test_a_request_ends_with_the_version_that_it_began_with(server, models, stand_in):
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(server.translate, ["wait", *"a" * 200])
        stand_in.is_held.wait()
        push(models / "en-de", 2)
        server.until('model_version{model="en-de"} 2.0')
        stand_in.gate.set()
    assert set(asked.result().json()["translatedText"][1:]) == {"a v1"}


def test_damaged_mended_removed_and_new_models(server, models):
    push(models / "en-de", 2, graph="half")
    server.until('failed_loads_total{model="en-de"} 1.0')
    assert server.translate("a").json() == {"translatedText": "a v1"}
    (models / "en-de/2/saved_model.pb").write_text("sound")
    server.until('model_version{model="en-de"} 2.0')
    shutil.rmtree(models / "en-de/2")
    server.until('model_version{model="en-de"} 1.0')
    push(models / "en-fa", 7, ("en", "fa"))
    server.until('model_version{model="en-fa"} 7.0')
    assert server.translate("a", target="fa").json() == {"translatedText": "a v7"}


def test_a_model_has_its_base_paths_name(models, monkeypatch):
    monkeypatch.chdir(models / "en-de")
    for path in models, models / "en-de", models / "en-de/1", type(models)():
        assert list(find_models(path)) == ["en-de"]
    with pytest.raises(InputError, match="holds no SavedModel"):
        find_models(models.parent)
