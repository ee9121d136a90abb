"""What the memory and the glossary return, and what they cost. WORKDIR holds a finished run."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pipelines.store.finished_run import FinishedRun
from reorder_tf import Translator
from reorder_tf.graph.additions import Additions, TextPair
from reorder_tf.serving.export import write_export
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.settings import DecodeSettings
from reorder_tf.text import tokenize

_CORRECTIONS, _TERMS, _LARGE, _ROUNDS = 500, 1000, 100_000, 5


def report_corrections(workdir: Path, scratch: Path) -> None:
    """Takes test pairs as corrections, and gives made-up translations to words and phrases of the corpus."""
    corpus, draw = FinishedRun(workdir).corpus, random.Random(0)
    corrections = dict(corpus.pairs("test")[:_CORRECTIONS])
    sentences = [tokenize(source.lower()) for source, _ in corpus.pairs("train")]
    phrases = {
        " ".join(words[at : at + size]) for words in sentences for at in range(len(words)) for size in (1, 2)
    }
    chosen = draw.sample(sorted(phrase for phrase in phrases if phrase.replace(" ", "").isalpha()), _TERMS)
    terms = {phrase: f"Term{number}X" for number, phrase in enumerate(chosen)}
    for name, pairs in (("memory", corrections), ("glossary", terms)):
        lines = (f"{source}\t{target}\n" for source, target in (("source", "target"), *pairs.items()))
        (scratch / f"{name}.tsv").write_text("".join(lines), encoding="utf-8")
    copy = scratch / "work"
    subprocess.run(["cp", "-r", workdir, copy], check=True)
    flags: list[str | Path] = [
        "--memory",
        scratch / "memory.tsv",
        "--glossary",
        scratch / "glossary.tsv",
        "--export-dir",
        scratch / "out",
    ]
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "pipelines", "export", copy, *flags], check=True, capture_output=True
    )
    print(
        f"{len(corrections)} corrections and {len(terms)} terms pushed in {time.perf_counter() - began:.0f} s"
    )
    translator = Translator.load(scratch / "out")
    report_recall("Corrections", translator, list(corrections.items()))

    sources = [
        source for source, _ in (*corpus.pairs("dev"), *corpus.pairs("train")) if source not in corrections
    ]
    found = [
        terms[phrase].lower() in output.lower()
        for source, output in zip(sources, translator.translate(sources), strict=True)
        for phrase in longest_first(tokenize(source.lower()), terms)
    ]
    print(f"Terms found in a source that are in its output: {sum(found):,} of {len(found):,}")


def longest_first(words: Sequence[str], terms: dict[str, str]) -> list[str]:
    free, found = [True] * len(words), []
    for size in (2, 1):
        for at in range(len(words) - size + 1):
            if all(free[at : at + size]) and (phrase := " ".join(words[at : at + size])) in terms:
                free[at : at + size] = [False] * size
                found.append(phrase)
    return found


def report_recall(name: str, translator: Translator, pairs: Sequence[TextPair]) -> None:
    translations = defaultdict(set)
    for source, target in pairs:
        translations[source].add(target)
    single = [source for source, targets in translations.items() if len(targets) == 1]
    right = sum(
        {output} == translations[source]
        for source, output in zip(single, translator.translate(single), strict=True)
    )
    print(f"{name} with one translation that come back: {right:,} of {len(single):,}")


def report_cost(workdir: Path, scratch: Path) -> None:
    run = FinishedRun(workdir)
    pairs, (sources, _) = run.corpus.pairs("train"), run.corpus.held_out("test")
    draw = random.Random(0)
    joined = ([draw.choice(pairs) for _ in range(2)] for _ in range(_LARGE - len(pairs)))
    large = [*pairs, *((f"{one[0]} {other[0]}", f"{one[1]} {other[1]}") for one, other in joined)]
    members = {"model": TrainedModel.load(run.models[0].path)}
    for name, remembered in (("none", []), ("large", large)):
        write_export(members, scratch / name, DecodeSettings(), additions=Additions(remembered))
    report_recall("Training sentences", Translator.load(scratch / "large"), pairs)
    loading, translating, translators = defaultdict(list), defaultdict(list), {}
    for name in ("none", "large") * 2:
        began = time.perf_counter()
        translators[name] = Translator.load(scratch / name)
        loading[name].append(time.perf_counter() - began)
    for name in ("none", "large") * _ROUNDS:
        began = time.perf_counter()
        for start in range(0, len(sources), 64):
            translators[name].translate(sources[start : start + 64])
        translating[name].append(time.perf_counter() - began)
    for name in translators:
        size = sum(path.stat().st_size for path in (scratch / name).rglob("*"))
        print(
            f"Memory {name}: {size / 1e6:.1f} MB, loads in {min(loading[name]):.2f} s,",
            f"{len(sources) / min(translating[name]):.0f} sentences/s",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path)
    workdir = parser.parse_args().workdir
    with tempfile.TemporaryDirectory() as scratch:
        report_corrections(workdir, Path(scratch))
        report_cost(workdir, Path(scratch))


if __name__ == "__main__":
    main()
