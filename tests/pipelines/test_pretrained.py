"""Runs that start from a pretrained translator: the real t5-small once, and else a tiny random one."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from pipelines.store.finished_run import FinishedRun
from reorder_tf import Translator
from reorder_tf.serving.trained import TrainedModel
from tests import fakes
from tests.stock_tensorflow import WITHOUT_THIS_PACKAGE, assert_the_stock_server_links_every_op, python
from tests.tiny_translators import unpack_translator

# Model-written.
THINGS = {"file": "Datei", "page": "Seite", "change": "Änderung", "list": "Liste", "group": "Gruppe"}
KINDS = {"new": "neue", "old": "alte", "last": "letzte"}
DEEDS = {"saved": "gespeichert", "deleted": "gelöscht", "copied": "kopiert"}
PAIRS = [
    (f"The {kind} {thing} was {deed}.", f"Die {KINDS[kind]} {THINGS[thing]} wurde {DEEDS[deed]}.")
    for kind, thing, deed in product(KINDS, THINGS, DEEDS)
]


@pytest.fixture
def run(cli, write):
    def run(*flags, pairs=PAIRS, target="de"):
        sources, targets = zip(*pairs, strict=True)
        files = ["--source", write("a.en", sources), "--target", write(f"a.{target}", targets)]
        return cli("run", *files, "--set", "preorder.passes=1", "--set", "train.precision=float32", *flags)

    return run


@pytest.fixture
def tiny(tmp_path):
    return unpack_translator("nllb", tmp_path)


def network_of(workdir):
    return TrainedModel.load(FinishedRun(Path(workdir)).models[0].path).network


def test_t5_small_translates_what_the_corpus_never_showed(run, write):
    terms, fixes = write("terms.tsv", ["dog\tKöter"]), write("fixes.tsv", ["Good morning!\tMoin!"])
    ran = run("--pretrained", "t5-small", "--set", "train.epochs=1", "--glossary", terms, "--memory", fixes)
    assert "The pretrained translator google-t5/t5-small had a part in these scores." in ran.out, ran.err
    assert "--pretrained t5-small` knows" not in ran.out

    texts = ["My brother does not live in this city.", "Send <b>{count}</b> books to %(name)s."]
    new, marked, term, fixed = Translator.load("saved_models/en-de").search(
        [*texts, "The dog is old.", "Good morning!"]
    )
    assert {"Bruder", "nicht"} <= set(new["translation"].split()) and "word" not in new["warnings"]
    assert "1-1" in new["links"].split()
    assert "<b>{count}</b>" in marked["translation"] and "%(name)s" in marked["translation"]
    assert "Köter" in term["translation"]
    assert (fixed["translation"], fixed["origin"]) == ("Moin!", "memory")

    export = Path("saved_models/en-de/1")
    assert sum(path.stat().st_size for path in export.rglob("*")) < 150e6
    assert "Apache License" in (export / "assets.extra/pretrained/LICENSE").read_text()
    assert_the_stock_server_links_every_op(export)
    assert json.loads(python(WITHOUT_THIS_PACKAGE, export, texts[0])) == [[new["translation"]]] * 2


def test_it_is_found_again_continued_and_fine_tuned(run, tiny, monkeypatch, eagerly):
    fakes.without_dev_check(monkeypatch)
    flags = "--until", "train", "--set", "train.batch_tokens=2000", "--set"
    first = run("--pretrained", tiny, *flags, "train.epochs=1")
    assert "train" in first.built and "cc-by-nc-4.0, allows no commercial use" in first.err
    assert run("--pretrained", tiny, *flags, "train.epochs=1").built == []
    assert "Resuming after 1 epochs" in run("--pretrained", tiny, *flags, "train.epochs=2").err

    parent = network_of("work/en-de")
    for name, target in ("child", "de"), ("foreign", "nl"):
        child = "--init-from", "work/en-de", "--workdir", name
        assert "train" in run(*child, *flags, "train.epochs=1", pairs=PAIRS[::2], target=target).built
        blocks = (
            network.get_layer("transformer_decoder").blocks[0] for network in (parent, network_of(name))
        )
        before, after = (block.narrow.weight.numpy() for block in blocks)
        assert 0 < np.abs(before - after).max() < 1e-4


def test_the_untuned_model_is_kept_if_training_does_harm(run, tiny, monkeypatch, eagerly):
    fakes.without_dev_check(monkeypatch)
    scores = iter([50.0, 49.9])

    def quick_scores(self):
        self.translations = list(self.references)
        return dict.fromkeys(("bleu", "chrf"), next(scores))

    monkeypatch.setattr("reorder_tf.training.callbacks.DevScores.quick_scores", quick_scores)
    assert "train" in run("--pretrained", tiny, "--until", "train", "--set", "train.epochs=1").built
    assert not network_of("work/en-de").get_layer("transformer_decoder").head_shares.numpy().any()


def test_the_model_card_says_that_no_commercial_use_is_allowed(run, tiny, monkeypatch):
    fakes.without_steps(monkeypatch)
    fakes.without_exports(monkeypatch)
    assert run("--pretrained", tiny, "--set", "train.epochs=1").code == 0
    (card,) = Path("saved_models/en-de/1/assets.extra").glob("*.md")
    assert "allows no commercial use" in card.read_text() and str(tiny.parent) not in card.read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--encoder", "labse"], "leave --encoder out"), (["--set", "model.variant=ri"], "cannot be ri")],
)
def test_what_cannot_go_with_it_is_refused(run, tiny, flags, words):
    ran = run("--pretrained", tiny, *flags)
    assert ran.code == 2 and words in ran.err


def test_t5_is_not_suggested_for_a_language_that_it_does_not_know(run, monkeypatch):
    fakes.without_networks(monkeypatch)
    assert "--pretrained" not in run(target="nl").out
