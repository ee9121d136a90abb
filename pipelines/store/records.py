"""Typed records, each in a JSON file that states its format."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from reorder_tf.runtime import storage
from reorder_tf.runtime.storage import reading, write_json

Record = TypeVar("Record", bound=BaseModel)


def read_record(
    path: Path, kind: type[Record], version: int = 1, migrations: Mapping[int, Callable] | None = None
) -> Record:
    with reading(path):
        return kind.model_validate(storage.read_record(path, version, migrations or {}))


def write_record(path: Path, record: BaseModel, version: int = 1) -> None:
    write_json(path, {"format": version, **record.model_dump(mode="json")}, durable=True)
