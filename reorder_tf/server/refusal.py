"""Error responses, in the form that LibreTranslate and TF Serving share."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse


class Refusal(HTTPException):
    """Its reason goes to the client, and to no log."""

    def __init__(self, status: int, reason: str, retry_seconds: int = 0) -> None:
        super().__init__(status, reason, {"Retry-After": str(retry_seconds)} if retry_seconds else None)


def busy(reason: str) -> Refusal:
    """Tells the client to try again soon."""
    return Refusal(503, f"The server is busy: {reason}. Try again in a moment.", 5)


async def refuse(_: Request, refusal: Exception) -> JSONResponse:
    """Starlette's exception handler."""
    assert isinstance(refusal, HTTPException)
    return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
