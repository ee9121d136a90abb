"""TF Serving's REST API: `:predict` and a model's status."""

from base64 import b64decode
from collections import defaultdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, model_validator
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reorder_tf.formats.messages.search import Answer
from reorder_tf.server import limits
from reorder_tf.server.batching import Call
from reorder_tf.server.bodies import checked, read_fields
from reorder_tf.server.limits import Refusal
from reorder_tf.server.models import ServedModel

_DEFAULT_OUTPUTS = ("translation", "score", "status", "origin", "confidence", "warnings")
_FILLERS = {"translations": "", "scores": 0.0, "all_links": "", "all_warnings": "", "confidences": 0.0}
_Int32 = Annotated[int, Field(ge=-(2**31), lt=2**31)]


def _decoded(value: Any) -> Any:
    is_binary = isinstance(value, dict) and isinstance(value.get("b64"), str)
    return b64decode(value["b64"], validate=True).decode() if is_binary else value


class _DefaultRow(BaseModel, strict=True, extra="forbid"):
    text: Annotated[str, BeforeValidator(_decoded)]


class _SearchRow(_DefaultRow):
    beam: _Int32
    length_penalty: float = Field(allow_inf_nan=False)
    n_best: _Int32


class _Predict(BaseModel):
    signature_name: Literal["", "serving_default", "search", "search_without_memory"] = ""
    instances: list[Any] | None = None
    inputs: list[Any] | dict[str, list[Any]] | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> "_Predict":
        if bool(self.instances) == bool(self.inputs):
            raise ValueError("Give a JSON object with texts in either instances or inputs")
        if isinstance(self.inputs, dict) and len(set(map(len, self.inputs.values()))) > 1:
            raise ValueError("All inputs must be of one length")
        return self

    @property
    def is_default(self) -> bool:
        return self.signature_name in ("", "serving_default")

    def rows(self) -> list[_DefaultRow]:
        if isinstance(self.inputs, dict):
            given = [
                dict(zip(self.inputs, row, strict=True)) for row in zip(*self.inputs.values(), strict=True)
            ]
        else:
            given = self.instances or self.inputs or []
        if not 1 <= len(given) <= limits.MAX_TEXTS:
            raise Refusal(413 if given else 400, f"Send from 1 to {limits.MAX_TEXTS:,} rows.")
        named = (row if isinstance(row, dict) and "b64" not in row else {"text": row} for row in given)
        return [checked(_DefaultRow if self.is_default else _SearchRow, row) for row in named]


async def predict(request: Request) -> Response:
    asked, model = await read_fields(request, _Predict), _model(request)
    rows, memory = asked.rows(), asked.signature_name != "search_without_memory"
    alike: defaultdict[Call, dict[int, str]] = defaultdict(dict)
    for place, row in enumerate(rows):
        alike[Call(model.search, memory=memory, **row.model_dump(exclude={"text"}))][place] = row.text
    found: dict[int, Answer] = {}
    for call, texts in alike.items():
        found.update(zip(texts, await request.state.queues.search(call, list(texts.values())), strict=True))
    names = [name for name in found[0] if (name in _DEFAULT_OUTPUTS if asked.is_default else name != "parts")]
    columns = {name: _filled(name, [found[place][name] for place in range(len(rows))]) for name in names}
    if asked.inputs:
        return JSONResponse({"outputs": columns})
    return JSONResponse(
        {"predictions": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]}
    )


def _filled(name: str, column: list[Any]) -> list[Any]:
    """A tensor's rows are of one length, whichever batches they came from."""
    if name not in _FILLERS:
        return column
    width = max(map(len, column))
    return [row + [_FILLERS[name]] * (width - len(row)) for row in column]


async def model_status(request: Request) -> Response:
    request.state.access.check_key(request.headers)
    status = {"error_code": "OK", "error_message": ""}
    version = {"version": str(_model(request).version), "state": "AVAILABLE", "status": status}
    return JSONResponse({"model_version_status": [version]})


def _model(request: Request) -> ServedModel:
    model = request.state.models.named(request.path_params["name"])
    if request.path_params.get("version", model.version) != model.version:
        raise Refusal(404, f"Only version {model.version} of {model.name} is served.")
    return model


ROUTES = [
    Route("/v1/models/{name}:predict", predict, methods=["POST"]),
    Route("/v1/models/{name}/versions/{version:int}:predict", predict, methods=["POST"]),
    Route("/v1/models/{name}", model_status),
    Route("/v1/models/{name}/versions/{version:int}", model_status),
]
