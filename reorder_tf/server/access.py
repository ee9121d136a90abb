"""Who may call: names, origins and keys."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.storage import atomic
from reorder_tf.server.refusal import Refusal

_SHORTEST_KEY = 16


@dataclass(frozen=True)
class Access:
    """Without `keys`, whoever reaches the port may translate. `rate` is for each address, and 0 is none."""

    names: frozenset[str] = frozenset()  # In lower case, besides localhost.
    keys: tuple[str, ...] = ()
    owner_keys: tuple[str, ...] = ()
    rate: int = 0

    def check_site(self, headers: Headers) -> None:
        """Another site can point its own name at our address, and its page can post to any."""
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            raise Refusal(
                400, "The server does not answer to this name. Its owner can add it with --allow-host."
            )
        origin = headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] not in (host, *self.names):
            raise Refusal(403, "Pages of other sites may not call this server.")

    def check_key(self, headers: Headers, field: object = None) -> None:
        """`field` is the request's `api_key`."""
        given = field if field and isinstance(field, str) else _bearer(headers)
        if self.keys and not _is_among(given, (*self.keys, *self.owner_keys)):
            raise Refusal(403, "The API key is not valid." if given else "This server needs an API key.")

    def check_owner(self, headers: Headers) -> None:
        """The address tells nothing: behind a proxy, every visitor comes from this machine."""
        if not _is_among(_bearer(headers), self.owner_keys):
            raise Refusal(403, "This needs the owner's key.")

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", *self.names) or ip_address(name) is not None
        except ValueError:
            return False


def keys_in(path: Path) -> tuple[str, ...]:
    """One key a line. A missing file is made, with a random key that only this user can read."""
    if not path.exists():
        with atomic(path, durable=True) as partial:
            partial.touch(0o600)
            partial.write_text(secrets.token_hex(16) + "\n")
    keys = tuple(filter(None, map(str.strip, read_lines(path))))
    if not keys or not all(len(key) >= _SHORTEST_KEY and key.isascii() for key in keys):
        raise InputError(
            f"{path} must hold one key a line, of at least {_SHORTEST_KEY} ASCII characters. "
            "Remove it to have one made."
        )
    return keys


def _bearer(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def _is_among(given: str, keys: Iterable[str]) -> bool:
    return any(secrets.compare_digest(given.encode(), key.encode()) for key in keys)
