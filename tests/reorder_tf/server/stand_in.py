"""An export that needs no TensorFlow. It says a text's words backwards, then its context and version."""

import json
import threading
from functools import partial
from itertools import zip_longest
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.server.models import Extras
from reorder_tf.serving.versions import DESCRIPTION, newest_version
from reorder_tf.text.rule_table import splitter_for


def push(base, version=1, languages=("en", "de"), graph="sound", **described):
    """`described` may hold a `memory`, from each source to its translation."""
    unfinished = base / ".partial"
    (unfinished / DESCRIPTION).parent.mkdir(parents=True, exist_ok=True)
    (unfinished / DESCRIPTION).write_text(json.dumps({"beam": 5, "languages": languages, **described}))
    (unfinished / "saved_model.pb").write_text(graph)
    unfinished.rename(base / str(version))


def publish(base, added, withdrawn):
    """As `publish_corrections`, it changes the memory of the newest version, and does not start anew."""
    served = newest_version(base)
    described = json.loads((served / DESCRIPTION).read_bytes())
    kept = described.get("memory", {}).items() - {pair[:2] for pair in withdrawn}
    push(base, int(served.name) + 1, **{**described, "memory": dict([*kept, *(pair[:2] for pair in added)])})


def with_publishing(name, export, languages):
    return Extras(partial(publish, export.parent))


class StandIn:
    """A word that begins with z is unknown. A batch that holds the text `wait` lasts until `gate` is set.

    The second wording leaves out the first word, and the third has a word more.
    """

    def __init__(self):
        self.batches, self.is_held, self.gate = [], threading.Event(), threading.Event()

    def load(self, export: Path):
        if (export / "saved_model.pb").read_bytes() != b"sound":
            raise InputError(f"{export} is damaged.")
        return _Translator(self, export)


class _Translator:
    def __init__(self, stand_in, export):
        described = json.loads((export / DESCRIPTION).read_bytes())
        self._stand_in, self._version = stand_in, export.name
        self._memory = {"Save": f"Save v{export.name}", **described.get("memory", {})}
        self.languages, self.space = tuple(described["languages"]), described.get("space", " ")
        self.sentences = splitter_for().sentences

    def search(self, texts, *, beam=None, length_penalty=None, n_best=1, memory=True, contexts=None):
        self._stand_in.batches.append(list(texts))
        if "wait" in texts:
            self._stand_in.is_held.set()
            assert self._stand_in.gate.wait(60)
        if failing := [text for text in texts if text.startswith("fail")]:
            raise RuntimeError(failing)
        texts = [
            f"{context} {text}".strip() for text, context in zip_longest(texts, contexts or (), fillvalue="")
        ]
        return [self._answer(text, beam or 5, n_best, memory and self._memory.get(text)) for text in texts]

    def _answer(self, text, beam, n_best, approved):
        words = text.split()
        order = range(len(words))[::-1]
        said, version = words[::-1], f"v{self._version}"
        wordings = [[*said, version], [*said[:-1], version], ["so", *said, version], [*said, f"{version}.ge"]]
        translations = [approved] if approved else list(map(" ".join, wordings))
        links = [
            " ".join(f"{word}-{place}" for place, word in enumerate(linked, start))
            for linked, start in ((order, 0), (order[:-1], 0), (order, 1), (order, 0))
        ]
        unknown = ", ".join(word for word in words if word.startswith("z"))
        warning = (
            f"unknown word: {unknown}; new <i>kind</i>" if unknown else "added word: v1" * (text == "more")
        )
        omission = "; ".join(filter(None, [warning, f"untranslated word: {''.join(words[:1])}"]))
        confidence = 0.5 if unknown else 0.9

        def n_of(values, filler):
            return [*values, *[filler] * n_best][:n_best]

        return {
            "translation": translations[0],
            "translations": n_of(translations, ""),
            "score": -1.0,
            "scores": [-1.0] * n_best,
            "status": "ok" if beam <= 16 else "beam must be from 1 to 16",
            "origin": "memory" if approved else "network",
            "confidence": confidence,
            "confidences": n_of([confidence, 0.3, confidence, confidence], 0.0),
            "warnings": warning,
            "all_warnings": n_of([warning, omission, warning, warning], ""),
            "words": " ".join(words),
            "order": " ".join(map(str, order)),
            "links": links[0],
            "all_links": n_of(links, ""),
        }
