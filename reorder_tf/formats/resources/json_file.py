"""JSON resources: those of i18next, Vue I18n, FormatJS and browser extensions, and Flutter's ARB."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from reorder_tf.errors import InputError
from reorder_tf.formats.messages.plurals import CATEGORIES
from reorder_tf.formats.resources.json_tree import JsonTree, Node
from reorder_tf.formats.resources.texts import Key, Resource, Steps, Text

MAX_MEGABYTES = 10  # Its tree takes 40 times as much memory.

_FORM = re.compile(rf"(?s)(.*_|)({'|'.join(CATEGORIES)})")
_LOCALE = "@@locale"
# Browser extensions and FormatJS keep each text in an object, beside notes for translators.
_MESSAGE_FIELDS = "message", "defaultMessage", "string", "translation"
_NOTE_FIELDS = {"description", "placeholders", "id", "meaning", "developer_comment", "notes"}
_NOTE_FIELDS |= {"comment", "context", "note", "example", "hash", "file"}
_METADATA = re.compile(r"@|(?:\$schema|smartling)$")  # At the top.
_COMMENT = re.compile(r"//|[_$]+(?:.*\.)?comment(?:\b|[_\d])")  # At any depth, since JSON has no comments.
_LITERAL = "0"  # In FormatJS's compiled messages, the `type` of words. Others are arguments and tags.


class JsonResource(Resource):
    """Every string is a text, but for notes and metadata, such as what stands under a key with `@`."""

    def __init__(self, path: Path, encoding: str, content: bytes | None = None) -> None:
        if content is None and path.is_file() and path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise InputError(
                f"{path} is larger than {MAX_MEGABYTES} MB, and so hardly a resource file. Split it, or save "
                "the texts to translate as plain text."
            )
        self._tree = JsonTree(path, encoding, content)
        root = self._tree.root
        self.language = root.text_at(_LOCALE)
        messages = {name: node for name, node in root.members.items() if not _METADATA.match(name)}
        self._has_notes = "_locales" in path.absolute().parts[-3:] or _has_notes(
            list(messages.values()), is_extension=path.name.startswith("messages.")
        )
        self.texts = {
            _key_of((name, *steps)): Text(node.line, node.text or "")
            for name, message in messages.items()
            for steps, node in _texts_in(message, self._has_notes)
            if not any(_COMMENT.match(str(step)) for step in (name, *steps))
        }
        self.kept = {"notes and metadata": sum(1 for _ in root.strings()) - len(self.texts)}

    def put(self, key: Key, text: str, source: Self, origin: Key) -> None:
        steps = _steps_of(key)
        # An array's items need their places, and an extension's message needs its `placeholders`.
        array = next((steps[:depth] for depth, step in enumerate(steps) if isinstance(step, int)), None)
        outer = steps[:1] if source._has_notes else array
        if outer and not self._tree.root.at(*outer) and (whole := source._tree.root.at(*outer)):
            self._tree.add(outer, whole.value)
        if not (node := self._tree.root.at(*steps)):
            later = key.later_forms if key.form else []
            self._tree.add(steps, text, [str(_steps_of(form)[-1]) for form in later])
        elif node.closing:
            raise ValueError("the existing file has a value of another kind under its key")
        else:
            self._tree.set_text(node, text)

    def saved(self, language: str) -> bytes:
        if language and (node := self._tree.root.at(_LOCALE)):
            self._tree.set_text(node, language.replace("-", "_"))
        return self._tree.saved()


def _key_of(steps: Steps) -> Key:
    """A plural's forms are named as `cat_one` and `cat_other`, or as `one` and `other`."""
    found = _FORM.fullmatch(str(steps[-1]))
    return Key((*steps[:-1], found[1]), found[2]) if found else Key(steps)


def _steps_of(key: Key) -> Steps:
    return (*key.steps[:-1], f"{key.steps[-1]}{key.form}") if key.form else key.steps


def _has_notes(messages: Sequence[Node], is_extension: bool) -> bool:
    """Whether each text stands in an object with notes. In i18next's files, all of an object is text."""
    objects = (one for one in messages if any(map(one.text_at, _MESSAGE_FIELDS)))
    described = [{steps[0] for steps, _ in one.strings()} for one in objects]  # The fields that hold text.
    usual = sum(len(fields - _NOTE_FIELDS) == 1 for fields in described)
    has_note = any(fields & _NOTE_FIELDS for fields in described)
    if is_extension:  # Translation services add fields, and entries that are no messages.
        return 2 * len(described) > len(messages) and (has_note or 2 * usual >= len(described))
    is_formatjs = all("defaultMessage" in fields for fields in described)
    return len(described) == len(messages) and (is_formatjs or 2 * usual >= len(described))


def _texts_in(message: Node, has_notes: bool) -> Iterator[tuple[Steps, Node]]:
    kinds = (part.at("type") for part in message.members.values())
    is_compiled = message.written == "[" and all(kind and kind.written.isdecimal() for kind in kinds)
    for steps, node in message.strings():
        if is_compiled:
            kind = message.at(*steps[:-1], "type")
            is_text = steps[-1] == "value" and kind is not None and kind.written == _LITERAL
        else:
            is_text = not has_notes or (len(steps) == 1 and steps[0] in _MESSAGE_FIELDS)
        if is_text:
            yield steps, node
