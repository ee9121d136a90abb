"""Translating from Python."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from importlib import import_module
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np

from reorder_tf.errors import InputError
from reorder_tf.formats.messages.search import is_message, search_messages
from reorder_tf.limits import END_OF_CONTEXT, MAX_BYTES, MAX_COUNTED_N_BEST, MAX_REQUEST_BYTES, OK
from reorder_tf.runtime import migrations
from reorder_tf.runtime.storage import reading
from reorder_tf.runtime.stores.address import Address
from reorder_tf.runtime.stores.copies import downloaded
from reorder_tf.serving.loading import Loaded, load_export
from reorder_tf.serving.versions import Description, find_export
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

_REQUEST_ROWS = 1024
_LEAST_ROWS, _MOST_THREADS = 4, 8  # A thread holds a whole batch in memory.
_WORK_POWER = 1.5  # A longer row has more steps, and each attends to more.
Answers = list[dict[str, Any]]


class Translator:
    """A loaded export. Threads may share one."""

    def __init__(self, loaded: Loaded, description: Description) -> None:
        self._signatures, self._description = migrations.signatures(loaded.signatures), description
        self._is_frozen = loaded.is_frozen

    @classmethod
    def load(cls, path: str | PathLike[str] | Address) -> "Translator":
        """`path` is a SavedModel, or a base path, where it means the newest version. It may be in a store."""
        with downloaded(find_export(path)) as export:
            description = Description.of(export)
            with reading(export):
                return cls(load_export(export, description.checksum), description)

    @property
    def languages(self) -> tuple[str, str]:
        """The source's and the target's tag. Each is empty if the export does not know it."""
        return self._description.languages

    @cached_property
    def space(self) -> str:
        """What the translation puts between two sentences: a space, or nothing as in Japanese."""
        stated = self._description.space
        return rules_for(self.languages[1]).space if stated is None else stated

    def sentences(self, text: str) -> list[str]:
        """The sentences that the export cuts `text` into, each as it stands there."""
        return self._splitter.sentences(text)

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self._description.source_rules or rules_for(self.languages[0]))

    def translate(
        self,
        texts: Sequence[str],
        *,
        beam: int | None = None,
        length_penalty: float | None = None,
        memory: bool = True,
    ) -> list[str]:
        """One translation for each text, with the options of `search`. A refused text raises InputError."""
        answers = self.search(texts, beam=beam, length_penalty=length_penalty, memory=memory)
        for number, answer in enumerate(answers):
            if answer["status"] != OK:
                raise InputError(f"Text {number} was refused: {answer['status']}.")
        return [answer["translation"] for answer in answers]

    def search(
        self,
        texts: Sequence[str | bytes],
        *,
        beam: int | None = None,
        length_penalty: float | None = None,
        n_best: int = 1,
        memory: bool = True,
        contexts: Sequence[str] | None = None,
    ) -> list[dict[str, Any]]:
        """For each text, the outputs of the `search` signature. A refused text says why in `status`.

        The branches of an ICU message or of Symfony's choices are translated one by one, and put together.
        `beam` and `length_penalty` default to the export's. Without `memory`, only the network answers.
        `contexts` has each text's msgctxt or resname, or "". A hit is approved only in its own context.
        """
        if isinstance(texts, str | bytes):
            raise TypeError("Pass a list of texts, not one text.")
        for number, text in enumerate(texts):
            if not isinstance(text, str | bytes):
                raise InputError(f"Text {number} is {text!r}, and not a string.")
        if contexts is not None and not _is_one_for_each(contexts, texts):
            raise InputError("`contexts` must hold one string for each text.")
        search = partial(self._search, beam=beam, length_penalty=length_penalty, n_best=n_best, memory=memory)
        messages = {row: text for row, text in enumerate(texts) if isinstance(text, str) and is_message(text)}
        answers = search(
            ["" if row in messages else text for row, text in enumerate(texts)], contexts=contexts
        )
        of_messages = contexts and [contexts[row] for row in messages]
        assembled = search_messages(search, list(messages.values()), self.languages[1], contexts=of_messages)
        for row, answer in zip(messages, assembled, strict=True):
            answers[row] = dict(answer)
        return answers

    def _search(
        self,
        texts: Sequence[str | bytes],
        beam: int | None,
        length_penalty: float | None,
        n_best: int,
        memory: bool,
        contexts: Sequence[str] | None = None,
    ) -> Answers:
        search, usual = self._signatures["search" if memory else "search_without_memory"], self._description
        options = {
            "beam": max(usual.beam, n_best) if beam is None else beam,
            "length_penalty": float(usual.length_penalty if length_penalty is None else length_penalty),
            "n_best": n_best,
        }
        encoded = list(map(_encoded, texts))
        if usual.has_exact_memory:
            encoded = list(map(_in_context, encoded, contexts or [""] * len(texts)))

        def answered(rows: list[bytes]) -> Answers:
            outputs = search(text=rows, **{name: [value] * len(rows) for name, value in options.items()})
            columns = {name: _plain(values.tolist()) for name, values in sorted(outputs.items())}
            return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

        answers = []
        for rows in _requests(encoded, MAX_REQUEST_BYTES // min(max(n_best, 1), MAX_COUNTED_N_BEST)):
            answers += _on_all_cores(answered, rows) if self._is_frozen else answered(rows)
        if contexts is None or usual.has_exact_memory:
            return answers
        return list(map(migrations.as_draft, answers))


def _on_all_cores(answered: Callable[[list[bytes]], Answers], rows: list[bytes]) -> Answers:
    """Each thread gets rows of like length, which end together, and as much work as the others."""
    threads = min(len(rows) // _LEAST_ROWS, _MOST_THREADS)
    # One sentence should not wait for that import.
    if threads < 2 or (threads := min(threads, import_module("joblib").cpu_count())) < 2:
        return answered(rows)
    by_length = sorted(range(len(rows)), key=lambda row: len(rows[row]))
    work = np.cumsum([(1 + len(rows[row])) ** _WORK_POWER for row in by_length])
    shares = np.split(by_length, np.searchsorted(work, work[-1] * np.arange(1, threads) / threads, "right"))
    with ThreadPoolExecutor(threads) as pool:
        answers = pool.map(answered, ([rows[row] for row in share] for share in shares if share.size))
        found = dict(zip(by_length, chain(*answers), strict=True))
    return [found[row] for row in range(len(rows))]


def _is_one_for_each(contexts: Sequence[str], texts: Sequence[str | bytes]) -> bool:
    is_list = not isinstance(contexts, str) and len(contexts) == len(texts)
    return is_list and all(isinstance(context, str) for context in contexts)


def _encoded(text: str | bytes) -> bytes:
    return text.encode(errors="surrogatepass") if isinstance(text, str) else text


def _in_context(text: bytes, context: str) -> bytes:
    """No part of `text` may pass for a context, nor any part of `context` for text."""
    if not context and END_OF_CONTEXT.encode() not in text:
        return text
    return _encoded(context.replace(END_OF_CONTEXT, "␄") + END_OF_CONTEXT) + text


def _requests(texts: Sequence[bytes], most_bytes: int) -> Iterator[list[bytes]]:
    rows: list[bytes] = []
    size = 0
    for text in texts:
        # What is too long for a row needs no more than one byte too many to be refused.
        text = text[: MAX_BYTES + 1]
        if rows and (len(rows) == _REQUEST_ROWS or size + len(text) > most_bytes):
            yield rows
            rows, size = [], 0
        rows.append(text)
        size += len(text)
    if rows:
        yield rows


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.decode() if isinstance(value, bytes) else value
