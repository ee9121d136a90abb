"""An export's description, and the numbered versions under a TF Serving base path."""

from os import PathLike
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from reorder_tf.errors import InputError
from reorder_tf.runtime import migrations
from reorder_tf.runtime.storage import read_record, reading
from reorder_tf.runtime.stores.address import Address, Place, located
from reorder_tf.text.rules import TextRules

FORMAT = 3
DESCRIPTION = "assets.extra/reorder_tf.json"
GRAPH = "saved_model.pb"  # A push to a store writes it last.


class Description(BaseModel):
    """What an export says of itself."""

    beam: int
    length_penalty: float
    languages: tuple[str, str]
    letters: tuple[str, str] = "", ""  # Of each side, beyond ASCII.
    has_exact_memory: bool = True  # It reads contexts, and tells approved hits from drafts.
    checksum: int | None = None  # The CRC-32 of its graph. TensorFlow checks variables, but no constants.
    takes_hints: bool = False  # Whether its networks read a term's translation as a hint.
    source_rules: TextRules | None = None  # Exports of 0.3.0 and earlier state neither this nor `space`.
    space: str | None = None  # What the target puts between sentences.

    @classmethod
    def of(cls, export: Path) -> Self:
        """Reads the description of an export of any release."""
        with reading(export / DESCRIPTION):
            return cls.model_validate(read_record(export / DESCRIPTION, FORMAT, migrations.DESCRIPTION))


def versions(base: Place) -> list[Place]:
    """The numbered folders under `base`, oldest first."""
    names = [path.name for path in base.iterdir()] if base.is_dir() else []
    return [base / name for name in sorted(filter(str.isdecimal, names), key=int)]


def newest_version(base: Place) -> Place | None:
    """The last one that has its graph, and so is whole."""
    return next((path for path in reversed(versions(base)) if (path / GRAPH).is_file()), None)


def find_export(given: str | PathLike[str] | Address) -> Place:
    """`given` itself if it is a SavedModel, or else the newest version under it."""
    path = located(given)
    found = path if (path / GRAPH).is_file() else newest_version(path)
    if not found:
        raise InputError(
            f"{path} holds no SavedModel and no numbered version of one. `reorder-tf run` makes one."
        )
    return found
