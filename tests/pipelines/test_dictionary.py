"""What a dictionary teaches, and what reruns, exports and fine-tunings do with it."""

import json
from pathlib import Path

import pytest

from pipelines.artifacts import Entries
from pipelines.components.export import ExportModels
from pipelines.corpus.example import sentence_pairs
from pipelines.store.approved import Approved
from reorder_tf.align.aligner import Aligner, write_aligner
from reorder_tf.text.codec import Codec
from tests import fakes
from tests.pipelines.test_approved import QUICK

WORDS = [("quiz", "ژوژ"), ("otter", "سمور")]


def table(pairs):
    return list(map("\t".join, pairs))


def made(stage):
    return Path("work/en-fa", json.loads(Path("work/en-fa/summary.json").read_bytes())["artifacts"][stage][0])


@pytest.fixture
def exported(monkeypatch):
    """The dictionary of each export that is built."""
    fakes.without_networks(monkeypatch)
    built, build = [], ExportModels.build
    monkeypatch.setattr(
        ExportModels,
        "build",
        lambda self, *rest: built.append(self.approved.dictionary) or build(self, *rest),
    )
    return built


def test_a_run_learns_a_dictionary_which_then_stays_in_force(cli, write, corpus_flags, exported):
    given_away = "Never", "هرگز"
    test = [
        "--test-source",
        write("test.en", given_away[:1]),
        "--test-target",
        write("test.fa", given_away[1:]),
    ]
    run = ["run", *corpus_flags(60), *test, *QUICK]
    assert "train" in cli(*run).built
    corpus, plain = made("corpus"), made("train")
    words = write("words.tsv", table([*WORDS, given_away]))
    assert cli(*run, "--dictionary", words).built[:4] == ["align", "preorder", "records", "train"]
    assert (exported[-1], made("corpus")) == ([*WORDS, given_away], corpus)
    assert [source for source, _ in Entries(made("dictionary"), "").sample(9)] == [[" quiz"], [" otter"]]
    codec = Codec.load(made("train"))
    assert codec.target_subwords.encode("ژ")[-1] in codec.table.pieces[codec.source_pieces("quiz")[-1]]

    words.unlink()
    assert cli(*run).built == []
    newer = cli("export", "work/en-fa", "--dictionary", write("newer.tsv", table(WORDS[:1])))
    assert (set(newer.built), exported[-1]) == ({"export", "evaluate"}, WORDS[:1])
    assert "Pushed" in newer.out
    assert "replaces a dictionary with 2 other word(s)" in newer.err
    assert cli(*run).built == []

    assert cli(*run, "--init-from", "work/en-fa", "--workdir", "child", "--until", "corpus").built
    child = Approved.stored(Path("child"))
    assert (child.dictionary, child.taught) == (WORDS[:1], [])
    assert "train" not in cli(*run, "--set", "dictionary=[]").built
    assert made("train") == plain


def test_entries_settle_links_that_the_pairs_leave_open(tmp_path):
    pairs = [(["red", "fox"], ["zorro", "rojo"])] * 3
    write_aligner(pairs, "hmm", tmp_path, [(["red"], ["rojo"]), (["fox"], ["zorro"])])
    assert Aligner.load(tmp_path).directions(pairs)[0].tolist() == [[[False, True], [True, False]]] * 2


def test_a_word_list_among_the_pairs_is_warned_of(cli, write):
    sentences, words = table(sentence_pairs(200)), [f"word{n}\tواژه{n}" for n in range(50)]
    assert "word list" not in cli("corpus", "--pairs", write("sentences.tsv", sentences)).err
    warned = cli("corpus", "--pairs", write("both.tsv", [*sentences, *words])).err
    assert "From about line 201, the pairs look like a word list. Give that with --dictionary" in warned


def test_it_tells_pair_which_sentence_is_missing(cli, write):
    words = {"cats": "gatos", "dogs": "perros", "cows": "vacas", "owls": "búhos", "foxes": "zorros"}
    english, spanish = (
        [f"We saw {word} there." for word in words],
        [f"Vimos {word} allí." for word in words.values()],
    )
    dictionary = write("words.tsv", table(words.items()))
    for gone in (1, 3):
        files = write("a.en", english), write("a.es", spanish[:gone] + spanish[gone + 1 :])
        expected = [line for n, line in enumerate(table(zip(english, spanish, strict=True))) if n != gone]
        assert cli("pair", *files, "--dictionary", dictionary).lines == expected
