"""Keeps a document's links to its own headings alive. A heading's words make its name."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from reorder_tf.formats.documents.markdown.events import events

_LINK = re.compile(r"""(?:\]\(|\]: *|href=["'])#([^\s)"']+)""")


def with_anchors(source: str, translation: str) -> str:
    """A heading that is linked to, and whose name has changed, gets an anchor of the old one."""
    linked, content = {unquote(name).lower() for name in _LINK.findall(source)}, translation.encode()
    parts, start = [], 0
    for (old, _), (new, end) in (
        zip(_headings(source), _headings(translation), strict=False) if linked else ()
    ):
        if old in linked and old != new:
            parts += [content[start:end], f'<a id="{old}"></a>'.encode()]
            start = end
    return b"".join([*parts, content[start:]]).decode()


def _headings(text: str) -> Iterator[tuple[str, int]]:
    """The name of each, as GitHub makes it, and where its words end."""
    uses: Counter[str] = Counter()
    words, stated, end = "", None, 0
    for event in events(text):
        if event[:2] == ("Start", "Heading"):
            words, stated = "", event.data["id"]
        elif event[:2] == ("End", "Heading"):
            name = stated or re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield f"{name}-{uses[name]}" if uses[name] else name, end
            uses[name] += 1
        elif event.kind in ("Text", "Code"):
            words += event.data
        end = event.end
