"""Checks each request's site and rate, stops its work if the client leaves, and counts it."""

import asyncio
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

from reorder_tf.runtime.progress import warn
from reorder_tf.server import limits
from reorder_tf.server.access import Access
from reorder_tf.server.metrics import Metrics
from reorder_tf.server.refusal import Refusal, busy, refuse

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_DRAIN_SECONDS = 2


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics
        self._limiter, self._rate = (
            FixedWindowRateLimiter(MemoryStorage()),
            RateLimitItemPerMinute(access.rate),
        )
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
