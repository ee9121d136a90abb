import json
from pathlib import Path

import pytest

from beam_jobs.shards import read_shards
from pipelines.artifacts import Alignment, Corpus
from pipelines.example import sentence_pairs
from pipelines.workdir import finished
from reorder_tf import Translator


def corpus_of(cli, *flags, workdir="w"):
    ran = cli("run", *flags, "--workdir", workdir, "--until", "corpus")
    assert ran.code == 0, ran.err
    return finished(Path(workdir), "corpus", Corpus)[0]


def table(pairs):
    return [f"{source}\t{target}" for source, target in pairs]


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        ("a\nb\n", "c\n", "s.en has 2 lines but"),
        ("a\n", None, "t.fa does not exist"),
        (b"a\n\xff\n", "c\nd\n", "s.en, line 2: not valid UTF-8"),
        ("", "", "The corpus is empty"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cli, write, source, target, cause):
    if target is not None:
        write("t.fa", target)
    ran = cli("run", "--source", write("s.en", source), "--target", "t.fa")
    assert ran.code == 2
    assert cause in ran.err


def test_pairs_are_dropped_whole_and_listed(cli, write):
    pairs = [("lonely", ""), *sentence_pairs(60), ("w " * 151, "x " * 151)]
    corpus = corpus_of(cli, "--pairs", write("p.tsv", table(pairs)))
    listed = (corpus.path / "dropped.tsv").read_text().splitlines()[1:]
    assert listed == ["main\t1\tblank target", "main\t62\tlonger than 150 words"]
    assert corpus.facts["pairs"] == {"read": 62, "kept": 60, "dropped": 2, "train": 54, "dev": 3, "test": 3}


def test_held_out_pairs_depend_on_content_and_never_reach_training(cli, write):
    pairs = sentence_pairs(100) * 2
    extra = f"data.extra=[{{pairs: '{write('extra.tsv', table(pairs))}', weight: 0.5}}]"
    one = corpus_of(cli, "--pairs", write("p.tsv", table(pairs)), "--set", extra)
    other = corpus_of(cli, "--pairs", write("q.tsv", table(pairs[::-1])), workdir="other")
    held = {source for split in ("dev", "test") for source in one.held_out(split)[0]}
    assert sorted(one.held_out("test")[0]) == sorted(other.held_out("test")[0])
    assert not held & {"".join(row.source).strip() for row in one.sentences()}
    assert [row.weight for row in one.sentences()] == [1.0] * 180 + [0.5] * 180


def test_overlap_between_given_splits_is_reported(cli, corpus_flags):
    flags = corpus_flags(50)
    corpus = corpus_of(
        cli,
        *flags,
        "--dev-source",
        flags[1],
        "--dev-target",
        flags[3],
        "--test-source",
        flags[1],
        "--test-target",
        flags[3],
    )
    assert corpus.facts["overlap"] == {"dev in train": 50, "test in train": 50, "test in dev": 50}


def test_given_links_follow_their_pairs_past_dropped_lines(cli, write):
    pairs = [("", "x"), *((f"a{n} b", "x y") for n in range(30))]
    links = write("links", ["", *(f"{n % 2}-1" for n in range(30))])
    assert (
        cli(
            "run",
            "--pairs",
            write("p.tsv", table(pairs)),
            "--links",
            links,
            "--workdir",
            "w",
            "--until",
            "align",
        ).code
        == 0
    )
    (corpus,), (alignment,) = finished(Path("w"), "corpus", Corpus), finished(Path("w"), "align", Alignment)
    assert [row["bi"] for row in read_shards(alignment.links)] == [
        [[int(row.source[0][2:]) % 2, 1]] for row in corpus.sentences()
    ]


def test_fifty_pairs_of_unsegmented_japanese_train_a_mixed_ensemble(cli, write):
    animals = dict(
        zip(
            ["猫", "犬", "鳥", "魚", "馬", "牛", "羊", "熊"],
            ["cat", "dog", "bird", "fish", "horse", "cow", "sheep", "bear"],
            strict=True,
        )
    )
    pairs = [
        (f"{a}が{b}を見た。", f"The {animals[a]} saw the {animals[b]}.") for a in animals for b in animals
    ][:50]
    config = """
        preset: tiny
        data: {source_lang: ja, target_lang: en}
        model: {decoder: paper, decoder_units: 16}
        preorder: {orders: [hg, bg]}
        train: {epochs: 1}
        ensemble: [{variant: ri}, {variant: baseline, seed: 2}]
    """
    ran = cli("run", "--config", write("c.yaml", config), "--pairs", write("جفت [1] *.tsv", table(pairs)))
    assert ran.code == 0, ran.err
    assert "vocabulary shrinks to fit" in ran.err
    summary = json.loads(Path("work/ja-en/summary.json").read_bytes())
    assert [(model["model"]["variant"], model["seed"]) for model in summary["models"]] == [
        ("ri", 1),
        ("baseline", 2),
    ]
    assert (
        Translator.load("saved_models/ja-en").search(["猫が犬を見た。"])[0]["words"] == "猫 が 犬 を 見 た 。"
    )
