"""From the command line to the words that a run learns from."""

from pathlib import Path

import pytest

from pipelines.artifacts import Corpus
from pipelines.corpus.example import sentence_pairs
from pipelines.store.workdir import finished
from tests import fakes


@pytest.fixture
def run(cli, write):
    """On a corpus whose source writes `+` for a vowel."""
    sources, targets = zip(*sentence_pairs(60), strict=True)
    files = ["--source", write("s", [line.replace("e", "+") for line in sources])]
    files += ["--target", write("t", targets)]
    return lambda *flags: cli("run", *files, "--workdir", "w", "--until", "corpus", *flags)


@pytest.mark.parametrize(
    ("flags", "letters", "printed"),
    [
        ([], ["+", ""], ["Letters of the source: +"]),
        (["--letters", "+ ="], ["+=", "="], ["Letters of the source: + =", "Letters of the target: ="]),
        (["--letters", ""], ["", ""], []),
    ],
)
def test_a_run_learns_its_letters_unless_it_is_told(run, flags, letters, printed):
    assert [line for line in run(*flags).lines if line.startswith("Letters")] == printed
    (corpus,) = finished(Path("w"), "corpus", Corpus)
    assert [side.letters for side in corpus.rules] == letters
    assert any(" th+" in row.source for row in corpus.sentences()) == bool(printed)


def test_a_fine_tuning_says_that_it_keeps_its_parents_letters(run, monkeypatch):
    fakes.without_networks(monkeypatch)
    run("--until", "train", "--set", "align.method=fast_align")
    assert "--letters has no effect" in run("--init-from", "w", "--workdir", "tuned", "--letters", ":").err


def test_tokenize_takes_letters(cli):
    assert cli("tokenize", "--letters", "+'", stdin="+k+, ne'").lines == ["+k+ , ne'"]


@pytest.mark.parametrize("command", ["run", "tokenize"])
def test_a_sign_that_cannot_be_a_letter_is_refused(cli, command):
    ran = cli(command, "--letters", "%", stdin="")
    assert ran.code == 2
    assert "'%' cannot be a letter" in ran.err
