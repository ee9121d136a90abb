"""Feature templates, and the hash that turns them into rows of the weight table.

A tree node splits the words [p, q) at r. A template lists what one feature looks at:

    class@r-1    a layer's id at an offset from p, r or q
    word@i       the same for a pair of words i < j; such a feature fires when the tree swaps the pair
    span, sizes, longer, gap    lengths (see `_GEOMETRY`)
    parent, side                where the node hangs in the tree

A feature's row is the XOR of its parts' hashes, so each part is hashed once a sentence. Stored models
depend on this hash: changing it needs a new model format.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from reorder_tf.preorder.lexicon import LAYERS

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
    """`rows`, the size of the weight table, is a power of two."""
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
