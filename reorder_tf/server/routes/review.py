"""What /review asks of the server. All of it needs the owner's key."""

from collections.abc import Awaitable, Callable
from functools import wraps
from threading import Lock
from typing import Annotated, Any, Literal, TypeVar

import anyio
from pydantic import BaseModel, Field, StringConstraints
from starlette.datastructures import State
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reorder_tf.errors import InputError
from reorder_tf.formats.messages.icu import is_icu, translate_icu
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.server import limits
from reorder_tf.server.bodies import Upload, read_fields
from reorder_tf.server.corrections import Edit, HistoryStep
from reorder_tf.server.files import on_disk
from reorder_tf.server.limits import Refusal
from reorder_tf.server.spreadsheets import read_rows, workbook_of

_Id = Annotated[int, Field(ge=0, lt=2**63)]
_Text = Annotated[str, StringConstraints(strip_whitespace=True)]
_publishing = Lock()


class _OfModel(BaseModel):
    model: str = ""


class _Overview(_OfModel):
    search: str = ""
    most: int = Field(30, ge=1, le=limits.MAX_SUGGESTIONS)  # Of each list.


class _GivenEdit(BaseModel):
    source: _Text = Field(min_length=1)
    target: _Text | None
    context: str = ""
    replaces: str | None = None

    def checked(self) -> Edit:
        if self.target == "":
            raise Refusal(400, "The translation is empty.")
        if self.target and not keeps_placeholders(self.source, self.target):
            raise Refusal(400, "The translation must have the same tags and placeholders as the original.")
        return Edit(self.source, self.target, self.context, self.replaces)


class _Decision(_OfModel):
    suggestion: _Id
    edit: _GivenEdit | None = None  # None rejects it.


class _Edits(_OfModel):
    action: Literal["edited", "taken back", "uploaded"]
    edits: list[_GivenEdit] = Field(min_length=1)


class _Undo(BaseModel):
    change: _Id


class _Spreadsheet(_OfModel, Upload):
    pass


Fields = TypeVar("Fields", bound=BaseModel)


def keeps_placeholders(source: str, target: str) -> bool:
    """A message is compared branch by branch, since its translation may have more or fewer branches."""
    sources, targets = _branches(source), _branches(target)
    matches = [[same_placeholders(one, other) for other in targets] for one in sources]
    return is_icu(source) == is_icu(target) and all(map(any, [*matches, *zip(*matches, strict=True)]))


def _branches(text: str) -> list[str]:
    branches: list[str] = []

    def note(branch: str) -> str:
        branches.append(branch)
        return branch

    return branches if is_icu(text) and translate_icu(text, note, "") else text.split("|")


def _for_the_owner(
    shape: type[Fields], answer: Callable[[Fields, State], Any]
) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that runs `answer` in a thread, to its end even if the client leaves."""

    @wraps(answer)
    async def endpoint(request: Request) -> Response:
        request.state.access.check_owner(request.headers)
        asked = await read_fields(request, shape, limits.MAX_FILE_BYTES)
        result = await anyio.to_thread.run_sync(answer, asked, request.state)
        return result if isinstance(result, Response) else JSONResponse(result)

    return endpoint


def overview(asked: _Overview, state: State) -> dict[str, Any]:
    """All that the page shows of one model. By default that is the one with the most suggestions."""
    corrections, served = state.corrections, state.models.served
    counts = dict.fromkeys(served, 0) | corrections.models()
    name = asked.model if asked.model in counts else max(counts, key=counts.__getitem__)
    model, approved = served.get(name), corrections.approved(name)[::-1]
    wordings = {row.source: row.target for row in approved if not row.context}
    found = [row for row in approved if asked.search.casefold() in "\n".join(row).casefold()]
    return {
        "model": name,
        "models": counts,
        "languages": model and model.languages,
        "canPublish": bool(model and model.extras.publish),
        "isPublished": corrections.is_published(name, model.version if model else 0),
        "waiting": [
            {
                **row._asdict(),
                "replaces": wordings.get(row.source),
                "keepsPlaceholders": keeps_placeholders(row.source, row.target),
            }
            for row in corrections.waiting(name, asked.most)
        ],
        "approved": [row._asdict() for row in found[: asked.most]],
        "approvedCount": len(approved),
        "history": list(map(_described, corrections.history(name, asked.most))),
    }


def _described(change: HistoryStep) -> dict[str, Any]:
    suggestion, edits = change.suggestion and change.suggestion._asdict(), [e._asdict() for e in change.edits]
    return {**change._asdict(), "suggestion": suggestion, "edits": edits}


def decide(asked: _Decision, state: State) -> dict[str, int]:
    """Approves or rejects a suggestion."""
    edit = asked.edit.checked() if asked.edit else None
    return {"change": state.corrections.decide(asked.model, asked.suggestion, edit)}


def change(asked: _Edits, state: State) -> dict[str, int]:
    """Edits approvals, takes them back, or approves the rows of an upload."""
    return {"change": state.corrections.change(asked.model, asked.action, [e.checked() for e in asked.edits])}


def undo(asked: _Undo, state: State) -> dict[str, bool]:
    """Undoes one change."""
    state.corrections.undo(asked.change)
    return {"success": True}


def download(asked: _OfModel, state: State) -> Response:
    """What is approved, as a workbook."""
    content = workbook_of(state.corrections.approved(asked.model))
    return Response(content, media_type="application/octet-stream")


def compare(asked: _Spreadsheet, state: State) -> dict[str, Any]:
    """What an upload would change. Nothing changes until the owner sends some of these edits back."""
    corrections, model = state.corrections, state.models.served.get(asked.model)
    with on_disk(asked.name, asked.file.file.read()) as path:
        rows, halves = read_rows(path, model.languages if model else ("", ""))
    wordings, known = corrections.wordings(asked.model), corrections.ever_approved(asked.model)
    found: dict[str, list[Any]] = {"new": [], "outdated": [], "broken": [], "halves": halves}
    for key, row in {(row.source, row.context): row for row in rows}.items():
        if wordings.get(key) != row.target:
            # A row that once was approved shows that the file is older than the change that ended that.
            kind = "outdated" if row in known else "new"
            is_sound = keeps_placeholders(row.source, row.target)
            found[kind if is_sound else "broken"].append(Edit(*row, wordings.get(key))._asdict())
    return found


def publish(asked: _OfModel, state: State) -> dict[str, int]:
    """Makes a version with just what is approved now, and returns once that is served."""
    corrections, name = state.corrections, asked.model
    with _publishing:
        if not (push := state.models.named(name).extras.publish):
            raise Refusal(409, "To publish from here, start the server with this model's --workdir.")
        approved = corrections.approved(name)
        try:
            push(approved, sorted(corrections.ever_approved(name).difference(approved)))
            version = state.models.newest(name).version
        except (InputError, OSError) as error:
            raise Refusal(409, f"Publishing failed, and your corrections are safe. {error}") from None
        corrections.note_publication(name, version, approved)
    return {"version": version}


ROUTES = [
    Route("/review/overview", _for_the_owner(_Overview, overview)),
    Route("/review/download", _for_the_owner(_OfModel, download)),
    Route("/review/decide", _for_the_owner(_Decision, decide), methods=["POST"]),
    Route("/review/change", _for_the_owner(_Edits, change), methods=["POST"]),
    Route("/review/undo", _for_the_owner(_Undo, undo), methods=["POST"]),
    Route("/review/compare", _for_the_owner(_Spreadsheet, compare), methods=["POST"]),
    Route("/review/publish", _for_the_owner(_OfModel, publish), methods=["POST"]),
]
