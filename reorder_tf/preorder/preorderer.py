"""The trained BTG preorderer."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from reorder_tf.preorder.annotator import Annotator
from reorder_tf.preorder.features import INVERTED, compile_features, hash_words, node_scores
from reorder_tf.preorder.search import BEAM, best_tree, search_top_down, tree_positions
from reorder_tf.runtime.storage import read_arrays, write_arrays

FORMAT = 3
FILE_NAME = "btg.npz"


class Preorderer:
    """Predicts the order in which the target language would say a sentence's words.

    Get one from `train_preorderer` or `load`. Its methods take one sentence, as a list of words.
    """

    def __init__(self, annotator: Annotator, templates: Sequence[str], weights: np.ndarray) -> None:
        rows = len(weights)
        if weights.shape != (rows, 2) or weights.dtype != np.int16 or rows < 8 or rows & (rows - 1):
            raise ValueError("the weight table has the wrong shape")
        self.annotator = annotator
        self.templates = list(templates)
        self.weights = weights
        self.features = compile_features(templates, rows)

    def order(self, words: Sequence[str], search: str = "chart") -> list[int]:
        """Word indices in reading sequence. `search` is `chart` (exact) or `beam` (Nakagawa's)."""
        order: list[int] = []
        for start, tree in self._trees(words, search):
            order += (tree_positions(tree).argsort() + start).tolist()
        return order

    def bracket(self, words: Sequence[str], search: str = "chart") -> str:
        """The tree over the words as they stand: [straight] and <inverted>."""
        marked = list(words)
        for start, tree in self._trees(words, search):
            for p, _, q, _, turn in reversed(tree.tolist()):
                opening, closing = "<>" if turn == INVERTED else "[]"
                marked[start + p] = f"{opening} {marked[start + p]}"
                marked[start + q - 1] += f" {closing}"
        return " ".join(marked)

    def nested(self, words: Sequence[str]) -> list[Any]:
        """A tree for each chunk. A tree is a word, or a dict of `inverted` and two `parts`."""
        trees = []
        for start, tree in self._trees(words, "chart"):
            # Children come after their parent, and each takes the place of its first word.
            subtrees: dict[int, Any] = dict(enumerate(words[start:]))
            for p, r, _, _, turn in reversed(tree.tolist()):
                subtrees[p] = {"inverted": turn == INVERTED, "parts": [subtrees[p], subtrees[r]]}
            trees.append(subtrees[0])
        return trees

    def _trees(self, words: Sequence[str], search: str) -> Iterator[tuple[int, np.ndarray]]:
        if search not in ("chart", "beam"):
            raise ValueError(f"search must be 'chart' or 'beam', not {search!r}")
        ids = self.annotator.ids(words)
        for part in self.annotator.chunks(words):
            if len(part) == 1:
                yield part.start, np.zeros((0, 5), np.int64)
            elif part:
                hashes = hash_words(self.features, ids[part.start : part.stop])
                scores = node_scores(self.features, self.weights, hashes)
                yield part.start, best_tree(scores) if search == "chart" else _best_in_beam(scores)

    def save(self, directory: str | PathLike[str]) -> None:
        """Writes btg.npz into `directory`, which is made if need be."""
        header, arrays = self.annotator.stored()
        path = Path(directory) / FILE_NAME
        write_arrays(
            path, FORMAT, {**header, "templates": self.templates}, {**arrays, "weights": self.weights}
        )

    @classmethod
    def load(cls, directory: str | PathLike[str]) -> "Preorderer":
        """Reads what `save` or a run's preorder or train stage left in `directory`."""
        with read_arrays(Path(directory) / FILE_NAME, FORMAT) as (header, arrays):
            return cls(Annotator.from_stored(header, arrays), header["templates"], arrays["weights"])


def _best_in_beam(scores: np.ndarray) -> np.ndarray:
    return search_top_down(scores, np.ones((*scores.shape[:3], 2), bool), BEAM)[0]
