"""Runs with a tiny pretrained encoder, and stand-ins for the networks."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from reorder_tf.graph.encoder.frozen import encoder_for, standardized
from reorder_tf.pretrained.encoder import find_encoder
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import FACTOR, HINTED, REQUIRED
from reorder_tf.training.input import read_records
from tests import fakes
from tests.tiny_encoder import write_encoder

ENGLISH = ["cat", "dog", "house", "tree", "bird", "fish", "sees", "eats", "red", "big"]
GERMAN = ["Katze", "Hund", "Haus", "Baum", "Vogel", "Fisch", "sieht", "isst", "rote", "dicke"]
CHEROKEE = ["ᏪᏌ", "ᎩᏟ", "ᎦᎵᏦᏕ", "ᏡᎬ", "ᏥᏍᏆ", "ᎠᏣᏗ", "ᎠᎪᏩᏘ", "ᎠᎩᎠ", "ᎩᎦᎨ", "ᎡᏆ"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("tiny"), zip(ENGLISH, GERMAN, strict=True))


@pytest.fixture
def run(cli, write, monkeypatch):
    fakes.without_networks(monkeypatch)

    def run(*flags, source=("en", ENGLISH), target=("de", GERMAN), seed=0):
        draw = random.Random(seed)
        rows = [draw.sample(range(10), draw.randint(2, 4)) for _ in range(70)]
        ours, theirs = (
            write(f"a.{code}", [" ".join(words[at] for at in row) for row in rows])
            for code, words in (source, target)
        )
        return cli(
            "run",
            "--source",
            ours,
            "--target",
            theirs,
            "--workdir",
            "w",
            "--set",
            "preorder.passes=1",
            *flags,
        )

    return run


def made(stage, workdir="w"):
    return Path(workdir, json.loads(Path(workdir, "summary.json").read_bytes())["artifacts"][stage][0])


def test_each_piece_is_given_the_vector_of_its_own_word_in_every_form(run, encoder):
    assert run("--encoder", encoder, "--until", "records").code == 0
    codec = Codec.load(made("records"))
    alone = encoder_for(codec.encoder).word_vectors(ENGLISH, np.arange(10, dtype=np.int32))
    alone = standardized(alone, codec.encoder.spread).numpy().astype(float)
    surfaces, factors = codec.source_subwords.surfaces, set()
    for inputs, _, _ in read_records(
        made("records") / "tfrecords", hints=True, vector_width=codec.vector_width
    ):
        for piece, vector in zip(inputs["source"].numpy().flat, np.vstack(inputs["vectors"]), strict=True):
            if piece < REQUIRED and piece % FACTOR >= codec.source_subwords.reserved and vector.any():
                assert surfaces[piece % FACTOR].strip() in ENGLISH[(alone @ vector).argmax()]
                factors.add(piece // FACTOR)
        assert not inputs["vectors"][:, -1].numpy().any()
    assert factors == {0, HINTED // FACTOR}


def test_a_longer_run_encodes_nothing_again_and_a_fine_tuning_keeps_the_encoder(run, encoder, tmp_path):
    first = run("--encoder", encoder, "--set", "train.epochs=2")
    assert "text, vectors ..." in first.err and "--encoder labse" not in first.out
    longer = run("--encoder", encoder, "--set", "train.epochs=3")
    assert "text, vectors: up to date" in longer.err and longer.built[0] == "train"

    parent = Codec.load(made("train")).encoder
    assert run("--init-from", "w", "--workdir", "child", "--until", "records", seed=1).code == 0
    child = Codec.load(made("records", "child")).encoder
    assert (child.origin, child.spread) == (find_encoder(str(encoder)), parent.spread)

    other = write_encoder(tmp_path / "other", zip(ENGLISH, GERMAN, strict=True), seed=1)
    refused = run("--init-from", "w", "--workdir", "child", "--encoder", other, seed=1)
    assert refused.code == 2 and "another encoder" in refused.err


def test_a_plain_run_fetches_nothing_and_suggests_one_which_then_trains_anew(run, encoder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("A download began."))
    assert "`--pretrained t5-small` knows this language pair" in run().out
    tuned = run("--encoder", encoder, "--init-from", "w", "--workdir", "child", "--until", "text", seed=1)
    assert "has not learnt to read an encoder's vectors. So it serves only for: words, links." in tuned.err
    assert "train" in run("--encoder", encoder, "--until", "train").built


def test_an_experiment_links_the_references_by_the_encoder(cli, write, encoder, monkeypatch):
    fakes.without_networks(monkeypatch)
    draw = random.Random(0)
    rows = [draw.sample(range(8), draw.randint(2, 4)) for _ in range(70)]
    for code, words, unseen in ("en", ENGLISH, "red big"), ("de", GERMAN, "dicke rote"):
        write(f"a.{code}", [" ".join(words[at] for at in row) for row in rows])
        write(f"test.{code}", [unseen])
    flags = "--source a.en --target a.de --test-source test.en --test-target test.de --rows upper-bound:1"
    ran = cli("experiment", *flags.split(), "--encoder", encoder)
    assert f"with the pretrained {encoder.name}" in ran.out
    (study,) = json.loads(next(Path().glob("work/*/reports/*/figures.json")).read_bytes())["studies"]
    assert study["sentences"][0]["links"] == [[0, 1], [1, 0]]


def test_a_side_that_it_cannot_read_is_named(run, encoder):
    ran = run("--encoder", encoder, "--until", "align", target=("chr", CHEROKEE))
    assert (
        ran.code == 0 and "cannot read 100% of the target's words. So it serves only for: reading." in ran.err
    )
    ran = run("--encoder", encoder, "--workdir", "back", "--until", "records", source=("chr", CHEROKEE))
    assert "cannot read 100% of the source's words. So it is not used." in ran.err
    assert Codec.load(made("records", "back")).encoder is None


def test_pair_uses_the_encoder_if_it_reads_both_sides(cli, write, encoder):
    draw = random.Random(0)
    rows = [draw.sample(range(10), 2 if 20 <= n < 24 else draw.choice((2, 4, 8))) for n in range(30)]
    english, german, cherokee = (
        [" ".join(words[at] for at in row) + "." for row in rows] for words in (ENGLISH, GERMAN, CHEROKEE)
    )
    source = write("a.en", english)
    del english[20], german[20]
    helped = cli("pair", source, write("a.de", german), "--encoder", encoder)
    assert helped.lines == list(map("\t".join, zip(english, german, strict=True)))
    assert "Warning" not in helped.err
    alone = cli("pair", source, write("a.chr", cherokee), "--encoder", encoder)
    assert len(alone.lines) == 30
    assert "paired without it" in alone.err
