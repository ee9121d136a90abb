"""Reads XML without entities or a network."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from reorder_tf.errors import InputError, OtherFormat
from reorder_tf.formats.lines import open_bytes

Element = Any
XML = "{http://www.w3.org/XML/1998/namespace}"
_SAFE_PARSING = {"resolve_entities": False, "no_network": True, "strip_cdata": False}


def read_elements(path: Path, root_name: str, format_name: str = "") -> Iterator[Element]:
    """Yields each element once it is complete, and so the root last. `root_name` may list several."""
    with open_bytes(path) as stream:
        events = etree.iterparse(stream, ("start", "end"), **_SAFE_PARSING)
        try:
            _check_root(path, next(events)[1], root_name, format_name or root_name.upper())
            yield from (element for event, element in events if event == "end")
        except etree.XMLSyntaxError as error:
            cause = next(iter(events.error_log.filter_from_errors()), None)
            if "amplification" in error.msg:  # libxml2 may meet the entities before we see the root.
                raise _has_entities(path) from error
            raise InputError(
                f"{path}, line {max(cause.line if cause else error.lineno, 1)}: not well-formed XML "
                f"({(cause.message if cause else error.msg).strip()}). Mend it, or export the file again."
            ) from error


def read_root(path: Path, root_name: str, format_name: str = "", content: bytes | None = None) -> Element:
    """The whole tree. `content`, which we have written ourselves, is read in place of the file."""
    if content is not None:
        return etree.fromstring(content, etree.XMLParser(**_SAFE_PARSING))
    return deque(read_elements(path, root_name, format_name), 1)[0]


def serialized(root: Element) -> bytes:
    """The whole file, in UTF-8."""
    parts = *reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', root.getroottree().docinfo.doctype]
    lines += [etree.tostring(part, encoding="unicode") for part in parts]
    return "".join(f"{line}\n" for line in lines if line).encode()


def name_of(element: Element) -> str:
    """Without its namespace. Comments and the like have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def children(element: Element, *names: str) -> list[Element]:
    """Those of these names, in the same namespace as the element."""
    prefix = element.tag.removesuffix(name_of(element))
    return list(element.iterchildren(*(prefix + name for name in names)))


def child(element: Element, name: str) -> Element | None:
    """The first of `children`."""
    return next(iter(children(element, name)), None)


def insert(parent: Element, new: Element, after: Element | None) -> None:
    """Puts `new` behind that child, or else first, and indents it as the first child is."""
    space = "" if (parent.text or "").strip() else parent.text or ""
    indent = "\n" + space.rpartition("\n")[2] if "\n" in space else None
    if after is None:
        new.tail = indent
        parent.insert(0, new)
        return
    tail, after.tail = after.tail, None
    after.addnext(new)
    after.tail, new.tail = indent, tail


def last_child(element: Element) -> Element | None:
    """Comments count too."""
    return next(reversed(element), None)


def remove(element: Element) -> None:
    """Takes it out, with the white space before it."""
    parent, before = element.getparent(), element.getprevious()
    if before is None:
        parent.text = element.tail
    else:
        before.tail = element.tail
    parent.remove(element)


def _has_entities(path: Path) -> InputError:
    return InputError(f"{path} declares XML entities, which we do not expand. Remove them.")


def _check_root(path: Path, root: Element, expected: str, format_name: str) -> None:
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise _has_entities(path)
    if name_of(root).lower() not in expected.split():
        raise OtherFormat(
            f"{path}, line {root.sourceline}: not {format_name}, since it begins with <{name_of(root)}>."
        )
