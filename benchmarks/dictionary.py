"""What a dictionary gains. It is made from the links of pairs that training does not get.

SOURCE and TARGET hold a tokenised corpus. Its first pairs are trained on, its last are the test set, and
those between give the dictionary, but for any that shares a side with a dev or test pair.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pipelines import running
from pipelines.config.reading import read_config
from pipelines.reports.summary import Summary
from reorder_tf.align import align
from reorder_tf.align.links import Links
from reorder_tf.formats.lines import read_lines
from reorder_tf.graph.additions import TextPair

_LONGEST_SENSE, _MOST_SENSES, _LEAST_SHARE = 3, 3, 0.2


def linked_words(source: Sequence[str], target: Sequence[str], links: Links) -> Iterator[TextPair]:
    """Each source word with the run of target words that is linked to it alone."""
    for at, word in enumerate(source):
        linked = [j for i, j in links if i == at]
        run = range(min(linked, default=0), max(linked, default=-1) + 1)
        sense = [target[j] for j in run]
        is_alone = all(i == at for i, j in links if j in run)
        if 0 < len(run) <= _LONGEST_SENSE and is_alone and all(map(str.isalpha, (word, *sense))):
            yield word, " ".join(sense)


def dictionary_of(pairs: Sequence[TextPair]) -> list[TextPair]:
    """A word's commonest sense comes first. Nobody has looked at them, so many are wrong."""
    sources, targets = ([text.split() for text in side] for side in zip(*pairs, strict=True))
    senses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for linked in map(linked_words, sources, targets, align(sources, targets)):
        for word, sense in linked:
            senses[word][sense] += 1
    return [
        (word, sense)
        for word, counts in sorted(senses.items())
        for rank, (sense, count) in enumerate(counts.most_common(_MOST_SENSES))
        if not rank or count >= _LEAST_SHARE * counts.total()
    ]


def read_pairs(source: Path, target: Path) -> list[TextPair]:
    return list(zip(read_lines(source), read_lines(target), strict=True))


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def prepare(given: argparse.Namespace) -> tuple[dict[str, object], Path]:
    """Writes the splits and the dictionary. Returns a run's flags, and the dictionary's file."""
    corpus, dev = read_pairs(given.source, given.target), read_pairs(given.dev_source, given.dev_target)
    splits = {"": corpus[: given.pairs], "dev_": dev, "test_": corpus[-given.test :]}
    given.workdir.mkdir(parents=True, exist_ok=True)
    flags: dict[str, object] = {"data.pretokenized": True}
    for prefix, pairs in splits.items():
        for side, name in enumerate(("source", "target")):
            path = given.workdir / f"{prefix}{name}{getattr(given, name).suffix}"
            flags[f"data.{prefix}{name}"] = write_lines(path, (pair[side] for pair in pairs))
    if not (dictionary := given.workdir / "dictionary.tsv").exists():
        held_out = {text for pair in (*dev, *splits["test_"]) for text in pair}
        spare = list(filter(held_out.isdisjoint, corpus[given.pairs : -given.test]))
        write_lines(dictionary, map("\t".join, [("source", "target"), *dictionary_of(spare)]))
    return flags, dictionary


def report(row: str, summary: Summary) -> None:
    """The scores are without the memory."""
    scores = summary["network_scores"].items()
    listed = (f"{split} BLEU {figures['bleu']:.1f}, chrF {figures['chrf']:.1f}" for split, figures in scores)
    print(f"{row}: {'; '.join(listed)}; {summary['models'][0]['history'][-1]['step']} steps", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "target", "dev_source", "dev_target", "workdir"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pairs", type=int, default=5000, help="to train on")
    parser.add_argument("--test", type=int, default=2000, help="pairs")
    parser.add_argument("--config", type=Path, metavar="FILE.yaml")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args()
    flags, dictionary = prepare(given)
    flags |= {"workdir": given.workdir / "work", "export_dir": given.workdir / "served"}
    plain = read_config(given.config, flags | {"dictionary": ()}, given.set)
    taught = read_config(given.config, flags | {"dictionary": dictionary}, given.set)
    report("no dictionary", running.run(plain, "evaluate"))
    report("export --dictionary", running.export(taught, [], is_forced=True, encoding="utf-8"))
    report("run --dictionary", running.run(taught, "evaluate"))


if __name__ == "__main__":
    main()
