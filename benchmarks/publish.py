"""The CPU time from Publish until a correction is served, and whether a request is lost meanwhile."""

import argparse
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import requests

SOURCE = "The benchmark's sentence is ready."
PAUSE_SECONDS = 0.5  # Between a visitor's requests. Their CPU time counts too.


def correct_and_publish(
    process: psutil.Popen, url: str, key: str, target: str | None, replaces: str | None
) -> None:
    def post(path: str, **fields: Any) -> requests.Response:
        return requests.post(url + path, json=fields, headers={"Authorization": f"Bearer {key}"})

    def translate() -> requests.Response:
        return post("v1/models/model:predict", instances=[SOURCE])

    edit = {"source": SOURCE, "target": target, "replaces": replaces}
    post("review/change", model="model", action="edited", edits=[edit]).raise_for_status()
    began, replies = sum(process.cpu_times()[:4]), []
    with ThreadPoolExecutor() as pool:
        publishing = pool.submit(post, "review/publish", model="model")
        while not publishing.done():
            replies.append(translate())
            time.sleep(PAUSE_SECONDS)
    assert publishing.result().ok, publishing.result().text
    (served,) = translate().json()["predictions"]
    assert served["translation"] == target if target else served["origin"] == "network", served
    seconds = sum(process.cpu_times()[:4]) - began
    print(
        f"{'Approved' if target else 'Taken back'}: served after {seconds:.1f} CPU s.",
        f"{sum(not reply.ok for reply in replies)} of {len(replies)} requests lost.",
        f"{process.memory_info().rss / 1e6:,.0f} MB.",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("base_path", type=Path, help="Both are copied, and stay as they are.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        shutil.copytree(given.workdir, Path(scratch, "work"))
        shutil.copytree(given.base_path, Path(scratch, "model"))
        command = [sys.executable, "-m", "pipelines", "serve", "--model=model", "--workdir=work", "--port=0"]
        with psutil.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = process.stdout.readline().strip()
                key = Path(scratch, "corrections/owner.key").read_text().strip()
                for target, replaces in ("Eins.", None), ("Zwei.", "Eins."), (None, "Zwei."):
                    correct_and_publish(process, url, key, target, replaces)
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
