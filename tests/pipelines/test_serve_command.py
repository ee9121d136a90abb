import json
import re
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from tests.reorder_tf.server.stand_in import push

DOCS = Path(__file__).parents[2] / "docs"


def test_the_server_the_translator_and_the_command_agree(
    demo, command, cli, translator, tmp_path, monkeypatch
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    texts = [source for source, _ in demo.test_pairs[:20]] + ["", "We sold <b>%d</b> zebras. Grüße!"]
    texts.append("{n, plural, one {We sold the lamp.} other {We sold the lamps.}}")
    serve = [*command, "serve", "--model", demo.base.parent, "--port", "0"]
    with subprocess.Popen(serve, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            client = LibreTranslateAPI(url)
            one_by_one = [client.translate(text, "en", "fa") for text in texts]
            rows = requests.post(f"{url}v1/models/example:predict", json={"instances": texts}).json()
            (model,) = requests.get(f"{url}frontend/settings").json()["models"]
            manual = [requests.post(url + path, body.encode()).json() for path, body in curl_lines()]
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert one_by_one == [row["translation"] for row in rows["predictions"]] == translator.translate(texts)
    assert one_by_one == cli("translate", "--model", demo.base, stdin="\n".join(texts)).lines
    assert (model["source"]["name"], model["target"]["name"]) == ("English", "Persian")
    assert not model["source"]["letters"] and set("کتاب") < set(model["target"]["letters"])
    (lamp,) = translator.translate(["We sold the old lamp."])
    assert len(manual) >= 3 and all(lamp in json.dumps(answer, ensure_ascii=False) for answer in manual)


def curl_lines():
    """The path and the body of each in the manual."""
    pages = "".join((DOCS / name).read_text() for name in ("deploying.md", "server.md"))
    for line in re.findall(r"^curl \S+ -d '[^']*'", pages, re.MULTILINE):
        _, address, _, body = shlex.split(line)
        yield address.partition("/")[2], body


def test_it_is_shared_only_with_a_key_or_on_purpose(cli, tmp_path):
    push(tmp_path / "en-de")
    for flags in ["--host", "0.0.0.0"], ["--allow-host", "ours.test"]:
        ran = cli("serve", "--model", "en-de", *flags)
        assert ran.code == 2 and "--api-key-file" in ran.err


def test_an_origin_has_a_scheme_and_one_host(cli, capsys):
    for origin in "*", "null", "forum.test", "https://*", "https://forum.test/latest":
        with pytest.raises(SystemExit, match="2"):
            cli("serve", "--model", "en-de", "--allow-origin", origin)
        assert "is not an origin" in capsys.readouterr().err


def test_a_wrong_model_or_a_taken_port_writes_nothing(cli, tmp_path):
    assert "holds no SavedModel" in cli("serve", "--model", "missing").err
    push(tmp_path / "en-de")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--model", "en-de", "--port", taken.getsockname()[1])
    assert ran.code == 2 and "another --host or --port" in ran.err
    assert not (tmp_path / "corrections").exists()
