"""The names of what a work directory and a pushed version hold."""

from pathlib import Path

from reorder_tf.runtime.storage import read_record, reading, write_json
from reorder_tf.runtime.stores.copies import fetched

FORMAT, SUMMARY_FORMAT = 2, 1
STAGES = ("corpus", "text", "align", "preorder", "records", "train", "export", "evaluate", "push")
SUMMARY, ARTIFACTS, CHECKPOINTS = "summary.json", "artifacts", "checkpoints"
TENSORBOARD, EXAMPLE, REPORTS = "tensorboard", "example", "reports"
TRAINED, LEDGER, REVERSE = "trained", "splits.npz", "reverse"
REVIEW, APPROVED = f"{REPORTS}/review.html", f"{TRAINED}/approved.json"
CARD, ORIGIN = "assets.extra/model_card.md", "assets.extra/origin.json"
LOCK, _MARKER = ".reorder-tf.lock", "reorder-tf.json"


def format_of(workdir: Path) -> int | None:
    """None if no run has used it."""
    marker = fetched(workdir / _MARKER)
    if not marker.exists():
        return None
    with reading(marker):
        return read_record(marker, FORMAT, {})["format"]


def fetch_lasting(workdir: Path) -> None:
    """Brings its models and splits from its store. The cache is fetched as it is needed."""
    for name in (TRAINED, LEDGER, SUMMARY):
        fetched(workdir / name)


def mark(workdir: Path) -> None:
    """Declares it a work directory of today's format."""
    write_json(workdir / _MARKER, {"format": FORMAT}, durable=True)
