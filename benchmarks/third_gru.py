"""What the third GRU and its BTG cost in CPU time: a trained `baseline` against a trained `rl`, by turns."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.tensorflow_start import start_tensorflow

_BATCHES, _LINES, _TURNS = 15, 250, 4


def compare(name: str, jobs: list[Callable[[], object]]) -> None:
    """The first turn traces the graphs, and does not count."""
    seconds: list[list[float]] = [[], []]
    for _ in range(1 + _TURNS):
        for job, times in zip(jobs, seconds, strict=True):
            began = time.process_time()
            job()
            times.append(time.process_time() - began)
    ratios = sorted(rl / baseline for baseline, rl in list(zip(*seconds, strict=True))[1:])
    print(f"{name}: rl takes {median(ratios):.2f} times as long ({ratios[0]:.2f} to {ratios[-1]:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("baseline", "rl"):
        parser.add_argument(name, type=Path, help="a trained model: WORKDIR/trained/NAME/epochs-N")
    parser.add_argument("records", type=Path, help="their records: WORKDIR/artifacts/records-KEY")
    parser.add_argument("source", type=Path, help="sentences to translate")
    given = parser.parse_args()
    start_tensorflow()
    import tensorflow as tf

    from reorder_tf.graph.translation import TranslationGraph
    from reorder_tf.serving.trained import TrainedModel
    from reorder_tf.settings import TrainSettings
    from reorder_tf.training.input import Batch, read_records
    from reorder_tf.training.step import Rates, Stepper

    baseline, rl = map(TrainedModel.load, (given.baseline, given.rl))
    lines = list(read_lines(given.source))[:_LINES]
    graphs = [TranslationGraph(model.codec, model.preorderer, [model.network]) for model in (baseline, rl)]
    compare("Translating", [partial(graph.best, tf.constant(lines), 5, 0.6) for graph in graphs])

    batches = [Batch(*parts) for parts in read_records(given.records / "tfrecords").take(_BATCHES)]

    def steps(model: Path) -> Callable[[], object]:
        strategy = tf.distribute.get_strategy()
        step = Stepper(
            lambda: TrainedModel.load(model).network, TrainSettings(precision="float32"), strategy, 0.1
        )
        return lambda: [step(batch, Rates(1e-4, 0.3, 0.99)) for batch in batches]

    compare("Training", [steps(given.baseline), steps(given.rl)])


if __name__ == "__main__":
    main()
