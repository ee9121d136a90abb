"""Serve models over HTTP, with a page to translate on.

It speaks LibreTranslate's API and TF Serving's REST API, and loads new versions by itself.
"""

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.commands.common import Directory, positive, print_lines
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.tensorflow_start import start_tensorflow

if TYPE_CHECKING:
    from reorder_tf.server.corrections import Corrections

_SHARED_RATE = 600  # Requests a minute from one address.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=Directory, required=True, metavar="DIR", help="A base path, or a folder of them."
    )
    parser.add_argument(
        "--workdir",
        type=Directory,
        action="append",
        default=[],
        metavar="DIR",
        help="A model's work directory, so that you can publish corrections from the page.",
    )
    parser.add_argument(
        "--examples",
        action="store_true",
        help="Show visitors similar pairs and glosses from each --workdir. They can then read its corpus.",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="The address to listen on (default: 127.0.0.1, this machine alone).",
    )
    parser.add_argument("--port", type=_port, default=5000, help="Default: 5000. With 0, any that is free.")
    parser.add_argument(
        "--allow-host",
        type=_host_name,
        action="append",
        default=[],
        metavar="NAME",
        help="A name that others reach it by, such as translate.example.org.",
    )
    parser.add_argument(
        "--allow-origin",
        type=_origin,
        action="append",
        default=[],
        metavar="ORIGIN",
        help="A site or browser extension that may call it, such as https://example.org or moz-extension://*.",
    )
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--api-key-file",
        type=Path,
        metavar="FILE",
        help="Callers need one of its keys, one a line. If it is missing, it is made with a random key.",
    )
    who.add_argument("--public", action="store_true", help="Let whoever can reach it use it, with no key.")
    parser.add_argument(
        "--rate",
        type=positive,
        metavar="N",
        help=f"Requests a minute from one address (default: {_SHARED_RATE} if others can reach it).",
    )
    kept = parser.add_mutually_exclusive_group()
    kept.add_argument(
        "--corrections",
        type=Path,
        default=Path("corrections"),
        metavar="DIR",
        help="Where suggestions and approved corrections are kept (default: corrections).",
    )
    kept.add_argument("--no-corrections", action="store_true", help="Take no suggestions, and store nothing.")
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    from pipelines.commands.workdirs import Workdirs
    from reorder_tf.server.access import Access, prepare_key_file
    from reorder_tf.server.app import make_server
    from reorder_tf.server.guard import listen

    is_shared = bool(given.public or given.allow_host) or not _is_loopback(given.host)
    if is_shared and not (given.public or given.api_key_file):
        raise InputError(
            "With this --host or --allow-host, others can reach the server. Give --api-key-file FILE to "
            "ask them for a key, or --public to let anyone use it."
        )
    if given.examples and not given.workdir:
        raise InputError("--examples shows the corpus of a work directory. Name that with --workdir.")
    workdirs = Workdirs(given.workdir, given.model, given.examples)  # Wrong paths show before any writing.
    try:
        listener = listen(given.host, given.port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown name"
        raise InputError(
            f"Cannot listen on {given.host}, port {given.port} ({cause}). Give another --host or --port."
        ) from error
    with listener:
        corrections = None if given.no_corrections else _corrections(given.corrections)
        owner_file = given.corrections / "owner.key"
        owner_keys = prepare_key_file(owner_file) if corrections else []
        if given.api_key_file:
            prepare_key_file(given.api_key_file)
        access = Access(
            names=frozenset([given.host.lower(), *given.allow_host]) if is_shared else frozenset(),
            origins=tuple(given.allow_origin),
            key_file=given.api_key_file,
            owner_key_file=owner_file if corrections else None,
            rate=given.rate or _SHARED_RATE * is_shared,
        )
        start_tensorflow()
        from reorder_tf.serving.translator import Translator

        server = make_server(given.model, Translator.load, access, corrections, workdirs.extras)
        url = _url(*listener.getsockname()[:2])
        print_lines([url], at_once=True)
        say("Open that address to translate. Ctrl-C stops the server.")
        if corrections and sys.stderr.isatty():
            say(f"Review visitors' corrections at {url}review#{owner_keys[0]} (for you alone).")
        elif corrections:  # A log is no place for a key.
            say(f"Review visitors' corrections at {url}review, with the key in {owner_file}.")
        with suppress(KeyboardInterrupt):  # Raised once the open requests are answered.
            server.run([listener])


def _corrections(folder: Path) -> "Corrections | None":
    from reorder_tf.server.corrections import Corrections
    from reorder_tf.server.spreadsheets import import_old_workbooks

    try:
        import_old_workbooks(corrections := Corrections(folder))
        return corrections
    except OSError as error:
        warn(f"Suggestions are off: {folder} cannot be written ({error.strerror}). Give --corrections.")
        return None


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _url(address: str, port: int) -> str:
    host = (
        "localhost" if ip_address(address).is_unspecified else f"[{address}]" if ":" in address else address
    )
    return f"http://{host}:{port}/"


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**16:
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")
    return int(text)


def _origin(text: str) -> str:
    """Firefox gives an extension another origin in each browser, so only there may `*` stand for all."""
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z+-]*://[a-z0-9.:\[\]-]+|[a-z-]+-extension://\*", origin):
        raise ArgumentTypeError(
            f"{text!r} is not an origin, such as https://example.org or moz-extension://*"
        )
    return origin


def _host_name(text: str) -> str:
    if not text or set(text) & set(":/*"):
        raise ArgumentTypeError(f"{text!r} is not a bare name, such as translate.example.org")
    return text.lower().encode("idna").decode()
