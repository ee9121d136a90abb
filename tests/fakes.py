"""Cheap stand-ins for what takes TensorFlow long, for tests whose subject is something else."""

import json
import shutil
from functools import cache
from itertools import count
from uuid import uuid4

from pipelines.components.export import BuildGraph, ExportModels
from pipelines.components.train import Train
from pipelines.corpus.example import PAIRS, sentence_pairs
from pipelines.experiment.answer import AnswerTrial
from pipelines.store.model_index import ModelIndex
from reorder_tf.serving.versions import find_export


def without_networks(patch):
    """A model then knows the example by heart, but gets one sentence in `epochs` wrong."""
    patch.setattr(Train, "build", _train)
    without_exports(patch)


def without_exports(patch):
    patch.setattr(BuildGraph, "build", lambda self, *_: {"graph": uuid4().hex, "beam": self.settings.beam})
    patch.setattr(ExportModels, "build", _export)
    patch.setattr("reorder_tf.serving.translator.Translator.load", _Translator)
    patch.setattr(AnswerTrial, "build", _answer)


def without_dev_check(patch):
    """Training is real, but no serving graph is traced for it. Each epoch counts as the best so far."""

    scores = count(1)

    def quick_scores(self):
        self.translations = list(self.references)
        return dict.fromkeys(("bleu", "chrf"), next(scores))

    patch.setattr("reorder_tf.training.callbacks.DevScores.set_model", lambda *_: None)
    patch.setattr("reorder_tf.training.callbacks.DevScores.quick_scores", quick_scores)


def without_steps(patch):
    """Networks are real, and keep the weights that they start with."""
    without_dev_check(patch)
    patch.setattr("reorder_tf.training.step.Stepper.__call__", lambda *_: (1.0, 1.0))


def _train(self, into, context):
    start = ModelIndex(context.workdir).start(self.training).path
    shutil.copytree(start, into, ignore=shutil.ignore_patterns("manifest.json"), dirs_exist_ok=True)
    (into / "model.keras").write_text(uuid4().hex)
    epochs = range(1, (self.epochs or 10) + 1)
    return {
        "model": self.model.model_dump(),
        "train": self.settings.model_dump(),
        "seed": self.training.recipe.seed,
        "parameters": 2 if self.model.variant == "baseline" else 3,
        "history": [{"epoch": n, "step": n, "seconds": n, "bleu": n, "ter": n, "chrf": n} for n in epochs],
    }


def _export(self, into, context):
    (into / "assets.extra").mkdir()
    # No two real exports have the same bytes either.
    (into / "saved_model.pb").write_text(json.dumps([len(self.models[0].facts["history"]), uuid4().hex]))
    pairs = len(list(self.approved.remembered(self.corpus)))
    return {
        "memory": {"pairs": pairs, "corrections": 0, "terms": 0, "near_matches": self.approved.near_matches}
    }


def _answer(self, into, context):
    epochs = len(self.models[0].facts["history"])
    return {"answers": {name: _search(sources, epochs) for name, sources in self.texts.items()}}


@cache
def _known():
    return dict(sentence_pairs(PAIRS))


class _Translator:
    def __init__(self, path):
        self._epochs, _ = json.loads((find_export(path) / "saved_model.pb").read_bytes())

    def search(self, texts, **_):
        return _search(texts, self._epochs)


def _search(texts, epochs):
    answers = (_known().get(text, text) if n % epochs else "wrong" for n, text in enumerate(texts))
    return [
        {"translation": answer, "words": text, "links": "", "status": "ok", "origin": "network"}
        for text, answer in zip(texts, answers, strict=True)
    ]
