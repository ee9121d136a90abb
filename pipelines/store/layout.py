"""The names of the files in a work directory and in a pushed version."""

from pathlib import Path

from reorder_tf.runtime.storage import read_record, reading, write_json
from reorder_tf.runtime.stores.copies import fetched

FORMAT, SUMMARY_FORMAT = 2, 1
STAGES = ("corpus", "text", "align", "preorder", "records", "train", "export", "evaluate", "push")
SUMMARY, ARTIFACTS, CHECKPOINTS = "summary.json", "artifacts", "checkpoints"
TENSORBOARD, EXAMPLE, REPORTS = "tensorboard", "example", "reports"
TRAINED, LEDGER, REVERSE = "trained", "splits.npz", "reverse"
REVIEW, APPROVED = f"{REPORTS}/review.html", f"{TRAINED}/approved.json"
LEXICON, LEXICON_REPORT = f"{TRAINED}/lexicon.json", f"{REPORTS}/lexicon.txt"
CARD, ORIGIN = "assets.extra/model_card.md", "assets.extra/origin.json"
LOCK, _MARKER = ".reorder-tf.lock", "reorder-tf.json"


def format_of(workdir: Path) -> int | None:
    """The work directory's format, or None if no run has used the folder."""
    marker = fetched(workdir / _MARKER)
    if not marker.exists():
        return None
    with reading(marker):
        return read_record(marker, FORMAT, {})["format"]


def fetch_lasting(workdir: Path) -> None:
    """Downloads the models and splits of a work directory in a store. The cache comes as it is needed."""
    for name in (TRAINED, LEDGER, SUMMARY):
        fetched(workdir / name)


def mark(workdir: Path) -> None:
    """Marks the folder as a work directory of today's format."""
    write_json(workdir / _MARKER, {"format": FORMAT}, durable=True)
