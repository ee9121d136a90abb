"""Admits connections and requests, and drops those whose clients stall or leave."""

import asyncio
import socket
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
from limits.limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from reorder_tf.runtime.progress import warn
from reorder_tf.server import limits
from reorder_tf.server.access import Access
from reorder_tf.server.limits import Refusal, busy, refuse
from reorder_tf.server.metrics import Metrics

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_DRAIN_SECONDS = 2
_SECONDS_TO_READ_AT_SHUTDOWN = 2


def listen(host: str, port: int) -> socket.socket:
    """A socket for the server's `run`."""
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits 40 ms.
    return listener


class Connection(H11Protocol):
    """Limits the wait for a header, and for a client to read its answer. uvicorn would wait for ever."""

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


class Guard:
    """ASGI middleware. It checks each request's site and rate, and counts it."""

    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._rate = RateLimitItemPerMinute(access.rate)
        self._open: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, began = Request(scope), time.perf_counter()
        exchange = _Exchange(request.headers, receive, send)
        try:
            self._access.check_site(request.headers)
            with self._admitted(request):
                await exchange.run(self._app, scope)
        except ClientDisconnect:
            return None
        except Exception as error:
            response = await refuse(request, error if isinstance(error, Refusal) else _logged(error))
            if not exchange.status:
                await response(scope, exchange.receive, exchange.send)
        route = getattr(scope.get("endpoint"), "__name__", "other")
        return self._metrics.answered(route, exchange.status, time.perf_counter() - began)

    @contextmanager
    def _admitted(self, request: Request) -> Iterator[None]:
        address = request.client.host if request.client else ""
        if self._access.rate and self._open[address] >= limits.MAX_OPEN_REQUESTS_EACH:
            raise Refusal(429, f"Send at most {limits.MAX_OPEN_REQUESTS_EACH} requests at once.", 1)
        if self._access.rate and not self._limiter.hit(self._rate, address):
            raise Refusal(429, f"Send at most {self._access.rate:,} requests a minute.", 60)
        if self._open.total() >= limits.MAX_OPEN_REQUESTS:
            raise busy(f"{limits.MAX_OPEN_REQUESTS} requests are open")
        self._open[address] += 1
        try:
            yield
        finally:
            self._open -= Counter([address])  # Drops an address that has none left.


class _Exchange:
    """Wraps one request's `receive` and `send`."""

    def __init__(self, headers: Headers, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        has_body = "content-length" in headers or "transfer-encoding" in headers
        self._is_sending = has_body and "expect" not in headers  # Such a client waits to be asked for it.
        self._has_arrived = asyncio.Event()
        self.status = 0

    async def run(self, app: ASGIApp, scope: Scope) -> None:
        """Raises ClientDisconnect if the client leaves before it is answered."""
        with anyio.CancelScope() as work:
            watcher = asyncio.create_task(self._cancel_on_disconnect(work))
            try:
                await app(scope, self.receive, self.send)
            finally:
                watcher.cancel()
        if work.cancel_called:
            raise ClientDisconnect

    async def _cancel_on_disconnect(self, work: anyio.CancelScope) -> None:
        await self._has_arrived.wait()
        await self._receive()  # After the body, the only message is that the connection has ended.
        if not self.status:
            work.cancel()

    async def receive(self) -> Message:
        message = await self._receive()
        self._is_sending = message.get("more_body", False)
        if not self._is_sending:
            self._has_arrived.set()
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            # A client that is cut off while it sends sees a broken connection, and not our reason.
            with anyio.move_on_after(_DRAIN_SECONDS):
                while self._is_sending:
                    await self.receive()
            self.status = message["status"]
            MutableHeaders(scope=message).update(_HEADERS)
        await self._send(message)


def _logged(error: Exception) -> Refusal:
    # The error's message is left out, since it may quote a user's text.
    warn(
        f"A request failed with {type(error).__name__}:\n{''.join(traceback.format_tb(error.__traceback__))}"
    )
    return Refusal(500, "The server failed. Its log says where.")
