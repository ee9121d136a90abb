"""What reaches an export's memory and glossary, and what a run says of its model."""

import json
from pathlib import Path

import pytest

from pipelines.components.export import ExportModels
from pipelines.corpus.example import sentence_pairs
from pipelines.reports.verdict import verdict
from pipelines.store.finished_run import FinishedRun
from tests import fakes

PAIRS = list(dict(sentence_pairs(260)).items())
QUICK = [
    "--set",
    "preset=tiny",
    "--set",
    "align.method=fast_align",
    "--set",
    "preorder={passes: 1, folds: 2}",
]


def as_table(pairs):
    return ["en\tfa", *("\t".join(pair) for pair in pairs)]


@pytest.fixture
def exported(monkeypatch):
    """Each export that is built."""
    fakes.without_networks(monkeypatch)
    built, build = [], ExportModels.build
    monkeypatch.setattr(ExportModels, "build", lambda self, *rest: built.append(self) or build(self, *rest))
    return built


@pytest.fixture
def run(cli, write, exported):
    flags = [
        "--pairs",
        write("main.tsv", as_table(PAIRS[:150])),
        "--source-lang",
        "en",
        "--target-lang",
        "fa",
    ]
    return lambda *more: cli("run", *flags, *QUICK, *more)


def test_corrections_and_terms_are_always_published_and_stay_in_force(run, cli, write, exported):
    assert run().lines[-2].startswith("Pushed")
    fixes, terms = write("fixes.tsv", ["Hi.\tسلام."]), write("terms.tsv", ["hat\tکلاه"])
    # The dev set is too small for another network to be pushed.
    assert cli("export", "work/en-fa", "--memory", fixes, "--glossary", terms).lines[-1].endswith("en-fa/2")
    assert exported[-1].approved.corrections == [[("Hi.", "سلام.")]]
    assert "already version 2" in run("--memory", fixes, "--glossary", terms).out
    fixes.unlink()
    kept = run()
    assert "already version 2" in kept.out
    assert "Keeping 1 correction(s)" in kept.err
    assert run("--set", "memory=[]").lines[-2].endswith("en-fa/3")
    assert (exported[-1].approved.corrections, exported[-1].approved.glossary) == ([], [("hat", "کلاه")])
    assert "holds its training text" in Path("saved_models/en-fa/3/assets.extra/model_card.md").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--memory", "missing.tsv"], "missing.tsv"),
        (["--glossary", "long.tsv"], "long.tsv, line 2: a term has at most 12 words"),
        (["--set", "protect=['(?<=a)b']"], "not a pattern that RE2 reads"),
        (["--set", "protect=['a*']"], "matches empty text"),
    ],
)
def test_a_fault_in_them_shows_before_any_stage(run, write, flags, message):
    write("long.tsv", ["hat\tکلاه", "hat " * 13 + "\tکلاه"])
    ran = run(*flags)
    assert ran.code == 2
    assert message in ran.err
    assert "[1/9]" not in ran.err


def test_only_the_main_corpus_is_remembered(run, write, exported):
    extra = write("extra.tsv", as_table(PAIRS[150:160]))
    assert run("--set", f"data.extra=[{{pairs: {extra}}}]").code == 0
    corpus = exported[-1].corpus
    assert set(corpus.remembered()) == set(PAIRS[:150]) - {*corpus.pairs("dev"), *corpus.pairs("test")}


def test_a_fine_tuning_replays_remembers_and_is_judged_on_its_parents_text(run, cli, write):
    assert run().code == 0
    parent = FinishedRun(Path("work/en-fa")).corpus
    (source, _), *unchanged = parent.pairs("train")
    new = write("new.tsv", as_table([(source, "درست شد."), *PAIRS[200:240]]))
    flags = [
        "--source-lang",
        "en",
        "--target-lang",
        "fa",
        "--workdir",
        "tuned",
        "--export-dir",
        "out",
        *QUICK,
    ]
    ran = cli("run", "--pairs", new, "--init-from", "work/en-fa", *flags)
    tuned = FinishedRun(Path("tuned")).corpus
    assert tuned.facts["pairs"]["replayed"] == len(unchanged)
    assert {*unchanged, (source, "درست شد.")} <= set(tuned.remembered())
    assert len(dict(tuned.remembered())) == len(tuned.remembered())
    assert set(parent.pairs("dev")) == set(tuned.pairs("earlier")) <= set(tuned.pairs("dev"))
    assert not {*parent.pairs("dev"), *parent.pairs("test")} & set(tuned.remembered())
    assert "Earlier dev: BLEU" in ran.out
    assert "vocabulary shrinks" not in ran.err
    assert (
        FinishedRun(Path("work/en-fa")).models[0].path.parent.name
        in Path("out/1/assets.extra/model_card.md").read_text()
    )


def test_the_review_page_lists_the_worst_first_and_keeps_text_as_text(run, write):
    hostile = "</script><b>Hi</b>"
    sources, references = [PAIRS[200][0], hostile, PAIRS[201][0]], [PAIRS[200][1], hostile, "دیگر"]
    ran = run("--test-source", write("t.en", sources), "--test-target", write("t.fa", references))
    assert "reference    دیگر" in ran.out
    assert "copying the source: BLEU" in ran.out
    page = Path("work/en-fa/reports/review.html").read_text()
    figures = json.loads(page.partition('id="figures">')[2].partition("</script>")[0])
    assert figures["sentences"][-1]["source"] == hostile
    assert hostile not in page


@pytest.mark.parametrize(
    ("bleu", "chrf", "pairs", "words"),
    [
        (50, 42, 20_000, "poor: it does little or no better than the nearest training sentence. Next, check"),
        (12, 50, 3_000, "poor: expect most of its translations to be wrong. Next, add pairs: it has 3,000"),
        (30, 50, 20_000, "gives drafts"),
        (50, 70, 20_000, "is good"),
    ],
)
def test_the_verdict(bleu, chrf, pairs, words):
    summary = {
        "name": "a-b",
        "pairs": {"train": pairs},
        "baselines": {"copy": {"chrf": 20}, "nearest": {"chrf": 40}},
    }
    assert words in verdict(summary | {"network_scores": {"test": {"bleu": bleu, "chrf": chrf}}})
