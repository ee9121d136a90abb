import html
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import sacrebleu

from pipelines.artifacts import Alignment, Answers, Corpus, Model
from pipelines.config.data import Data
from pipelines.config.run import Config
from pipelines.corpus import example
from pipelines.experiment.answer import AnswerTrial
from pipelines.experiment.mert import Hypothesis, tuned_weights
from pipelines.experiment.plan import Forecast, studies, trials
from pipelines.experiment.reference_links import LinkReferences
from pipelines.experiment.report import reordering_groups
from pipelines.runner import Context, Runner
from pipelines.store.approved import Approved
from reorder_tf.evaluation.usability import word_order
from reorder_tf.settings import DecodeSettings
from tests import fakes

HOSTILE = "</script><script>document.title='broken'</script> =1+1"


@pytest.fixture
def tiny(cli, write, tmp_path, monkeypatch):
    fakes.without_networks(monkeypatch)
    pairs = example.sentence_pairs(100)
    for split, rows in ("train", pairs[:80]), ("test", [(HOSTILE, HOSTILE), *pairs[80:]]):
        for language, lines in zip(("en", "fa"), zip(*rows, strict=True), strict=True):
            write(f"{split}.{language}", lines)
    flags = "--source train.en --target train.fa --test-source test.en --test-target test.fa --sizes 60"
    flags += " --rows baseline rl --seeds 1 --set preset=tiny --set train.epochs=2"
    first = cli("experiment", *flags.split())
    assert first.code == 0, first.err
    (report,) = (tmp_path / "work/en-fa/reports").glob("*/")
    return tmp_path, report, first, lambda: cli("experiment", *flags.split())


def test_it_reports_each_row_and_publishes_nothing(tiny):
    home, report, first, _ = tiny
    (study,) = json.loads((report / "figures.json").read_bytes())["studies"]
    baseline, rl = study["rows"].values()
    assert study["pairs"] == pytest.approx(60, abs=3)
    assert baseline["parameters"] < rl["parameters"]
    assert [len(curve) for curve in rl["curves"]] == [2]
    assert 0 < rl["p"]["baseline"][0] <= 1
    printed = [f"{scores[name]['mean']:.1f}" for scores in rl["scores"].values() for name in ("bleu", "ter")]
    assert ["rl", "1", *printed] in map(str.split, first.lines)
    assert first.err.count("align ...") == 1
    assert first.err.index("of training left") < first.err.index("align ...")
    assert not (home / "saved_models").exists()
    assert "export" not in first.built


def test_repeating_it_builds_nothing(tiny):
    *_, first, run = tiny
    again = run()
    assert again.out == first.out
    assert again.built == []


def test_no_sentence_is_markup_in_the_page(tiny):
    page = (tiny[1] / "report.html").read_text()
    assert "broken" in page
    assert page.count("<script") == page.count("</script") == 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_draws_the_page_and_shows_sentences_as_text(tiny, tmp_path):
    flags = ["--headless", "--disable-background-networking", f"--user-data-dir={tmp_path}", "--dump-dom"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    page = subprocess.check_output(["chromium", *flags, (tiny[1] / "report.html").as_uri()], text=True)
    drawn = page[page.index("<main>") : page.index("</main>")]
    assert "<title>Does reordering help?</title>" in page
    assert f">{html.escape(HOSTILE, quote=False)}</td>" in drawn
    assert "<polyline" in drawn


def test_the_phrase_based_row_learns_the_words(cli, corpus_flags):
    assert cli("experiment", *corpus_flags(300), "--rows", "smt").code == 0
    corpus, answers = (next(Path().glob(f"work/*/artifacts/{stage}-*")) for stage in ("corpus", "train"))
    found = [
        word in answer["translation"].replace(".", " ").split()
        for split in ("dev", "test")
        for (_, reference), answer in zip(
            Corpus(corpus, "").pairs(split), Answers(answers, "").by_text[split], strict=True
        )
        for word in reference.rstrip(".").split()
    ]
    assert sum(found) / len(found) > 2 / 3  # BLEU on so few sentences swings by 5 between dev and test.


def test_tuning_finds_the_weights_that_rank_the_reference_first():
    right, wrong = Hypothesis("a b c d", (0.0, 1.0)), Hypothesis("d c b a", (1.0, 0.0))

    def n_best(weights):
        return [sorted([wrong, right], key=lambda found: -weights @ found.features)]

    weights, scores = tuned_weights(n_best, [right.text], (1.0, 0.5), "none")
    assert weights[1] > weights[0]
    assert scores[0] < 30 and max(scores) == pytest.approx(100)


def answers_of(demo, texts, shared, links=()):
    model, corpus = Model(demo.stages["train"], ""), Corpus(demo.stages["corpus"], "")
    answering = AnswerTrial((model,), DecodeSettings(), corpus, Approved(), "fa", texts, links, shared)
    return answering.build(None, None)["answers"]


@pytest.fixture(scope="module")
def shared():
    return {}


def test_a_trial_answers_as_the_export_does_without_its_memory(demo, translator, shared):
    sources = [source for source, _ in demo.test_pairs[:30]]
    sources.append(f"{{n, plural, one {{{sources[0]}}} other {{{sources[1]}}}}}")
    served = translator.search(sources, memory=False)
    expected = [{key: answer[key] for key in ("translation", "words", "links")} for answer in served]
    assert answers_of(demo, {"test": sources}, shared)["test"] == expected


def test_the_upper_bound_reads_each_sentence_in_the_order_of_its_own_reference(demo, tmp_path, shared):
    corpus, alignment = Corpus.intact(demo.stages["corpus"]), Alignment.intact(demo.stages["align"])
    sources, references = map(list, zip(*demo.test_pairs[:20], strict=True))
    mirrored = [" ".join(reversed(reference.split())) for reference in references]
    texts = {"dev": corpus.held_out("dev"), "test": (sources, references), "mirrored": (sources, mirrored)}
    runner = Runner(Context(tmp_path))
    links = [runner.run(LinkReferences(corpus, alignment, None, *text)) for text in texts.values()]
    assert sum(one != other for one, other in zip(links[1].orders, links[2].orders, strict=True)) > 15
    answers = answers_of(demo, {name: lines for name, (lines, _) in texts.items()}, shared, links)
    assert answers["test"] != answers["mirrored"]
    found = [answer["translation"] for answer in answers["test"]]
    assert sacrebleu.corpus_chrf(found, [references]).score > 80


def test_the_other_way_swaps_every_side():
    data = Data(source="a.fa", target="a.en", dev_source="d.fa", dev_target="d.en", source_lang="pes")
    _, back = studies(Config(data=data), [(Path("p.fa"), Path("p.en"))], [], both_ways=True)
    assert back.config.data == Data(
        source="a.en", target="a.fa", dev_source="d.en", dev_target="d.fa", target_lang="pes"
    )
    assert back.more_tests == [(Path("p.en"), Path("p.fa"))]


def test_trials_go_seed_by_seed_and_the_phrase_based_row_runs_once():
    planned = trials(Config(seed=5), {"rl": 2, "smt": 2, "ri": 1})
    assert [(trial.row, trial.seed) for trial in planned] == [("smt", 5), ("ri", 5), ("rl", 5), ("rl", 6)]


def test_the_forecast_counts_a_shared_network_once():
    forecast = Forecast()
    rl, ensemble = trials(Config(), {"rl": 1, "ensemble": 1})
    for trial in rl, ensemble:
        forecast.expect(trial.config, 1000)
    forecast.finish(rl.config, [60])
    assert str(forecast).startswith("About 03:00 ")


def test_the_forecast_counts_the_phrase_based_row_until_it_is_done():
    forecast, (trial,) = Forecast(), trials(Config(), {"smt": 1})
    forecast.expect(trial.config, 15_000, held_out=1200)
    assert str(forecast).startswith("About 03:00 ")
    forecast.finish(trial.config, [])
    assert str(forecast).startswith("About 00:00 ")


def test_the_first_guess_shrinks_with_the_width_and_the_epochs():
    guesses = []
    for width, epochs in (200, 10), (100, 10), (100, 5):
        forecast = Forecast()
        (trial,) = trials(Config(model={"embedding": width}, train={"epochs": epochs}), {"rl": 1})
        forecast.expect(trial.config, 8000)
        guesses.append(str(forecast).split()[1])
    assert guesses == ["04:00", "02:00", "01:00"]


def test_the_first_guess_counts_the_epochs_that_training_will_plan():
    def guess(**train):
        forecast = Forecast()
        (trial,) = trials(Config(train=train), {"rl": 1})
        forecast.expect(trial.config, 4500)
        return str(forecast)

    assert (guess(), guess(effort=2)) == (guess(epochs=27), guess(epochs=54))


def test_sentences_are_grouped_by_how_much_they_reorder():
    assert reordering_groups([1, 0.9, 0.2, 1, 0.8, 0.5]) == {"none": [0, 3], "some": [1, 4], "much": [2, 5]}
    assert reordering_groups([1, 1]) == {"none": [0, 1]}


def test_word_order_counts_only_shared_single_words():
    assert word_order(["a c b x the the", "lonely"], ["the A b c", "lonely"]) == pytest.approx(100 * 2 / 3)
