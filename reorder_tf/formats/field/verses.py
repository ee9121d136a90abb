"""Two translations of the Bible, matched by verse: in USFM, or as files with a line for each verse."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import check_length, read_lines
from reorder_tf.formats.pairs import Pair, listed
from reorder_tf.formats.plain_text import one_line
from reorder_tf.runtime.progress import progress, say

RANGE = "<range>"  # Stands for a verse whose text is part of the verse before.
_VERSE_LINES = 41_899  # The verses in the list that eBible's and SIL's files follow.
_MISSING_BOOK = 1000  # So many blank lines in a row.
_BOOK = regex.compile(r"(?m)^(?=\W*\\id\s)")
_NUMBER = regex.compile(r"(\d{1,3})\pL?(?:\p{Cf}*[-–,]\p{Cf}*(\d{1,3})\pL?)*\p{Cf}*")  # As in 4, 4a and 4-6.
_OPEN_NOTE = regex.compile(r"\\(f|fe|ef|x|ex)\s(?:(?!\\\1\*|\\[vc]\s|\\\1\s)[\s\S])*+(?!\\\1\*)")
_FATAL = regex.compile(r"Bad verse|Missing number|Closing '[fx]'")
_NOT_VERSE_TEXT = {"note", "figure", "sidebar", "book", "rq", "fm", "va", "vp", "ca"}  # Elements and styles.
_VERSE_PARAGRAPHS = {"versepara", "list"}  # The parser's categories, of which headings have others.
# From these differences of log lengths, one verse, or a run of them, may not translate the other side's.
_MISFIT, _MEAN_MISFIT = 0.35, 0.25

Place = tuple[int, int]  # Chapter and verse.
Book = dict[Place, str]
Verse = tuple[Any, str, str]  # Its place, source and target.


def has_a_verse_a_line(path: Path, encoding: str) -> bool:
    """Whether the file follows the list of all verses, in which it has ranges or lacks whole books."""
    if not path.is_file():  # A pipe can be read only once.
        return False
    count = blank = 0
    for line in map(str.strip, islice(read_lines(path, encoding), _VERSE_LINES + 1)):
        if line == RANGE or (line and blank >= _MISSING_BOOK):
            return True
        count, blank = count + 1, 0 if line else blank + 1
    return count == _VERSE_LINES and blank > 0


def pair_verse_lines(rows: Iterable[Sequence[str]], names: Sequence[Path]) -> Iterator[Pair]:
    """`rows` are the two files' lines, side by side."""
    counts = Counter[str]()
    verses = ((number, source.strip(), target.strip()) for number, (source, target) in enumerate(rows, 1))
    for places, source, target in _whole_ranges(verses, counts):
        yield Pair(places[0], source, target)
    _say_counts(names, counts)


def pair_usfm(files: Sequence[Sequence[Path]], names: Sequence[Path], encoding: str) -> Iterator[Pair]:
    """Each side's `files` may hold any books. A pair's `line` is a reference, such as MRK 1:2-3."""
    sources, targets = (_books(side, encoding) for side in files)
    if not sources.keys() & targets.keys():
        held = [listed(list(books)) or "no verses" for books in (sources, targets)]
        raise InputError(f"{names[0]} has {held[0]}, and {names[1]} has {held[1]}. Give the same books.")
    counts, doubtful = Counter[str](), []
    for code in sources | targets:
        source, target = _numbered_alike(code, sources.get(code, {}), targets.get(code, {}))
        verses = [(place, source.get(place, ""), target.get(place, "")) for place in sorted(source | target)]
        pairs = list(_whole_ranges(verses, counts))
        left_out = _out_of_step(source, target, pairs)
        doubtful += [f"{code} {chapter}" for chapter in sorted({chapter for chapter, _ in left_out})]
        for places, *texts in pairs:
            (chapter, first), (_, last) = places[0], places[-1]
            if places[0] in left_out:
                counts["pairs"] -= 1
                counts["numbered differently"] += len(places)
            else:
                yield Pair(f"{code} {chapter}:{first}" + f"-{last}" * (last > first), *texts)
    _say_counts(names, counts, f" The numbers differ in {listed(doubtful)}." if doubtful else "")


def _whole_ranges(verses: Iterable[Verse], counts: Counter[str]) -> Iterator[Verse]:
    """Joins the verses that a range on either side spans. Each pair comes with the list of its places."""
    start = None

    def start_of(verse: Verse) -> object:
        nonlocal start
        start = start if RANGE in verse[1:] else verse[0]
        return start

    for _, group in groupby(verses, start_of):
        places, *sides = zip(*group, strict=True)
        source, target = (one_line(text for text in side if text != RANGE) for side in sides)
        if source and target and all(map(all, sides)):
            counts.update({"pairs": 1, "ranges": len(places) > 1})
            yield list(places), source, target
        elif source or target:
            side = "source" if all(sides[0]) else "target"
            counts[f"only in the {side}"] += len(places)


def _say_counts(names: Sequence[Path], counts: Counter[str], remark: str = "") -> None:
    pairs, ranges = counts.pop("pairs", 0), counts.pop("ranges", 0)
    reasons = listed([f"{count:,} {reason}" for reason, count in counts.most_common()])
    joined = f", of which {ranges:,} span several verses" * bool(ranges)
    left_out = f" Verses left out: {reasons}." * bool(reasons)
    say(f"{names[0]} and {names[1]}: {pairs:,} pairs by verse{joined}.{left_out}{remark}")


def _books(paths: Sequence[Path], encoding: str) -> dict[str, Book]:
    """By their codes. Front matter and glossaries have no verses, and are left out."""
    books, places = {}, dict[str, Path]()
    for path in progress(paths, "Reading", "files"):
        lines_before = 0
        for text in _BOOK.split("\n".join(read_lines(path, encoding)) + "\n"):
            code, book = _book(path, text, lines_before) if text.strip() else ("", {})
            lines_before += text.count("\n")
            if book and code in books:
                raise InputError(f"{path} holds {code}, and so does {places[code]}. Keep one of them.")
            if book:
                books[code], places[code] = book, path
    return books


def _book(path: Path, text: str, lines_before: int) -> tuple[str, Book]:
    from usfmtc import USX

    def damaged(line: int, cause: str) -> InputError:
        return InputError(f"{path}, line {lines_before + line + 1}: {cause}. Mend it in a USFM editor.")

    if not (code := regex.match(r"\W*\\id\s+(\w{3})\b", text)):
        raise damaged(0, r"USFM begins with \id and the code of a book")
    if note := _OPEN_NOTE.search(text):  # The parser would take the verses after it for part of the note.
        raise damaged(text.count("\n", 0, note.start()), rf"the note \{note[1]} is not closed by \{note[1]}*")
    # Some editors mark their chunks with an empty \s5, and headings have fewer levels than people use.
    parsed = USX.fromUsfm(io.StringIO(regex.sub(r"\\s5(?= *\n)|(?<=\\s)\d+", "", text)))
    for message, position, _ in parsed.errors:
        if _FATAL.match(str(message)):
            raise damaged(position.l, message)
    parts: dict[Place, list[str]] = {}
    chapter, verse, numbers = 1, list[str](), set()
    for item in _in_order(parsed.xml, parsed.grammar.marker_categories):
        if isinstance(item, str):
            verse.append(item)
        elif not (number := _NUMBER.fullmatch(item.get("number", ""))):
            raise damaged(item.pos.l, f"{item.get('number')!r} is no number of a {item.tag}")
        elif item.tag == "chapter":
            chapter, verse = int(number[1]), []
        elif (chapter, number[0]) in numbers:
            raise damaged(item.pos.l, f"verse {chapter}:{number[0]} comes twice")
        else:
            numbers.add((chapter, number[0]))
            first = int(number[1])
            while parts.get((chapter, first)) == [RANGE]:  # As when 3-4a is followed by 4b.
                first -= 1
            verse = parts.setdefault((chapter, first), [])
            verse.append(" ")
            for later in range(first + 1, int(number[2] or 0) + 1):
                parts.setdefault((chapter, later), [RANGE])
    book = {place: one_line(["".join(texts)]) for place, texts in parts.items()}
    check_length(str(path), *book.values())
    return code[1].upper(), {place: text for place, text in book.items() if text}


def _in_order(root: Any, categories: dict[str, str]) -> Iterator[Any]:
    """The chapters' and verses' elements, and the text of the verses between them."""
    waiting, in_heading = [root], False
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield " " if in_heading else item
        elif item.tag in ("chapter", "verse"):
            in_heading = False
            yield item
        elif not {item.tag, style := item.get("style")} & _NOT_VERSE_TEXT:
            if item.tag in ("para", "row", "cell"):
                in_heading = item.tag == "para" and (
                    style == "d" or categories.get(style) not in _VERSE_PARAGRAPHS
                )
                yield " "
            waiting += reversed(
                [item.text or "", *(part for child in item for part in (child, child.tail or ""))]
            )


def _numbered_alike(code: str, *books: Book) -> Sequence[Book]:
    """If one book is numbered as English Bibles are and the other as the Hebrew, both get the Hebrew's."""
    from usfmtc.versification import cached_versification

    english, hebrew = map(cached_versification, ("eng", "org"))

    def agreement(book: Book, scheme: Any) -> int:
        sizes = dict(enumerate(np.diff(scheme[code] or []).tolist(), 1))
        return len(sizes.items() & _last_verses(book).items())

    leanings = [agreement(book, english) - agreement(book, hebrew) for book in books]
    if leanings[0] * leanings[1] >= 0:
        return books
    moved = defaultdict(list)
    for (chapter, verse), text in books[leanings[1] > 0].items():
        new = english.toorg.get(f"{code} {chapter}:{verse}")
        moved[(new.first.chapter, new.first.verse) if new else (chapter, verse)].append(text)
    book = {
        place: one_line(text for text in texts if text != RANGE) or RANGE for place, texts in moved.items()
    }
    return (book, books[1]) if leanings[0] > 0 else (books[0], book)


def _last_verses(book: Book) -> dict[int, int]:
    return dict(sorted(book))


def _out_of_step(source: Book, target: Book, pairs: Sequence[Verse]) -> set[Place]:
    """The pairs that cannot be trusted, in chapters that end at different numbers.

    One side may be unfinished, or have joined two verses and counted on from there. The lengths tell which.
    """

    def log_ratio(one: str, other: str) -> float:
        return float(np.log((len(other) + 10) / (len(one) + 10)))

    usual = np.median([log_ratio(*texts) for _, *texts in pairs] or [0])
    ends, doubtful = (_last_verses(source), _last_verses(target)), set()
    for chapter, group in groupby(pairs, lambda pair: pair[0][0][0]):
        if not (shift := ends[1].get(chapter, 0) - ends[0].get(chapter, 0)):
            continue
        places, sources, targets = zip(*((places[0], *texts) for places, *texts in group), strict=True)
        shifted = [target.get((chapter, verse + shift), "") for _, verse in places]
        misfits, if_shifted = (
            np.abs(np.array(list(map(log_ratio, sources, side))) - usual) for side in (targets, shifted)
        )
        # The number of verses before the shift that explains the lengths best.
        kept = int(np.argmin(np.cumsum([0, *(misfits - if_shifted)])))
        if kept and (kept < len(places) or misfits[-1] > _MISFIT):
            kept -= 1  # That one may hold two verses.
        doubtful |= set(places[kept:] if kept and misfits[:kept].mean() < _MEAN_MISFIT else places)
    return doubtful
