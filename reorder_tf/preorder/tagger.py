"""A part-of-speech tagger, and the CoNLL-U treebanks that it learns from.

It looks only at a window of words, never at other tags, so the graph can tag all words at once.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_line
from numba import njit

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines
from reorder_tf.text.rules import Rewrites, Splitter, TextRules, bare, rewriter

TaggedSentence = Sequence[tuple[str, str]]  # (word, tag)

# A view is one aspect of a word, made by rewriting its normalised token. `shape` rewrites it as written.
VIEWS: dict[str, Rewrites] = {
    "token": (),
    **{f"first{n}": ((rf"^(.{{{n}}}).+$", r"\1"),) for n in (1, 2, 3, 4)},
    **{f"last{n}": ((rf"^.+(.{{{n}}})$", r"\1"),) for n in (1, 2, 3, 4)},
    "stem": ((r"^(...+).$", r"\1"),),
    "shape": (
        (r"\p{Lu}+", "A"),
        ("[\\p{Ll}\\p{Lo}\\p{M}]+", "a"),
        (r"\p{Nd}+", "0"),
        ("[\u00a0\u200c]", "_"),
    ),
}
# A feature joins views of words at offsets from the one being tagged.
WINDOWS: list[list[tuple[str, int]]] = [
    *([(view, 0)] for view in VIEWS),
    *([(view, side)] for view in ("token", "last1", "last2", "last3", "shape") for side in (-1, 1)),
    *([("token", side)] for side in (-2, 2)),
    *([(view, 0), (view, side)] for view in ("token", "shape", "last2") for side in (-1, 1)),
    *([("shape", 0), ("token", side)] for side in (-1, 1)),
    [("shape", -1), ("shape", 0), ("shape", 1)],
]
JOINER = " "  # No view holds a space, and the empty view is the sentence's edge.
_PASSES, _RATE, _DROPOUT, _SCALE = 20, 0.15, 0.4, 1000

_FIELDS = DEFAULT_FIELDS[: DEFAULT_FIELDS.index("upos") + 1]


class Tagger:
    """Row n + 1 of `weights` scores each tag for `features[n]`. Row 0, for unknown features, is zero."""

    def __init__(
        self,
        rules: TextRules,
        tags: Sequence[str],
        features: Sequence[str],
        weights: np.ndarray,
        views: dict[str, Rewrites] = VIEWS,
        windows: Sequence[Sequence[tuple[str, int]]] = WINDOWS,
    ) -> None:
        if not tags or weights.shape != (len(features) + 1, len(tags)):
            raise ValueError("the tagger's features and weights do not match")
        self.tags, self.features, self.weights = tags, features, weights
        self.views, self.windows = views, windows
        self._rows = {feature: row for row, feature in enumerate(features, 1)}
        normalize = Splitter(rules).normalize
        rewriters = {name: rewriter(rewrites) for name, rewrites in views.items()}
        self._views = lru_cache(1 << 16)(
            lambda word: {
                name: view(bare(word) if name == "shape" else normalize(word))
                for name, view in rewriters.items()
            }
        )
        self.features_of(["a"])  # Fails now if a window names an unknown view.

    def features_of(self, words: Sequence[str]) -> list[list[str]]:
        seen = dict(enumerate(map(self._views, words)))
        return [
            [
                JOINER.join(
                    [str(number), *(seen[at + by][view] if at + by in seen else "" for view, by in window)]
                )
                for number, window in enumerate(self.windows)
            ]
            for at in range(len(words))
        ]

    def tag_ids(self, words: Sequence[str]) -> np.ndarray:
        rows = [[self._rows.get(feature, 0) for feature in features] for features in self.features_of(words)]
        return self.weights[np.array(rows, int).reshape(len(words), len(self.windows))].sum(1).argmax(1)

    def tag(self, words: Sequence[str]) -> list[str]:
        return [self.tags[tag] for tag in self.tag_ids(words)]

    def header(self) -> dict[str, Any]:
        return {"tags": self.tags, "features": self.features, "views": self.views, "windows": self.windows}


def train_tagger(rules: TextRules, treebank: Sequence[TaggedSentence]) -> Tagger:
    """Fits a softmax over the features of each word in `treebank`."""
    tags = sorted({tag for sentence in treebank for _, tag in sentence})
    blank = Tagger(rules, tags, [], np.zeros((1, len(tags))))
    rows: dict[str, int] = {}
    inputs = [
        [rows.setdefault(feature, len(rows) + 1) for feature in features]
        for sentence in treebank
        for features in blank.features_of([word for word, _ in sentence])
    ]
    answers = np.array([tags.index(tag) for sentence in treebank for _, tag in sentence])
    weights = _fit_softmax(np.array(inputs), answers, len(rows) + 1, len(tags))
    return Tagger(rules, tags, list(rows), np.rint(weights * _SCALE).astype(np.int16))


@njit(cache=True)
def _fit_softmax(inputs: np.ndarray, answers: np.ndarray, rows: int, tags: int) -> np.ndarray:
    """AdaGrad. Dropping features at random makes the weak ones learn what unknown words will need."""
    np.random.seed(0)
    weights, squares = np.zeros((rows, tags), np.float32), np.full((rows, tags), 0.01, np.float32)
    for _ in range(_PASSES):
        for word in np.random.permutation(len(inputs)):
            active = inputs[word][np.random.random(inputs.shape[1]) >= _DROPOUT]
            scores = np.zeros(tags)
            for row in active:
                scores += weights[row]
            gradient = np.exp(scores - scores.max())
            gradient /= gradient.sum()
            gradient[answers[word]] -= 1
            for row in active:
                for tag in range(tags):
                    squares[row, tag] += gradient[tag] ** 2
                    weights[row, tag] -= _RATE * gradient[tag] / np.sqrt(squares[row, tag])
    return weights


def read_treebank(path: Path, encoding: str = "utf-8") -> list[list[tuple[str, str]]]:
    """Each sentence of the CoNLL-U file at `path`, in `encoding`, as a list of (word, universal tag)."""
    sentences: list[list[tuple[str, str]]] = [[]]
    for number, line in enumerate(read_lines(Path(path), encoding), 1):
        if not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            try:
                token = parse_line(line, _FIELDS)
                # A range stands for words that follow it, and a decimal for a word that is not there.
                if isinstance(token["id"], int) and token["upos"] != "_":
                    sentences[-1].append((token["form"].replace(" ", "\u00a0"), token["upos"]))
            except (ParseException, KeyError, ValueError) as error:
                raise InputError(
                    f"{path}, line {number}: expected CoNLL-U, with tabs between ID, FORM, LEMMA and UPOS."
                ) from error
    if not any(sentences):
        raise InputError(f"{path} holds no words with a UPOS tag.")
    return [sentence for sentence in sentences if sentence]
