"""IBM Model 1, learnt from the beads of an earlier pass, as in Moore (2002).

It links subwords. Most words of a short text occur once, but their stems recur, and no spaces are needed.
"""

import io
from collections.abc import Sequence

import numpy as np
import sentencepiece

from reorder_tf.align.pairing.bags import Bags, Lift, token_scores
from reorder_tf.align.pairing.lattice import Band, Beads
from reorder_tf.runtime.sampling import spread_sample

_CHARACTERS_A_MERGE, _MOST_MERGES = 60, 2500
_SAMPLE = 10_000  # Sentences that the subwords are learnt from.
_MOST_LINKS = 8_000_000
_ITERATIONS = 4
_TRUSTS = np.linspace(0, 0.9, 10).tolist()
# The folds take turns, in runs of sentences so long that few topics are in two.
_FOLDS, _FOLD_RUN = 4, 64
_SMOOTHING = 1.5  # A token's counts are mixed with as many that say nothing.
_UNEXPLAINED = 0.3  # The share of a translation's tokens that come by chance.

Pair = tuple[np.ndarray, np.ndarray]  # Any tokens, and those that translate them.


class WordTable:
    """`sides` are normalised sentences."""

    def __init__(self, sides: Sequence[Sequence[str]]) -> None:
        self._sides = list(map(_subwords, sides))
        self._lifts: list[Lift] = []

    def learn(self, beads: Beads) -> None:
        """Forgets what it knew."""
        source, target = self._sides
        pairs = [
            (source.between(top, bottom), target.between(left, right))
            for top, left, bottom, right in np.hstack([beads.starts, beads.ends])
        ]
        links = sum(len(own) * len(other) for own, other in pairs)
        chosen = spread_sample(
            range(len(pairs)), len(pairs), len(pairs) * _MOST_LINKS // max(links, _MOST_LINKS)
        )
        self._lifts = []  # To free the tables first.
        if chosen:
            self._lifts = [
                _Direction(source, target, {beads.starts[n, 0]: pairs[n] for n in chosen}).lift,
                _Direction(target, source, {beads.starts[n, 1]: pairs[n][::-1] for n in chosen}).lift,
            ]

    def scores(self, band: Band) -> np.ndarray | float:
        """[shapes, cells]"""
        return token_scores(band, self._sides, self._lifts) if self._lifts else 0.0


class _Direction:
    """A wrong pair would confirm itself, so each fold of the text is judged by what the other folds teach."""

    def __init__(self, given: Bags, predicted: Bags, pairs: dict[int, Pair]) -> None:
        """`pairs` are by the place of their first `given` sentence."""
        self._given = given
        sentences = len(given.sizes)
        self._folds = np.arange(sentences) // min(_FOLD_RUN, sentences // _FOLDS + 1) % _FOLDS
        self._tables = [
            _model_one(
                [pair for place, pair in pairs.items() if self._folds[place] != fold], given, predicted
            )
            for fold in range(_FOLDS)
        ]
        # Trusted as far as it foretells pairs that it has not seen, which in a short text is hardly.
        lifts = np.concatenate(
            [self._tables[self._folds[place]][np.ix_(*pair)].mean(0) for place, pair in pairs.items()]
        )
        self._trust = max(_TRUSTS, key=lambda trust: np.log(1 - trust + trust * lifts).sum())

    def lift(self, start: int, stop: int, tokens: np.ndarray) -> np.ndarray:
        means = [
            self._tables[self._folds[place]][self._given.between(place, place + 1)].mean(0)
            for place in range(start, stop)
        ]
        return 1 - self._trust + self._trust * np.stack(means)[:, tokens]


def _model_one(pairs: Sequence[Pair], given: Bags, predicted: Bags) -> np.ndarray:
    """[given tokens, predicted tokens]: the lift."""
    shape = len(given.counts), len(predicted.counts)
    if not pairs:
        return np.ones(shape, np.float32)
    chance = ((predicted.counts + 1) / (predicted.counts + 1).sum()).astype(np.float32)
    # Every link that a pair allows, as a place in the table. Those of one predicted token are together.
    links = np.concatenate([(target[:, None] + source * shape[1]).ravel() for source, target in pairs])
    choices = np.repeat([len(source) for source, _ in pairs], [len(target) for _, target in pairs])
    firsts = np.cumsum(choices) - choices
    by_chance = chance[links[firsts] % shape[1]] * choices * _UNEXPLAINED / (1 - _UNEXPLAINED)

    table = np.tile(chance, (shape[0], 1))
    for _ in range(_ITERATIONS):
        shares = table.take(links)
        shares /= np.repeat((np.add.reduceat(shares, firsts) + by_chance).astype(np.float32), choices)
        table[:] = _SMOOTHING * chance
        np.add.at(table.ravel(), links, shares)
        table /= table.sum(1, keepdims=True)
    # Against what an average sentence predicts, so that a token which these pairs lack says nothing.
    table /= (given.counts / given.counts.sum()).astype(np.float32) @ table
    return table


def _subwords(sentences: Sequence[str]) -> Bags:
    """The longer the text, the larger its subwords. No sentence is left without one."""
    sample = spread_sample(sentences, len(sentences), _SAMPLE)
    text, model = "".join(sample), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a", *sample]),
        model_writer=model,
        model_type="bpe",
        vocab_size=len(set(text)) + 5 + min(len(text) // _CHARACTERS_A_MERGE, _MOST_MERGES),
        hard_vocab_limit=False,
        normalization_rule_name="identity",
        num_threads=1,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return Bags((ids or [0] for ids in pieces.encode(list(sentences), num_threads=1)), len(pieces))
