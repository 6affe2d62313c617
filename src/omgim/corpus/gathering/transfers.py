"""Downloading the files under one address, with retries and a check of what arrived."""

import hashlib
import ipaddress
import logging
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import quote

import httpx2
from tqdm import tqdm

from omgim import __version__
from omgim.corpus.gathering.downloads import CHOOSING_A_MIRROR, SourceError
from omgim.errors import InputError, OmgimError, first_line

log = logging.getLogger(__name__)

RETRY_WAITS = (1, 2, 4)  # seconds
TIMEOUT = 30  # seconds of silence
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
_UNREACHABLE = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


@dataclass(frozen=True)
class RemoteFile:
    path: str
    size: int  # the exact size if there is a hash, or else the largest that is accepted
    sha256: str | None = None


class NotFoundError(SourceError):
    """The server has no such file."""


class _TransientError(SourceError):
    """Another try may succeed."""


class Site:
    def __init__(self, address: str) -> None:
        self._url = parse_address(address)
        self.address = str(self._url.copy_with(userinfo=b"")).rstrip("/")  # for messages, so without a password

    def download(self, file: RemoteFile, stream: IO[bytes]) -> None:
        """Fills an empty stream, which must be readable too. After an error, its content is not to be used."""
        waits = iter(RETRY_WAITS)
        while True:
            try:
                self._receive(file, stream)
                return _verify(file, stream)
            except (httpx2.RequestError, _TransientError) as error:
                reason = _describe(error)
                if (wait := next(waits, None)) is None:
                    if isinstance(error, _UNREACHABLE):  # every other file would fail too
                        raise OmgimError(
                            f"{self.address} cannot be reached ({reason}). Check the address, the network and the "
                            "proxy settings. The same command then goes on where this one stopped."
                        ) from None
                    raise SourceError(reason) from None
            log.warning(f"{PurePosixPath(file.path).name}: {reason}; trying again")
            time.sleep(wait)
            # Resume only if a hash can show that the parts belong together.
            if not file.sha256 or stream.tell() >= file.size:
                _empty(stream)

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def _receive(self, file: RemoteFile, stream: IO[bytes]) -> None:
        url = f"{str(self._url).rstrip('/')}/{quote(file.path)}"
        headers = {"Range": f"bytes={stream.tell()}-"} if stream.tell() else {}
        with self._client.stream("GET", url, headers=headers) as response:
            if not response.is_success:
                raise _refusal(response.status_code)
            if response.status_code != httpx2.codes.PARTIAL_CONTENT:
                _empty(stream)
            name, total = PurePosixPath(file.path).name, file.size if file.sha256 else None
            with tqdm(
                desc=name, total=total, initial=stream.tell(), unit="B", unit_scale=True, leave=False, disable=None
            ) as bar:
                # Read raw, because some servers label a .gz file's own compression as a content encoding.
                for chunk in response.iter_raw():
                    if stream.tell() + len(chunk) > file.size:
                        raise SourceError(f"the download is larger than the {file.size:,} bytes that it may have")
                    stream.write(chunk)
                    bar.update(len(chunk))

    @cached_property
    def _client(self) -> httpx2.Client:
        try:
            return httpx2.Client(
                headers={"Accept-Encoding": "identity", "User-Agent": f"omgim/{__version__}"},
                timeout=TIMEOUT,
                follow_redirects=True,
                event_hooks={"request": [self._check_redirect]},
            )
        except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
            raise InputError(
                f"the proxy or certificate settings cannot be used ({first_line(error)}). "
                "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from None

    def _check_redirect(self, request: httpx2.Request) -> None:
        if request.url.scheme != "https" and not (self._url.scheme == "http" and _is_loopback(request.url.host)):
            raise SourceError("the server redirects to an address without https")


def parse_address(address: str) -> httpx2.URL:
    """Requires https. Signatures are not checked, so only TLS stops others on the network from changing the files."""
    try:
        url = httpx2.URL(address.strip())
        host = url.host
    except (httpx2.InvalidURL, UnicodeError):
        url, host = httpx2.URL(), ""
    if not host or url.scheme not in ("http", "https") or {"?", "#"} & set(address) or (url.port or 0) >= 2**16:
        raise InputError(f"--mirror is not the https address of a folder. {CHOOSING_A_MIRROR}")
    if url.scheme == "http" and not _is_loopback(host):
        raise InputError(f"--mirror: plain http is accepted on loopback only. Write https://{host}, with its path.")
    return url


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refusal(status: int) -> SourceError:
    kind = SourceError
    if status in _TRANSIENT_STATUSES:
        kind = _TransientError
    elif status in (404, 410):
        kind = NotFoundError
    return kind(f"the server answers {status} {httpx2.codes.get_reason_phrase(status)}".rstrip())


def _describe(error: Exception) -> str:
    if isinstance(error, (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.ReadTimeout)):
        return f"the download was cut off ({first_line(error)})"
    return first_line(error)


def _verify(file: RemoteFile, stream: IO[bytes]) -> None:
    if not file.sha256:
        return
    if stream.tell() < file.size:
        raise _TransientError(f"the download was cut off after {stream.tell():,} of {file.size:,} bytes")
    stream.seek(0)
    digest = hashlib.sha256()
    while chunk := stream.read(2**20):
        digest.update(chunk)
    if digest.hexdigest() != file.sha256:
        raise _TransientError("its SHA-256 hash is not the one that the archive lists")


def _empty(stream: IO[bytes]) -> None:
    stream.seek(0)
    stream.truncate()
