import hashlib
import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from pipelines.artifacts import Alignment, Corpus, Ordering
from pipelines.corpus.example import sentence_pairs
from pipelines.corpus.ledger import Ledger, mark_of, marks_of
from pipelines.store.workdir import finished
from reorder_tf import Translator
from reorder_tf.data.shards import read_shards
from tests import fakes

SPLITS = ("train", "dev", "test")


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
    counts = corpus.facts["pairs"]
    assert (counts["read"], counts["kept"], counts["dropped"]) == (62, 60, 2)
    assert sorted(pair for split in SPLITS for pair in corpus.pairs(split)) == sorted(pairs[1:-1])


def test_held_out_pairs_depend_on_content_and_never_reach_training(cli, write):
    pairs = sentence_pairs(100) * 2
    extra = f"data.extra=[{{pairs: '{write('extra.tsv', table(pairs))}', weight: 0.5}}]"
    one = corpus_of(cli, "--pairs", write("p.tsv", table(pairs)), "--set", extra)
    other = corpus_of(cli, "--pairs", write("q.tsv", table(pairs[::-1])), workdir="other")
    held = {source for split in ("dev", "test") for source in one.held_out(split)[0]}
    assert sorted(one.held_out("test")[0]) == sorted(other.held_out("test")[0])
    assert not held & {"".join(row.source).strip() for row in one.sentences()}
    trained = 200 - 2 * len(held)
    assert [row.weight for row in one.sentences()] == [1.0] * trained + [0.5] * trained
    assert one.pairs("train") == [pair for pair in pairs if pair[0] not in held]


def test_more_pairs_move_no_sentence_to_another_split(cli, write):
    pairs = sentence_pairs(700)
    fewer = corpus_of(cli, "--pairs", write("p.tsv", table(pairs[:600])))
    more = corpus_of(cli, "--pairs", write("q.tsv", table(pairs)), workdir="other")
    for split in SPLITS:
        assert 15 < len(fewer.pairs(split)) < len(more.pairs(split))
        assert set(fewer.pairs(split)) <= set(more.pairs(split))


def test_a_full_split_takes_no_newcomer_and_loses_no_member():
    ledger, marks = Ledger(), marks_of(map(str, range(40_000)))
    held = ledger.hold_out(marks[::4].copy(), ["dev", "test"])
    full = ledger.hold_out(marks, ["dev", "test"])
    assert Counter(full.values()) == {"dev": 1000, "test": 1000}
    assert held.items() <= full.items()
    assert ledger.hold_out(marks_of(map(str, range(50_000))), ["dev", "test"]) == full


def test_a_long_corpus_is_split_alike_without_the_marks_that_do_not_matter(monkeypatch):
    monkeypatch.setattr("pipelines.corpus.ledger._ALWAYS_ENTERED", 1000)
    whole, thinned, upgraded = Ledger(), Ledger(), marks_of(map(str, range(29_990, 30_000)))
    for ledger in whole, thinned:
        ledger.enter("test", upgraded)  # 0.1.0 held out sentences of any mark.
    # At last most of the held sentences go, and none that was trained on may take their place.
    for sources in (list(map(str, numbers)) for numbers in (range(30_000), range(25_000, 32_000))):
        marks = thinned.marks_that_matter(sources)
        assert len(marks) < 1000 + len(sources) / 8
        assert thinned.hold_out(marks, ["dev", "test"]) == whole.hold_out(marks_of(sources), ["dev", "test"])


def test_a_mark_ignores_spelling_and_never_changes():
    assert mark_of("يك  كتاب ۲ Hi") == mark_of("یک\u200cکتاب 2 hi")
    assert mark_of("A b.") == int(hashlib.sha256(b"ab.").hexdigest()[:16], 16)


def test_pretokenized_words_are_what_stands_between_spaces(cli, write):
    pairs = table((f"don't{n} a,b .", f"x{n}-y z") for n in range(20))
    corpus = corpus_of(cli, "--pairs", write("p.tsv", pairs), "--pretokenized")
    assert {(len(row.source), len(row.target)) for row in corpus.sentences()} == {(3, 2)}


def test_each_fold_is_ordered_by_a_btg_that_never_saw_it(cli, write):
    """Even pairs keep their order and odd ones turn, so each fold's BTG teaches the other the opposite."""
    flags = ["--pairs", write("p.tsv", ["a b\tx y"] * 40), "--links", write("l", ["0-0 1-1", "0-1 1-0"] * 20)]
    held_out = write("held_out", ["c"])
    flags += [
        word
        for split in ("dev", "test")
        for side in ("source", "target")
        for word in (f"--{split}-{side}", held_out)
    ]
    run = cli("run", *flags, "--set", "preorder.folds=2", "--workdir", "w", "--until", "preorder")
    assert run.code == 0, run.err
    (ordering,) = finished(Path("w"), "preorder", Ordering)
    assert list(read_shards(ordering.orders("bi"))) == [[1, 0], [0, 1]] * 20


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


def test_fifty_pairs_of_unsegmented_japanese_train_a_mixed_ensemble(cli, write, monkeypatch):
    fakes.without_steps(monkeypatch)
    monkeypatch.setattr(Translator, "load", cache(Translator.load))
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
        Translator.load(Path("work/ja-en", summary["artifacts"]["export"][0]).absolute()).search(
            ["猫が犬を見た。"]
        )[0]["words"]
        == "猫 が 犬 を 見 た 。"
    )
