"""Writes TFRecord files and the examples in them, without importing TensorFlow."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import google_crc32c


def write_tfrecords(path: Path, records: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        for record in records:
            length = struct.pack("<Q", len(record))
            file.write(length + _checksum(length) + record + _checksum(record))


def count_tfrecords(path: Path) -> int:
    content, offset, count = path.read_bytes(), 0, 0
    while offset < len(content):
        offset += 16 + struct.unpack_from("<Q", content, offset)[0]
        count += offset <= len(content)
    return count


def example(
    integers: Mapping[str, Sequence[int]], floats: Mapping[str, float], strings: Mapping[str, bytes] = {}
) -> bytes:
    """A serialised `tf.train.Example`. The integers must not be negative."""
    features = {
        name: proto_field(3, proto_field(1, b"".join(map(_varint, values))))
        for name, values in integers.items()
    }
    features |= {
        name: proto_field(2, proto_field(1, struct.pack("<f", value))) for name, value in floats.items()
    }
    features |= {name: proto_field(1, proto_field(1, value)) for name, value in strings.items()}
    entries = (
        proto_field(1, proto_field(1, name.encode()) + proto_field(2, value))
        for name, value in features.items()
    )
    return proto_field(1, b"".join(entries))


def proto_field(number: int, payload: bytes) -> bytes:
    """A protocol buffer's field that holds bytes or a message."""
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


def proto_number(number: int, value: int) -> bytes:
    """A protocol buffer's field that holds an integer."""
    return _varint(number << 3) + _varint(value)


@cache
def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _checksum(content: bytes) -> bytes:
    crc = google_crc32c.value(content)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)
