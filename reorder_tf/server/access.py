"""Who may call the server: its host names, the allowed origins, and the keys."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.storage import atomic
from reorder_tf.server.limits import Refusal

_SHORTEST_KEY = 16


@dataclass(frozen=True)
class Access:
    """The key files are read for each request, so a key stops working as soon as it is removed."""

    names: frozenset[str] = frozenset()  # Host names besides localhost, in lower case.
    origins: tuple[str, ...] = ()  # Of other sites that may call, in lower case. `*` stands for any host.
    key_file: Path | None = None  # Without one, whoever reaches the port may translate.
    owner_key_file: Path | None = None
    rate: int = 0  # Requests a minute from one address. 0 is no limit.

    @property
    def origin_pattern(self) -> str:
        """Matches the `origins`."""
        return "|".join(re.escape(origin).replace(r"\*", "[^/]+") for origin in self.origins) or "(?!)"

    def check_site(self, headers: Headers) -> None:
        """Refuses other sites' pages: they can post to any address, or point their host name at ours."""
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if not self._is_ours(host):
            raise Refusal(
                400, "The server does not answer to this name. Its owner can add it with --allow-host."
            )
        is_our_page = origin.partition("://")[2] in (host, *self.names)
        if origin and not is_our_page and not re.fullmatch(self.origin_pattern, origin):
            raise Refusal(
                403, f"{origin[:100]} may not call this server. Its owner can add it with --allow-origin."
            )

    def check_key(self, headers: Headers, field: object = None) -> None:
        """Refuses a caller who lacks a key, if one is needed. `field` is the request's `api_key`."""
        given = field if field and isinstance(field, str) else _bearer(headers)
        if self.key_file and not (_is_in(given, self.key_file) or _is_in(given, self.owner_key_file)):
            raise Refusal(403, "The API key is not valid." if given else "This server needs an API key.")

    def check_owner(self, headers: Headers) -> None:
        """Asks for the key even on this machine, since every visitor comes from there behind a proxy."""
        if not _is_in(given := _bearer(headers), self.owner_key_file):
            raise Refusal(403, "This is not the owner's key." if given else "This needs the owner's key.")

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", *self.names) or ip_address(name) is not None
        except ValueError:
            return False


def prepare_key_file(path: Path) -> list[str]:
    """Checks the file and returns its keys. A missing one is made, with a random key, for this user alone."""
    if not path.exists():
        with atomic(path, durable=True) as partial:
            partial.touch(0o600)
            partial.write_text(secrets.token_hex(16) + "\n")
    lines = _lines(path)
    if not lines or not all(map(_is_key, lines)):
        raise InputError(
            f"{path} must hold one key a line, of at least {_SHORTEST_KEY} ASCII characters. "
            "Remove it to have one made."
        )
    return lines


def _lines(path: Path) -> list[str]:
    return list(filter(None, map(str.strip, read_lines(path))))


def _is_key(line: str) -> bool:
    return len(line) >= _SHORTEST_KEY and line.isascii()


def _bearer(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def _is_in(given: str, key_file: Path | None) -> bool:
    """A file that cannot be read lets nobody in."""
    with suppress(InputError, OSError):
        if key_file and _is_key(given):
            return any(secrets.compare_digest(given.encode(), line.encode()) for line in _lines(key_file))
    return False
