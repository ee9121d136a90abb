"""Keeps the vectors of an encoder's own words beside its download, since they take a minute to compute."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from reorder_tf.encoder.candidates import whole_words
from reorder_tf.encoder.checkpoint import Quantized
from reorder_tf.encoder.origin import open_encoder
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.storage import read_arrays, write_arrays
from reorder_tf.text.encoder_use import Origin

_FORMAT = 1
_BATCH = 1000


def vectors_of(words: Sequence[str], origin: Origin, embed: Callable[[list[str]], np.ndarray]) -> Quantized:
    """What `embed` makes of each word. A word that only the corpus has is never stored."""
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
