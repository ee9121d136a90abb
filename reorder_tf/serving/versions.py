"""The numbered versions under a TF Serving base path."""

from os import PathLike

from pydantic import BaseModel

from reorder_tf.errors import InputError
from reorder_tf.runtime.stores.address import Address, Place, located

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


def versions(base: Place) -> list[Place]:
    """Oldest first."""
    names = [path.name for path in base.iterdir()] if base.is_dir() else []
    return [base / name for name in sorted(filter(str.isdecimal, names), key=int)]


def newest_version(base: Place) -> Place | None:
    return next((path for path in reversed(versions(base)) if (path / GRAPH).is_file()), None)


def find_export(given: str | PathLike[str] | Address) -> Place:
    """`given` is a SavedModel, or a base path, where it means the newest version."""
    path = located(given)
    found = path if (path / GRAPH).is_file() else newest_version(path)
    if not found:
        raise InputError(
            f"{path} holds no SavedModel and no numbered version of one. `reorder-tf run` makes one."
        )
    return found
