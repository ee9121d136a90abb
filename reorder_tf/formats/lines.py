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

import webencodings

from reorder_tf.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
MAX_GZIP_RATIO = 200  # Real text shrinks 3 to 10 times.
_LONGEST_READ = MAX_LINE_CHARACTERS + 3  # With a byte-order mark and CRLF.
_GZIP_ALLOWANCE = 1 << 20
_BOM = "\ufeff"
# Bytes that failed to decode, or the NULs of UTF-16 read as something else.
_MISREAD = re.compile("[\0\ud800-\udfff]")


class _BoundedGzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(lambda: self.read(_GZIP_ALLOWANCE), b""))
        self._check_ratio()
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        self._check_ratio()
        return super().read1(size)

    def _check_ratio(self) -> None:
        packed: Any = self.fileobj
        check_expansion(self.name, packed.tell(), self.tell())


def check_expansion(name: object, packed: int, unpacked: int) -> None:
    """Refuses a file that expands beyond any real text."""
    if unpacked > _GZIP_ALLOWANCE + MAX_GZIP_RATIO * packed:
        raise InputError(
            f"{name} expands more than {MAX_GZIP_RATIO} times, which no real text does. "
            "If it is sound, save it as plain text."
        )


def check_length(where: str, *texts: str) -> None:
    """Holds a cell or an entry to the limit of a line."""
    if max(map(len, texts), default=0) > MAX_LINE_CHARACTERS:
        raise InputError(f"{where}: longer than {MAX_LINE_CHARACTERS:,} characters.")


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Opens a plain or `.gz` file, and reports whatever stops it being read as bad input."""
    try:
        with _BoundedGzip(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def read_lines(path: Path, encoding: str = "utf-8", cr_may_end: bool = False) -> Iterator[str]:
    """See `decode_lines`."""
    with open_bytes(path) as stream:
        yield from decode_lines(stream, str(path), encoding, cr_may_end)


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """The whole file, with its line ends as they are."""
    with open_bytes(path) as stream, _decoded(stream, encoding) as text:
        try:
            content = text.read().removeprefix(_BOM)
        except UnicodeError as error:
            raise _misread(str(path), 1, text.encoding) from error
    if found := _MISREAD.search(content):
        raise _misread(str(path), content.count("\n", 0, found.start()) + 1, text.encoding)
    return content


def decode_lines(
    stream: IO[bytes], name: str, encoding: str = "utf-8", cr_may_end: bool = False
) -> Iterator[str]:
    """Yields lines without their ends. Only LF ends a line: a lone CR or U+2028 would shift a corpus.

    With `cr_may_end`, CR ends the lines of a file that has no LF, as a Macintosh CSV has none.
    """
    number = 1
    with _decoded(stream, encoding) as text:
        try:
            first = text.readline(_LONGEST_READ).removeprefix(_BOM)
            lines = chain(filter(None, [first]), iter(lambda: text.readline(_LONGEST_READ), ""))
            if not first.endswith("\n") and cr_may_end and "\r" in first:
                lines = chain(_cut_at_cr(lines))
            elif not first.endswith("\n") and first.count("\r") > 1:
                raise InputError(f"{name}: its lines end in CR alone. Save it with LF or CRLF line ends.")
            for line in lines:
                if _MISREAD.search(line):
                    raise UnicodeError
                line = line.removesuffix("\n").removesuffix("\r")
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. "
                        "Save the text with one sentence a line and LF or CRLF line ends."
                    )
                yield line
                number += 1
        except UnicodeError as error:
            raise _misread(name, number, text.encoding) from error


@contextmanager
def _decoded(stream: Any, encoding: str) -> Iterator[io.TextIOWrapper]:
    """A byte-order mark wins over the default encoding."""
    try:
        codec = codecs.lookup(encoding)
        if codec.name == "utf-8":
            codec = webencodings.decode(stream.peek(2)[:2], webencodings.UTF8)[1].codec_info
        text = io.TextIOWrapper(stream, codec.name, "surrogateescape", "\n")
    except LookupError as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or windows-1256.") from error
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()  # The caller owns the stream.


def _cut_at_cr(chunks: Iterable[str]) -> Iterator[str]:
    rest = ""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split("\r")
        yield from lines
        if len(rest) > MAX_LINE_CHARACTERS:
            break
    if rest:
        yield rest


def _misread(name: str, line: int, encoding: str) -> InputError:
    return InputError(
        f"{name}, line {line}: not valid {encoding.upper()}. Save the file as UTF-8, or name its "
        "encoding with --encoding (such as windows-1252, windows-1256 or utf-16-le)."
    )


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
