"""gettext's compiled MO files."""

import struct
from collections.abc import Iterator
from pathlib import Path

import polib

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.catalogues.po import language_of_folder
from reorder_tf.formats.lines import open_bytes
from reorder_tf.formats.messages.plurals import parse_plurals, plural_pairs

_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def mo_entries(path: Path, encoding: str) -> Iterator[Entry]:
    """Entries are numbered from 1. The file states its own encoding."""
    with open_bytes(path) as stream:
        content = stream.read()
    try:
        _check_tables(content)
        file = polib.mofile(content)
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise InputError(
            f"{path} is damaged, or not an MO file ({error}). Use its PO file, or compile that again."
        ) from error
    header = file.metadata
    languages = header.get("X-Source-Language", ""), header.get("Language") or language_of_folder(path)
    plurals = parse_plurals(header.get("Plural-Forms", ""))
    for number, entry in enumerate(file, 1):
        sources = [entry.msgid, entry.msgid_plural] if entry.msgid_plural else [entry.msgid]
        forms = list(entry.msgstr_plural.values()) or [entry.msgstr.replace("\0", "")]
        for source, target in plural_pairs(sources, forms, plurals):
            yield Entry(number, languages, source, target, context=entry.msgctxt or "")


def _check_tables(content: bytes) -> None:
    """polib reads a text that the file's end cuts short, and texts that overlap into gigabytes."""
    if not (order := _BYTE_ORDERS.get(content[:4])):
        raise ValueError("it does not begin as one")
    count, *tables = struct.unpack_from(f"{order}3I", content, 8)
    for table in tables:
        spans = list(struct.iter_unpack(f"{order}2I", content[table : table + 8 * count]))
        if len(spans) < count or any(length + start >= len(content) for length, start in spans):
            raise ValueError("it is cut short")
        if sum(length for length, _ in spans) > len(content):
            raise ValueError("its texts overlap")
