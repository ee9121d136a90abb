"""JSON resources: those of i18next, Vue I18n, FormatJS and browser extensions, and Flutter's ARB."""

import re
from pathlib import Path
from typing import Self

from reorder_tf.formats.messages.plurals import CATEGORIES
from reorder_tf.formats.resources.json_tree import JsonTree, Node
from reorder_tf.formats.resources.texts import Key, Steps, Text

_FORM = re.compile(rf"(?s)(.*_|)({'|'.join(CATEGORIES)})")
_LOCALE = "@@locale"
# Browser extensions and FormatJS keep each text in an object, beside notes for translators.
_MESSAGE_FIELDS = "message", "defaultMessage"
_NOTE_FIELDS = {"description", "placeholders", "id", "meaning"}


class JsonResource:
    """Every string is a text, but for metadata: what stands under `$schema`, or under a key with `@`."""

    def __init__(self, path: Path, encoding: str) -> None:
        self._tree = JsonTree(path, encoding)
        root = self._tree.root
        self.language = root.text_at(_LOCALE)
        messages = {name: node for name, node in root.members.items() if not re.match(r"@|\$schema$", name)}
        has_notes = all(map(_is_annotated, messages.values()))
        self.texts = {
            _key_of(steps): Text(node.line, node.text or "")
            for name, message in messages.items()
            for steps, node in message.strings((name,))
            if not has_notes or steps[1] in _MESSAGE_FIELDS
        }

    def put(self, key: Key, text: str, source: Self, origin: Key) -> None:
        steps = _steps_of(key)
        array = next((steps[:depth] for depth, step in enumerate(steps) if isinstance(step, int)), None)
        if array and not self._tree.root.at(*array) and (whole := source._tree.root.at(*array)):
            self._tree.add(array, whole.value)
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


def _is_annotated(message: Node) -> bool:
    fields = set(message.members) - _NOTE_FIELDS
    return len(fields) == 1 and fields <= set(_MESSAGE_FIELDS)
