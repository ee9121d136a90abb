"""What a job hands to its workers."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import apache_beam as beam

from reorder_tf.runtime.stores.address import Place
from reorder_tf.runtime.stores.copies import downloaded
from reorder_tf.runtime.stores.mirror import shared

Loaded = TypeVar("Loaded")


def each_shard(work: Callable[..., str], *arguments: object) -> beam.PTransform:
    """Calls `work` with each shard's name. A path that is a store's copy reaches it as its address."""
    return beam.Map(work, *shared(arguments))


def load_from(load: Callable[[Path], Loaded], place: Place) -> Loaded:
    """`load` for any place. A worker keeps none of the files."""
    with downloaded(place) as path:
        return load(path)
