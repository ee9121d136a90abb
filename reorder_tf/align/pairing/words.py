"""Signs in the words that sentences translate each other: cognates, headwords and learnt subwords."""

import io
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import regex
import sentencepiece

from reorder_tf.align.pairing.lattice import LONGEST, SHAPES, Band, Beads
from reorder_tf.lexicon.stems import STEM_LETTERS, stem_of
from reorder_tf.lexicon.word_table import IdPair, ModelOne
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.scripts import UNSPACED, is_unspaced

_BLOCK = 16  # Rows that are scored at once.

_COGNATE = regex.compile(rf"\p{{Latin}}{{3,}}|\pL{{{STEM_LETTERS},}}")
_NUMBER_OR_SIGN = regex.compile(r'\d+|[?!:(%"]')
_SIGNS = str.maketrans("؟٪“”„«»「」", '?%"""""""')
_MARKS = regex.compile(r"\p{M}")
_USUALLY_KEPT, _PRIOR_USES, _MOST_KEPT = 0.6, 3, 0.95

_LONGEST_KEY = 12  # Characters of a dictionary's phrase that are looked for.
_NO_LETTERS = regex.compile(r"[^\pL\pM]+")
_WORD_START = regex.compile(rf"(?<= )\S|[{UNSPACED}]")

_CHARACTERS_A_MERGE, _MOST_MERGES = 60, 2500
_SAMPLE = 10_000  # Sentences that the subwords are learnt from.
_MOST_LINKS = 3_000_000  # Source subwords times target subwords, over all beads. It bounds the memory.
_TRUSTS = np.linspace(0, 0.9, 10).tolist()
_FOLDS, _FOLD_RUN = 4, 64  # The folds take turns, in runs of sentences so long that few topics are in two.

# For the sentences from `start` to `stop`, and some tokens of the other side, [sentences, tokens]: how many
# times likelier than by chance the sentence makes the token.
Lift = Callable[[int, int, np.ndarray], np.ndarray]


class Bags:
    """The distinct tokens of each sentence, which are numbers below `vocabulary`."""

    def __init__(self, sentences: Iterable[Iterable[int]], vocabulary: int) -> None:
        bags = [sorted(set(tokens)) for tokens in sentences]
        self.tokens = np.array([token for bag in bags for token in bag], np.int32)
        self.sizes = np.array(list(map(len, bags)))
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)])
        self.counts = np.bincount(self.tokens, minlength=vocabulary)

    def between(self, start: int, stop: int) -> np.ndarray:
        """The tokens of these sentences."""
        return self.tokens[self.starts[start] : self.starts[stop]]

    def matrix(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The distinct tokens of these sentences, and [sentences, those tokens], 1 where one holds one."""
        tokens, columns = np.unique(self.between(start, stop), return_inverse=True)
        held = np.zeros((stop - start, len(tokens)), np.float32)
        held[np.repeat(np.arange(stop - start), self.sizes[start:stop]), columns] = 1
        return tokens, held


def token_scores(band: Band, sides: list[Bags], lifts: list[Lift]) -> np.ndarray:
    """[shapes, cells]: the log lift of a bead's tokens, as a mean of the two directions."""
    source, target = sides
    scores = _one_way(band, SHAPES, source, target, lifts[0])
    turned = _one_way(band.transposed, SHAPES[:, ::-1], target, source, lifts[1])
    return (scores + turned[:, band.transposed.index(band.j, band.i)]) / 2


def _one_way(band: Band, shapes: np.ndarray, given: Bags, predicted: Bags, lift: Lift) -> np.ndarray:
    scores = np.zeros((len(shapes), len(band.i)), np.float32)
    down, across = shapes.T[:, :, None]
    for top in range(1, len(band.low), _BLOCK):
        bottom = min(top + _BLOCK, len(band.low))
        start, stop = band.first + max(top - LONGEST, 0), band.first + bottom - 1
        left, right = max(band.low[top] - LONGEST, 0), band.high[bottom - 1] - 1
        tokens, columns = np.unique(predicted.between(left, right), return_inverse=True)

        # [count, end, sentences]: several sentences predict as their mean does, weighted by size.
        ends = np.arange(top, bottom) + band.first - start
        sentences = np.arange(stop - start)
        counts = np.arange(1, LONGEST + 1)[:, None, None]
        shares = (sentences < ends[:, None]) & (sentences >= ends[:, None] - counts)
        shares = shares * (given.sizes[start:stop] + 1)
        shares = (shares / shares.sum(2, keepdims=True)).astype(np.float32)

        logs = np.log(shares @ lift(start, stop, tokens))
        sums = np.zeros((*logs.shape[:2], len(columns) + 1), np.float32)
        np.cumsum(logs.take(columns, 2), 2, out=sums[..., 1:])
        sums = sums[..., predicted.starts[left : right + 1] - predicted.starts[left]]

        cells = slice(band.starts[top], band.starts[bottom])
        i, j = band.i[cells] - band.first - top, band.j[cells] - left
        scores[:, cells] = sums[down - 1, i, j] - sums[down - 1, i, np.maximum(j - across, 0)]
    return scores


class Cognates:
    """Tokens that both sides have, and how often a translation keeps each. `tokens` are by sentence."""

    def __init__(self, tokens: Sequence[Sequence[set[str]]]) -> None:
        shared = sorted(set.intersection(*(set().union(*side) for side in tokens)))
        ids = {token: number for number, token in enumerate(shared)}
        self._sides = [
            Bags(([ids[token] for token in bag if token in ids] for bag in side), len(ids)) for side in tokens
        ]
        counts = np.stack([side.counts for side in self._sides])
        self._chance = counts / np.array(list(map(len, tokens)))[:, None]
        # [side, token]: the share of its uses that come from the other side.
        self._kept = self._prior = _USUALLY_KEPT * counts.min(0) / counts

    def learn(self, beads: Beads) -> None:
        """Tells names from words that look alike by accident."""
        uses, both = np.zeros(self._prior.shape), np.zeros(self._prior.shape[1])
        for start, end in zip(beads.starts, beads.ends, strict=True):
            source, target = map(Bags.between, self._sides, start, end)
            uses[0, source] += 1
            uses[1, target] += 1
            both[list({*source.tolist()} & {*target.tolist()})] += 1
        self._kept = np.minimum((both + _PRIOR_USES * self._prior) / (uses + _PRIOR_USES), _MOST_KEPT)

    def scores(self, band: Band) -> np.ndarray:
        """[shapes, cells]"""
        return token_scores(band, self._sides, [partial(self._lift, side) for side in (0, 1)])

    def _lift(self, side: int, start: int, stop: int, tokens: np.ndarray) -> np.ndarray:
        given, held = self._sides[side].matrix(start, stop)
        kept, chance = self._kept[1 - side, tokens], self._chance[side, tokens]
        return (1 - kept + (held @ (given[:, None] == tokens)) * kept / chance).astype(np.float32)


def tokens_of(sentence: str) -> set[str]:
    """The stems, numbers and signs of a normalised sentence, which another language may write alike."""
    plain = _MARKS.sub("", unicodedata.normalize("NFD", sentence)).translate(_SIGNS)
    return {*map(stem_of, _COGNATE.findall(plain)), *_NUMBER_OR_SIGN.findall(plain)}


def headwords_in(sides: Sequence[Sequence[str]], entries: Iterable[Sequence[str]]) -> list[list[set[str]]]:
    """For each sentence of each side, the headwords that it holds or translates. All text is normalised."""
    headwords: list[dict[str, set[str]]] = [defaultdict(set), defaultdict(set)]
    for source, target in (map(_key, entry) for entry in entries):
        headwords[0][source].add(source)
        headwords[1][target].add(source)
    return [[_found(text, keys) for text in side] for side, keys in zip(sides, headwords, strict=True)]


def _key(phrase: str) -> str:
    """What to look for in a sentence: the phrase, cut after its last stem. A short word stays whole."""
    before, space, last = _NO_LETTERS.sub(" ", phrase).strip().rpartition(" ")
    is_whole = len(last) < STEM_LETTERS and not is_unspaced(last)
    return (before + space + stem_of(last) + " " * is_whole)[:_LONGEST_KEY]


def _found(sentence: str, headwords: Mapping[str, set[str]]) -> set[str]:
    text = _NO_LETTERS.sub(" ", f" {sentence} ")
    starts = [word.start() for word in _WORD_START.finditer(text)]
    keys = {text[start : start + size] for start in starts for size in range(1, _LONGEST_KEY + 1)}
    return set().union(*(headwords[key] for key in keys if key in headwords))


class SubwordTable:
    """Which subwords translate each other, learnt from the beads of an earlier pass as in Moore (2002).

    Most words of a short text occur once, but their subwords recur. `sides` are normalised sentences.
    """

    def __init__(self, sides: Sequence[Sequence[str]], most_links: int = _MOST_LINKS) -> None:
        self._sides, self._most_links = list(map(_subwords, sides)), most_links
        self._lifts: list[Lift] = []

    def learn(self, beads: Beads) -> None:
        """Learns a new table from these beads alone."""
        source, target = self._sides
        pairs = [
            (source.between(top, bottom), target.between(left, right))
            for top, left, bottom, right in np.hstack([beads.starts, beads.ends])
        ]
        links = sum(len(sources) * len(targets) for sources, targets in pairs)
        chosen = spread_sample(
            range(len(pairs)), len(pairs), len(pairs) * self._most_links // max(links, self._most_links)
        )
        self._lifts = []  # To free the tables first.
        if chosen:
            self._lifts = [
                _FoldedTable(source, target, {beads.starts[n, 0]: pairs[n] for n in chosen}).lift,
                _FoldedTable(target, source, {beads.starts[n, 1]: pairs[n][::-1] for n in chosen}).lift,
            ]

    def scores(self, band: Band) -> np.ndarray | float:
        """[shapes, cells]"""
        return token_scores(band, self._sides, self._lifts) if self._lifts else 0.0


class _FoldedTable:
    """A wrong pair would confirm itself, so each fold of the text is judged by what the other folds teach."""

    def __init__(self, given: Bags, predicted: Bags, pairs: dict[int, IdPair]) -> None:
        """`pairs` are by the place of their first `given` sentence."""
        self._given = given
        sentences = len(given.sizes)
        self._folds = np.arange(sentences) // min(_FOLD_RUN, sentences // _FOLDS + 1) % _FOLDS
        self._tables = [
            _lifts([pair for place, pair in pairs.items() if self._folds[place] != fold], given, predicted)
            for fold in range(_FOLDS)
        ]
        # The table is trusted as far as it foretells pairs that it has not seen: in a short text, hardly.
        lifts = np.concatenate([self._mean_lift(place, *pair) for place, pair in pairs.items()])
        self._trust = max(_TRUSTS, key=lambda trust: np.log(1 - trust + trust * lifts).sum())

    def lift(self, start: int, stop: int, tokens: np.ndarray) -> np.ndarray:
        """See `Lift`."""
        means = [self._mean_lift(n, self._given.between(n, n + 1), tokens) for n in range(start, stop)]
        return 1 - self._trust + self._trust * np.stack(means)

    def _mean_lift(self, place: int, given: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return self._tables[self._folds[place]][given].take(predicted, 1).mean(0, np.float32)


def _lifts(pairs: Sequence[IdPair], given: Bags, predicted: Bags) -> np.ndarray:
    """[given tokens, predicted tokens], in half precision, since eight such tables are kept."""
    if not pairs:
        return np.ones((len(given.counts), len(predicted.counts)), np.float16)
    lifts = ModelOne(pairs).lifts(given.counts, predicted.counts)
    return lifts.clip(max=np.finfo(np.float16).max).astype(np.float16)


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
