"""The checks on every request: its host, origin and size, the number of requests in progress, and the API key."""

import asyncio
import hmac
from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BODY_BYTES = 2**20
MOST_IN_HAND = 512  # requests in progress
_BODY_SECONDS = 10
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        """`hosts` are the server's names, besides loopback and the address at which a request arrives."""
        self._app, self._hosts, self._in_hand = app, {_host_name(host) for host in hosts}, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            await send({**message, "headers": [*message["headers"], *_HEADERS]} if "headers" in message else message)

        self._in_hand += 1
        try:
            self._check(scope, Headers(scope=scope))
            received = [await _whole_body(receive)]
        except HTTPException as refusal:
            await error_response(refusal)(scope, receive, send_with_headers)
        else:

            async def receive_again() -> Message:
                return received.pop() if received else await receive()

            await self._app(scope, receive_again, send_with_headers)
        finally:
            self._in_hand -= 1
        return None

    def _check(self, scope: Scope, headers: Headers) -> None:
        # This stops DNS rebinding, in which a web page reaches a local server by a name that resolves to this machine.
        name = _host_name(host := headers.get("host", ""))
        if not name or not (name in self._hosts or name == scope["server"][0] or is_loopback(name)):
            raise HTTPException(
                403, f"This server is not {name[:80]}. To accept that name, start it with --allowed_host NAME."
            )
        if scope["method"] not in ("GET", "HEAD"):
            origin = headers.get("origin", host).rpartition("://")[2]
            # Behind a proxy, the page's origin is a name from --allowed_host, and the Host header may be another.
            is_own = origin == host or (_host_name(origin) in self._hosts and _host_name(origin) != name)
            if not is_own or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
                raise HTTPException(403, "Requests from other sites' pages are refused.")
        if self._in_hand > MOST_IN_HAND:
            raise HTTPException(503, "Too many requests at once. Try again in a moment.", {"Retry-After": "1"})
        if int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
            raise _too_large()


async def _whole_body(receive: Receive) -> Message:
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > MOST_BODY_BYTES:
                    raise _too_large()
                if not message.get("more_body"):
                    return {"type": "http.request", "body": bytes(body)}
    except TimeoutError:
        pass
    raise HTTPException(408, f"The request did not arrive whole within {_BODY_SECONDS} seconds.")


def _too_large() -> HTTPException:
    return HTTPException(413, f"Invalid request: it is over {MOST_BODY_BYTES // 2**20} MB. Send it in parts.")


def _host_name(host: str) -> str:
    with suppress(ValueError):
        return str(ip_address(host))
    if "@" in host:
        return ""
    with suppress(ValueError):
        return urlsplit(f"//{host.rpartition('://')[2]}").hostname or ""
    return ""


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def error_response(error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail.encode(errors="replace").decode()}, error.status_code, error.headers)


def has_key(request: Request, key: str | None, sent: object = None) -> bool:
    """The key may come as LibreTranslate's `api_key`, as a bearer token, or as the password of basic auth."""
    if key is None:
        return True
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    offers = [str(sent or "").encode(errors="replace"), given.encode("latin-1")]
    if scheme.lower() == "basic":
        with suppress(ValueError):
            offers.append(b64decode(given).partition(b":")[2])
    return any(hmac.compare_digest(offer, key.encode(errors="replace")) for offer in offers)
