"""Android's strings.xml, kept as a tree so that an edit touches nothing else."""

from collections import deque
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Self

from reorder_tf.errors import InputError
from reorder_tf.formats.messages.categories import CATEGORIES
from reorder_tf.formats.resources.android_text import AndroidText
from reorder_tf.formats.resources.texts import Key, Text
from reorder_tf.formats.xml_files import Element, children, name_of, read_elements, serialized

_LOCALE = "{http://schemas.android.com/tools}locale"


class AndroidResource:
    """Strings, plurals and string arrays. A reference such as `@string/name` is no text."""

    def __init__(self, path: Path, encoding: str) -> None:
        (self._root,) = deque(read_elements(path, "resources", "Android's strings.xml"), 1)
        self.language: str = self._root.get(_LOCALE, "")
        self._elements: dict[Key, Element] = {}
        self._resources: dict[tuple[str, str], Element] = {}
        for resource in children(self._root, "string", "plurals", "string-array"):
            if not resource.get("name"):
                raise InputError(f"{path}, line {resource.sourceline}: this resource has no name. Mend it.")
            self._index(resource)
        self.texts = {
            key: Text(element.sourceline, AndroidText(element).text)
            for key, element in self._elements.items()
            if _is_text(element)
        }

    def put(self, key: Key, text: str, source: Self, origin: Key) -> None:
        pattern = source._elements[origin]
        if key not in self._elements:
            self._add(key, pattern)
        if not _is_text(element := self._elements[key]):
            raise ValueError("the existing file has a reference under its key, or says not to translate it")
        if text != AndroidText(element).text:
            AndroidText(pattern).write(text, element)

    def saved(self, language: str) -> bytes:
        if language and self.language:
            self._root.set(_LOCALE, language)
        return serialized(self._root)

    def _index(self, resource: Element) -> None:
        self._resources[_identity(resource)] = resource
        self._elements |= _keyed(resource)

    def _add(self, key: Key, pattern: Element) -> None:
        whole = pattern if name_of(pattern) == "string" else pattern.getparent()
        if _identity(whole) not in self._resources:
            _insert(self._root, copy := deepcopy(whole), None)
            self._index(copy)
        if key not in self._elements:
            if not key.form:
                raise ValueError("the existing file has an array of another length under its key")
            self._elements[key] = item = deepcopy(pattern)
            item.set("quantity", key.form)
            later = (self._elements[form] for form in key.later_forms if form in self._elements)
            _insert(self._resources[_identity(whole)], item, next(later, None))


def _identity(resource: Element) -> tuple[str, str]:
    """A string may have a variant for a product, such as a tablet."""
    return name_of(resource), ":".join(filter(None, map(resource.get, ("name", "product"))))


def _keyed(resource: Element) -> Iterator[tuple[Key, Element]]:
    kind, name = _identity(resource)
    if kind == "string":
        yield Key((name,)), resource
    for place, item in enumerate(children(resource, "item")):
        if kind == "string-array":
            yield Key((name, place)), item
        elif item.get("quantity") in CATEGORIES:
            yield Key((name, ""), item.get("quantity")), item


def _is_text(element: Element) -> bool:
    is_reference = not len(element) and (element.text or "").lstrip().startswith(("@", "?"))
    return not is_reference and "false" not in (
        one.get("translatable") for one in (element, element.getparent())
    )


def _insert(parent: Element, new: Element, before: Element | None) -> None:
    """On a line of its own, indented as the first child is."""
    indent = "\n" + (parent.text or "").rpartition("\n")[2] if len(parent) else "\n    "
    if before is not None:
        new.tail = indent
        before.addprevious(new)
        return
    if len(parent):
        new.tail, parent[-1].tail = parent[-1].tail, indent
    else:
        new.tail, parent.text = "\n", indent
    parent.append(new)
