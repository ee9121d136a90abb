"""LibreTranslate's API. `model`, `details` and `report` are additions of ours."""

import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path, PureWindowsPath
from typing import Any, Literal
from urllib.parse import quote

import anyio
from langcodes import Language
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reorder_tf.formats import weblate
from reorder_tf.formats.filling.registry import FORMATS
from reorder_tf.formats.messages.search import Answer
from reorder_tf.formats.resources.drafts import drafts_path, drafts_table
from reorder_tf.limits import MAX_BEAM, MAX_BYTES, OK
from reorder_tf.server import limits
from reorder_tf.server.batching import Call, size_of
from reorder_tf.server.bodies import Upload, read_fields
from reorder_tf.server.files import Download
from reorder_tf.server.limits import Refusal
from reorder_tf.server.models import AUTO, Models, ServedModel
from reorder_tf.text.languages import base_code, known_tag

_CONTROL_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LISTED_WARNINGS = 1000
_OTHER_CODES = {"he": "iw", "nb": "no", "no": "nb"}


class _Pair(BaseModel):
    source: str = Field(max_length=60)
    target: str = Field(max_length=60)
    model: str = ""

    def among(self, models: Models, text: str = "") -> ServedModel:
        """The model that fits the languages best. With `auto`, the `text` tells the source language."""
        offered = [models.named(self.model)] if self.model else list(models.served.values())
        distances = {model.name: model.distance(self.source, self.target) for model in offered}
        fitting = [model for model in offered if distances[model.name] is not None]
        if not fitting:
            pairs = ", ".join(dict.fromkeys(" to ".join(model.languages) for model in offered))
            raise Refusal(400, f"{self.source} to {self.target} is not supported. These are: {pairs}.")
        if self.source == AUTO and len({model.languages[0] for model in fitting}) > 1:
            if not text:
                raise Refusal(400, "Several source languages are served. Name the source.")
            source = _detected(fitting, text)["language"]
            fitting = [model for model in fitting if model.languages[0] == source]
        return min(fitting, key=lambda model: distances[model.name] or 0)


class _Translate(_Pair):
    q: str | list[str]
    format: Literal["text", "html", ""] = "text"
    alternatives: int = Field(0, ge=0, lt=MAX_BEAM)
    details: bool = False

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q

    def is_weblates_probe(self, models: Models) -> bool:
        """Weblate saves a service only if it translates `test` into German, whatever its languages are."""
        is_probe = (self.source, self.target, self.texts) == ("en", "de", ["test"])
        return is_probe and all(model.distance("en", "de") is None for model in models.served.values())


class _TranslateFile(_Pair, Upload):
    pass


class _Suggest(_Pair):
    q: str
    s: str


class _Detect(BaseModel):
    q: str


async def languages(request: Request) -> Response:
    # Weblate and Discourse look for the target among the codes too.
    pairs = [
        pair
        for model in request.state.models.served.values()
        for pair in product(*map(_codes_of, model.languages))
    ]
    targets = {code: sorted({to for of, to in pairs if of == code}) for pair in pairs for code in pair}
    return JSONResponse(
        [{"code": code, "name": _name_of(code), "targets": to} for code, to in targets.items()]
    )


def _codes_of(language: str) -> list[str]:
    """Discourse knows pt-BR only as pt, and Hebrew only as iw."""
    return [language, base := base_code(language), _OTHER_CODES.get(base, base)]


def _name_of(code: str) -> str:
    """In English. A private code is its own name."""
    return Language.get(tag).display_name() if (tag := known_tag(code)) else code


async def detect(request: Request) -> Response:
    asked = await read_fields(request, _Detect)
    return JSONResponse([_detected(request.state.models.served.values(), asked.q)])


def _detected(models: Iterable[ServedModel], text: str) -> dict[str, Any]:
    """The source language that fits `text` best."""
    share, language = max((model.familiarity(text), model.languages[0]) for model in models)
    return {"language": language, "confidence": round(100 * share)}


async def translate(request: Request) -> Response:
    asked, models = await read_fields(request, _Translate), request.state.models
    if asked.is_weblates_probe(models):
        return JSONResponse({"translatedText": asked.q})
    model, texts = asked.among(models, " ".join(asked.texts)), asked.texts
    if len(texts) > limits.MAX_TEXTS or any(size_of([text]) > MAX_BYTES for text in texts):
        raise Refusal(413, f"Send at most {limits.MAX_TEXTS:,} texts, of up to {MAX_BYTES:,} bytes each.")
    if asked.format == "html":
        pages = await request.state.files.translate_html(model, texts)
        answers: list[Answer] = [{"translation": page, "status": OK} for page in pages]
    else:
        call = Call(model.search, n_best=asked.alternatives + 1)
        answers = await request.state.queues.translate(call, list(map(weblate.with_braces, texts)))
        answers = list(map(_with_weblates_markers, texts, answers))
    columns: dict[str, list[Any]] = {"translatedText": [answer["translation"] for answer in answers]}
    if asked.alternatives:
        columns["alternatives"] = list(map(_alternatives, answers))
    if asked.source == AUTO:
        columns["detectedLanguage"] = [_detected([model], " ".join(texts))] * len(texts)
    if asked.details:
        columns["details"] = answers
    is_one = isinstance(asked.q, str)
    return JSONResponse({name: column[0] if is_one else column for name, column in columns.items()})


def _with_weblates_markers(text: str, answer: Answer) -> Answer:
    if weblate.with_braces(text) == text:
        return answer
    translations = list(map(weblate.with_brackets, answer["translations"]))
    return {**answer, "translation": translations[0], "translations": translations}


def _alternatives(answer: Answer) -> list[str]:
    return [
        text
        for text in dict.fromkeys(answer.get("translations", ()))
        if text and text != answer["translation"]
    ]


async def translate_file(request: Request) -> Response:
    files = request.state.files
    with files.room():
        asked = await read_fields(request, _TranslateFile, limits.MAX_FILE_BYTES)
        model = asked.among(request.state.models)
        content, report = await files.translate(model, asked.name, await asked.file.read())
    name = PureWindowsPath(asked.name)

    def held(name: str, content: bytes) -> dict[str, str]:
        return {
            "name": name,
            "url": str(request.url_for("download_file", token=files.hold(Download(name, content)))),
        }

    file = held(f"{name.stem}.{model.languages[1]}{name.suffix}", content)
    table = held(drafts_path(Path(file["name"])).name, drafts_table(report.beside)) if report.beside else None
    counts = {
        "approved": report.approved,
        "drafts": len(report.drafts),
        "left": report.left,
        "kept": report.kept,
    }
    details = {
        "name": file["name"],
        **counts,
        "warnings": report.warnings[:_LISTED_WARNINGS],
        "draftsFile": table,
    }
    return JSONResponse({"translatedFileUrl": file["url"], "report": details})


async def download_file(request: Request) -> Response:
    name, content = request.state.files.fetch(request.path_params["token"], keep=request.method == "HEAD")
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        content, headers={"Content-Disposition": disposition}, media_type="application/octet-stream"
    )


async def suggest(request: Request) -> Response:
    if not (corrections := request.state.corrections):
        raise Refusal(403, "This server takes no suggestions.")
    asked = await read_fields(request, _Suggest)
    texts = _storable(asked.q, "The original"), _storable(asked.s, "The translation")
    await anyio.to_thread.run_sync(
        corrections.suggest, asked.among(request.state.models, asked.q).name, *texts
    )
    return JSONResponse({"success": True})


def _storable(text: str, name: str) -> str:
    if not (text := text.strip().replace("\r\n", "\n")):
        raise Refusal(400, f"{name} is empty.")
    if len(text) > limits.MAX_SUGGESTION_CHARACTERS:
        raise Refusal(
            413, f"{name} is over {limits.MAX_SUGGESTION_CHARACTERS:,} characters. Send it in parts."
        )
    if _CONTROL_CHARACTER.search(text):
        raise Refusal(400, f"{name} holds an invisible control character. Type it anew.")
    return text


async def settings(request: Request) -> Response:
    models = [_described(model) for model in request.state.models.served.values()]
    is_locked = bool(request.state.access.key_file)
    return JSONResponse(
        {
            "charLimit": MAX_BYTES // 4,
            "frontendTimeout": 300,
            "apiKeys": is_locked,
            "keyRequired": is_locked,
            "suggestions": bool(request.state.corrections),
            "filesTranslation": True,
            "supportedFilesFormat": list(FORMATS),
            "language": {side: models[0][side] for side in ("source", "target")},
            "formats": list(dict.fromkeys(known.name for known in FORMATS.values())),
            "fileLimit": limits.MAX_FILE_BYTES,
            "models": models,
        }
    )


def _described(model: ServedModel) -> dict[str, Any]:
    source, target = (
        {"code": code, "name": _name_of(code), "letters": letters}
        for code, letters in zip(model.languages, model.letters, strict=True)
    )
    return {
        "name": model.name,
        "source": source,
        "target": target,
        "stamp": model.stamp,
        "hasExamples": bool(model.extras.concordance),
        "isPoor": model.extras.is_poor,
    }


ROUTES = [
    Route("/translate", translate, methods=["POST"]),
    Route("/detect", detect, methods=["POST"]),
    Route("/languages", languages, methods=["GET", "POST"]),
    Route("/translate_file", translate_file, methods=["POST"]),
    Route("/download_file/{token}", download_file),
    Route("/suggest", suggest, methods=["POST"]),
    Route("/frontend/settings", settings),
]
