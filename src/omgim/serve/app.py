"""Putting the routes together, and running them."""

import socket
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.responses import Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from omgim.errors import InputError, OmgimError
from omgim.project.saving import ChangedOnDiskError
from omgim.serve.api import libretranslate_routes
from omgim.serve.guard import MOST_IN_HAND, Guard, error_response, has_key
from omgim.serve.languages import Languages
from omgim.serve.review import Desks
from omgim.serve.service import OverloadedError
from omgim.serve.suggestions import Suggestions
from omgim.translation.chat.client import ServerError

_PAGE = Path(__file__).parent / "page"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATUSES = {ChangedOnDiskError: 409, InputError: 400, OverloadedError: 429, ServerError: 502, OmgimError: 500}
_SECONDS_TO_FINISH = 10


def make_app(
    languages: Languages, suggestions: Suggestions, review: Desks, key: str | None, hosts: Collection[str]
) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        review.finish()

    async def require_key(request: Request) -> None:
        if not has_key(request, key):
            challenge = {"WWW-Authenticate": 'Basic realm="omgim", charset="UTF-8"'}
            raise HTTPException(401, "Give the API key as the password, with any user name.", challenge)

    app = FastAPI(lifespan=lifespan, openapi_url=None)  # no API docs, as their pages load scripts from other sites
    app.include_router(libretranslate_routes(languages, suggestions, key))
    for routes in (_page_routes(), review.routes()):
        app.include_router(routes, dependencies=[Depends(require_key)])
    for kind in (HTTPException, OmgimError, OSError, Exception):
        app.add_exception_handler(kind, _as_response)
    return Guard(app, hosts)


def _page_routes() -> APIRouter:
    routes = APIRouter()
    files = {path.name: (path.read_bytes(), _MEDIA_TYPES.get(path.suffix)) for path in _PAGE.iterdir()}

    @routes.get("/")
    @routes.get("/page/{name}")
    async def page(name: str = "index.html") -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name][0], media_type=files[name][1])

    return routes


async def _as_response(request: Request, error: Exception) -> Response:
    """Turns an error into a response in LibreTranslate's format."""
    if isinstance(error, HTTPException):
        return error_response(error)
    if isinstance(error, OSError):
        return error_response(HTTPException(500, f"Nothing was written: {error}. Fix that, and try again."))
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), None)
    message = str(error) if status else "The server failed. Its terminal says why."
    return error_response(HTTPException(status or 500, message, {"Retry-After": "1"} if status == 429 else None))


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {reason}. Give another --host or --port.") from None
    # Connections inherit this option. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serves until Ctrl-C, and then finishes the requests in progress."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,  # it would show an API key that is sent in the URL
        ws="none",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=4 * MOST_IN_HAND,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
