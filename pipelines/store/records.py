"""Typed records, each in a JSON file that states its format."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from reorder_tf.runtime import storage
from reorder_tf.runtime.storage import reading, write_json

FORMAT = 1

Record = TypeVar("Record", bound=BaseModel)


def read_record(path: Path, kind: type[Record]) -> Record:
    with reading(path):
        return kind.model_validate(storage.read_record(path, FORMAT, {}))


def write_record(path: Path, record: BaseModel) -> None:
    write_json(path, {"format": FORMAT, **record.model_dump(mode="json")}, durable=True)
