import json
from pathlib import Path

import pytest

from pipelines.corpus import example
from reorder_tf.data.shards import read_shards
from reorder_tf.evaluation.usability import word_order
from reorder_tf.text.rules import joined
from reorder_tf.text.subwords import START
from reorder_tf.training import read_records
from tests import fakes

PAIRS = example.sentence_pairs(400)
PLAIN = PAIRS[300:]


@pytest.fixture
def run(cli, write, monkeypatch):
    fakes.without_networks(monkeypatch)
    for split, pairs in ("train", PAIRS[:260]), ("dev", PAIRS[260:280]), ("test", PAIRS[280:300]):
        for language, lines in zip(("en", "fa"), zip(*pairs, strict=True), strict=True):
            write(f"{split}.{language}", lines)
    dev, test = PAIRS[260][1], PAIRS[280][1]
    write(
        "mono.fa", [*(persian for _, persian in PLAIN), "", PLAIN[0][1], f" {dev} ", f"{PLAIN[1][1]} {test}"]
    )
    flags = "--source train.en --target train.fa --dev-source dev.en --dev-target dev.fa"
    flags += " --test-source test.en --test-target test.fa"
    return lambda *more: cli("run", *flags.split(), *more)


def artifact(stage):
    return Path("work/en-fa", json.loads(Path("work/en-fa/summary.json").read_bytes())["artifacts"][stage][0])


def made_up():
    return {joined(row[2]): joined(row[1]) for row in read_shards(artifact("synthetic") / "train")}


def test_reordering_brings_the_made_up_sources_nearer_the_true_ones(run):
    def order_score(method):
        assert (
            run("--monolingual", "mono.fa", "--set", f"synthetic=[{method}]", "--until", "records").code == 0
        )
        sources = made_up()
        assert set(sources) == {persian for _, persian in PLAIN}
        return word_order([sources[persian] for _, persian in PLAIN], [english for english, _ in PLAIN])

    assert 100 - order_score("reordered") < (100 - order_score("word_by_word")) / 2
    sources = [
        row for inputs, _, _ in read_records(artifact("records") / "tfrecords") for row in inputs["source"]
    ]
    assert (len(sources), sum(int(row[0]) == START for row in sources)) == (360, 100)


def test_back_translation_trains_the_other_way_once_and_without_the_test_set(run, cli, monkeypatch):
    english_of = {persian: english for english, persian in PAIRS}
    translate = lambda _, texts, **__: [english_of[text] for text in texts]  # noqa: E731
    monkeypatch.setattr(fakes._Translator, "translate", translate, raising=False)
    flags = "--monolingual", "mono.fa", "--set", "synthetic=[back_translated]"
    first = run(*flags)
    assert first.built.count("train") == 2
    assert "also occur in dev" not in first.err
    assert "104 lines read, 100 used, 2 left out for being in dev or test" in first.err
    assert made_up() == {persian: english for english, persian in PLAIN}
    reverse = "".join(path.read_text() for path in Path("work/en-fa/reverse/text").iterdir())
    assert PAIRS[0][0] in reverse
    assert not any(side in reverse.splitlines() for pair in PAIRS[280:300] for side in pair)
    assert run(*flags).built == []
    assert cli("clean", "work/en-fa").code == 0
    assert not list(Path("work/en-fa/reverse/artifacts").iterdir())
    assert run().built.count("train") == 1  # Without the text it is another model.


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([english for english, _ in PLAIN], "in the source language"),
        (["", PAIRS[280][1]], "no sentence to train on"),
    ],
)
def test_useless_text_is_refused_before_any_training(run, write, lines, message):
    refused = run("--monolingual", write("bad.txt", lines))
    assert (refused.code, message in refused.err, "align" in refused.err) == (2, True, False)
