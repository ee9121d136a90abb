"""The BTG's feature templates, and the score that they give to every node that a tree could hold.

A tree node splits the words [p, q) at r. A template lists what one feature looks at:

    class@r-1    a layer's id at an offset from p, r or q
    word@i       the same for a pair of words i < j; such a feature fires when the tree swaps the pair
    span, sizes, longer, gap    lengths (see `_GEOMETRY`)
    parent, side                where the node hangs in the tree

A feature's row in the weight table is the XOR of its parts' hashes, so each part is hashed once a sentence.
Stored models depend on this hash: changing it needs a new model format.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numba import njit

LAYERS = ("word", "tag", "class")  # Each word has an id in each layer.
TAG = LAYERS.index("tag")
MAX_WORDS = 48  # The search is cubic, so longer sentences are ordered in chunks.
HASH_SHIFT = 20
STRAIGHT, INVERTED = 0, 1
ROOT, STATES = 0, 5  # A child's state is 1 + 2 * its parent's orientation + its side.
# Templates are grouped by the positions that they depend on, so that most are scored in small tables.
GROUPS = ("p", "r", "q", "pr", "qr", "pq", "pqr", "ij")
AT_P, AT_R, AT_Q, LEFT_CHILD, RIGHT_CHILD, WHOLE_SPAN, SPLIT, WORD_PAIR = range(len(GROUPS))

_ANCHORS = {"p": 0, "r": 1, "q": 2, "i": 0, "j": 1}
_ATOM = re.compile(r"([a-z]+)@([prqij])([+-][12])?")
_LEFT, _RIGHT = np.indices((MAX_WORDS + 1, MAX_WORDS + 1))
_GEOMETRY = {
    "span": ("pq", _LEFT + _RIGHT),
    "sizes": ("pqr", 6 * np.minimum(_LEFT, 5) + np.minimum(_RIGHT, 5)),
    "longer": ("pqr", 1 + np.sign(_LEFT - _RIGHT)),
    "gap": ("ij", np.digitize(_LEFT, [2, 3, 4, 6, 10])),
}
_CONTEXTS = {"parent": (0, 1, 1, 2, 2), "side": (0, 1, 2, 3, 4)}


def _for_each_layer(*shapes: str) -> tuple[str, ...]:
    return tuple(shape.replace("@", f"{layer}@") for layer in LAYERS for shape in shapes)


NAKAGAWA = (
    *("", "longer", "span", "sizes", "parent", "side"),
    *_for_each_layer("@p-1", "@p", "@r-1", "@r", "@q-1", "@q"),
    *_for_each_layer("@p-1 @p", "@p @r-1", "@p @r", "@p @q-1", "@r-1 @r", "@r-1 @q-1", "@r @q-1", "@q-1 @q"),
    *_for_each_layer("@r-2 @r-1 @r", "@p @r-1 @r", "@r-1 @r @q-1", "@r-1 @r @r+1", "@p @r-1 @r @q-1"),
    *_for_each_layer("@p parent", "@r-1 parent", "@r parent", "@q-1 parent", "@p @q-1 parent"),
)
EXTENDED = (
    *NAKAGAWA,
    *_for_each_layer("@i gap", "@j gap", "@i @j"),
    *("tag@i tag@j gap", "word@i tag@j", "tag@i word@j"),
    *("tag@i-1 tag@i tag@j", "tag@i tag@i+1 tag@j", "tag@i tag@j-1 tag@j", "tag@i tag@j tag@j+1"),
    *("word@r-1 tag@r", "tag@r-1 word@r"),
)
TEMPLATES = {"nakagawa": NAKAGAWA, "extended": EXTENDED}


class Features(NamedTuple):
    """Templates as arrays, for the compiled code and the graph."""

    starts: np.ndarray  # [groups + 1] where each group's templates begin
    atoms: np.ndarray  # [atoms, 5] template, anchor, layer, offset, multiplier
    geometry: np.ndarray  # [r - p, q - r, template] the hash of the template's name and lengths
    contexts: np.ndarray  # [template, state] the hash of the node's state
    mask: int


def compile_features(templates: Sequence[str], rows: int) -> Features:
    """Turns templates into arrays. `rows`, the size of the weight table, is a power of two."""
    ordered = sorted(templates, key=_group)
    atoms = []
    geometry = np.zeros((*_LEFT.shape, len(ordered)), np.int32)
    contexts = np.zeros((len(ordered), STATES), np.int32)
    for number, template in enumerate(ordered):
        lengths = np.zeros_like(_LEFT)
        for part in template.split():
            if atom := _ATOM.fullmatch(part):
                place = _ANCHORS[atom[2]], LAYERS.index(atom[1]), int(atom[3] or 0)
                atoms.append((number, *place, _multiplier(f"{template}/{part}")))
            elif part in _CONTEXTS:
                contexts[number] = _CONTEXTS[part]
            else:
                lengths = _GEOMETRY[part][1]
        geometry[..., number] = ((lengths + 1) * _multiplier(template) >> HASH_SHIFT) & (rows - 1)
    starts = np.searchsorted([_group(template) for template in ordered], np.arange(len(GROUPS) + 1))
    return Features(starts, np.array(atoms, np.int64).reshape(-1, 5), geometry, contexts, rows - 1)


def _group(template: str) -> int:
    anchors = {atom[2] for atom in _ATOM.finditer(template)}
    anchors.update(*(_GEOMETRY[part][0] for part in template.split() if part in _GEOMETRY))
    return GROUPS.index("".join(sorted(anchors)) or "r")


def _multiplier(name: str) -> int:
    """43 bits, so that the product with an id fits a signed 64-bit integer."""
    return int.from_bytes(blake2b(name.encode(), digest_size=6).digest(), "big") >> 5 | 1


@njit(cache=True)
def hash_words(features: Features, ids: np.ndarray) -> np.ndarray:
    """[anchor, position, template]: what the words around a position add to a template's hash."""
    length, atoms = len(ids), features.atoms
    hashes = np.zeros((3, length + 1, len(features.contexts)), np.int32)
    for atom in range(len(atoms)):
        template, anchor, layer, offset = atoms[atom, 0], atoms[atom, 1], atoms[atom, 2], atoms[atom, 3]
        for position in range(length + 1):
            id_ = ids[position + offset, layer] if 0 <= position + offset < length else 0
            hashes[anchor, position, template] ^= ((id_ + 1) * atoms[atom, 4] >> HASH_SHIFT) & features.mask
    return hashes


@njit(inline="always")
def feature_row(geometry: np.ndarray, hashes: np.ndarray, template: int, p: int, r: int, q: int) -> int:
    words = hashes[0, p, template] ^ hashes[1, r, template] ^ hashes[2, q, template]
    return words ^ geometry[r - p, q - r, template]


@njit(cache=True)
def node_scores(features: Features, weights: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """[p, r, q, state, orientation], filled where p < r < q. Integer weights give exact sums."""
    ends = hashes.shape[1]
    starts, geometry = features.starts, features.geometry
    tables = _tables(features, weights, hashes)
    swaps = running_sums(tables[WORD_PAIR, :-1, :-1, 0, INVERTED])
    scores = np.empty((ends, ends, ends, STATES, 2))
    for p in range(ends):
        for r in range(p + 1, ends):
            for q in range(r + 1, ends):
                straight, inverted = 0.0, crossing(swaps, p, r, q)
                for template in range(starts[SPLIT], starts[SPLIT + 1]):
                    row = feature_row(geometry, hashes, template, p, r, q)
                    straight += weights[row, STRAIGHT]
                    inverted += weights[row, INVERTED]
                for state in range(STATES):
                    for turn in range(2):
                        scores[p, r, q, state, turn] = (
                            (inverted if turn else straight)
                            + tables[LEFT_CHILD, p, r, state, turn]
                            + tables[RIGHT_CHILD, r, q, state, turn]
                            + tables[WHOLE_SPAN, p, q, state, turn]
                        )
    return scores


@njit(cache=True)
def _tables(features: Features, weights: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """[group, first, last, state, orientation] for the groups that depend on two positions at most."""
    ends = hashes.shape[1]
    starts, geometry, contexts = features.starts, features.geometry, features.contexts
    tables = np.zeros((WORD_PAIR + 1, ends, ends, STATES, 2))
    for group in (AT_P, AT_R, AT_Q, LEFT_CHILD, RIGHT_CHILD, WHOLE_SPAN, WORD_PAIR):
        single = group <= AT_Q
        for first in range(ends):
            for last in range(first, first + 1) if single else range(first + 1, ends):
                middle = first if group == RIGHT_CHILD else last
                straight = inverted = 0.0
                for template in range(starts[group], starts[group + 1]):
                    row = feature_row(geometry, hashes, template, first, middle, last)
                    if contexts[template, 1]:
                        for state in range(STATES):
                            in_state = row ^ contexts[template, state]
                            tables[group, first, last, state, STRAIGHT] += weights[in_state, STRAIGHT]
                            tables[group, first, last, state, INVERTED] += weights[in_state, INVERTED]
                    else:
                        straight += weights[row, STRAIGHT]
                        inverted += weights[row, INVERTED]
                for state in range(STATES):
                    tables[group, first, last, state, STRAIGHT] += straight
                    tables[group, first, last, state, INVERTED] += inverted
    # Add the scores of single positions to the tables of pairs, so that a node needs only three look-ups.
    for first in range(ends):
        for last in range(first + 1, ends):
            for state in range(STATES):
                for turn in range(2):
                    tables[LEFT_CHILD, first, last, state, turn] += tables[AT_P, first, first, state, turn]
                    tables[RIGHT_CHILD, first, last, state, turn] += tables[AT_R, first, first, state, turn]
                    tables[WHOLE_SPAN, first, last, state, turn] += tables[AT_Q, last, last, state, turn]
    return tables


@njit(cache=True)
def running_sums(pairs: np.ndarray) -> np.ndarray:
    """The summed-area table of `pairs`, from which `crossing` takes a rectangle's total."""
    sums = np.zeros((len(pairs) + 1, len(pairs) + 1))
    for i in range(len(pairs)):
        for j in range(len(pairs)):
            sums[i + 1, j + 1] = pairs[i, j] + sums[i, j + 1] + sums[i + 1, j] - sums[i, j]
    return sums


@njit(inline="always")
def crossing(sums: np.ndarray, p: int, r: int, q: int) -> float:
    """The total over word pairs with one word in [p, r) and the other in [r, q)."""
    return sums[r, q] - sums[p, q] - sums[r, r] + sums[p, r]
