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
TABLES = {
    "fixes.tsv": [("Good morning.", "صبح بخیر.")],
    "terms.tsv": [("kettle", "کتری"), ("spoon", "قاشق")],
    "words.tsv": [("window", "پنجره"), ("door", "درگاه"), ("book", "کتاب")],
    "wrong.tsv": [("spoon", "قاشق")],
}
MENU = [("verb", "Open", "باز کن"), ("state", "Open", "باز")]  # Context, source and target.
APPROVED = [("Good night.", "شب بخیر."), ("=Total", "=جمع")]
WAITING = [("Thank you.", "ممنون."), ("Thank you.", "سپاس.")]


def command(line):
    assert main(line.split()) == 0


def write_lines(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_catalogue(name, entries):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: fa\\n"\n'
    write_lines(name, [header, *('msgctxt "{}"\nmsgid "{}"\nmsgstr "{}"\n'.format(*row) for row in entries)])


def make(output):
    pairs = sentence_pairs(PAIRS + 8)
    for name, lines in zip(("small.en", "small.fa"), zip(*pairs[:PAIRS], strict=True), strict=True):
        write_lines(name, lines)
    for name, rows in TABLES.items():
        write_lines(name, map("\t".join, rows))
    write_catalogue("menu.po", MENU)
    Path("config.yaml").write_text(CONFIG)
    command(
        "run --config config.yaml --memory fixes.tsv --memory menu.po --glossary terms.tsv "
        "--dictionary words.tsv --set protect=['SKU-[0-9]+']"
    )
    command("experiment --config config.yaml --rows rl --seeds 1")
    fine_tune()
    review_suggestions()

    from reorder_tf import Translator

    texts = [*(source for source, _ in pairs[PAIRS:]), "Good morning."]
    expected = {
        "texts": texts,
        "answers": Translator.load("saved_models/en-fa").search(texts),
        "btg_orders": btg_orders(pairs[:100], texts),
    }
    output.mkdir(exist_ok=True)
    (output / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1) + "\n", "utf-8")
    remove_machine_paths()
    pack(output / "files.tar.xz", sorted(Path().iterdir()))


def fine_tune():
    """On a catalogue with contexts, and without one of its parent's terms."""
    write_catalogue("app.po", [("story", *pair) for pair in sentence_pairs(PAIRS + 68)[-60:]])
    command(
        "run --pairs app.po --source-lang en --target-lang fa --init-from work/en-fa --workdir work/app "
        "--forget wrong.tsv --set preorder.passes=1 --set train.epochs=1 --until train"
    )
    command("clean work/app")
    shutil.rmtree("work/app/checkpoints")  # Large, and no different from its parent's.


def review_suggestions():
    """Leaves what `serve` does: some suggestions approved, one rejected, and some that wait."""
    from reorder_tf.server.corrections import Corrections

    corrections = Corrections(Path("corrections"))
    for source, target in *APPROVED, ("Hello.", "خداحافظ."), *WAITING:
        corrections.suggest("en-fa", source, target)
    for number, wording in enumerate([*(target for _, target in APPROVED), None], 1):
        corrections.decide(number, wording)


def btg_orders(pairs, texts):
    """Saves a BTG with a tagger, and returns its orders of `texts`."""
    from reorder_tf.align import align
    from reorder_tf.preorder import train_preorderer
    from reorder_tf.text import tokenize

    sources, targets = ([tokenize(pair[side]) for pair in pairs] for side in (0, 1))
    tagged = [[(word, "DET" if word.lower() == "the" else "X") for word in words] for words in sources]
    preorderer = train_preorderer(sources, align(sources, targets), passes=1, treebank=tagged)
    preorderer.save("btg")
    return [preorderer.order(tokenize(text)) for text in texts]


def remove_machine_paths():
    for folder in *Path("work").glob("*/tensorboard"), *Path("work").glob("*/artifacts/push-*"):
        shutil.rmtree(folder)
    for summary in Path("work").glob("*/summary.json"):
        summary.write_text(summary.read_text("utf-8").replace(f"{Path.cwd()}/", ""), "utf-8")
    here = os.fsencode(Path.cwd())
    assert not [path for path in Path().rglob("*") if path.is_file() and here in path.read_bytes()]


def upgrade(output, earlier):
    shutil.unpack_archive(earlier / "files.tar.xz")
    command("run --config config.yaml --until train")
    workdir = Path("work/en-fa")
    added = [workdir / name for name in ("reorder-tf.json", "splits.npz", "summary.json", "trained")]
    pack(output / f"from-{earlier.name}.tar.xz", added)


def pack(path, names):
    # The highest preset looks back far enough to store the copies of a model once.
    with tarfile.open(path, "w:xz", preset=9) as archive:
        for name in names:
            archive.add(
                name, filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False)
            )


if __name__ == "__main__":
    folders = [Path(name).absolute() for name in sys.argv[1:]]
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        (upgrade if folders[1:] else make)(*folders)
