"""Translating from Python."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tensorflow as tf
import tensorflow_text  # noqa: F401  Registers the ops that an export uses.
from google.protobuf.message import DecodeError

from reorder_tf.errors import InputError
from reorder_tf.serving.limits import OK
from reorder_tf.serving.versions import DESCRIPTION, FORMAT, find_export
from reorder_tf.storage import check_format, read_json, reading

_REQUEST_ROWS = 1024


class Translator:
    """A loaded export. Threads may share one."""

    def __init__(self, model: Any, description: dict[str, Any]) -> None:
        self._model = model
        self._description = description

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Translator":
        """`path` is a SavedModel, or a base path, where it means the newest version."""
        export = find_export(Path(path))
        with reading(export / DESCRIPTION):
            description = read_json(export / DESCRIPTION)
            check_format(description["format"], FORMAT, export)
        with reading(export), TemporaryDirectory() as scratch:
            # TensorFlow reads the path as a pattern, so one with `[` or `*` needs a plain alias.
            alias = Path(scratch, "export")
            alias.symlink_to(export.absolute())
            try:
                return cls(tf.saved_model.load(str(alias)), description)
            except (tf.errors.OpError, DecodeError) as error:
                raise ValueError(type(error).__name__) from error

    def translate(
        self, texts: Sequence[str], *, beam: int | None = None, length_penalty: float | None = None
    ) -> list[str]:
        """One translation for each text. A text that the model refuses raises InputError."""
        answers = self.search(texts, beam=beam, length_penalty=length_penalty)
        for number, answer in enumerate(answers):
            if answer["status"] != OK:
                raise InputError(f"Text {number} was refused: {answer['status']}.")
        return [answer["translation"] for answer in answers]

    def search(
        self,
        texts: Sequence[str | bytes],
        *,
        beam: int | None = None,
        length_penalty: float | None = None,
        n_best: int = 1,
    ) -> list[dict[str, Any]]:
        """For each text, the outputs of the `search` signature. A refused text says why in `status`."""
        if isinstance(texts, str | bytes):
            raise TypeError("Pass a list of texts, not one text.")
        options = {
            "beam": max(self._description["beam"], n_best) if beam is None else beam,
            "length_penalty": float(
                self._description["length_penalty"] if length_penalty is None else length_penalty
            ),
            "n_best": n_best,
        }
        encoded = [text.encode(errors="surrogatepass") if isinstance(text, str) else text for text in texts]
        answers = []
        for start in range(0, len(encoded), _REQUEST_ROWS):
            rows = encoded[start : start + _REQUEST_ROWS]
            inputs = {name: tf.constant([value] * len(rows)) for name, value in options.items()}
            outputs = self._model.signatures["search"](text=tf.constant(rows), **inputs)
            columns = {name: _plain(values.numpy().tolist()) for name, values in sorted(outputs.items())}
            answers += [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return answers


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.decode() if isinstance(value, bytes) else value
