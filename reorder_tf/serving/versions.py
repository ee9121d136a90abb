"""The numbered versions under a TF Serving base path."""

from pathlib import Path

from pydantic import BaseModel

from reorder_tf.errors import InputError

FORMAT = 3
DESCRIPTION = "assets.extra/reorder_tf.json"
_GRAPH = "saved_model.pb"


class Description(BaseModel):
    """What an export says of itself."""

    beam: int
    length_penalty: float
    languages: tuple[str, str]
    letters: tuple[str, str] = "", ""  # Of each side, beyond ASCII.
    has_exact_memory: bool = True  # It reads contexts, and tells approved hits from drafts.


def versions(base: Path) -> list[Path]:
    """Oldest first."""
    found = [path for path in base.iterdir() if path.name.isdecimal()] if base.is_dir() else []
    return sorted(found, key=lambda path: int(path.name))


def newest_version(base: Path) -> Path | None:
    return next((path for path in reversed(versions(base)) if (path / _GRAPH).is_file()), None)


def find_export(path: Path) -> Path:
    """`path` is a SavedModel, or a base path, where it means the newest version."""
    found = path if (path / _GRAPH).is_file() else newest_version(path)
    if not found:
        raise InputError(
            f"{path} holds no SavedModel and no numbered version of one. `reorder-tf run` makes one."
        )
    return found
