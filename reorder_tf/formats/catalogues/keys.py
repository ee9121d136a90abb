"""Catalogues whose sources are keys, such as `page.save`, and no text."""

import re
from collections.abc import Callable, Iterable

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9-]*(?:(?:[._]|::?)[A-Za-z0-9-]+)+")
_STUB_PREFIX = "__"


def keys_among(sources: Iterable[str], name: object, warn: Callable[[str], None]) -> set[str]:
    """None, unless at least half of a catalogue's sources look like keys, as `Node.js` does too."""
    sources = list(sources)
    keys = list(filter(_KEY.fullmatch, sources))
    if not keys or 2 * len(keys) < len(sources):
        return set()
    warn(
        f"{name}: its sources are keys, such as {keys[0]!r}, which a model can neither learn from nor "
        "translate. Export it with the source language's text in their place."
    )
    return set(keys)


def is_stub(source: str, target: str) -> bool:
    """Symfony's extractor writes a new message's source after `__`."""
    return target == _STUB_PREFIX + source
