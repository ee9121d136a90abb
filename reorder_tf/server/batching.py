"""Merges the texts of concurrent requests into batches."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, TypeVar

import anyio

from reorder_tf.formats.messages.search import Answer, Key, Search, is_message
from reorder_tf.limits import OK
from reorder_tf.server import limits
from reorder_tf.server.limits import Refusal, busy
from reorder_tf.server.metrics import Metrics

Result = TypeVar("Result")
_BATCH_TEXTS, _BATCH_BYTES = 64, 8000
_PATIENCE, _LONGEST_WAIT = 0.25, 0.05  # As a share of the last batch's time, and in seconds.


class Call(NamedTuple):
    """A model's `search` with its options. Texts can share a batch if their calls are equal."""

    search: Search
    beam: int | None = None
    length_penalty: float | None = None
    n_best: int = 1
    memory: bool = True
    in_context: bool = False  # True for a file's texts, even those whose context is empty.

    def answer(self, keys: list[Key]) -> list[Answer]:
        """Translates one batch of texts with their contexts."""
        texts, contexts = map(list, zip(*keys, strict=True))
        options = {name: getattr(self, name) for name in ("beam", "length_penalty", "n_best", "memory")}
        return list(self.search(texts, **options, contexts=contexts if self.in_context else None))


@dataclass(eq=False)
class _Job:
    call: Call
    texts: deque[Key]  # Those that no batch has taken.
    done: asyncio.Future[None]
    answers: list[Answer] = field(default_factory=list)


class Batcher:
    """A queue, with a thread that runs one batch at a time. Requests take turns in it."""

    def __init__(self, name: str, metrics: Metrics) -> None:
        self._jobs: deque[_Job] = deque()
        self._waiting_bytes = 0
        self._arrived = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, f"{name}-batches")
        self._metrics = metrics
        metrics.waiting_bytes.labels(name).set_function(lambda: self._waiting_bytes)

    async def search(self, call: Call, texts: Sequence[Key], size: int) -> list[Answer]:
        """Waits for the answers. If it is cancelled, the texts that still wait are dropped."""
        if not texts:
            return []
        if self._waiting_bytes + size > limits.MAX_WAITING_BYTES:
            raise busy("its queue is full")
        job = _Job(call, deque(texts), asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self._waiting_bytes += size
        self._arrived.set()
        try:
            await job.done
        finally:
            self._waiting_bytes -= size
            if job in self._jobs:
                self._jobs.remove(job)
        return job.answers

    async def work(self) -> None:
        """Runs until it is cancelled."""
        with self._thread:
            while True:
                await self._until(1)
                began = time.perf_counter()
                finished = await self._run(self._take())
                # Clients that were just answered often ask again at once. Without this wait, they would
                # fall into two groups that take turns. A client that is alone never waits.
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(_PATIENCE * (time.perf_counter() - began), _LONGEST_WAIT)):
                        await self._until(finished + len(self._jobs))

    async def _until(self, jobs: int) -> None:
        while len(self._jobs) < min(jobs, _BATCH_TEXTS):
            self._arrived.clear()
            await self._arrived.wait()

    def _take(self) -> list[tuple[_Job, Key]]:
        """Fills a batch with a text of each job in turn, from the jobs with the same call as the oldest."""
        turns = deque(job for job in self._jobs if job.call == self._jobs[0].call)
        rows: list[tuple[_Job, Key]] = []
        size = 0
        while turns and len(rows) < _BATCH_TEXTS and size < _BATCH_BYTES:
            job = turns.popleft()
            rows.append((job, job.texts.popleft()))
            size += size_of(rows[-1][1])
            self._jobs.remove(job)
            if job.texts:
                turns.append(job)
                self._jobs.append(job)
        return rows

    async def _run(self, rows: list[tuple[_Job, Key]]) -> int:
        """Returns how many jobs it has finished."""
        jobs, texts = dict.fromkeys(job for job, _ in rows), [text for _, text in rows]
        self._metrics.batch_texts.observe(len(rows))
        try:
            answers = await asyncio.wrap_future(self._thread.submit(rows[0][0].call.answer, texts))
            for (job, _), answer in zip(rows, answers, strict=True):
                job.answers.append(answer)
        except Exception as error:
            self._jobs = deque(job for job in self._jobs if job not in jobs)
            for job in jobs:
                if not job.done.cancelled():
                    job.done.set_exception(error)
            return 0
        finished = [job for job in jobs if not job.texts and not job.done.cancelled()]
        for job in finished:
            job.done.set_result(None)
        return len(finished)


class Queues:
    """Short requests have their own queue, so that nobody who types waits for another's file."""

    def __init__(self, metrics: Metrics) -> None:
        self._short, self._long = Batcher("short", metrics), Batcher("long", metrics)
        # These threads mostly wait, so they must not use up the pool that serves static files.
        self._threads = anyio.CapacityLimiter(limits.MAX_OPEN_REQUESTS)

    async def search(self, call: Call, texts: Sequence[str], contexts: Sequence[str] = ()) -> list[Answer]:
        """Answers each text, through the queue that suits the request."""
        if (size := size_of([*texts, *contexts])) > limits.MAX_TEXT_BYTES:
            raise Refusal(413, f"This is over {limits.MAX_TEXT_BYTES:,} bytes of text. Send it in parts.")
        # A short ICU message may have very many branches.
        is_short = size <= limits.SHORT_REQUEST_BYTES and not any(map(is_message, texts))
        batcher = self._short if is_short else self._long
        return await batcher.search(call, list(zip_longest(texts, contexts, fillvalue="")), size)

    async def translate(self, call: Call, texts: Sequence[str]) -> list[Answer]:
        """As `search`, but a text that the export refuses makes it refuse the whole request."""
        answers = await self.search(call, texts)
        if refused := next((answer["status"] for answer in answers if answer["status"] != OK), None):
            raise Refusal(400, f"A text was refused: {refused}.")
        return answers

    async def in_thread(self, call: Call, work: Callable[[Search], Result]) -> Result:
        """Runs `work` in a thread, with a blocking search that goes through the queues."""

        def search(texts: Sequence[str], contexts: Sequence[str] = ()) -> list[Answer]:
            return anyio.from_thread.run(self.search, call, texts, contexts)

        return await anyio.to_thread.run_sync(work, search, limiter=self._threads)

    async def work(self) -> None:
        """Runs until it is cancelled."""
        await asyncio.gather(self._short.work(), self._long.work())


def size_of(texts: Iterable[str]) -> int:
    """In bytes of UTF-8."""
    return sum(len(text.encode(errors="surrogatepass")) for text in texts)
