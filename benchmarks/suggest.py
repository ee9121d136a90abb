"""Whether the sentences that `suggest` chooses teach more than random ones of the same lengths.

Each seed draws a start from the corpus, and the rest is the pool. A network is trained on the start with each
choice, by the same settings, and translates dev and test greedily. A rerun trains nothing.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import mean

from pipelines import run_pipeline
from pipelines.api import Run
from pipelines.artifacts import Corpus
from reorder_tf.formats.lines import read_lines
from reorder_tf.graph.additions import TextPair
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.selection.pool import Pool
from reorder_tf.selection.ranking import best_first

_ARMS = ("suggest", "random", "start")
_DEV_CHECK = 50  # Training keeps its last weights unless they are far worse, which a few sentences show.
# The reordered reading gains nothing on so few pairs, and takes time.
_QUICK = {"model.variant": "baseline", "preorder.folds": 1, "preorder.passes": 1}


def read_pairs(stem: Path, languages: Sequence[str]) -> list[TextPair]:
    sources, targets = (read_lines(Path(f"{stem}.{language}")) for language in languages)
    return list(zip(sources, targets, strict=True))


def run_on(pairs: Sequence[TextPair], name: str, seed: int, until: str, given: argparse.Namespace) -> Run:
    home = given.workdir / f"{name}-{seed}"
    home.mkdir(parents=True, exist_ok=True)
    settings = {"workdir": home / "work", "seed": seed, "data.pretokenized": given.pretokenized}
    settings["filter"] = False  # Each arm trains on just the pairs that it chose.
    dev = read_pairs(given.dev, given.languages)[: 2 * _DEV_CHECK]
    # With dev and test files of its own, a run holds none of `pairs` out.
    for split, part in {"": pairs, "dev_": dev[:_DEV_CHECK], "test_": dev[_DEV_CHECK:]}.items():
        for side, language, lines in zip(
            ("source", "target"), given.languages, zip(*part, strict=True), strict=True
        ):
            settings[f"data.{split}{side}"] = path = home / f"{split}text.{language}"
            path.write_text("\n".join([*lines, ""]), encoding="utf-8")
    return run_pipeline(settings | _QUICK | {"train.epochs": given.epochs}, config=given.config, until=until)


def suggested(start: Run, pool: Sequence[TextPair], count: int) -> list[TextPair]:
    """By what an export of `start` would know. The choice sees no translation."""
    corpus, targets = Corpus(start.artifacts["corpus"][-1], ""), dict(pool)
    candidates = Pool((source for source, _ in pool), corpus.seen(corpus.remembered()))
    return [(source, targets[source]) for source in islice(best_first(candidates), count)]


def of_the_same_lengths(chosen: Sequence[TextPair], pool: Sequence[TextPair], seed: int) -> list[TextPair]:
    """A random source of as many words for each chosen one, with no repeats."""
    by_length, draw = defaultdict(list), random.Random(seed)
    for pair in dict(pool).items():
        by_length[len(pair[0].split())].append(pair)
    wanted = Counter(len(source.split()) for source, _ in chosen)
    return [pair for length, count in wanted.items() for pair in draw.sample(by_length[length], count)]


def scores_of(run: Run, given: argparse.Namespace) -> dict[str, float]:
    from reorder_tf.serving.trained import TrainedModel
    from reorder_tf.training import DevScores

    model = TrainedModel.load(run.artifacts["train"][0])
    check = DevScores(model.codec, model.preorderer, [], [], "none" if given.pretokenized else "auto")
    check.set_model(model.network)
    scores: dict[str, float] = {}
    for split in ("dev", "test"):
        check.sources, check.references = zip(
            *read_pairs(getattr(given, split), given.languages), strict=True
        )
        scores |= {f"{split} {name}": value for name, value in check.quick_scores().items()}
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "test"):
        parser.add_argument(name, type=Path, help="two files, without the languages that they end in")
    parser.add_argument("--languages", nargs=2, required=True, metavar=("SOURCE", "TARGET"))
    parser.add_argument("--pretokenized", action="store_true")
    parser.add_argument("--start", type=int, default=2000)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--arms", nargs="+", choices=_ARMS, default=_ARMS)
    parser.add_argument("--config", type=Path, default=Path(__file__).with_name("small.yaml"))
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--workdir", type=Path, default=Path("work/suggest"))
    given = parser.parse_args()
    start_tensorflow()
    corpus, rows = read_pairs(given.train, given.languages), defaultdict(list)
    for seed in given.seeds:
        shuffled = random.Random(seed).sample(corpus, len(corpus))
        start = shuffled[: given.start]
        known = dict(start)
        pool = [pair for pair in shuffled if pair[0] not in known]
        chosen = suggested(run_on(start, "start", seed, "corpus", given), pool, given.count)
        added = {"suggest": chosen, "random": of_the_same_lengths(chosen, pool, seed), "start": []}
        for arm in given.arms:
            words = {
                f"{side} words": sum(len(pair[number].split()) for pair in added[arm])
                for number, side in enumerate(("source", "target"))
            }
            rows[arm].append(words | scores_of(run_on(start + added[arm], arm, seed, "train", given), given))
            report(f"{arm}, seed {seed}", rows[arm][-1:])
    for arm, seeds in rows.items():
        report(f"{arm}, mean", seeds)


def report(label: str, rows: Sequence[dict[str, float]]) -> None:
    figures = (f"{name} {mean(row[name] for row in rows):.1f}" for name in rows[0])
    print(f"{label}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
