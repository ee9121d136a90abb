"""What pulldown-cmark finds, and where."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from reorder_tf.formats.documents.prose import limited

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
    | Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
    | Options.ENABLE_WIKILINKS
)


class Event(NamedTuple):
    """Places count bytes of UTF-8. A Start and its End both span the whole element."""

    kind: str  # Such as Text, Code, Start and End.
    tag: str  # Of a Start or an End.
    data: Any
    start: int
    end: int


def events(text: str) -> Iterator[Event]:
    for event, span in limited(_PARSER.events_with_range(text)):
        kind, data = _named(event)
        tag, data = _named(data) if kind in ("Start", "End") else ("", data)
        yield Event(kind, tag, data, span["start"], span["end"])


def _named(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))
