"""`reorder-tf serve` on loopback: one client against sixteen, pushes under load, bad requests and memory."""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import psutil

from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.storage import atomic
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.serving.versions import find_export

CLIENTS, PUSH_SECONDS = 16, 300
BAD_BODIES = b"{", b"[" * 100_000, b"q=%FF", b'{"q": 1}', b"q=" + b"a" * 500_000, b"q=" + b"a" * 5_000_000


class Reply(NamedTuple):
    status: int
    content: dict[str, Any]
    seconds: float


class Server:
    def __init__(self, process: psutil.Popen) -> None:
        self._process, self._address = process, urlsplit(process.stdout.readline().strip()).netloc
        pair = self.get("/frontend/settings")["language"]
        self._path = f"/translate?source={pair['source']['code']}&target={pair['target']['code']}"

    def get(self, path: str) -> Any:
        with closing(HTTPConnection(self._address)) as connection:
            connection.request("GET", path)
            return json.load(connection.getresponse())

    def send(self, bodies: Iterable[bytes]) -> list[Reply]:
        """One after another, on one connection."""
        replies = []
        with closing(HTTPConnection(self._address, timeout=PUSH_SECONDS)) as connection:
            for body in bodies:
                began = time.perf_counter()
                connection.request("POST", self._path, body)
                response = connection.getresponse()
                replies.append(Reply(response.status, json.load(response), time.perf_counter() - began))
        return replies

    def cpu_seconds(self) -> float:
        return sum(self._process.cpu_times()[:2])

    def megabytes(self) -> str:
        return f"{self._process.memory_info().rss / 1e6:,.0f} MB"


def load(server: Server, bodies: Sequence[bytes], clients: int) -> tuple[float, float, list[Reply]]:
    """Sentences a second, sentences a CPU second of the server, and the replies in order."""
    began, used = time.perf_counter(), server.cpu_seconds()
    with ThreadPoolExecutor(clients) as pool:
        shares = list(pool.map(server.send, (bodies[n::clients] for n in range(clients))))
    rates = len(bodies) / (time.perf_counter() - began), len(bodies) / (server.cpu_seconds() - used)
    return *rates, [shares[n % clients][n // clients] for n in range(len(bodies))]


def compare(server: Server, bodies: Sequence[bytes], rounds: int) -> None:
    load(server, bodies[: 4 * CLIENTS], CLIENTS)  # Warms up.
    ratios = []
    for _ in range(rounds):
        alone, together = (load(server, bodies, clients) for clients in (1, CLIENTS))
        for clients, (rate, cpu_rate, replies) in (1, alone), (CLIENTS, together):
            print(
                f"{clients:2} client(s): {rate:.0f} sentences/s, {cpu_rate:.0f} a CPU second,",
                f"median {1000 * median(reply.seconds for reply in replies):.0f} ms, {server.megabytes()}",
            )
        pairs = zip(alone[2], together[2], strict=True)
        differing = sum(one.status != 200 or one.content != other.content for one, other in pairs)
        print(f"   {differing} of {len(bodies)} answers failed or differ")
        ratios.append((together[0] / alone[0], together[1] / alone[1]))
    by_clock, by_cpu = map(median, zip(*ratios, strict=True))
    print(f"{CLIENTS} clients against one: {by_clock:.1f} times by the clock, {by_cpu:.1f} by CPU time")


def push(server: Server, bodies: Sequence[bytes], base: Path, version: int) -> None:
    end = time.monotonic() + PUSH_SECONDS

    def client(number: int) -> list[Reply]:
        return server.send(takewhile(lambda _: time.monotonic() < end, cycle(bodies[number::CLIENTS])))

    def served() -> int:
        return int(server.get(f"/v1/models/{base.name}")["model_version_status"][0]["version"])

    with ThreadPoolExecutor(CLIENTS) as pool:
        shares, began = pool.map(client, range(CLIENTS)), time.monotonic()
        with atomic(base / str(version)) as partial:
            shutil.copytree(base / "1", partial)
        while served() != version and time.monotonic() < end:
            time.sleep(0.5)
        seconds, end = time.monotonic() - began, time.monotonic() + 3
        replies = [reply for share in shares for reply in share]
    print(
        f"push: version {served()} after {seconds:.0f} s; {sum(reply.status != 200 for reply in replies)} of",
        f"{len(replies):,} requests lost, the slowest took {max(reply.seconds for reply in replies):.1f} s,",
        server.megabytes(),
    )


def refuse(server: Server) -> None:
    for _ in range(3):
        replies = load(server, BAD_BODIES * 50, CLIENTS)[2]
        statuses = Counter(reply.status for reply in replies if reply.content.get("error"))
        print(f"{len(replies)} bad requests, refused with a reason: {dict(statuses)}, {server.megabytes()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--sentences", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pushes", type=int, default=3)
    given = parser.parse_args()
    bodies = [json.dumps({"q": line}).encode() for line in islice(read_lines(given.text), given.sentences)]
    with TemporaryDirectory() as scratch:
        base = Path(scratch, "model")
        shutil.copytree(fetched(find_export(given.model)), base / "1")
        command = [
            sys.executable,
            "-m",
            "pipelines",
            "serve",
            "--model",
            base,
            "--port",
            "0",
            "--no-corrections",
        ]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                server = Server(process)
                compare(server, bodies, given.rounds)
                for version in range(2, given.pushes + 2):
                    push(server, bodies, base, version)
                refuse(server)
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
