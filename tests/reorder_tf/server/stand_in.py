"""An export that needs no TensorFlow. It says a text's words backwards, then its context and version."""

import json
import threading
from itertools import zip_longest
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.serving.versions import DESCRIPTION


def push(base, version=1, languages=("en", "de"), graph="sound", **described):
    partial = base / ".partial"
    (partial / DESCRIPTION).parent.mkdir(parents=True)
    (partial / DESCRIPTION).write_text(json.dumps({"beam": 5, "languages": languages, **described}))
    (partial / "saved_model.pb").write_text(graph)
    partial.rename(base / str(version))


class StandIn:
    """A word that begins with z is unknown. A batch that holds the text `wait` lasts until `gate` is set."""

    def __init__(self):
        self.batches, self.is_held, self.gate = [], threading.Event(), threading.Event()

    def load(self, export: Path):
        if (export / "saved_model.pb").read_bytes() != b"sound":
            raise InputError(f"{export} is damaged.")
        return _Translator(self, export)


class _Translator:
    def __init__(self, stand_in, export):
        self._stand_in, self._version = stand_in, export.name
        self.languages = tuple(json.loads((export / DESCRIPTION).read_bytes())["languages"])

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
        return [self._answer(text, beam or 5, n_best, memory) for text in texts]

    def _answer(self, text, beam, n_best, memory):
        words = text.split()
        order = range(len(words))[::-1]
        best = " ".join([*words[::-1], f"v{self._version}"])
        unknown = ", ".join(word for word in words if word.startswith("z"))
        return {
            "translation": best,
            "translations": [best + "!" * rank for rank in range(n_best)],
            "score": -1.0,
            "scores": [-1.0] * n_best,
            "status": "ok" if beam <= 16 else "beam must be from 1 to 16",
            "origin": "memory" if memory and text == "Save" else "network",
            "confidence": 0.5 if unknown else 0.9,
            "warnings": f"unknown word: {unknown}; new <i>kind</i>"
            if unknown
            else "added word: v1" * (text == "more"),
            "words": " ".join(words),
            "order": " ".join(map(str, order)),
            "links": " ".join(f"{word}-{place}" for place, word in enumerate(order)),
        }
