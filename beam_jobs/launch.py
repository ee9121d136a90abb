"""Runs a job over a directory of shards, and checks what it wrote."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from beam_jobs.shards import shard_names
from reorder_tf.errors import InputError
from reorder_tf.progress import progress
from reorder_tf.tfrecords import count_tfrecords

_IN_THIS_PROCESS = "--runner=FnApiRunner"  # Beam's own default would download a runner.


def run_job(
    label: str, job: beam.PTransform, source: Path, output: Path, options: Sequence[str] = ()
) -> None:
    """Paths must be absolute, and mean the same on every worker."""
    names = shard_names(source)
    output.mkdir(parents=True, exist_ok=True)
    pipeline = new_pipeline(options)
    _ = pipeline | beam.Create(names, reshuffle=bool(options)) | label >> job
    with _watching(output, label, len(names)):
        try:
            pipeline.run().wait_until_finish()
        except RuntimeError as error:
            # Beam wraps an OSError, such as a full disk, because it cannot add the step's name to it.
            cause = error.__context__
            while cause and not isinstance(cause, OSError):
                cause = cause.__context__
            raise cause or error from None
    # Some runners drop work without a word.
    expected, found = _row_counts(source), _row_counts(output)
    if found != expected:
        raise InputError(
            f"The job {label!r} wrote {sum(found.values()):,} of {sum(expected.values()):,} records. "
            f"Every Beam worker must have reorder-tf installed and see {output} under that name."
        )


def new_pipeline(options: Sequence[str]) -> beam.Pipeline:
    try:
        return beam.Pipeline(options=PipelineOptions([_IN_THIS_PROCESS, *options]))
    except (ValueError, ImportError) as error:
        raise InputError(f"Beam cannot use the options after '--': {error}") from error


def _row_counts(directory: Path) -> dict[str, int]:
    return {
        path.stem: count_tfrecords(path) if path.suffix == ".tfrecord" else path.read_bytes().count(b"\n")
        for path in directory.glob("[0-9]*")
    }


@contextmanager
def _watching(output: Path, label: str, total: int) -> Iterator[None]:
    """Finished files show progress on any runner, with or without metrics."""
    ended = threading.Event()

    def watch() -> None:
        with progress(None, label, "shards", total) as bar:
            while not ended.wait(0.5):
                bar.update(len(shard_names(output)) - bar.n)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
