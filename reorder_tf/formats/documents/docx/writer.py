"""Builds a paragraph again, from its own elements and new text."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

from lxml import etree

from reorder_tf.formats.documents.docx.properties import new_run, set_language, w
from reorder_tf.formats.xml_files import XML, Element, name_of


class Enter(NamedTuple):
    """The text that follows looks like `run`, and lies in `holder` if there is one."""

    run: Element | None
    holder: Element | None = None


class Leave:
    """Ends the last Enter."""


class Keep(NamedTuple):
    """An element as it is: a child of `run`, or else of the paragraph or of a holder in it."""

    element: Element
    run: Element | None = None


def is_properties(element: Element) -> bool:
    return name_of(element).endswith("Pr")


def rebuild(steps: Iterable[Any], language: str, is_turned: bool) -> None:
    """The first step enters the paragraph. `is_turned` if its direction has changed."""
    entered: list[tuple[Element, Element | None]] = []  # A parent, and the look of its text.
    for is_text, group in groupby(steps, lambda step: isinstance(step, str)):
        if is_text:
            _add_text(*entered[-1], "".join(group), language, is_turned)
            continue
        for step in group:
            if isinstance(step, Leave):
                entered.pop()
            elif isinstance(step, Keep):
                parent = entered[-1][0]
                (parent if step.run is None else new_run(parent, step.run)).append(step.element)
            elif step.holder is None:
                entered.append((entered[-1][0], step.run))
            else:
                step.holder[:] = list(filter(is_properties, step.holder))
                if entered:
                    entered[-1][0].append(step.holder)
                entered.append((step.holder, step.run))


def _add_text(parent: Element, model: Element | None, text: str, language: str, is_turned: bool) -> None:
    run = new_run(parent, model)
    etree.SubElement(run, w(run, "t"), {f"{XML}space": "preserve"}).text = text
    set_language(run, text, language, is_turned)
