"""Android's strings.xml, kept as a tree so that an edit touches nothing else."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Self
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from reorder_tf.errors import InputError
from reorder_tf.formats.messages.plurals import CATEGORIES
from reorder_tf.formats.placeholders import is_placeholder
from reorder_tf.formats.resources.texts import COLOUR, Key, Resource, Text, escaped, unescaped
from reorder_tf.formats.xml_files import (
    Element,
    children,
    insert,
    last_child,
    name_of,
    read_root,
    remove,
    serialized,
)

_LOCALE = "{http://schemas.android.com/tools}locale"
_KINDS = {"string": "string", "plurals": "plurals", "string-array": "array", "array": "array"}
# A plain <array> may also hold numbers, dimensions, colours and truth values.
_VALUE = re.compile(r"[-+]?[\d.]+(?:d[i]?p|sp|p[xt]|in|mm|%p?)?|0x\w+|#\w+|true|false")
_SETTING = re.compile(r"[^\sA-Z]\S*|[A-Z\d_]*")
_FORMAT = re.compile(r"%(?:\d+\$)?[-+#0,(]*\d*(?:\.\d+)?[bcdefgnosxESX%]")

_RUN = re.compile(r'(?s)"|[ \t\r\n]+|(?:\\.|[^"\\ \t\r\n])+')
_TAG = r"</?[A-Za-z][^<>]*>"
_FRAGILE_SPACE = re.compile(r"^ | $|(?<= ) ")


class AndroidResource(Resource):
    """Strings, plurals and arrays. A reference such as `@string/name` is no text."""

    def __init__(self, path: Path, encoding: str, content: bytes | None = None) -> None:
        self._root = read_root(path, "resources", "Android's strings.xml", content)
        self.language = self._root.get(_LOCALE, "")
        self._elements: dict[Key, Element] = {}
        self._resources: dict[tuple[str, str], Element] = {}
        for resource in filter(_kind, self._root):
            if not resource.get("name"):
                raise InputError(f"{path}, line {resource.sourceline}: this resource has no name. Mend it.")
            self._index(resource)
        self.texts = {
            key: Text(element.sourceline, AndroidText(element).text)
            for key, element in self._elements.items()
            if _is_text(element) and not path.name.startswith("donottranslate")  # As Android's lint has it.
        }
        self.kept = {"not translatable": len(self._elements) - len(self.texts)}

    def held_beside(self, translation: Path) -> set[Key]:
        """aapt2 refuses a name that stands in two files of one folder."""
        held: set[tuple[str, str]] = set()
        is_in_build = translation.absolute().parent.name.startswith("values-")
        for path in set(translation.parent.glob("*.xml")) - {translation} if is_in_build else ():
            with suppress(InputError):  # It is another file's turn to be refused.
                held.update(AndroidResource(path, "utf-8")._resources)
        return {key for name in held & set(self._resources) for key, _ in _keyed(self._resources[name])}

    def drop_untranslatable(self) -> None:
        """A copy of a colour or a name would override later changes to the original."""
        for resource in list(filter(name_of, self._root)):
            if not (_kind(resource) and any(key in self.texts for key, _ in _keyed(resource))):
                remove(resource)

    def fitted(self, translation: str, origin: Key) -> str:
        """In a text that takes arguments, a bare `%` would make the app crash."""
        source = self.texts[origin].text
        is_format = "%" in source and "%" not in _FORMAT.sub("", source)
        return (
            re.sub(f"({_FORMAT.pattern})|%", lambda one: one[1] or "%%", translation)
            if is_format
            else translation
        )

    def put(self, key: Key, text: str, source: Self, origin: Key) -> None:
        pattern = source._elements[origin]
        if key not in self._elements:
            self._add(key, pattern)
        if not _is_text(element := self._elements[key]):
            raise ValueError("the existing file has a reference under its key, or says not to translate it")
        if text != AndroidText(element).text:
            AndroidText(pattern).write(text, trial := deepcopy(element))
            if AndroidText(trial).text != text:
                raise ValueError(f"Android would not read {text!r} as it is meant")
            AndroidText(pattern).write(text, element)
            # Or aapt2 refuses it for having several arguments without numbers.
            if _kind(element) == "string" and text.count("%") > 1 and "%" in re.sub(r"%%|%\d+\$", "", text):
                element.set("formatted", "false")

    def saved(self, language: str) -> bytes:
        if language and self.language:
            self._root.set(_LOCALE, language)
        return serialized(self._root)

    def _index(self, resource: Element) -> None:
        self._resources[_identity(resource)] = resource
        self._elements |= _keyed(resource)

    def _add(self, key: Key, pattern: Element) -> None:
        whole = pattern if pattern.getparent().getparent() is None else pattern.getparent()
        if _identity(whole) not in self._resources:
            self._root.text = self._root.text if last_child(self._root) is not None else "\n    "
            insert(self._root, copy := deepcopy(whole), last_child(self._root))
            self._index(copy)
        if key not in self._elements:
            if not key.form:
                raise ValueError("the existing file has an array of another length under its key")
            self._elements[key] = item = deepcopy(pattern)
            item.set("quantity", key.form)
            later = (self._elements[form] for form in key.later_forms if form in self._elements)
            plurals, following = self._resources[_identity(whole)], next(later, None)
            insert(plurals, item, last_child(plurals) if following is None else following.getprevious())


def _kind(resource: Element) -> str:
    """`string`, `plurals` or `array`, or nothing for a resource that holds no texts."""
    name = resource.get("type") if name_of(resource) == "item" else name_of(resource)
    return _KINDS.get(name, "")


def _identity(resource: Element) -> tuple[str, str]:
    """A string may have a variant for a product, such as a tablet."""
    return _kind(resource), ":".join(filter(None, map(resource.get, ("name", "product"))))


def _keyed(resource: Element) -> Iterator[tuple[Key, Element]]:
    kind, name = _identity(resource)
    if kind == "string":
        yield Key((name,)), resource
    for place, item in enumerate(children(resource, "item")):
        if kind == "array":
            yield Key((name, place)), item
        elif item.get("quantity") in CATEGORIES:
            yield Key((name, ""), item.get("quantity")), item


def _is_text(element: Element) -> bool:
    content = "" if len(element) else (element.text or "").strip()
    parent = element.getparent()
    is_value = (name_of(parent) == "array" and _VALUE.fullmatch(content)) or _holds_settings(parent)
    is_translatable = "false" not in (one.get("translatable", "").lower() for one in (element, parent))
    return is_translatable and not (is_value or re.fullmatch(rf"(?s)[@?].*|{COLOUR}", content))


def _holds_settings(array: Element) -> bool:
    """An app compares a list's `entryValues` with its code, and authors often forget to mark them."""
    is_named_so = _kind(array) == "array" and re.search("(?i:values|keys)$", array.get("name", ""))
    items = children(array, "item") if is_named_so else []
    return bool(items) and all(_SETTING.fullmatch((item.text or "").strip()) for item in items)


class AndroidText:
    """In `text`, styles are tags. An `<xliff:g>` is the placeholder that it holds, or else `{its_id}`."""

    def __init__(self, element: Element) -> None:
        self._element, self._is_quoted, self._has_escaped_tags = element, False, False
        self._markup: dict[str, str] = {}  # The XML for each token.
        self.text = unescaped("".join(self._pieces(element)).strip(" "))

    def write(self, translation: str, into: Element) -> None:
        """Replaces an element's content. Raises ValueError if the tags are not soundly nested."""
        tokens = [*map(re.escape, sorted(self._markup, key=len, reverse=True))]
        parts = re.split(
            f"({'|'.join(tokens + [_TAG] * (not self._has_escaped_tags)) or '(?!)'})", translation
        )
        parts[::2] = [escaped(words, "'\"") for words in parts[::2]]
        # No token holds a NUL, so the words can be treated as one text.
        words = _FRAGILE_SPACE.sub(r"\\u0020", re.sub(r"^(?=[@?])", r"\\", "\0".join(parts[::2])))
        if len(parts) == 1 and b"<![CDATA[" in etree.tostring(self._element, with_tail=False):
            into.text, into[:] = words if "]]>" in words else etree.CDATA(words), []
            return
        parts[::2] = map(escape, words.split("\0"))
        parts[1::2] = [self._markup.get(token, token) for token in parts[1::2]]
        prefixes = "".join(
            f" xmlns:{name}={quoteattr(uri)}" for name, uri in self._element.nsmap.items() if name
        )
        try:
            written = etree.fromstring(f"<string{prefixes}>{''.join(parts)}</string>")
        except etree.XMLSyntaxError:
            raise ValueError(f"the tags of {translation!r} are not soundly nested") from None
        into.text, into[:] = written.text, list(written)

    def _pieces(self, element: Element) -> Iterator[str]:
        """Still with their escapes."""
        yield from self._words(element.text)
        for inner in element:
            if name_of(inner) == "g":
                content = AndroidText(inner).text
                name = re.sub(r"\W", "_", inner.get("id") or content, flags=re.ASCII)
                token = content if is_placeholder(content) else f"{{{name}}}"
                yield self._token(token, etree.tostring(deepcopy(inner), encoding="unicode", with_tail=False))
            elif name := name_of(inner):
                attributes = "".join(f" {key}={quoteattr(value)}" for key, value in inner.items())
                is_empty = not (inner.text or len(inner))
                yield self._token(f"<{name}{attributes}{'/' * is_empty}>")
                yield from () if is_empty else (*self._pieces(inner), self._token(f"</{name}>"))
            yield from self._words(inner.tail)

    def _words(self, written: str | None) -> Iterator[str]:
        """Outside double quotes, a run of white space is one space."""
        self._has_escaped_tags |= bool(re.search(_TAG, written or ""))
        for run in _RUN.findall(written or ""):
            if run == '"':
                self._is_quoted = not self._is_quoted
            elif run.strip(" \t\r\n"):
                yield run.replace("\\ ", r"\u0020")
            else:
                yield run.replace(" ", r"\u0020") if self._is_quoted else " "

    def _token(self, token: str, markup: str = "") -> str:
        while self._markup.setdefault(token, markup or token) != (markup or token) and token.endswith("}"):
            token = f"{token[:-1]}_}}"
        return escaped(token, "")
