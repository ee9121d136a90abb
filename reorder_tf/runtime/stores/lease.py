"""A lock in a store: one object, which changes hands only by conditional writes.

The holder keeps rewriting it. Another process takes it when it is empty, or after watching it stay unchanged
for `EXPIRY_SECONDS`. So the machines' clocks need not agree.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from typing import Self
from uuid import uuid4

from reorder_tf.runtime.progress import say
from reorder_tf.runtime.stores.address import Address, Version
from reorder_tf.runtime.stores.client import StoreError

RENEWAL_SECONDS, EXPIRY_SECONDS = 5.0, 60.0
NAME = ".reorder-tf.lease"


class Busy(Exception):
    """Another running process holds the lock."""


class Lease:
    """The right to write to a folder of a store."""

    def __init__(self, folder: Address) -> None:
        self._folder, self._address = folder, folder / NAME
        self._version: Version | None = None  # None once it is lost.
        self._renewed = 0.0
        self._lock = Lock()

    @classmethod
    @contextmanager
    def on(cls, folder: Address, waits: bool) -> Iterator[Self]:
        """Holds the lease on `folder`. If another process has it, this `waits` or raises Busy."""
        lease, ended = cls(folder), Event()
        lease._take(waits)
        Thread(target=lease._keep, args=[ended], daemon=True).start()
        try:
            yield lease
        finally:
            ended.set()
            lease._release()

    def confirm(self) -> None:
        """Raises StoreError if the lease is lost. Call it before each write."""
        # By the wall clock, which also runs while the machine sleeps.
        self._renew(is_due=abs(time.time() - self._renewed) > 2 * RENEWAL_SECONDS)

    def _take(self, waits: bool) -> None:
        watched, since = None, 0.0
        while True:
            holder, version = self._read()
            if holder and version != watched:
                if watched and not waits:
                    raise Busy
                if not watched:
                    say(f"A run holds {self._folder}. If it died, that shows in {EXPIRY_SECONDS:g} seconds.")
                watched, since = version, time.monotonic()
            if (not holder or time.monotonic() - since > EXPIRY_SECONDS) and self._write_over(version):
                break
            time.sleep(RENEWAL_SECONDS / 5)
        if self._address.write_if(None, b""):
            raise StoreError(
                f"The store of {self._folder} ignores conditional writes, so it cannot keep two runs apart."
            )

    def _read(self) -> tuple[bytes, Version | None]:
        with suppress(FileNotFoundError):
            return self._address.read_versioned()
        return b"", None

    def _write_over(self, version: Version | None) -> bool:
        began = time.time()
        self._version = self._address.write_if(version, uuid4().hex.encode())
        self._renewed = began
        return bool(self._version)

    def _keep(self, ended: Event) -> None:
        while not ended.wait(RENEWAL_SECONDS):
            with suppress(StoreError):  # `confirm` reports it before the next write.
                self._renew(is_due=True)

    def _renew(self, is_due: bool) -> None:
        with self._lock:
            if not self._version or (is_due and not self._write_over(self._version)):
                raise StoreError(
                    f"Another run took {self._folder} while this one was stalled or cut off. "
                    "This one has stopped writing to it."
                )

    def _release(self) -> None:
        """Empties the object. A delete cannot be conditional, and might remove a successor's lease."""
        with self._lock, suppress(StoreError):  # It then expires.
            if version := self._version:
                self._version = None
                self._address.write_if(version, b"")
