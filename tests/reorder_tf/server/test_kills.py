"""A seeded mix of all that visitors and the owner do, while the server is killed now and then."""

import random
import subprocess
import sys
from itertools import count

import pytest
import requests

from tests.reorder_tf.server.client import Client
from tests.reorder_tf.server.stand_in import push

SOURCES = ["one cat", "two dogs", "three hens", "four cows"]


class Owner:
    """Keeps its own record of what was acknowledged. Each action gives a request, and what that changes."""

    def __init__(self, chance):
        self.chance, self.texts = chance, map("text {}".format, count())
        self.suggested, self.changes = set(), []

    def expected(self):
        """The suggestions that wait, what is approved, and the history."""
        live = [change for change in self.changes if not change["is_undone"]]
        wordings = {source: target for change in live for source, target in change["edits"].items()}
        waiting = self.suggested - {change["suggestion"] for change in live}
        return waiting, {source: target for source, target in wordings.items() if target}, self.changes

    def _change(self, edits, suggestion=None):
        return lambda: self.changes.append({"edits": edits, "suggestion": suggestion, "is_undone": False})

    def suggest(self, server):
        pair = self.chance.choice(SOURCES), next(self.texts)
        return lambda: server.suggest(*pair), lambda: self.suggested.add(pair)

    def decide(self, server):
        if not (waiting := server.overview(most=999)["waiting"]):
            return self.suggest(server)
        row = self.chance.choice(waiting)
        target = self.chance.choice([row["target"], next(self.texts), None])
        edit, edits = ({**row, "target": target}, {row["source"]: target}) if target else (None, {})
        change = self._change(edits, (row["source"], row["target"]))
        return lambda: server.review("decide", suggestion=row["id"], edit=edit), change

    def edit(self, server):
        source, target = self.chance.choice(SOURCES), self.chance.choice([next(self.texts), None])
        return lambda: server.approve(source, target, self.expected()[1].get(source)), self._change(
            {source: target}
        )

    def upload(self, server):
        rows = {source: next(self.texts) for source in self.chance.sample(SOURCES, 2)}
        table = "source,target\n" + "".join(f"{source},{target}\n" for source, target in rows.items())
        edits = server.compare("a.csv", table)["new"]
        return lambda: server.review("change", action="uploaded", edits=edits), self._change(rows)

    def undo(self, server):
        if not (ids := [change["id"] for change in server.overview(most=999)["history"]][::-1]):
            return self.suggest(server)
        place = self.chance.randrange(max(0, len(ids) - 4), len(ids))
        return lambda: server.review("undo", change=ids[place]), lambda: self.changes[place].update(
            is_undone=True
        )

    def publish(self, server):
        return lambda: server.review("publish"), lambda: None


def stored(server):
    """In the form of `Owner.expected`."""
    overview = server.overview(most=999)
    history = [
        {
            "edits": {edit["source"]: edit["target"] for edit in change["edits"]},
            "suggestion": (row := change["suggestion"]) and (row["source"], row["target"]),
            "is_undone": change["is_undone"],
        }
        for change in reversed(overview["history"])
    ]
    waiting = {(row["source"], row["target"]) for row in overview["waiting"]}
    return waiting, {row["source"]: row["target"] for row in overview["approved"]}, history


def served(server):
    details = server.translate(SOURCES, details=True).json()["details"]
    return {
        source: row["translation"]
        for source, row in zip(SOURCES, details, strict=True)
        if row["origin"] == "memory"
    }


def test_no_acknowledged_text_is_lost_and_what_is_served_is_what_is_approved(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    push(tmp_path / "en-de")
    (tmp_path / "owner.key").write_text(Client.owner_key)
    owner, fuse = Owner(chance := random.Random(1)), tmp_path / "fuse"
    actions = [owner.suggest, owner.decide, owner.edit, owner.upload, owner.undo, owner.publish]
    # The action during which each life ends, and the number of its steps that come before the kill.
    deaths = [(owner.decide, 2), (owner.upload, 2), (owner.edit, 2), (owner.publish, 1), (owner.suggest, 1)]
    unacknowledged = None
    for death in [*deaths, None]:
        command = [sys.executable, "-m", "tests.reorder_tf.server.mortal_server", tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                server = Client(int(process.stdout.readline()))
                if unacknowledged and stored(server) != owner.expected():
                    unacknowledged()  # It may have been done, but then wholly.
                for action in [*chance.choices(actions, k=20), owner.suggest]:
                    assert stored(server) == owner.expected()
                    request, record = action(server)
                    assert request().ok
                    record()
                    is_published = server.overview()["isPublished"]
                    assert is_published or action != owner.publish
                    assert not is_published or served(server) == owner.expected()[1]
                if death:
                    request, unacknowledged = death[0](server)
                    fuse.write_text(str(death[1]))
                    with pytest.raises(requests.ConnectionError):
                        request()
                    fuse.unlink()
            finally:
                process.kill()
