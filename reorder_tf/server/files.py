"""Translates uploaded files and HTML, and holds a translated file until it is fetched."""

import asyncio
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.html_page import Html
from reorder_tf.formats.documents.pieces import Damage
from reorder_tf.formats.filling.fill import Report, fill, fill_documents
from reorder_tf.formats.filling.prose import ProseDocument
from reorder_tf.formats.messages.search import Search
from reorder_tf.server import limits
from reorder_tf.server.batching import Call, Queues, size_of
from reorder_tf.server.limits import Refusal, busy
from reorder_tf.server.models import ServedModel

_UNFINISHED_TAG = re.compile(r"<[A-Za-z/][^<>]*\Z")


class Download(NamedTuple):
    """A translated file."""

    name: str
    content: bytes


@contextmanager
def on_disk(name: str, content: bytes) -> Iterator[Path]:
    """An upload, in a private folder that goes with the block. Bad input is refused under the file's name."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        try:
            yield path
        except InputError as error:
            raise Refusal(400, error.without_flags.replace(str(path), name)) from None


class FileTranslator:
    """Translates uploads, and limits how many files are in memory on their way in and out."""

    def __init__(self, queues: Queues) -> None:
        self._queues = queues
        self._open = 0
        self._downloads: dict[str, Download] = {}

    @contextmanager
    def room(self) -> Iterator[None]:
        """Reserves a place for one file. Take it before reading the upload, which fills the memory."""
        if self._open >= limits.MAX_OPEN_FILES:
            raise busy(f"it translates {limits.MAX_OPEN_FILES} files at once")
        if sum(len(held.content) for held in self._downloads.values()) >= limits.MAX_DOWNLOAD_BYTES:
            raise busy("too many translated files wait to be fetched")
        self._open += 1
        try:
            yield
        finally:
            self._open -= 1

    async def translate(self, model: ServedModel, name: str, content: bytes) -> tuple[bytes, Report]:
        """The translated file, and the report on it. `name` has no folder."""
        if not content.strip():
            raise Refusal(400, f"{name} is empty.")

        def filled(search: Search) -> tuple[bytes, Report]:
            with on_disk(name, content) as path:
                translated, report = fill(path, search, model.languages)
            report.warnings = [(line, words.replace(str(path), name)) for line, words in report.warnings]
            return translated, report

        return await self._queues.in_thread(Call(model.search, in_context=True), filled)

    async def translate_html(self, model: ServedModel, texts: Sequence[str]) -> list[str]:
        """Translates pages or fragments. Long ones count as an upload, since they take as much memory."""
        # Discourse cuts a long post short, even inside a tag.
        ends = [found[0] if (found := _UNFINISHED_TAG.search(text)) else "" for text in texts]

        def filled(search: Search) -> list[str]:
            try:
                pages = [
                    ProseDocument(Html(text.removesuffix(end))) for text, end in zip(texts, ends, strict=True)
                ]
            except Damage as damage:
                raise Refusal(400, f"The HTML cannot be read: {damage}.") from None
            saved = fill_documents(pages, search, model.languages)
            return [content.decode() + end for (content, _), end in zip(saved, ends, strict=True)]

        with self.room() if size_of(texts) > limits.SHORT_HTML_BYTES else nullcontext():
            return await self._queues.in_thread(Call(model.search), filled)

    def hold(self, download: Download) -> str:
        """Returns the token that fetches it."""
        token = secrets.token_urlsafe()
        self._downloads[token] = download
        asyncio.get_running_loop().call_later(limits.DOWNLOAD_SECONDS, self._downloads.pop, token, None)
        return token

    def fetch(self, token: str, keep: bool = False) -> Download:
        """Gives the file out, and forgets it unless told to `keep` it."""
        if token not in self._downloads:
            minutes = limits.DOWNLOAD_SECONDS // 60
            raise Refusal(
                404, f"A translated file can be fetched once, within {minutes} minutes. Send it again."
            )
        return self._downloads[token] if keep else self._downloads.pop(token)
