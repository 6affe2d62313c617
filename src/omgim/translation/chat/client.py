"""Asking a server that speaks OpenAI's chat API. Nothing goes anywhere but to the address that was given."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from time import monotonic, sleep
from typing import NamedTuple

import httpx2

from omgim.errors import InputError, OmgimError, first_line

KEY_VARIABLE = "OMGIM_CHAT_API_KEY"  # a variable of its own, so that a key for another service is never sent here
DEFAULT_TIMEOUT = 120  # seconds; a server may load the model at the first request
PAUSES = (1, 2, 4, 8)  # seconds before each retry
_MOST_TIMEOUTS = 2
_LONGEST_PAUSE = 60  # seconds that a server may ask for
_CONNECT_TIMEOUT = 5
_MOST_BYTES = 2**20
_SHORTEST_SECRET = 8  # local servers are given keys such as "none", which an answer may well hold
_EXAMPLE = "http://127.0.0.1:8080/v1"

Message = dict[str, str]


class ServerError(OmgimError):
    """The server gives no answer, whatever the text."""


class RejectedError(ServerError):
    """It turns the request down, so the address, the model or the key is to be put right."""

    exit_status = 2


class Answer(NamedTuple):
    text: str
    is_cut_off: bool = False
    is_refused: bool = False  # by the server's own account
    has_thought: bool = False


class _PassingError(Exception):
    """A fault that may be gone at the next try."""

    def __init__(self, reason: str, remedy: str, pause: float = 0, is_timeout: bool = False) -> None:
        super().__init__(reason)
        self.remedy, self.pause, self.is_timeout = remedy, pause, is_timeout


class Client:
    """It holds no key and no connection, so it can be pickled and forked."""

    def __init__(self, base_url: str, model: str, timeout: float | None = None) -> None:
        if not model.strip() or not model.isprintable():
            raise InputError("a chat model needs a name. Give --model the one that its server knows it by.")
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 10**6):
            raise InputError(f"timeout cannot be {timeout!r}. Give a number of seconds, such as {DEFAULT_TIMEOUT}.")
        self.base_url, self.model, self._timeout = _checked(base_url), model, timeout or DEFAULT_TIMEOUT
        _key()

    def complete(self, messages: Sequence[Message], max_tokens: int) -> Answer:
        body = {"model": self.model, "messages": messages, "max_tokens": max_tokens, "temperature": 0, "stream": False}
        tries = timeouts = 0
        while True:
            try:
                return self._answer(*self._post(body))
            except _PassingError as fault:
                tries, timeouts = tries + 1, timeouts + fault.is_timeout
                if tries > len(PAUSES) or timeouts == _MOST_TIMEOUTS:
                    raise ServerError(f"{self.base_url} {fault}, after {tries} tries. {fault.remedy}.") from None
                sleep(max(PAUSES[tries - 1], min(fault.pause, _LONGEST_PAUSE)))

    def _post(self, body: object) -> tuple[httpx2.Response, bytes]:
        headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {key}"} if (key := _key()) else {})
        timeout = httpx2.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_TIMEOUT))
        url, deadline, content = f"{self.base_url}/chat/completions", monotonic() + self._timeout, b""
        connections = _connections(os.getpid(), may_use_proxy=not _is_loopback(httpx2.URL(url).host))
        try:
            with connections.stream("POST", url, json=body, headers=headers, timeout=timeout) as response:
                for chunk in response.iter_bytes():
                    if len(content := content + chunk) > _MOST_BYTES:
                        raise ServerError(f"{self.base_url} sent over 1 MB for one sentence. Check the address.")
                    if monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
                return response, content
        except httpx2.ReadTimeout:
            reason = f"gave no answer within {self._timeout:g} seconds"
            raise _PassingError(reason, "Check the server, or raise --timeout", is_timeout=True) from None
        except httpx2.RequestError as error:
            reason = f"cannot be reached ({_quotable(first_line(error))})"
            raise _PassingError(reason, "Start the server or check the address, and try again") from None

    def _answer(self, response: httpx2.Response, content: bytes) -> Answer:
        if not response.is_success:
            raise self._failure(response, content)
        try:
            choice = json.loads(content)["choices"][0]
            message, reason = choice["message"], choice.get("finish_reason")
            text = message.get("content") or ""
            has_thought = bool(message.get("reasoning_content") or message.get("reasoning")) or "<think>" in text
            is_refused = bool(message.get("refusal")) or reason == "content_filter"
            return Answer(_without_key(text).strip(), reason == "length", is_refused, has_thought)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            remedy = f"Check that it is the address of a chat API, such as {_EXAMPLE}"
            raise _PassingError("answered with something other than a chat completion", remedy) from None

    def _failure(self, response: httpx2.Response, content: bytes) -> Exception:
        status = response.status_code
        said = f"answered with status {status}" + (f" ({complaint})" if (complaint := _complaint(content)) else "")
        if status in (408, 409, 429) or status >= 500:
            asked = response.headers.get("Retry-After", "")
            remedy = "Try again later" if status == 429 else "See the server's log, and try again"
            return _PassingError(said, remedy, float(asked) if asked.isdecimal() else 0)
        if response.is_redirect:
            remedy = "omgim follows no redirect, so give --base_url the final address"
        elif status in (401, 403):
            remedy = f"{'Check the key' if _key() else 'Put its key'} in the environment variable {KEY_VARIABLE}"
        else:
            remedy = f"Check that it serves a model called {self.model}"
            remedy += "" if self.base_url.endswith("/v1") else ", and whether the address should end in /v1"
        return RejectedError(f"{self.base_url} {said}. {remedy}.")


@cache
def _connections(process: int, may_use_proxy: bool) -> httpx2.Client:
    """A forked process must not share its parent's."""
    try:
        return httpx2.Client(trust_env=may_use_proxy, follow_redirects=False)
    except (ImportError, ValueError, OSError, httpx2.InvalidURL):
        raise InputError(
            "the environment's proxy or certificates cannot be used. Check HTTPS_PROXY and SSL_CERT_FILE."
        ) from None


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost"


def _checked(base_url: str) -> str:
    """The messages do not repeat it, as it may hold a key."""
    text = str(base_url).strip()
    if any(sign in text for sign in "@?#"):
        raise InputError(f"the chat server's address may hold no password and no query. Put a key in {KEY_VARIABLE}.")
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text)
        is_host = re.fullmatch(rb"[\w.:-]+", url.raw_host.decode().encode("idna"))
        if url.scheme in ("http", "https") and is_host and 0 < (url.port or 80) < 2**16:
            return str(url).rstrip("/").removesuffix("/chat/completions")
    raise InputError(f"the chat server's address is no URL. Write it as {_EXAMPLE}.")


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{KEY_VARIABLE} has a character that no key has. Copy the key again.")
    return key


def _without_key(text: str) -> str:
    """An answer that repeats the key is left with a character that no translation has, and so is never used."""
    return text.replace(key, "\0") if len(key := _key()) >= _SHORTEST_SECRET else text


def _complaint(content: bytes) -> str:
    """What a server says is wrong, wherever it puts that."""
    with suppress(ValueError, RecursionError):
        said = json.loads(content)
        for name in ("error", "detail", "message"):
            said = said.get(name, said) if isinstance(said, dict) else said
        return _quotable(said) if isinstance(said, str) else ""
    return ""


def _quotable(text: str) -> str:
    """A server may repeat the key, or write codes that steer a terminal."""
    text = text.replace(key, "***") if (key := _key()) else text
    return "".join(filter(str.isprintable, " ".join(text.split())))[:200]
