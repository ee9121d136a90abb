"""What a glossary of the test references' own stems gains. WORKDIR holds a finished run.

The references choose the terms, so this shows how well terms are taken and inflected, and is no test score.
A term is a word that training showed seldom, with the stem of the one word that the references give it.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from pathlib import Path

import tensorflow as tf

from pipelines.components.lexicon import lexicon_of
from pipelines.store.finished_run import FinishedRun
from reorder_tf.align import align
from reorder_tf.evaluation.scores import score
from reorder_tf.graph.additions import Additions
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.text import tokenize

_MOST_USES, _SHORTEST, _LONGEST_ENDING = 10, 4, 2
_BEAM, _LENGTH_PENALTY = 5, 0.9


def stem_of(word: str, known: Container[str]) -> str:
    """The shortest `known` word that it is with an ending. This owes nothing to the product's own stems."""
    sizes = range(max(len(word) - _LONGEST_ENDING, _SHORTEST), len(word))
    return next((word[:size] for size in sizes if word[:size].lower() in known), word)


def linked_terms(
    train: Sequence[tuple[str, str]], test: Sequence[tuple[str, str]]
) -> list[list[tuple[str, str, str]]]:
    """For each test pair: source word, stem and the reference's word."""
    sources, targets = (list(map(tokenize, side)) for side in zip(*train, *test, strict=True))
    uses = Counter(word.lower() for words in sources[: len(train)] for word in words)
    known = {word.lower() for words in targets for word in words}
    rows = list(zip(sources, targets, align(sources, targets), strict=True))[len(train) :]
    found = []
    for source, target, links in rows:
        ends = Counter(i for i, _ in links), Counter(j for _, j in links)
        pairs = [(source[i].lower(), target[j]) for i, j in links if ends[0][i] == ends[1][j] == 1]
        found.append(
            [
                (word, stem_of(written, known), written)
                for word, written in pairs
                if uses[word] <= _MOST_USES
                and all(side.isalpha() and len(side) >= _SHORTEST for side in (word, written))
            ]
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print so many sentences that need an ending")
    given = parser.parse_args()
    run = FinishedRun(given.workdir)
    test, model = run.corpus.pairs("test"), TrainedModel.load(run.models[0].path)
    terms, stems = linked_terms(run.corpus.pairs("train"), test), defaultdict(set)
    for word, stem, _ in (term for of_row in terms for term in of_row):
        stems[word].add(stem)
    glossary = {word: stem for word, (stem, *others) in stems.items() if not others}
    terms = [[term for term in of_row if term[0] in glossary] for of_row in terms]
    corpus = [(row.source, row.target) for row in run.corpus.sentences()]
    additions = Additions(glossary=list(glossary.items()), corpus=corpus, lexicon=lexicon_of(given.workdir))
    graph = TranslationGraph(model.codec, model.preorderer, [model.network], additions)

    rows = [at for at, of_row in enumerate(terms) if of_row]
    inflected = [at for at in rows if any(stem != written for _, stem, written in terms[at])]
    print(f"{len(glossary)} terms, in {len(rows)} sentences, of which {len(inflected)} need an ending")
    for name, alone in (("Without", True), ("With", False)):
        answers = graph.best(tf.constant([test[at][0] for at in rows]), _BEAM, _LENGTH_PENALTY, alone)
        outputs = dict(zip(rows, (text.decode() for text in answers["translation"].numpy()), strict=True))
        for kind, chosen in (("all", rows), ("needing an ending", inflected)):
            scores = score(
                [outputs[at] for at in chosen], [test[at][1] for at in chosen], "13a", ("bleu", "chrf")
            )
            print(f"{name} it, {kind}: BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f}")
        right = [word in tokenize(outputs[at]) for at in rows for _, stem, word in terms[at] if stem != word]
        print(f"{name} it, terms with the reference's ending: {sum(right)} of {len(right)}")
    for at in inflected[: given.show]:
        print(*test[at], outputs[at], [stem for _, stem, _ in terms[at]], sep="\n    ")


if __name__ == "__main__":
    main()
