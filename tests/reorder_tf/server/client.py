"""The requests that tests make of a server on loopback."""

import socket
import time

import requests


class Client:
    owner_key = "the-key-of-the-owner"

    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self._owner = {"Authorization": f"Bearer {self.owner_key}"}

    def get(self, path, **how):
        return requests.get(self.url + path, timeout=60, **how)

    def post(self, path, **how):
        return requests.post(self.url + path, timeout=60, **how)

    def connect(self, sent=b""):
        """A bare connection, on which these bytes were sent."""
        client = socket.create_connection(("127.0.0.1", self.port), 60)
        client.sendall(sent)
        return client

    def translate(self, q, headers=None, **fields):
        return self.post(
            "/translate", json={"q": q, "source": "en", "target": "de", **fields}, headers=headers
        )

    def suggest(self, q, s, **fields):
        return self.post("/suggest", data={"q": q, "s": s, "source": "en", "target": "de", **fields})

    def review(self, path, **fields):
        """Posts as the owner, about the model en-de."""
        return self.post(f"/review/{path}", json={"model": "en-de", **fields}, headers=self._owner)

    def overview(self, **params):
        return self.get("/review/overview", params=params, headers=self._owner).json()

    def approve(self, source, target, replaces=None):
        return self.review(
            "change", action="edited", edits=[{"source": source, "target": target, "replaces": replaces}]
        )

    def download(self):
        return self.get("/review/download?model=en-de", headers=self._owner).content

    def compare(self, name, content):
        return self.post(
            "/review/compare?model=en-de", files={"file": (name, content)}, headers=self._owner
        ).json()

    def until(self, line):
        """Waits for a line of the metrics."""
        for _ in range(3000):
            if f"\nreorder_tf_{line}\n" in self.get("/metrics").text:
                return
            time.sleep(0.02)
        raise AssertionError(f"No metric {line}")
