"""Accepts connections, and closes those whose clients stall. uvicorn alone would wait for them for ever."""

import asyncio
import socket

from uvicorn.protocols.http.h11_impl import H11Protocol

from reorder_tf.server import limits

_SECONDS_TO_READ_AT_SHUTDOWN = 2


def listen(host: str, port: int) -> socket.socket:
    """A socket for the server's `run`."""
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits 40 ms.
    return listener


class Connection(H11Protocol):
    """Limits the wait for a request's header, and for a client that does not read its answer."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def on_response_complete(self) -> None:
        self._start_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def shutdown(self) -> None:
        """Only a request that has arrived whole is still answered."""
        super().shutdown()
        if not self._is_answering():
            self.loop.call_later(_SECONDS_TO_READ_AT_SHUTDOWN, self.transport.abort)
        elif self.cycle.more_body:
            self.transport.abort()

    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _start_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        unsent = self.transport.get_write_buffer_size()
        self._timer = self.loop.call_later(limits.MAX_WAIT_SECONDS, self._close_if_stalled, unsent)

    def _close_if_stalled(self, unsent_before: int) -> None:
        if 0 < self.transport.get_write_buffer_size() < unsent_before:  # A slow download goes on.
            self._start_timer()
        elif not self._is_answering():
            self.transport.abort()
