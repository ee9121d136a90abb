"""Word classes: induced by the exchange algorithm (Kneser and Ney 1993), or read from mkcls output."""

from pathlib import Path

import numpy as np
from numba import njit

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines

_MAX_PASSES = 12


def induce_classes(text: np.ndarray, vocabulary: int, classes: int) -> np.ndarray:
    """Gives each word id a class from 1, so that class bigrams predict `text` well.

    Id 0 is the sentence edge and alone has class 0. Ids should run from common words to rare ones.
    """
    pairs, counts = np.unique(text[:-1].astype(np.int64) * vocabulary + text[1:], return_counts=True)
    left, right = np.divmod(pairs, vocabulary)
    sides = []
    for word, other in ((left, right), (right, left)):
        by_word = np.argsort(word, kind="stable")
        sides.append(
            (np.searchsorted(word[by_word], np.arange(vocabulary + 1)), other[by_word], counts[by_word])
        )
    assigned = np.minimum(np.arange(vocabulary), classes)
    bigrams = np.zeros((classes + 1, classes + 1), np.int64)
    np.add.at(bigrams, (assigned[left], assigned[right]), counts)
    totals = np.arange(len(text) + 1)
    x_log_x = totals * np.log(np.maximum(totals, 1))
    for _ in range(_MAX_PASSES):
        if not _exchange(assigned, bigrams, sides[0], sides[1], x_log_x):
            break
    return assigned


@njit(cache=True)
def _exchange(
    assigned: np.ndarray, bigrams: np.ndarray, after: tuple, before: tuple, x_log_x: np.ndarray
) -> int:
    """Moves each word to its best class, and returns how many moved."""
    sizes = bigrams.sum(axis=1)
    moved = 0
    for word in range(1, len(assigned)):
        following, repeats = _neighbour_classes(word, after, assigned, len(bigrams))
        preceding, _ = _neighbour_classes(word, before, assigned, len(bigrams))
        size = following.sum() + repeats
        old = assigned[word]
        _add_word(bigrams, old, -following, -preceding, -repeats)
        sizes[old] -= size
        gains = np.full(len(bigrams), -np.inf)
        rights, lefts = np.flatnonzero(following), np.flatnonzero(preceding)
        for new in range(1, len(bigrams)):
            inside = bigrams[new, new]
            gain = x_log_x[inside + following[new] + preceding[new] + repeats] - x_log_x[inside]
            for other in rights:
                if other != new:
                    gain += x_log_x[bigrams[new, other] + following[other]] - x_log_x[bigrams[new, other]]
            for other in lefts:
                if other != new:
                    gain += x_log_x[bigrams[other, new] + preceding[other]] - x_log_x[bigrams[other, new]]
            gains[new] = gain - 2 * (x_log_x[sizes[new] + size] - x_log_x[sizes[new]])
        assigned[word] = np.argmax(gains)
        _add_word(bigrams, assigned[word], following, preceding, repeats)
        sizes[assigned[word]] += size
        moved += assigned[word] != old
    return moved


@njit(cache=True)
def _neighbour_classes(word: int, side: tuple, assigned: np.ndarray, classes: int) -> tuple[np.ndarray, int]:
    """How often each class stands on one side of `word`, and how often the word itself does."""
    starts, neighbours, counts = side
    found = np.zeros(classes, np.int64)
    repeats = 0
    for entry in range(starts[word], starts[word + 1]):
        if neighbours[entry] == word:
            repeats = counts[entry]
        else:
            found[assigned[neighbours[entry]]] += counts[entry]
    return found, repeats


@njit(cache=True)
def _add_word(
    bigrams: np.ndarray, to: int, following: np.ndarray, preceding: np.ndarray, repeats: int
) -> None:
    for other in range(len(bigrams)):
        bigrams[to, other] += following[other]
        bigrams[other, to] += preceding[other]
    bigrams[to, to] += repeats


def read_classes(path: Path, encoding: str = "utf-8") -> dict[str, str]:
    """Reads each word's class from a file that mkcls wrote."""
    classes = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        word, _, name = line.partition("\t")
        if word and name.strip():
            classes[word] = name.strip()
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected a word, a tab and its class, as mkcls writes.")
    if not classes:
        raise InputError(f"{path} holds no word classes.")
    return classes
