"""gettext's PO files, kept as text so that an edit touches nothing else.

polib and Babel both read past an unclosed quote in silence, and lay the whole file out anew when they write.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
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
    rf"(?P<comment>#.*)|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\[\d\])?)(?:\s*{_STRING.pattern})++"
)
_SPACE = re.compile(r"\s*")
_MAY_FOLLOW = {"": ("msgctxt", "msgid"), "msgctxt": ("msgid",), "msgid": ("msgid_plural", "msgstr")}
_HEADER_BYTES = 1 << 16

Span = tuple[int, int]


@dataclass
class Message:
    """An entry that is not obsolete. Spans are places in the file's text."""

    line: int
    context: str | None
    sources: list[str]  # The msgid, and the msgid_plural if it has one.
    translations: list[str]
    flags: list[str]
    flags_at: Span  # Of the `#,` that opens its flags; empty, at their proper place, if it has none.
    translations_at: Span


class PoFile:
    """Raises InputError, with the line, for a damaged file."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self.path = path
        text = read_text(path, _charset(path) if encoding == "utf-8" else encoding)
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self._text = re.sub("\r\n?", "\n", text) if "\n" not in text else text.replace("\r\n", "\n")
        self._edits: dict[Span, str] = {}
        self.new_fields: dict[str, str] = {}
        messages = list(self._messages())
        self._head = next((one for one in messages if one.sources == [""] and one.context is None), None)
        self.messages = [message for message in messages if message is not self._head]
        lines = self._head.translations[0].split("\n") if self._head else []
        self._header_lines = [line for line in lines if line]

    def field(self, name: str) -> str:
        """A header field's value, or nothing."""
        fields = (line.partition(":") for line in self._header_lines)
        return next((value.strip() for key, _, value in fields if key.lower() == name.lower()), "")

    @property
    def languages(self) -> tuple[str, str]:
        """Empty where the file does not tell."""
        return self.field("X-Source-Language"), self.field("Language") or language_of_folder(self.path)

    def translate(self, message: Message, translations: Sequence[str], fuzzy: bool) -> None:
        """Replaces the message's translations, and adds the flag if asked."""
        keywords = [f"msgstr[{n}]" for n in range(len(translations))] if message.sources[1:] else ["msgstr"]
        self._edits[message.translations_at] = "\n".join(map(_statement, keywords, translations))
        if fuzzy and "fuzzy" not in message.flags:
            start, end = message.flags_at
            self._edits[message.flags_at] = "#, fuzzy," if start < end else "#, fuzzy\n"

    def saved(self) -> bytes:
        """The file with its edits, in UTF-8, and with `new_fields` set in its header."""
        fields = {**self.new_fields, "Content-Type": "text/plain; charset=UTF-8"}
        changed = {
            name.lower(): f"{name}: {value}" for name, value in fields.items() if self.field(name) != value
        }
        edits = list(self._edits.items())
        if changed:
            lines = [changed.pop(line.partition(":")[0].lower(), line) for line in self._header_lines]
            header = _statement("msgstr", "".join(f"{line}\n" for line in [*lines, *changed.values()]))
            edits.append(
                (self._head.translations_at, header) if self._head else ((0, 0), f'msgid ""\n{header}\n\n')
            )
        parts, done = [], 0
        # A new header goes before a new flag at the very start.
        for (start, end), text in sorted(edits, key=lambda edit: (edit[0], edit[1].startswith("#"))):
            parts += [self._text[done:start], text]
            done = end
        return "".join([*parts, self._text[done:]]).replace("\n", self._line_end).encode()

    def _messages(self) -> Iterator[Message]:
        comments: list[re.Match[str]] = []
        own: dict[str, tuple[int, re.Match[str]]] = {}
        line = 1
        for line, statement in self._statements():
            keyword, last = statement["keyword"], next(reversed(own), "")
            if last.startswith("msgstr") and not (keyword or "").startswith("msgstr"):
                yield self._message(comments, own)
                comments, own, last = [], {}, ""
            if not keyword:
                if own:
                    raise self._damage(line, f"expected {_expected(last, own)[-1]}")
                # The comments above an obsolete entry are its own.
                comments.append(statement)
                if statement[0].startswith("#~"):
                    comments.clear()
            elif keyword in (expected := _expected(last, own)):
                own[keyword] = line, statement
            else:
                raise self._damage(line, f"expected {' or '.join(expected)}, not {keyword}")
        if own and not (last := next(reversed(own))).startswith("msgstr"):
            raise self._damage(line, f"the file ends where {_expected(last, own)[-1]} should follow")
        if own:
            yield self._message(comments, own)

    def _statements(self) -> Iterator[tuple[int, re.Match[str]]]:
        line, counted, end = 1, 0, 0
        while (space := _SPACE.match(self._text, end)) and (start := space.end()) < len(self._text):
            line, counted = line + self._text.count("\n", counted, start), start
            if not (statement := _STATEMENT.match(self._text, start)):
                shown = self._text[start : start + 60].partition("\n")[0]
                raise self._damage(line, f"cannot read {shown!r}; check its keyword, quotes and backslashes")
            yield line, statement
            end = statement.end()

    def _message(self, comments: list[re.Match[str]], own: dict[str, tuple[int, re.Match[str]]]) -> Message:
        values = {keyword: self._value(line, statement) for keyword, (line, statement) in own.items()}
        translations = [statement for keyword, (_, statement) in own.items() if keyword.startswith("msgstr")]
        flag_lines = [comment for comment in comments if comment[0].startswith("#,")]
        flags = [flag for comment in flag_lines for flag in re.findall(r"[^,\s]+", comment[0][2:])]
        # Flags stand above the `#|` lines of a previous source. gettext heeds the last line of them alone.
        below = [comment for comment in comments if comment[0].startswith("#|")] or [
            next(iter(own.values()))[1]
        ]
        start = (flag_lines[-1] if flag_lines else below[0]).start()
        return Message(
            own["msgid"][0],
            values.get("msgctxt"),
            [values[keyword] for keyword in ("msgid", "msgid_plural") if keyword in values],
            [values[statement["keyword"]] for statement in translations],
            flags,
            (start, start + 2 * bool(flag_lines)),
            (translations[0].start(), translations[-1].end()),
        )

    def _value(self, line: int, statement: re.Match[str]) -> str:
        parts = _STRING.findall(statement[0])
        try:  # C's escapes stand for bytes.
            value = b"".join(
                part.encode().decode("unicode_escape").encode("latin-1") for part in parts
            ).decode()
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
    languages, plurals = file.languages, parse_plurals(file.field("Plural-Forms"))
    for message in file.messages:
        for source, target in plural_pairs(message.sources, message.translations, plurals):
            yield Entry(
                message.line, languages, source, target, "fuzzy" in message.flags, message.context or ""
            )


def language_of_folder(path: Path) -> str:
    """As in de/LC_MESSAGES/app.po, or nothing."""
    folder = path.absolute().parent
    return folder.parent.name if folder.name == "LC_MESSAGES" and known_tag(folder.parent.name) else ""


def _expected(last: str, own: Mapping[str, object]) -> tuple[str, ...]:
    if last == "msgstr":
        return _MAY_FOLLOW[""]
    return _MAY_FOLLOW.get(last) or (f"msgstr[{sum(keyword.startswith('msgstr') for keyword in own)}]",)


def _charset(path: Path) -> str:
    with open_bytes(path) as stream:
        declared = re.search(rb'Content-Type:[^"]*charset=([\w:.-]+)', stream.read(_HEADER_BYTES))
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError:  # A template says CHARSET.
        return "utf-8"
    return "utf-8" if name == "ascii" else name


def _statement(keyword: str, text: str) -> str:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    strings = [f'"{polib.escape(line)}"' for line in (["", *lines] if len(lines) > 1 else [text])]
    return f"{keyword} " + "\n".join(strings)
