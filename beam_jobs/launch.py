"""Runs a job over a directory of shards, and checks what it wrote."""

import logging
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from reorder_tf.data.shards import shard_names
from reorder_tf.data.tfrecords import count_tfrecords
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import progress, say, warn
from reorder_tf.runtime.storage import remove_partials
from reorder_tf.runtime.stores.address import Place, located
from reorder_tf.runtime.stores.client import StoreError
from reorder_tf.runtime.stores.copies import downloaded, fetched
from reorder_tf.runtime.stores.mirror import shared

Loaded = TypeVar("Loaded")

_IN_THIS_PROCESS = "--runner=FnApiRunner"  # Beam's own default would download a runner.
_IMAGE = re.compile(r"beam_python(\d+\.\d+)_sdk:(\d+\.\d+\.\d+)")  # How Beam names its images.


def each_shard(work: Callable[..., str], *arguments: object) -> beam.PTransform:
    """Calls `work` with each shard's name and `arguments`. Local copies become their store's addresses."""
    return beam.Map(work, *shared(arguments))


def load_from(load: Callable[[Path], Loaded], place: Place) -> Loaded:
    """Calls `load` on a local path, or on a temporary download if `place` is in a store."""
    with downloaded(place) as path:
        return load(path)


def run_job(
    label: str,
    job: beam.PTransform,
    source: Path,
    output: Path,
    options: Sequence[str] = (),
    sums_up: bool = False,
) -> None:
    """Runs `job` on the shards in `source`, and checks that `output` got as many records.

    A job that `sums_up` writes one for each shard.
    Paths must be local copies of places in a store, or be absolute and mean the same on every worker.
    """
    names = shard_names(source)
    output.mkdir(parents=True, exist_ok=True)
    pipeline = new_pipeline(options)
    _ = pipeline | beam.Create(names, reshuffle=bool(options)) | label >> job
    with _watching(located(output), label, len(names)), _showing_warnings() if options else nullcontext():
        try:
            _run(pipeline)
        except RuntimeError as error:
            # Beam wraps an OSError, such as a full disk, because it cannot add the step's name to it.
            cause = error.__context__
            while cause and not isinstance(cause, OSError):
                cause = cause.__context__
            raise cause or error from None
    fetched(output).mkdir(exist_ok=True)
    remove_partials(output)  # Of workers that were killed, and whose shards others wrote again.
    # Some runners drop work without a word.
    expected, found = dict.fromkeys(names, 1) if sums_up else _row_counts(source), _row_counts(output)
    if found != expected:
        raise InputError(
            f"The job {label!r} wrote {sum(found.values()):,} of {sum(expected.values()):,} records. "
            f"Every Beam worker must have reorder-tf installed and see {output} under that name."
        )


def new_pipeline(options: Sequence[str]) -> beam.Pipeline:
    # Dask would hand up to 128 shards to one worker.
    is_dask = any("daskrunner" in option.lower() for option in options)
    is_partitioned = any(
        option.startswith(("--dask_partition_size", "--dask_npartitions")) for option in options
    )
    spread = ["--dask_partition_size=1"] if is_dask and not is_partitioned else []
    try:
        parsed = PipelineOptions([_IN_THIS_PROCESS, *spread, *options])
        _check_workers(parsed.view_as(StandardOptions).runner, " ".join(options))
        return beam.Pipeline(options=parsed)
    except (ValueError, ImportError) as error:
        raise InputError(f"Beam cannot use the options after '--': {error}") from error


@cache
def _check_workers(runner: str, options: str) -> None:
    """A cluster's workers refuse a job from another Python or Beam, but only once they have started."""
    ours = "{}.{}".format(*sys.version_info), beam.__version__
    needed = "Python {} and Beam {}".format(*ours)
    if (image := _IMAGE.search(options)) and image.groups() != ours:
        raise InputError(
            f"The workers' image has Python {image[1]} and Beam {image[2]}, but this machine has {needed}. "
            "They must agree. Build the image again; see docs/clusters.md."
        )
    if not (image or re.search("fnapi|direct|dask", runner.lower())):
        say(f"The workers must have {needed}, as this machine does, or they will refuse the job.")


def _run(pipeline: beam.Pipeline) -> None:
    result = pipeline.run()
    try:
        result.wait_until_finish()
    finally:
        if client := getattr(result, "client", None):  # Dask's, which Beam leaves open.
            client.close()


class _Warner(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(f"Beam: {record.getMessage()}")


@contextmanager
def _showing_warnings() -> Iterator[None]:
    """Prints Beam's warnings, which on a cluster may be the only sign of trouble."""
    logger, handler = logging.getLogger("apache_beam"), _Warner(logging.WARNING)
    level, propagate = logger.level, logger.propagate
    logger.setLevel(logging.WARNING)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate


def _row_counts(directory: Path) -> dict[str, int]:
    return {
        path.stem: count_tfrecords(path) if path.suffix == ".tfrecord" else path.read_bytes().count(b"\n")
        for path in directory.glob("[0-9]*")
    }


@contextmanager
def _watching(output: Place, label: str, total: int) -> Iterator[None]:
    """Shows progress by counting finished shards, which works on runners without metrics too."""
    ended = threading.Event()

    def watch() -> None:
        with progress(None, label, "shards", total) as bar:
            while not ended.wait(1):
                with suppress(StoreError):
                    bar.update(len(shard_names(output)) - bar.n)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
