"""What the server takes on, as docs/server.md states it, and how it refuses the rest."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

MAX_BODY_BYTES = 1_000_000
MAX_WAIT_SECONDS = 60  # For a request's header, for its body, and for a client to go on reading its answer.
MAX_TEXTS = 4096
MAX_TEXT_BYTES = 1_000_000  # The text to translate in one request or file.
MAX_OPEN_REQUESTS, MAX_OPEN_REQUESTS_EACH = 256, 64

SHORT_REQUEST_BYTES = 2000  # These have a queue of their own, so they never wait for a file.
MAX_WAITING_BYTES = 2_000_000  # In each queue.

MAX_FILE_BYTES = 10_000_000
MAX_OPEN_FILES, SHORT_HTML_BYTES = 4, 20_000  # Longer HTML counts as a file.
DOWNLOAD_SECONDS, MAX_DOWNLOAD_BYTES = 600, 100_000_000

MAX_SUGGESTION_CHARACTERS, MAX_SUGGESTIONS = 2000, 10_000


class Refusal(HTTPException):
    """Its reason goes to the client, and to no log."""

    def __init__(self, status: int, reason: str, retry_seconds: int = 0) -> None:
        super().__init__(status, reason, {"Retry-After": str(retry_seconds)} if retry_seconds else None)


def busy(reason: str) -> Refusal:
    """Tells the client to try again soon."""
    return Refusal(503, f"The server is busy: {reason}. Try again in a moment.", 5)


async def refuse(_: Request, refusal: Exception) -> JSONResponse:
    """Starlette's exception handler. LibreTranslate and TF Serving share this form of an error."""
    assert isinstance(refusal, HTTPException)
    return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
