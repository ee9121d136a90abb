"""Puts the server together."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import uvicorn
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from reorder_tf.runtime.stores.address import Place, located
from reorder_tf.server.access import Access
from reorder_tf.server.batching import Queues
from reorder_tf.server.corrections import Corrections
from reorder_tf.server.files import FileTranslator
from reorder_tf.server.guard import Connection, Guard
from reorder_tf.server.limits import refuse
from reorder_tf.server.metrics import Metrics
from reorder_tf.server.models import FindExtras, Models
from reorder_tf.server.routes import libretranslate, page, review, tf_serving

POLL_SECONDS = 2.0
_RARER_IN_A_STORE = 10  # An object store charges for each request.
_STATIC = Path(__file__).with_name("static")


def make_server(
    path: Path,
    load: Callable[[Place], Any],
    access: Access,
    corrections: Corrections | None,
    extras: FindExtras | None = None,
) -> uvicorn.Server:
    """Loads the models under `path`. The server's `run` takes the sockets to answer on."""
    metrics = Metrics()
    models, queues = Models(path, load, metrics, extras), Queues(metrics)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[dict[str, Any]]:
        tasks = asyncio.create_task(queues.work()), asyncio.create_task(_watch(models, path))
        yield {  # Each request's `state`.
            "access": access,
            "corrections": corrections,
            "files": FileTranslator(queues),
            "metrics": metrics,
            "models": models,
            "queues": queues,
        }
        for task in tasks:
            task.cancel()

    app = Starlette(
        routes=[
            *libretranslate.ROUTES,
            *tf_serving.ROUTES,
            *page.ROUTES,
            *([Route("/review", review_page), *review.ROUTES] if corrections else []),
            Route("/", translation_page),
            Route("/health", health),
            Route("/metrics", prometheus),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ],
        middleware=[*_for_other_sites(access), Middleware(Guard, access, metrics)],
        exception_handlers={HTTPException: refuse},
        lifespan=lifespan,
    )
    # No access log: a query may hold text or a key.
    return uvicorn.Server(
        uvicorn.Config(
            app, http=Connection, ws="none", log_config=None, access_log=False, server_header=False
        )
    )


def _for_other_sites(access: Access) -> list[Middleware]:
    """Tells browsers that the allowed origins may read our answers."""
    cors = Middleware(
        CORSMiddleware,
        allow_origin_regex=access.origin_pattern,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        allow_private_network=True,
    )
    return [cors] if access.origins else []


async def _watch(models: Models, path: Path) -> None:
    factor = 1 if isinstance(located(path), Path) else _RARER_IN_A_STORE
    while True:
        await asyncio.sleep(POLL_SECONDS * factor)
        await asyncio.to_thread(models.refresh)


async def translation_page(_: Request) -> Response:
    return FileResponse(_STATIC / "translate.html")


async def review_page(_: Request) -> Response:
    return FileResponse(_STATIC / "review.html")


async def health(_: Request) -> Response:
    return JSONResponse({"status": "ok"})


async def prometheus(request: Request) -> Response:
    request.state.access.check_key(request.headers)
    return Response(generate_latest(request.state.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
