"""`reorder-tf serve` on loopback: one client against sixteen, and publishing while a visitor translates."""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import requests

from reorder_tf.formats.lines import read_lines

CLIENTS, SENTENCES = 16, 256
CORRECTED = "The benchmark's sentence is ready."
PAUSE_SECONDS = 0.5  # Between the visitor's requests. Their CPU time counts too.


class Server:
    def __init__(self, process: psutil.Popen, folder: Path) -> None:
        self.process, self._url = process, process.stdout.readline().strip()
        self._key = (folder / "corrections/owner.key").read_text().strip()

    def post(self, path: str, **fields: Any) -> requests.Response:
        return requests.post(self._url + path, json=fields, headers={"Authorization": f"Bearer {self._key}"})

    def translate(self, text: str) -> dict[str, Any]:
        """Raises if the request is lost."""
        (reply := self.post("v1/models/model:predict", instances=[text])).raise_for_status()
        return reply.json()["predictions"][0]

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:4])


def load(server: Server, texts: Sequence[str], clients: int) -> list[str]:
    began, used = time.perf_counter(), server.cpu_seconds()
    with ThreadPoolExecutor(clients) as pool:
        translations = [answer["translation"] for answer in pool.map(server.translate, texts)]
    rate, cpu_rate = len(texts) / (time.perf_counter() - began), len(texts) / (server.cpu_seconds() - used)
    print(f"{clients:2} client(s): {rate:.0f} sentences a second, and {cpu_rate:.0f} a CPU second.")
    return translations


def publish(server: Server, target: str | None, replaces: str | None) -> None:
    edit = {"source": CORRECTED, "target": target, "replaces": replaces}
    server.post("review/change", model="model", action="edited", edits=[edit]).raise_for_status()
    used, answers = server.cpu_seconds(), []
    with ThreadPoolExecutor() as pool:
        publishing = pool.submit(server.post, "review/publish", model="model")
        while not publishing.done():
            answers.append(server.translate(CORRECTED))
            time.sleep(PAUSE_SECONDS)
    assert publishing.result().ok, publishing.result().text
    served = server.translate(CORRECTED)
    assert served["translation"] == target if target else served["origin"] == "network", served
    print(
        f"{'Approved' if target else 'Taken back'}: served after {server.cpu_seconds() - used:.1f} CPU s.",
        f"All {len(answers)} requests were answered. {server.process.memory_info().rss / 1e6:,.0f} MB.",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("base_path", type=Path, help="Both are copied, and stay as they are.")
    given = parser.parse_args()
    texts = list(islice(read_lines(given.text), SENTENCES))
    command = [sys.executable, "-m", "pipelines", "serve", "--model=model", "--workdir=work", "--port=0"]
    with TemporaryDirectory() as scratch:
        shutil.copytree(given.workdir, Path(scratch, "work"))
        shutil.copytree(given.base_path, Path(scratch, "model"))
        with psutil.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as process:
            try:
                server = Server(process, Path(scratch))
                assert load(server, texts, CLIENTS) == load(server, texts, 1)
                for target, replaces in ("Eins.", None), ("Zwei.", "Eins."), (None, "Zwei."):
                    publish(server, target, replaces)
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
