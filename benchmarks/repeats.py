"""How often a run's dev translations repeat themselves, with and without the search's costs for that."""

import argparse
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import regex

from pipelines.store.finished_run import FinishedRun
from reorder_tf.evaluation.scores import score
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.languages import AUTO


def repeats(texts: Sequence[str]) -> str:
    pairs = [list(pairwise(regex.findall(r"\w+", text.lower()))) for text in texts]
    doubled = sum(one == other for line in pairs for one, other in line)
    return f"{doubled} doubled words, {sum(len(line) - len(set(line)) for line in pairs)} repeated word pairs"


def report(name: str, run: FinishedRun, tokenize: str) -> None:
    import tensorflow as tf

    from reorder_tf.graph.translation import TranslationGraph
    from reorder_tf.serving.trained import TrainedModel
    from reorder_tf.serving.tuning import tune

    members, decoding = [TrainedModel.load(model.path) for model in run.models], run.config.decode
    graph = TranslationGraph(members[0].codec, members[0].preorderer, [member.network for member in members])
    penalty = tune(graph, run.corpus.pairs("dev"), decoding)
    sources, references = run.corpus.held_out("dev")
    found = graph.best(tf.constant(sources), decoding.beam, penalty)["translation"].numpy()
    texts = [text.decode() for text in found]
    scores = score(texts, references, tokenize, ("bleu", "chrf"))
    print(f"{name}: {repeats(texts)}, BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("--tokenize", default=AUTO)
    given = parser.parse_args()
    start_tensorflow()
    run = FinishedRun(given.workdir)
    print(f"references: {repeats(run.corpus.held_out('dev')[1])}")
    report("with costs", run, given.tokenize)
    with patch.multiple(
        "reorder_tf.decoding.repeats", _RUN_COST=0.0, _SAME_PLACE_COST=0.0, _STUTTER_COST=0.0
    ):
        report("without", run, given.tokenize)


if __name__ == "__main__":
    main()
