"""JSON as a tree that keeps its layout and its escapes, so that an edit touches nothing else."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reorder_tf.errors import InputError, OtherFormat
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.resources.texts import Steps

MAX_DEPTH = 50

# The json module has checked the text by then, so commas can be passed over.
_TOKEN = re.compile(
    r'(\s*+)(?:,(\s*+))?(?:("(?:[^"\\]|\\.)*+")(\s*:\s*))?("(?:[^"\\]|\\.)*+"|[][{}]|[^][{},\s]+)'
)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass
class Node:
    """A value with its name, as they were written. That of an object or an array is its opening bracket."""

    line: int
    space: str
    name: str
    colon: str
    written: str
    members: "dict[Any, Node]" = field(default_factory=dict)  # By name, or by place.
    closing: str = ""
    # The names of new members, by the name of the one that they stand before. `members` has them last.
    inserted: dict[Any, list[Any]] = field(default_factory=dict)

    @property
    def text(self) -> str | None:
        """None unless it is a string that can be written in UTF-8."""
        text = json.loads(self.written) if self.written.startswith('"') else None
        return None if text is None or _NOT_TEXT.search(text) else text

    @property
    def value(self) -> Any:
        return json.loads(self.dumped())

    def at(self, *steps: str | int) -> "Node | None":
        """The node at the end of these steps, if there is one."""
        node = self.members.get(steps[0]) if steps else self
        return node.at(*steps[1:]) if node and steps else node

    def text_at(self, *steps: str | int) -> str:
        """Empty if there is none."""
        return (node.text or "") if (node := self.at(*steps)) else ""

    def strings(self, steps: Steps = ()) -> Iterator[tuple[Steps, "Node"]]:
        """All that have a `text`, at any depth."""
        if self.text is not None:
            yield steps, self
        for step, member in self.members.items():
            yield from member.strings((*steps, step))

    def dumped(self) -> str:
        members = (one.space + one.name + one.colon + one.dumped() for one in self._in_order())
        return self.written + ",".join(members) + self.closing

    def _in_order(self) -> Iterator["Node"]:
        moved = {name for names in self.inserted.values() for name in names}
        stack = [(name, False) for name in reversed(self.members) if name not in moved]
        while stack:
            name, is_due = stack.pop()
            if is_due:
                yield self.members[name]
            else:
                stack += [(name, True), *((new, False) for new in reversed(self.inserted.get(name, ())))]


class JsonTree:
    """A file that holds one object. What is added is laid out as that object's first member is."""

    def __init__(self, path: Path, encoding: str, content: bytes | None = None) -> None:
        text = read_text(path, encoding) if content is None else content.decode()
        if not re.match(r"\s*\{", text):  # Before parsing, which takes long for a large array of records.
            raise OtherFormat(
                f"{path} is no resource file: it must be one JSON object, with texts under keys."
            )
        try:
            json.loads(text, parse_int=str)
            self.root = _parsed(text)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", f"nested more than {MAX_DEPTH} deep")
            where = f"{path}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else path
            raise InputError(
                f"{where}: not valid JSON ({cause}). Mend it, or export the file again."
            ) from error
        first = next(iter(self.root.members.values()), Node(1, "\n  ", "", ": ", ""))
        self._first, self._end = first, text[len(text.rstrip()) :]
        self._is_escaped = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))

    def set_text(self, node: Node, text: str) -> None:
        """A text that it has already keeps its escapes."""
        if text != node.text:
            node.written = json.dumps(text, ensure_ascii=self._is_escaped)

    def add(self, steps: Steps, value: Any, before: Iterable[str] = ()) -> None:
        """Sets a member, and makes the objects above it. Raises ValueError if something else is in the way.

        A new member stands before the first of the names in `before` that is there, or else last.
        """
        parent = self.root.at(*steps[:-1])
        if parent is None:
            self.add(steps[:-1], {steps[-1]: value})
            return
        if parent.written != "{" or isinstance(steps[-1], int):
            raise ValueError("the existing file has a value of another kind under its key")
        line_end = "".join(re.findall(r"\r?\n", self._first.space)[:1])
        indent = self._first.space.rpartition("\n")[2] if line_end else None
        margin = line_end + (indent or "") * (len(steps) - 1)
        separators = "," if line_end else "," + self._first.colon.partition(":")[2], self._first.colon
        written = json.dumps(
            {steps[-1]: value}, ensure_ascii=self._is_escaped, indent=indent, separators=separators
        )
        new = _parsed(written.replace("\n", margin))
        if not parent.members:
            parent.closing = new.closing
        later = next((name for name in before if name in parent.members), None)
        if later is not None and steps[-1] not in parent.members:
            parent.inserted.setdefault(later, []).append(steps[-1])
        parent.members |= new.members

    def saved(self) -> bytes:
        return (self.root.dumped() + self._end).encode(errors="backslashreplace")


def _parsed(text: str) -> Node:
    opened = [Node(1, "", "", "", "[")]
    line = 1
    for token in _TOKEN.finditer(text.rstrip()):
        before_comma, after_comma, name, colon, written = token.groups()
        space, line = before_comma if after_comma is None else after_comma, line + token[0].count("\n")
        if written in "]}":
            opened.pop().closing = space + written
            continue
        node, members = Node(line, space, name or "", colon or "", written), opened[-1].members
        members[json.loads(name) if name else len(members)] = node
        if written in "[{":
            opened.append(node)
        if len(opened) > MAX_DEPTH + 1:
            raise RecursionError
    return opened[0].members[0]
