"""The owner's side of corrections: listing suggestions, and approving or rejecting each."""

import shlex
from typing import Any

import anyio
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.server.batching import Call
from reorder_tf.server.bodies import read_fields
from reorder_tf.server.corrections import Corrections, Suggestion
from reorder_tf.server.libretranslate import Correction

_SHOWN = 30


class _Decision(BaseModel, extra="forbid"):
    id: int = Field(ge=0, lt=2**63)
    approved: Correction | None = None


async def suggestions(request: Request) -> Response:
    request.state.access.check_owner(request.headers)
    corrections: Corrections = request.state.corrections
    oldest, count = await anyio.to_thread.run_sync(corrections.waiting, _SHOWN)
    today: dict[Suggestion, str] = {}
    for model in request.state.models.served.values():
        waiting = [suggestion for suggestion in oldest if suggestion.model == model.name]
        answers = await request.state.queues.search(Call(model.search), [each.source for each in waiting])
        today.update(zip(waiting, (answer["translation"] for answer in answers), strict=True))
    workbooks = [corrections.workbook(name) for name in request.state.models.served]
    return JSONResponse(
        {
            "count": count,
            "suggestions": [_described(suggestion, today.get(suggestion)) for suggestion in oldest],
            "commands": [
                shlex.join(["reorder-tf", "export", f"work/{path.stem}", "--memory", str(path)])
                for path in workbooks
                if path.exists()
            ],
        }
    )


def _described(suggestion: Suggestion, today: str | None) -> dict[str, Any]:
    is_sound = same_placeholders(suggestion.source, suggestion.target)
    return {**suggestion._asdict(), "today": today, "keepsPlaceholders": is_sound}


async def decide(request: Request) -> Response:
    request.state.access.check_owner(request.headers)
    decision = await read_fields(request, _Decision)
    await anyio.to_thread.run_sync(request.state.corrections.decide, decision.id, decision.approved)
    return JSONResponse({"success": True})


ROUTES = [Route("/review/suggestions", suggestions), Route("/review/decide", decide, methods=["POST"])]
