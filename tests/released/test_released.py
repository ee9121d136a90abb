"""Whatever an earlier release stored still opens. make_fixtures.py made the files, with that release."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from pipelines.artifacts import Corpus
from pipelines.corpus.example import sentence_pairs
from pipelines.store.finished_run import FinishedRun
from pipelines.store.model_index import ModelIndex
from pipelines.store.provenance import Provenance
from pipelines.store.workdir import finished
from reorder_tf import Translator
from reorder_tf.preorder import Preorderer
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.text import tokenize
from tests import fakes

HERE = Path(__file__).parent
WORKDIR = Path("work/en-fa")
RUN = ["run", "--config", "config.yaml"]
ARCHIVES = {
    "0.1.0": ["0.1.0/files.tar.xz"],
    "0.2.0": ["0.2.0/files.tar.xz"],
    "0.3.0": ["0.3.0/files.tar.xz"],
    "0.1.0, then 0.2.0": ["0.1.0/files.tar.xz", "0.2.0/from-0.1.0.tar.xz"],
}


def of(*releases):
    return pytest.mark.parametrize("release", releases)


# For tests that take long, or whose files a later release left as they were.
by_one_release = of("0.1.0", "0.2.0", "0.3.0")


@pytest.fixture(params=ARCHIVES)
def release(request):
    return request.param


@pytest.fixture(autouse=True)
def expected(release, cli, tmp_path):
    """Unpacks a release's files, and gives its answers."""
    for archive in ARCHIVES[release]:
        shutil.unpack_archive(HERE / archive, tmp_path)
    return json.loads((HERE / release[:5] / "expected.json").read_bytes())


def only(pattern):
    (path,) = WORKDIR.glob(pattern)
    return path


def current():
    return FinishedRun(WORKDIR).models[0]


@by_one_release
def test_an_export_gives_the_same_answers(expected):
    answers = Translator.load("saved_models/en-fa").search(expected["texts"])
    for ours, then in zip(answers, expected["answers"], strict=True):
        assert {key: ours[key] for key in then} == {
            **then,
            **{key: pytest.approx(then[key], abs=1e-3) for key in ("score", "scores")},
            **{key: pytest.approx(then[key], abs=1e-6) for key in then.keys() & {"confidence"}},
        }
    assert Provenance.of(Path("saved_models/en-fa/1")).languages == ("en", "fa")


@of("0.2.0")
def test_an_export_that_knows_no_contexts_approves_nothing_for_one(expected):
    (hit,) = Translator.load("saved_models/en-fa").search(expected["texts"][-1:], contexts=["menu"])
    assert (hit["translation"], hit["origin"]) == (expected["answers"][-1]["translation"], "draft")
    assert hit["confidence"] < 1 and "export the model again" in hit["warnings"]


@of("0.3.0")
def test_an_export_keeps_its_contexts_terms_dictionary_and_seen_words():
    translator = Translator.load("saved_models/en-fa")
    hits = translator.search(["Open", "Open"], contexts=["verb", "state"])
    assert [(hit["translation"], hit["origin"]) for hit in hits] == [("باز کن", "memory"), ("باز", "memory")]
    term, headword, protected = translator.translate(["We sold the kettle.", "window", "We sold SKU-12."])
    assert ("کتری" in term, headword, "SKU-12" in protected) == (True, "پنجره", True)


@of("0.3.0")
def test_suggest_reads_the_words_that_an_export_has_seen(cli):
    known, new = "The teacher sold the heavy lamp in the garden.", "The teacher sold the mirror."
    ran = cli("suggest", "--model", "saved_models/en-fa", "--count", "1", stdin=f"{known}\n{new}\n")
    assert ran.lines == [new], ran.err


@by_one_release
def test_a_btg_with_a_tagger_gives_the_same_orders(expected):
    preorderer = Preorderer.load("btg")
    assert [preorderer.order(tokenize(text)) for text in expected["texts"]] == expected["btg_orders"]


@by_one_release
def test_its_model_is_exported_to_translate_as_it_did_but_for_a_forgotten_pair(
    cli, write, monkeypatch, release, expected
):
    if release < "0.3.0":  # Before 0.3.0 there was no check, which mends some mistakes.
        monkeypatch.setattr("pipelines.components.export.learnt_from", lambda _: [])
    loaded = []
    monkeypatch.setattr(Translator, "load", lambda path, load=Translator.load: _noted(loaded, load(path)))
    assert cli("clean", WORKDIR).code == 0
    forgotten, kept = FinishedRun(WORKDIR).corpus.pairs("train")[:2]
    flags = ["--export-dir", "new", "--forget", write("forget.tsv", ["\t".join(forgotten)])]
    assert cli("export", WORKDIR, *flags).lines[-1].startswith("Pushed")
    assert [row["origin"] for row in loaded[-1].search([forgotten[0], kept[0]])] == ["network", "memory"]
    if release < "0.3.0":
        assert loaded[-1].translate(expected["texts"]) == [row["translation"] for row in expected["answers"]]
        return
    # Today's check ranks wordings otherwise than that release's, but the network scores each as it did.
    negated, *answers = loaded[-1].search(expected["texts"], n_best=5)
    for answer, old in zip(answers, expected["answers"][1:], strict=True):
        scores = dict(zip(answer["translations"], answer["scores"], strict=True))
        assert scores[old["translation"]] == pytest.approx(old["score"], abs=1e-4)
    # That release's export dropped these two negations, and did not say so.
    assert "untranslated word: not" in negated["warnings"]
    (answer,) = loaded[-1].search(["The happy neighbour did not sell the heavy map in the market."])
    assert (answer["translation"].split()[-1], answer["warnings"]) == ("نفروخت.", "forced negation")


def _noted(loaded, translator):
    loaded.append(translator)
    return translator


@pytest.mark.parametrize("first", [[], ["clean", WORKDIR], [*RUN, "--set", "seed=2", "--until", "corpus"]])
def test_its_command_finds_its_model_and_changes_none_of_its_files(cli, monkeypatch, first):
    fakes.without_networks(monkeypatch)
    model, figures = current().digest, only("reports/*/figures.json").read_bytes()
    assert not first or cli(*first).code == 0
    assert cli(*RUN, "--until", "evaluate").built == ["export", "evaluate"]
    assert current().digest == model
    assert only("reports/*/figures.json").read_bytes() == figures


@of("0.1.0", "0.2.0", "0.1.0, then 0.2.0")
@pytest.mark.parametrize(("value", "trains"), [("false", False), ("true", True)])
def test_its_model_counts_as_unfiltered(cli, value, trains):
    assert bool(cli(*RUN, "--set", f"filter={value}", "--until", "corpus").built) == trains


def test_a_fine_tuning_in_its_own_directory_is_not_repeated(cli, corpus_flags, monkeypatch):
    fakes.without_networks(monkeypatch)
    parent = current().digest
    tune = ["run", *corpus_flags(40), "--init-from", WORKDIR, "--until", "train"]
    assert "train" in cli(*tune).built
    assert cli(*tune).built == []
    assert parent in {training.recipe.parent for training in ModelIndex(WORKDIR).trainings()}


def test_a_new_test_set_trains_nothing_but_other_text_or_settings_do(cli, write, monkeypatch):
    fakes.without_networks(monkeypatch)
    run = [*RUN, "--until", "train"]
    assert cli(*run, "--test-source", write("t.en", ["Hi"]), "--test-target", write("t.fa", ["x"])).built == [
        "corpus"
    ]
    assert "train" in cli(*run, "--set", "train.clip_norm=2").built
    Path("small.fa").write_text("x " + Path("small.fa").read_text())
    assert "train" in cli(*run).built


@of("0.1.0")
def test_a_model_that_a_partial_run_had_hidden_is_found():
    model, summary = current().digest, json.loads((WORKDIR / "summary.json").read_bytes())
    summary["artifacts"] = {"corpus": summary["artifacts"]["corpus"]}
    (WORKDIR / "summary.json").write_text(json.dumps(summary))
    assert current().digest == model


def test_it_keeps_its_splits_when_pairs_are_added(cli, corpus_flags):
    before = FinishedRun(WORKDIR).corpus
    assert cli("run", *corpus_flags(610), "--until", "corpus").built == ["corpus"]
    (after,) = finished(WORKDIR, "corpus", Corpus)
    for split in "dev", "test", "train":
        assert set(before.pairs(split)) == set(after.pairs(split)) - set(sentence_pairs(610)[600:])


@of("0.1.0", "0.2.0")  # A checkpoint of 0.3.0 is continued in the next test.
def test_a_killed_run_ends_from_its_checkpoint_even_after_clean(cli, monkeypatch):
    fakes.without_steps(monkeypatch)
    weights = TrainedModel.load(current().path).network.get_weights()
    shutil.rmtree(only("**/model.keras").parent)
    assert cli("clean", WORKDIR).code == 0
    assert "Resuming after 5 epochs" in cli(*RUN, "--until", "train").err
    np.testing.assert_equal(TrainedModel.load(current().path).network.get_weights(), weights)


@by_one_release
def test_it_continues(cli):
    before = current()
    assert "Resuming after 5 epochs" in cli(*RUN, "--set", "train.epochs=6", "--until", "train").err
    *earlier, last = current().facts["history"]
    assert earlier == before.facts["history"]
    assert last["bleu"] > 0.8 * earlier[-1]["bleu"]
    assert (before.path / "model.keras").exists()


@by_one_release
def test_it_is_fine_tuned_and_left_as_it_was(cli, corpus_flags, monkeypatch, eagerly):
    fakes.without_dev_check(monkeypatch)
    files, flags = (
        sorted(WORKDIR.rglob("*")),
        ["--init-from", WORKDIR, "--workdir", "tuned", "--set", "train_pairs=12"],
    )
    assert (
        "train" in cli("run", *corpus_flags(12), *flags, "--set", "train.epochs=1", "--until", "train").built
    )
    old, new = (TrainedModel.load(FinishedRun(path).models[0].path) for path in (WORKDIR, Path("tuned")))
    assert new.codec == old.codec
    pairs = zip(old.network.get_weights(), new.network.get_weights(), strict=True)
    assert 0 < max(np.abs(before - after).max() for before, after in pairs) < 0.05
    assert sorted(WORKDIR.rglob("*")) == files
