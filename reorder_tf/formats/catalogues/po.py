"""gettext's PO files, kept as text so that an edit touches nothing else.

polib and Babel both read past an unclosed quote in silence, and lay the whole file out anew when they write.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polib

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.lines import open_bytes, read_text
from reorder_tf.formats.messages.plurals import parse_plurals, plural_pairs
from reorder_tf.text.languages import known_tag

_STRING = re.compile(r'"((?:[^"\\\n]|\\[ntrabfv"\\]|\\[0-3]?[0-7]{1,2}|\\x[0-9A-Fa-f]{2})*+)"')
_STATEMENT = re.compile(
    r'(?P<obsolete>#~.*(?:\n#~(?![ \t]*msgstr).*)*+(?:\n#~[ \t]*(?:msgstr|").*)*+)|(?P<comment>#.*)'
    rf"|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\[\d\])?)(?:\s*{_STRING.pattern})++"
)
_SPACE = re.compile(r"\s*")
_MAY_FOLLOW = {"": ("msgctxt", "msgid"), "msgctxt": ("msgid",), "msgid": ("msgid_plural", "msgstr")}
_HEADER_BYTES = 1 << 16

_Statements = dict[str, tuple[int, re.Match[str]]]  # By keyword, each with its line.


@dataclass(eq=False)
class Message:
    """An entry that is not obsolete. Its last four fields, joined, are its text in the file."""

    line: int
    context: str | None
    sources: list[str]  # The msgid, and the msgid_plural if it has one.
    translations: list[str]
    space: str  # What parts it from the entry above.
    comments: list[str]  # Each with its line end.
    written_sources: str
    written_translations: str

    def __str__(self) -> str:
        return "".join([self.space, *self.comments, self.written_sources, self.written_translations])

    @property
    def key(self) -> tuple[str | None, str]:
        """What gettext looks it up by."""
        return self.context, self.sources[0]

    @property
    def flags(self) -> list[str]:
        return [
            flag for line in self.comments if line[:2] == "#," for flag in re.findall(r"[^,\s]+", line[2:])
        ]

    @property
    def is_fuzzy(self) -> bool:
        return "fuzzy" in self.flags

    @property
    def previous(self) -> str:
        """The msgid that its `#|` lines show, or nothing."""
        text = "".join(line[2:] for line in self.comments if line.startswith("#|"))
        found = (one for one in _STATEMENT.finditer(text) if one["keyword"] == "msgid")
        return next((_unquoted(one[0], errors="replace") for one in found), "")

    def translate(self, translations: Sequence[str]) -> None:
        keywords = [f"msgstr[{n}]" for n in range(len(translations))] if self.sources[1:] else ["msgstr"]
        self.translations = list(translations)
        self.written_translations = "\n".join(map(_statement, keywords, translations))

    def set_fuzzy(self, is_fuzzy: bool) -> None:
        places = [place for place, line in enumerate(self.comments) if line.startswith("#,")]
        if not is_fuzzy:
            for place in places:
                self.comments[place] = re.sub(r",\s*fuzzy\b", "", self.comments[place])
            self.comments = [one for at, one in enumerate(self.comments) if at not in places or one[1] == ","]
        elif not places:
            self.add_comments(["#, fuzzy"], above="|")
        elif not self.is_fuzzy:  # gettext heeds only the last line of flags.
            self.comments[places[-1]] = f"#, fuzzy{self.comments[places[-1]][1:]}"

    def set_previous(self, source: str) -> None:
        """Shows an earlier msgid in `#|` lines. With no `source`, it removes them."""
        self.comments = [line for line in self.comments if not line.startswith("#|")]
        if source:
            self.comments += [f"#| {line}\n" for line in _statement("msgid", source).split("\n")]

    def add_comments(self, lines: Iterable[str], above: str = ".:,|") -> None:
        """They go above the comments that have one of those signs after their `#`."""
        places = (place for place, line in enumerate(self.comments) if line[1] in above)
        place = next(places, len(self.comments))
        self.comments[place:place] = [f"{line}\n" for line in lines]

    def as_obsolete(self) -> str:
        """Its text, with `#~` before all but the plain comments."""
        comments = (re.sub(r"^#\|", "#~|", line) for line in self.comments)
        statements = re.sub(r"(?m)^(?=.)", "#~ ", self.written_sources + self.written_translations)
        return "".join(["\n\n", *comments, statements])


class PoFile:
    """Raises InputError, with the line, for a damaged file. A `text` is read in place of the file."""

    def __init__(self, path: Path, encoding: str = "utf-8", text: str | None = None) -> None:
        self.path = path
        if text is None:
            text = read_text(path, _charset(path) if encoding == "utf-8" else encoding)
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
        # An obsolete entry is kept as its text, and so is what follows the last entry.
        *self.entries, self._end = self._parsed(text)
        messages = (entry for entry in self.entries if isinstance(entry, Message))
        self._header = next((message for message in messages if message.key == (None, "")), None)

    @property
    def messages(self) -> list[Message]:
        """All but the header and the obsolete entries."""
        return [one for one in self.entries if isinstance(one, Message) and one is not self._header]

    @property
    def languages(self) -> tuple[str, str]:
        """Empty where the file does not tell."""
        return self.field("X-Source-Language"), self.field("Language") or language_of_folder(self.path)

    def field(self, name: str) -> str:
        """A header field's value, or nothing."""
        fields = (line.partition(":") for line in self._header_lines())
        return next((value.strip() for key, _, value in fields if key.lower() == name.lower()), "")

    def set_fields(self, fields: Mapping[str, str]) -> None:
        """Sets those in the header. A file that has no header gets one."""
        changed = {
            name.lower(): f"{name}: {value}"
            for name, value in fields.items()
            if self.field(name).lower() != value.lower()
        }
        if not changed:
            return
        if not self._header:
            self._header = Message(0, None, [""], [""], "", [], 'msgid ""\n', "")
            for first in self.messages[:1]:
                first.space = "\n\n"
            self.entries.insert(0, self._header)
        lines = [changed.pop(line.partition(":")[0].lower(), line) for line in self._header_lines()]
        self._header.translate(["".join(f"{line}\n" for line in [*lines, *changed.values()])])

    def set_entries(self, entries: Iterable[Message | str]) -> None:
        """Replaces all but the header."""
        self.entries = [*filter(None, [self._header]), *entries]

    def revived(self, obsolete: str) -> Message | None:
        """The message that an obsolete entry once was. None if it cannot be read."""
        text = re.sub(r"(?m)^#~(\|)? ?", lambda mark: "#| " if mark[1] else "", obsolete)
        try:
            return next((one for one in self._parsed(text) if isinstance(one, Message)), None)
        except InputError:
            return None

    def text(self) -> str:
        """The whole file, with its edits."""
        texts = list(map(str, self.entries))
        # The entry that once opened the file has no space before it.
        texts[1:] = [text if text[0].isspace() else f"\n\n{text}" for text in texts[1:]]
        return "".join([*texts, str(self._end)]).replace("\n", self._line_end)

    def _header_lines(self) -> list[str]:
        return list(filter(None, self._header.translations[0].split("\n"))) if self._header else []

    def _parsed(self, text: str) -> Iterator[Message | str]:
        start, line = 0, 1  # `start` is where the entry above ended.
        statements: _Statements = {}
        for line, statement in self._statements(text):
            keyword, last = statement["keyword"], next(reversed(statements), "")
            if last.startswith("msgstr") and not (keyword or "").startswith("msgstr"):
                yield self._message(start, statements)
                start, statements, last = statements[last][1].end(), {}, ""
            expected = _expected(last, statements)
            if keyword in expected:
                statements[keyword] = line, statement
            elif keyword:
                raise self._damage(line, f"expected {' or '.join(expected)}, not {keyword}")
            elif statements:
                raise self._damage(line, f"expected {expected[-1]}")
            elif statement["obsolete"]:
                yield text[start : statement.end()]
                start = statement.end()
        if last := next(reversed(statements), ""):
            if not last.startswith("msgstr"):
                raise self._damage(
                    line, f"the file ends where {_expected(last, statements)[-1]} should follow"
                )
            yield self._message(start, statements)
            start = statements[last][1].end()
        yield text[start:]

    def _statements(self, text: str) -> Iterator[tuple[int, re.Match[str]]]:
        line, counted, end = 1, 0, 0
        while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
            line, counted = line + text.count("\n", counted, start), start
            if not (statement := _STATEMENT.match(text, start)):
                shown = text[start : start + 60].partition("\n")[0]
                raise self._damage(line, f"cannot read {shown!r}; check its keyword, quotes and backslashes")
            yield line, statement
            end = statement.end()

    def _message(self, start: int, statements: _Statements) -> Message:
        values = {keyword: self._value(*statement) for keyword, statement in statements.items()}
        found = [statement for _, statement in statements.values()]
        forms = [statement for statement in found if statement["keyword"].startswith("msgstr")]
        text = found[0].string
        above = text[start : found[0].start()]
        return Message(
            statements["msgid"][0],
            values.get("msgctxt"),
            [values[keyword] for keyword in ("msgid", "msgid_plural") if keyword in values],
            [values[form["keyword"]] for form in forms],
            above.partition("#")[0],
            re.findall(r"#.*\s*", above),
            text[found[0].start() : forms[0].start()],
            text[forms[0].start() : forms[-1].end()],
        )

    def _value(self, line: int, statement: re.Match[str]) -> str:
        try:
            value = _unquoted(statement[0])
        except UnicodeError as error:
            raise self._damage(line, "its escapes are not UTF-8") from error
        if "\0" in value:
            raise self._damage(line, "it holds a NUL")
        return value

    def _damage(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: not valid PO: {problem}. Mend that entry.")


def po_entries(path: Path, encoding: str) -> Iterator[Entry]:
    """An entry with plural forms gives its singular and its plural."""
    file = PoFile(path, encoding)
    return entries_of(file, file.messages)


def entries_of(file: PoFile, messages: Iterable[Message]) -> Iterator[Entry]:
    """As `po_entries`, for some messages of a file that has been read."""
    languages, plurals = file.languages, parse_plurals(file.field("Plural-Forms"))
    for message in messages:
        for source, target in plural_pairs(message.sources, message.translations, plurals):
            yield Entry(message.line, languages, source, target, message.is_fuzzy, message.context or "")


def language_of_folder(path: Path) -> str:
    """As in de/LC_MESSAGES/app.po, or nothing."""
    folder = path.absolute().parent
    return folder.parent.name if folder.name == "LC_MESSAGES" and known_tag(folder.parent.name) else ""


def _expected(last: str, statements: _Statements) -> tuple[str, ...]:
    """The keywords that may follow the `last` one of an entry."""
    if last == "msgstr":
        return _MAY_FOLLOW[""]
    return _MAY_FOLLOW.get(last) or (f"msgstr[{sum(name.startswith('msgstr') for name in statements)}]",)


def _charset(path: Path) -> str:
    with open_bytes(path) as stream:
        declared = re.search(rb'Content-Type:[^"]*charset=([\w:.-]+)', stream.read(_HEADER_BYTES))
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError:  # A template says CHARSET.
        return "utf-8"
    return "utf-8" if name == "ascii" else name


def _unquoted(statement: str, errors: str = "strict") -> str:
    """C's escapes stand for bytes."""
    parts = (part.encode().decode("unicode_escape").encode("latin-1") for part in _STRING.findall(statement))
    return b"".join(parts).decode(errors=errors)


def _statement(keyword: str, text: str) -> str:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    strings = [f'"{polib.escape(line)}"' for line in (["", *lines] if len(lines) > 1 else [text])]
    return f"{keyword} " + "\n".join(strings)
