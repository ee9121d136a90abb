"""The words that the encoder may offer as translations, and their vectors.

Its vocabulary mixes a hundred languages and labels none. But a token's embedding shows its language, so the
corpus's words point to the others of theirs.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import regex

from reorder_tf.errors import InputError
from reorder_tf.pretrained.encoder import Encoder, Quantized, open_encoder
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.storage import read_arrays, write_arrays
from reorder_tf.text.pretrained_use import Origin
from reorder_tf.text.rules import bare

MOST = 15_000
_LEAST_SENTENCES = 2  # A word of one sentence alone may be private, and must leave no trace.
_LEAST_LIKENESS = 0.45  # Below it, many are of other languages.
_SAMPLE = 20_000
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c]*")
_FORMAT = 1
_BATCH = 1000


def common_words(sentences: Iterable[Sequence[str]]) -> list[str]:
    """The words of several different sentences, commonest first."""
    different = {frozenset(map(bare, words)) for words in sentences}
    counts = Counter(word for words in different for word in words if _WORD.fullmatch(word))
    common = (word for word, count in counts.items() if count >= _LEAST_SENTENCES)
    return sorted(common, key=lambda word: (-counts[word], word))[: MOST // 2]


def whole_words(checkpoint: Encoder) -> dict[str, int]:
    """The tokens that can stand alone as a word, and their rows."""
    mark = "▁" if checkpoint.sentencepiece else ""
    marked = ((token, row) for row, token in enumerate(checkpoint.tokens) if token.startswith(mark))
    return {word: row for token, row in marked if _WORD.fullmatch(word := token.removeprefix(mark))}


def candidates_of(checkpoint: Encoder, sources: Sequence[str], targets: Sequence[str]) -> dict[str, float]:
    """The `targets`, and the encoder's words that are like them and unlike the `sources`.

    Each has its likeness, up to 1. Of the spellings that differ only in case, the likeliest is kept.
    """
    letters = set("".join(targets))
    letters |= set("".join(letters).swapcase())
    rows = {word: row for word, row in whole_words(checkpoint).items() if letters.issuperset(word)}
    places = {word: place for place, word in enumerate(rows)}
    native, foreign = ([places[word] for word in side if word in places] for side in (targets, sources))
    found = dict.fromkeys(targets, 1.0)
    if native:
        table = checkpoint.table(np.array(list(rows.values()))).values
        likeness, words = _likeness(table, native), list(rows)
        fits = likeness > np.maximum(_likeness(table, foreign) if foreign else 0, _LEAST_LIKENESS)
        for place in sorted(np.flatnonzero(fits), key=lambda place: -likeness[place]):
            found.setdefault(words[place], round(min(float(likeness[place]), 1), 2))
    spellings: dict[str, str] = {}
    for word in found:
        spellings.setdefault(word.lower(), word)
    return {word: found[word] for word in sorted(list(spellings.values())[:MOST])}


def _likeness(table: np.ndarray, examples: list[int]) -> np.ndarray:
    """Fisher's discriminant for each row: 0 for the mean of all rows, and 1 for that of the `examples`."""
    sample = _unit(table[:: len(table) // _SAMPLE + 1])
    centre, spread = sample.mean(0), np.cov(sample.T, bias=True)
    offset = _unit(table[examples]).mean(0) - centre
    direction = np.linalg.solve(spread + np.eye(len(centre)) * 0.1 / len(centre), offset).astype(np.float32)
    parts = np.array_split(table, len(table) // _SAMPLE + 1)
    return np.concatenate([(_unit(part) - centre) @ direction for part in parts]) / (
        offset @ direction + 1e-9
    )


def _unit(rows: np.ndarray) -> np.ndarray:
    vectors = rows.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)


def vectors_of(words: Sequence[str], origin: Origin, embed: Callable[[list[str]], np.ndarray]) -> Quantized:
    """What `embed` makes of each word.

    Those of the encoder's vocabulary take a minute, so they are kept beside its download. A word that only
    the corpus has is never stored.
    """
    from huggingface_hub.constants import HF_ASSETS_CACHE

    path = Path(HF_ASSETS_CACHE, "reorder-tf", f"words-{origin.revision}.npz")
    known: dict[str, tuple[np.ndarray, np.ndarray]] = {}
    with suppress(InputError), read_arrays(path, _FORMAT) as (header, arrays):
        known = dict(zip(header["words"], zip(arrays["values"], arrays["scales"], strict=True), strict=True))
    missing = [word for word in words if word not in known]
    for start in progress(range(0, len(missing), _BATCH), "Embedding words", "thousand"):
        some = missing[start : start + _BATCH]
        known.update(zip(some, zip(*Quantized.of(embed(some)), strict=True), strict=True))

    def stacked(some: Sequence[str]) -> Quantized:
        return Quantized(*(np.array([known[word][part] for word in some]) for part in (0, 1)))

    public = whole_words(open_encoder(origin)).keys()
    if not public.isdisjoint(missing):
        stored = [word for word in known if word in public]
        with suppress(OSError):  # A home that cannot be written to only costs time.
            write_arrays(path, _FORMAT, {"words": stored}, stacked(stored)._asdict())
    return stacked(words)
