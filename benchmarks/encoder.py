"""What a pretrained encoder's words give a trained model, and how unseen words fare.

An unseen word counts as right if a word written from it is in the reference, and is not among the commonest.
It also takes a work directory with no encoder, to compare with.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import regex

from pipelines.artifacts import Corpus
from pipelines.components.lexicon import LearnLexicon
from pipelines.store.finished_run import FinishedRun
from reorder_tf.align.links import parse_links
from reorder_tf.evaluation.scores import score
from reorder_tf.runtime.tensorflow_start import start_tensorflow

Answer = dict[str, str]
_COMMONEST, _REQUEST = 100, 64


def words_of(text: str) -> list[str]:
    return regex.findall(r"\p{L}[\p{L}\p{M}\u200c]*", text.lower())


def unseen_words(corpus: Corpus, answers: Sequence[Answer], references: Sequence[str]) -> list[bool]:
    """For each use of a source word that training lacks, whether it is right."""
    sources, targets = (Counter(words_of(" ".join(side))) for side in corpus.held_out("train"))
    commonest, right = dict(targets.most_common(_COMMONEST)), []
    for answer, reference in zip(answers, references, strict=True):
        wanted, written = set(words_of(reference)) - commonest.keys(), answer["translation"].split()
        links = parse_links(answer["links"], "an answer")[0]
        for at, word in enumerate(answer["words"].lower().split(" ")):
            if words_of(word) == [word] and word not in sources:
                rendering = " ".join(written[to] for source, to in links if source == at)
                right.append(not wanted.isdisjoint(words_of(rendering)))
    return right


def translated(run: FinishedRun, sources: Sequence[str], with_words: bool, penalty: float) -> list[Answer]:
    """By the graph that an export would hold, with or without the encoder's words."""
    import tensorflow as tf

    from reorder_tf.graph.additions import Additions
    from reorder_tf.graph.translation import TranslationGraph
    from reorder_tf.serving.privacy import without_private_words
    from reorder_tf.serving.trained import TrainedModel

    model, corpus = TrainedModel.load(run.models[0].path), run.corpus
    additions = Additions(
        list(corpus.remembered()),
        corpus=[(row.source, row.target) for row in corpus.sentences()],
        lexicon=LearnLexicon(corpus, run.config.languages, ()).learn(),
    )
    no_words = patch("reorder_tf.graph.encoder.pretrained.NearestWords", lambda _: None)
    with nullcontext() if with_words else no_words:
        codec = without_private_words(model.codec, model.preorderer)
        graph = TranslationGraph(codec, model.preorderer, [model.network], additions)
    answers, names = [], ("translation", "words", "links")
    for start in range(0, len(sources), _REQUEST):
        found = graph.best(tf.constant(sources[start : start + _REQUEST]), run.config.decode.beam, penalty)
        rows = zip(*(map(bytes.decode, found[name].numpy()) for name in names), strict=True)
        answers += [dict(zip(names, row, strict=True)) for row in rows]
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--without-words", action="store_true")
    parser.add_argument(
        "--length-penalty", type=float, default=0.6, help="the export's, from its description"
    )
    parser.add_argument("--answers", type=Path, help="score these JSON lines, and translate nothing")
    given = parser.parse_args()
    run = FinishedRun(given.workdir)
    sources, references = run.corpus.held_out(given.split)
    if given.answers:
        answers = list(map(json.loads, given.answers.read_bytes().splitlines()))
    else:
        start_tensorflow()
        answers = translated(run, sources, not given.without_words, given.length_penalty)
    scores = score([answer["translation"] for answer in answers], references, "13a", ("bleu", "chrf"))
    right = unseen_words(run.corpus, answers, references)
    print(f"BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f}, in {time.process_time():.0f} s of CPU")
    print(f"Unseen words that get the reference's: {sum(right)} of {len(right)}")


if __name__ == "__main__":
    main()
