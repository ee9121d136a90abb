"""A checkpoint is one file, replaced whole, so a kill leaves the old one or the new one."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import keras
import numpy as np

from reorder_tf.runtime import migrations
from reorder_tf.runtime.progress import warn
from reorder_tf.runtime.storage import DamageError, read_arrays, write_arrays
from reorder_tf.training.schedule import Position

FORMAT = 3


def save_checkpoint(
    path: Path, position: Position, state: Sequence[keras.Variable], best: Sequence[np.ndarray]
) -> None:
    # NumPy copies each variable only when it writes it.
    arrays = {f"state{number}": variable for number, variable in enumerate(state)}
    arrays |= {f"best{number}": weights for number, weights in enumerate(best)}
    write_arrays(path, FORMAT, {"position": asdict(position), "best": len(best)}, arrays)


def restore_checkpoint(path: Path, state: Sequence[keras.Variable]) -> tuple[Position, list[np.ndarray]]:
    """Sets `state`, and returns the position and the best weights so far."""
    with read_arrays(path, FORMAT, migrations.CHECKPOINT) as (header, arrays):
        if len(arrays) != len(state) + header["best"]:
            raise ValueError("its weights do not fit the model")
        for number, variable in enumerate(state):
            variable.assign(arrays[f"state{number}"])
        return Position(**header["position"]), [arrays[f"best{number}"] for number in range(header["best"])]


def stored_position(path: Path) -> Position | None:
    """None if there is no checkpoint. A damaged one is set aside."""
    if not path.exists():
        return None
    try:
        with read_arrays(path, FORMAT, migrations.CHECKPOINT) as (header, _):
            return Position(**header["position"])
    except DamageError:  # Neither a read error nor a newer format is.
        warn(f"{path} is damaged, so training starts again.")
        path.replace(path.with_suffix(".damaged"))
        return None
