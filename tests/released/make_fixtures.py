"""Stores one of everything that a release writes, from the synthetic example.

Usage, with that release installed: python tests/released/make_fixtures.py tests/released/VERSION [EARLIER]
Given the folder of an EARLIER release, it stores only what this one adds to that work directory.
"""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from pipelines.cli import main
from pipelines.corpus.example import sentence_pairs

CONFIG = """\
version: 1
preset: tiny
data: {source: small.en, target: small.fa}
preorder: {passes: 1}
model: {embedding: 24, encoder_units: 12, attention_units: 16, heads: 2, dropout: 0}
train: {epochs: 5, learning_rate: 0.02, warmup_steps: 30}
"""
PAIRS = 600


def command(line):
    assert main(line.split()) == 0


def make(output):
    pairs = sentence_pairs(PAIRS + 8)
    for name, lines in zip(("small.en", "small.fa"), zip(*pairs[:PAIRS], strict=True), strict=True):
        Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    Path("config.yaml").write_text(CONFIG)
    Path("fixes.tsv").write_text("Good morning.\tصبح بخیر.\n", encoding="utf-8")
    Path("terms.tsv").write_text("kettle\tکتری\n", encoding="utf-8")
    command("run --config config.yaml --memory fixes.tsv --glossary terms.tsv")
    command("experiment --config config.yaml --rows rl --seeds 1")

    from reorder_tf import Translator
    from reorder_tf.align import align
    from reorder_tf.preorder import train_preorderer
    from reorder_tf.text import tokenize

    sources, targets = ([tokenize(pair[side]) for pair in pairs[:100]] for side in (0, 1))
    tagged = [[(word, "DET" if word.lower() == "the" else "X") for word in words] for words in sources]
    preorderer = train_preorderer(sources, align(sources, targets), passes=1, treebank=tagged)
    preorderer.save("btg")
    texts = [*(source for source, _ in pairs[PAIRS:]), "Good morning."]
    expected = {
        "texts": texts,
        "answers": Translator.load("saved_models/en-fa").search(texts),
        "btg_orders": [preorderer.order(tokenize(text)) for text in texts],
    }
    output.mkdir(exist_ok=True)
    (output / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1) + "\n", "utf-8")

    # These name the machine that made them.
    shutil.rmtree("work/en-fa/tensorboard")
    summary = Path("work/en-fa/summary.json")
    summary.write_text(summary.read_text("utf-8").replace(f"{Path.cwd()}/", ""), "utf-8")
    pack(output / "files.tar.xz", sorted(Path().iterdir()))


def upgrade(output, earlier):
    shutil.unpack_archive(earlier / "files.tar.xz")
    command("run --config config.yaml --until train")
    workdir = Path("work/en-fa")
    added = [workdir / name for name in ("reorder-tf.json", "splits.npz", "summary.json", "trained")]
    pack(output / f"from-{earlier.name}.tar.xz", added)


def pack(path, names):
    with tarfile.open(path, "w:xz") as archive:
        for name in names:
            archive.add(
                name, filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False)
            )


if __name__ == "__main__":
    folders = [Path(name).absolute() for name in sys.argv[1:]]
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        (upgrade if folders[1:] else make)(*folders)
