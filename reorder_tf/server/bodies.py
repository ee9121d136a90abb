"""Reads a request's fields, from JSON or a form, within limits."""

from collections.abc import AsyncGenerator, Iterable
from pathlib import PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import anyio
from pydantic import BaseModel, InstanceOf, ValidationError
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from reorder_tf.server import limits
from reorder_tf.server.limits import Refusal

Shape = TypeVar("Shape", bound=BaseModel)
_OTHER_FIELDS = 20
_LONGEST_NAME = 200  # In bytes.


class Upload(BaseModel):
    """The fields of a request that brings a file."""

    file: InstanceOf[UploadFile]

    @property
    def name(self) -> str:
        """The file's name, without its folders."""
        name = PureWindowsPath(self.file.filename or "").name  # Either kind of slash parts folders.
        if not name.strip(".") or "\0" in name or len(name.encode()) > _LONGEST_NAME:
            raise Refusal(400, "Give the file a shorter and plainer name.")
        return name


async def read_fields(request: Request, shape: type[Shape], most: int = limits.MAX_BODY_BYTES) -> Shape:
    """The fields of the query and the body, from a caller who has the key, if one is needed."""
    try:
        with anyio.fail_after(limits.MAX_WAIT_SECONDS):
            fields = _form(request.scope["query_string"]) | await _body(request, most)
    except TimeoutError:
        raise Refusal(408, f"The request did not arrive within {limits.MAX_WAIT_SECONDS} seconds.") from None
    except MultiPartException as error:
        raise Refusal(400, f"The form cannot be read: {error.message}") from None
    except ValueError as error:
        raise Refusal(400, f"The request must be a JSON object or a form, in UTF-8: {error}.") from None
    request.state.access.check_key(request.headers, fields.pop("api_key", None))
    return checked(shape, fields)


def checked(shape: type[Shape], fields: object) -> Shape:
    """Validates the `fields`, and refuses the request with the first fault."""
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        name = f"{str(first['loc'][0])[:40]}: " if first["loc"] else ""
        status = 413 if first["type"] in ("too_long", "string_too_long") else 400
        raise Refusal(status, f"{name}{first['msg'].removeprefix('Value error, ')}.") from None


async def _body(request: Request, most: int) -> dict[str, Any]:
    kind, chunks = request.headers.get("content-type", "").lower(), _chunks(request, most)
    if kind.startswith("multipart/"):
        fields = limits.MAX_TEXTS + _OTHER_FIELDS
        parser = MultiPartParser(request.headers, chunks, max_files=1, max_fields=fields)
        parser.spool_max_size = most  # Nothing reaches the disk before the key is checked.
        return _gathered((await parser.parse()).multi_items())
    body = b"".join([chunk async for chunk in chunks]).removeprefix(b"\xef\xbb\xbf")
    # `curl -d` calls everything a form.
    if not body or ("json" not in kind and not body.lstrip().startswith(b"{")):
        return _form(body)
    if not isinstance(found := from_json(body, cache_strings=False), dict):
        raise ValueError("this JSON is no object")
    return {name: value for name, value in found.items() if value is not None}


async def _chunks(request: Request, most: int) -> AsyncGenerator[bytes, None]:
    too_large, size = Refusal(413, f"The request is larger than {most:,} bytes."), 0
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    async for chunk in request.stream():
        if (size := size + len(chunk)) > most:
            raise too_large
        yield chunk


def _form(encoded: bytes) -> dict[str, Any]:
    # Starlette would read the unescaped UTF-8 of `curl -d` as Latin-1.
    fields = limits.MAX_TEXTS + _OTHER_FIELDS
    return _gathered(
        parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=fields)
    )


def _gathered(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A name that comes several times gives a list."""
    lists: dict[str, list[Any]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}
