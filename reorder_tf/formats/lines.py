"""Reads users' files as text: it unpacks them, decodes them, and cuts them into lines."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import webencodings

from reorder_tf.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
MAX_GZIP_RATIO = 200  # Real text shrinks 3 to 10 times.
_GZIP_ALLOWANCE = 1 << 20

# No text holds a NUL, so it can mark a bad byte until its line is known.
codecs.register_error("reorder_tf.nul", lambda error: ("\0", error.end))


class WrongEncoding(InputError):
    """A file holds bytes that are no text in the encoding that was asked for."""

    def __init__(self, where: str, encoding: str) -> None:
        super().__init__(
            f"{where}: not valid {encoding.upper()}. Save the file as UTF-8.",
            flags="Or, if all your files have one encoding, name it with --encoding "
            "(such as windows-1252, windows-1256 or utf-16-le).",
        )


@contextmanager
def among_many_files() -> Iterator[None]:
    """Does not advise --encoding for one file of many, since that would garble the others."""
    try:
        yield
    except WrongEncoding as error:
        raise InputError(error.without_flags) from error


def ending_of(path: Path) -> str:
    """In lower case, and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_expansion(name: object, packed: int, unpacked: int) -> None:
    """Refuses a file that expands beyond any real text."""
    if unpacked > _GZIP_ALLOWANCE + MAX_GZIP_RATIO * packed:
        raise InputError(
            f"{name} expands more than {MAX_GZIP_RATIO} times, which no real text does. "
            "If it is sound, save it as plain text."
        )


def check_length(where: str, *texts: str) -> None:
    """Refuses a cell or an entry that is longer than a line may be."""
    if max(map(len, texts), default=0) > MAX_LINE_CHARACTERS:
        raise InputError(f"{where}: longer than {MAX_LINE_CHARACTERS:,} characters.")


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Opens a plain or `.gz` file, and reports whatever stops it being read as bad input."""
    try:
        with path.open("rb") as file:
            stream = gzip.open(file) if path.suffix.lower() == ".gz" else file  # noqa: SIM115
            if stream is not file:  # Measured first: parsing is a thousand times slower than unpacking.
                while stream.read(_GZIP_ALLOWANCE):
                    check_expansion(path, file.tell(), stream.tell())
                stream.seek(0)
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """The whole file, with its line ends as they are."""
    with open_bytes(path) as stream:
        return _valid("".join(_decoded(stream, encoding)), path, 1, encoding)


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yields a file's lines without their ends."""
    with open_bytes(path) as stream:
        yield from decode_lines(stream, str(path), encoding)


def decode_lines(stream: Any, name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Yields lines without their ends, as they arrive."""
    for number, line in enumerate(_split(_decoded(stream, encoding)), 1):
        line = line.removesuffix("\r")
        check_length(f"{name}, line {number}", line)
        yield _valid(line, name, number, encoding)


def _decoded(stream: Any, encoding: str) -> Iterator[str]:
    """A byte-order mark wins over `encoding`."""
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, too.
        named = webencodings.Encoding(encoding, codecs.lookup(encoding))
        decoder = webencodings.IncrementalDecoder(named, "reorder_tf.nul")
        for chunk in chain(iter(stream.read1, b""), [b""]):
            yield decoder.decode(chunk, final=chunk[-1:] in b"\n")  # A pipe's line waits for nothing.
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16-le or windows-1256.") from error


def _split(chunks: Iterator[str]) -> Iterator[str]:
    """Only LF ends a line, or a stray CR or U+2028 would shift a corpus. A Macintosh CSV has CR and no LF."""
    rest = ""
    for chunk in chunks:
        rest += chunk
        if "\n" in chunk or len(rest) > MAX_LINE_CHARACTERS:
            break
    end = "\n" if "\n" in rest else "\r"
    for chunk in chain([""], chunks):
        *lines, rest = (rest + chunk).split(end)
        yield from lines
        if len(rest) > MAX_LINE_CHARACTERS + 1:
            break
    if rest:
        yield rest


def _valid(text: str, name: object, line: int, encoding: str) -> str:
    if "\0" in text:
        line += text.count("\n", 0, text.index("\0"))
        raise WrongEncoding(f"{name}, line {line}", encoding)
    return text


def zip_lines(*files: tuple[object, Iterable[str]], advice: str = "") -> Iterator[tuple[str, ...]]:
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
            raise InputError(f"{sizes}. They must match line for line.{advice}")
