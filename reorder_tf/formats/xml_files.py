"""Reads XML without entities or a network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import open_bytes

Element = Any
XML = "{http://www.w3.org/XML/1998/namespace}"


def read_elements(path: Path, root_name: str, format_name: str = "") -> Iterator[Element]:
    """Yields each element once it is complete, and so the root last. `root_name` may list several."""
    with open_bytes(path) as stream:
        events = etree.iterparse(
            stream, ("start", "end"), resolve_entities=False, no_network=True, strip_cdata=False
        )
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
    """Those of these names, in the element's own namespace."""
    prefix = element.tag.removesuffix(name_of(element))
    return list(element.iterchildren(*(prefix + name for name in names)))


def child(element: Element, name: str) -> Element | None:
    """The first of `children`."""
    return next(iter(children(element, name)), None)


def _has_entities(path: Path) -> InputError:
    return InputError(f"{path} declares XML entities, which we do not expand. Remove them.")


def _check_root(path: Path, root: Element, expected: str, format_name: str) -> None:
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise _has_entities(path)
    if name_of(root).lower() not in expected.split():
        raise InputError(
            f"{path}, line {root.sourceline}: not {format_name}, since it begins with <{name_of(root)}>."
        )
