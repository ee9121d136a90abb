"""What TensorBoard shows of a run."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

_SAMPLES = 8
_SHADES = " ░▒▓█"
_CELL = 16  # Pixels.


class Board:
    def __init__(self, directory: Path) -> None:
        self._writer = tf.summary.create_file_writer(str(directory))

    def scalars(self, group: str, figures: Mapping[str, float], step: int) -> None:
        with self._writer.as_default(step):
            for name, value in figures.items():
                tf.summary.scalar(f"{group}/{name}", value)

    def settings(self, settings: Mapping[str, object]) -> None:
        self._table(
            "settings", [("setting", "value"), *((name, str(value)) for name, value in settings.items())], 0
        )

    def samples(self, rows: Iterable[Sequence[str]], step: int) -> None:
        self._table("dev/samples", [("source", "translation", "reference"), *list(rows)[:_SAMPLES]], step)

    def attention(
        self,
        source: Sequence[str],
        target: Sequence[str],
        attention: np.ndarray,
        links: np.ndarray,
        step: int,
    ) -> None:
        """Attention beside the links. The labelled copy is text, so that the browser shapes Persian."""
        panels = np.concatenate([attention, np.full((len(target), 1), 0.25), links], axis=1)
        with self._writer.as_default(step):
            tf.summary.image(
                "attention/beside_links", 1 - np.kron(panels, np.ones((_CELL, _CELL)))[None, ..., None]
            )
        rows = [
            [
                piece,
                *(
                    _SHADES[round(weight * 4)] * 2 + "●" * int(link)
                    for weight, link in zip(weights, linked, strict=True)
                ),
            ]
            for piece, weights, linked in zip(target, attention, links, strict=True)
        ]
        self._table("attention/labelled", [["● is a link", *source], *rows], step)

    def flush(self) -> None:
        self._writer.flush()

    def _table(self, name: str, rows: Sequence[Sequence[str]], step: int) -> None:
        with self._writer.as_default(step):
            tf.summary.text(name, [[_as_text(cell) for cell in row] for row in rows])


def _as_text(cell: str) -> str:
    """TensorBoard reads cells as Markdown."""
    return re.sub(r"([\\`*_{}\[\]()#+.!-])", r"\\\1", html.escape(cell, quote=False))
