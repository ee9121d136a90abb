"""The one way that users' files become lines."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any

from reorder_tf.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
MAX_GZIP_RATIO = 200  # Real text shrinks 3 to 10 times.
_GZIP_ALLOWANCE = 1 << 20
# Bytes that failed to decode, or the NULs of UTF-16 read as something else.
_MISREAD = re.compile("[\0\ud800-\udfff]")


class _BoundedGzip(gzip.GzipFile):
    """Refuses a file that expands beyond any real text."""

    def read(self, size: int | None = -1) -> bytes:
        self._check_ratio()
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        self._check_ratio()
        return super().read1(size)

    def _check_ratio(self) -> None:
        packed: Any = self.fileobj
        if self.tell() > _GZIP_ALLOWANCE + MAX_GZIP_RATIO * packed.tell():
            raise InputError(
                f"{self.name} expands more than {MAX_GZIP_RATIO} times, which no real text does. "
                "If it is sound, unpack it first."
            )


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Opens a plain or `.gz` file, and reports whatever stops it being read as bad input."""
    try:
        with _BoundedGzip(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    with open_bytes(path) as stream:
        yield from decode_lines(stream, str(path), encoding)


def decode_lines(stream: IO[bytes], name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Yields lines without their ends. Only LF ends a line: a lone CR or U+2028 would shift a corpus."""
    try:
        codec = codecs.lookup(encoding).name
        text = io.TextIOWrapper(stream, "utf-8-sig" if codec == "utf-8" else codec, "surrogateescape", "\n")
    except LookupError as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or windows-1256.") from error
    number = 1
    try:
        while line := text.readline(MAX_LINE_CHARACTERS + 2):
            if _MISREAD.search(line):
                raise UnicodeError
            if number == 1 and not line.endswith("\n") and line.count("\r") > 1:
                raise InputError(
                    f"{name}: its lines end in CR alone, as a Macintosh CSV's do. "
                    "Save it with LF or CRLF line ends."
                )
            line = line.removesuffix("\n").removesuffix("\r")
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. "
                    "Save the text with one sentence a line and LF or CRLF line ends."
                )
            yield line
            number += 1
    except UnicodeError as error:
        raise InputError(
            f"{name}, line {number}: not valid {encoding.upper()}. Save the file as UTF-8, or name its "
            "encoding with --encoding (such as utf-16 or windows-1256)."
        ) from error
    finally:
        if not stream.closed:
            text.detach()  # The caller owns the stream.


def zip_lines(*files: tuple[object, Iterable[str]]) -> Iterator[tuple[str, ...]]:
    """Reads (name, lines) files side by side. Blank lines after the shortest one's end do not count."""
    rows = zip_longest(*(lines for _, lines in files))
    for matched, row in enumerate(rows):
        if None not in row:
            yield row
            continue
        counts = [matched] * len(files)
        for number, rest in enumerate(chain([row], rows), matched + 1):
            counts = [
                number if line and line.strip() else count for line, count in zip(rest, counts, strict=True)
            ]
        if max(counts) > matched:
            sizes = " but ".join(
                f"{name} has {n:,} lines" for (name, _), n in zip(files, counts, strict=True)
            )
            raise InputError(f"{sizes}. They must match line for line.")
