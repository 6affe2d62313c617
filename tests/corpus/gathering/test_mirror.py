"""`omgim gather --mirror` against archives that are built here and served on loopback, with no program on PATH."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import os
import shutil
import socket
import ssl
import subprocess
import sys
import tarfile
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from omgim import InputError
from omgim.cli.main import main
from omgim.corpus.gathering import mirror, transfers
from omgim.corpus.provenance import read_sources

OPENSSL = shutil.which("openssl")
COMPRESS = {".xz": lzma.compress, ".gz": gzip.compress, ".bz2": bz2.compress, ".zst": bytes, "": bytes}
RELEASE, INDEX = "dists/bookworm/Release", "dists/bookworm/main/binary-amd64/Packages.xz"
OTTER, HERON = "pool/otter_2.0+b1.deb", "pool/heron_2.0+b1.deb"
OPEN, SAVE = ("Open", "열기"), ("Save", "저장")


def deb(pair, compression=".xz"):
    catalog = 'msgid "{}"\nmsgstr "{}"\n'.format(*pair).encode()
    with tarfile.open(fileobj=(files := io.BytesIO()), mode="w") as tar:
        member = tarfile.TarInfo("./usr/share/locale/ko/LC_MESSAGES/app.po")
        member.size = len(catalog)
        tar.addfile(member, io.BytesIO(catalog))
    data = COMPRESS[compression](files.getvalue())
    members = {"debian-binary": b"2.0\n", "control.tar": b"odd", f"data.tar{compression}": data, "_gpgorigin": b"x"}
    return b"!<arch>\n" + b"".join(
        f"{name:<48}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2) for name, data in members.items()
    )


class Archive(ThreadingHTTPServer):
    """`faults[path]` lists what happens to the next requests: a status, other bytes, or a function of the handler."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/debian"
        self.files, self.entries, self.faults, self.requests = {}, [], defaultdict(list), []
        self.takes_ranges = True
        self.add("otter", deb(OPEN))
        self.add("heron", deb(SAVE))

    def add(self, name, data, version="2.0+b1", **fields):
        self.files[path := f"pool/{name}_{version}.deb"] = data
        entry = {"Package": name, "Version": f"1:{version}", "Description": "a tool\n Size: small", "Filename": path}
        entry |= {"Size": len(data), "SHA256": hashlib.sha256(data).hexdigest(), **fields}
        self.entries.append("".join(f"{key}: {value}\n" for key, value in entry.items()))
        self.publish()

    def publish(self, suite="bookworm", served=".xz", index=None):
        """Like Debian's, the Release file lists every form of the index, served or not."""
        self.files = {path: data for path, data in self.files.items() if path.startswith("pool/")}
        lines = [f"Codename: {suite}", "SHA256:"]
        for suffix in ("", ".gz", ".xz"):
            path = f"main/binary-amd64/Packages{suffix}"
            data = index or COMPRESS[suffix]("\n".join(self.entries).encode())
            lines.append(f" {hashlib.sha256(data).hexdigest()} {len(data):>8} {path}")
            if suffix == served:
                self.files[f"dists/{suite}/{path}"] = data
        self.files[f"dists/{suite}/Release"] = "\n".join(lines).encode()

    def asked(self):
        return [request.file for request in self.requests]

    @contextmanager
    def running(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        with self:
            yield self
            self.shutdown()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.file = unquote(urlsplit(self.path).path).removeprefix("/debian/")
        self.server.requests.append(self)
        faults = self.server.faults[self.file]
        answer = faults.pop(0) if faults else self.server.files.get(self.file, 404)
        with suppress(OSError):
            if callable(answer):
                answer(self)
            elif isinstance(answer, int):
                self.send(answer)
            elif self.headers["Range"] and self.server.takes_ranges:
                self.send(206, answer[int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) :])
            else:
                self.send(200, answer)

    def send(self, status, body=b"", headers=None):
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def cut_off(handler):
    data = handler.server.files[handler.file]
    handler.send(200, data[:100], {"Content-Length": len(data)})


def redirect(address):
    return lambda handler: handler.send(302, headers={"Location": address})


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")  # or macOS and Windows would ask the system's settings
    monkeypatch.setattr(transfers, "RETRY_WAITS", (0, 0))


@pytest.fixture
def archive():
    with Archive().running() as server:
        yield server


@pytest.fixture
def secure_archive(monkeypatch):
    if not OPENSSL:
        pytest.skip("needs openssl to make a certificate")
    flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out own.pem"
    names = "-subj /CN=archive -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([OPENSSL, *flags.split(), *names.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    server = Archive()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http", "https")
    monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    with server.running():
        yield server


def arguments(url, packages=("otter", "heron"), heading=""):
    entries = ", ".join(f"{{package: {name}, licence: MIT}}" for name in packages)
    Path("sources.yaml").write_text(f"{heading}\ndebian: [{entries}]\n")
    return ["gather", "--sources", "sources.yaml", "--cache_dir", "cache", "--output", "out.jsonl", "--mirror", url]


def gathered():
    return [tuple(json.loads(line)["translation"].values()) for line in Path("out.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("ending", ["", "/", " "])
def test_an_archive_becomes_a_corpus_with_its_record(archive, ending):
    assert main(arguments(archive.url + ending)) == 0
    assert gathered() == [OPEN, SAVE]
    assert read_sources("out.jsonl")[0] == {"name": "otter", "version": "1:2.0+b1", "licence": "MIT", "pairs": 1}
    assert archive.asked() == [RELEASE, INDEX, OTTER, HERON]


@pytest.mark.parametrize(("index", "package"), [(".gz", ".gz"), ("", ""), (".xz", ".bz2")])
def test_other_compressions(archive, index, package):
    archive.add("stoat", deb(OPEN, package))
    archive.publish(served=index)
    assert main(arguments(archive.url, ["stoat"])) == 0
    assert gathered() == [OPEN]


def test_the_list_names_the_suite_and_each_suite_has_its_own_cache(archive):
    assert main(arguments(archive.url, ["otter"])) == 0
    archive.add("otter", deb(SAVE), "3")
    archive.publish("trixie")
    assert main(arguments(archive.url, ["otter"], "suite: Trixie")) == 0
    assert gathered() == [SAVE]


def test_a_name_is_matched_whole_and_the_first_that_exists_is_taken(archive, capsys):
    assert main(arguments(archive.url, ["ott", "[otte, heron, otter]"])) == 0
    assert gathered() == [SAVE]
    assert "Skipped ott: the mirror lists no such package in bookworm" in capsys.readouterr().out


def test_packages_are_cached_until_a_refresh(archive):
    assert main(arguments(archive.url)) == 0
    archive.requests.clear()
    archive.add("otter", deb(("Close", "닫기")), "3")
    assert main(arguments(archive.url)) == 0
    assert (archive.asked(), gathered()) == ([], [OPEN, SAVE])
    assert main([*arguments(archive.url), "--refresh"]) == 0
    assert gathered() == [("Close", "닫기"), SAVE]


def test_a_killed_run_goes_on_from_the_package_that_it_was_at(archive):
    def kill(handler):
        cut_off(handler)
        process.kill()

    archive.faults[HERON] = [kill]
    with subprocess.Popen([sys.executable, "-m", "omgim", *arguments(archive.url)]) as process:
        assert process.wait(60)
    assert not Path("out.jsonl").exists()
    archive.requests.clear()
    assert main(arguments(archive.url)) == 0
    assert (archive.asked(), gathered()) == ([RELEASE, HERON], [OPEN, SAVE])
    assert not list(Path("cache").rglob("*.partial"))


@pytest.mark.parametrize("path", [RELEASE, INDEX, OTTER])
@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_passing_failure_is_tried_again(archive, path, takes_ranges):
    archive.faults[path], archive.takes_ranges = [cut_off, 503], takes_ranges
    assert main(arguments(archive.url)) == 0
    assert gathered() == [OPEN, SAVE]
    ranges = [request.headers["Range"] for request in archive.requests if request.file == path]
    assert ranges == [None] + [None if path == RELEASE else "bytes=100-"] * 2


def test_a_wrong_hash_is_fetched_again_from_its_start(archive):
    archive.faults[OTTER] = [archive.files[OTTER][::-1]]
    assert main(arguments(archive.url)) == 0
    assert gathered() == [OPEN, SAVE]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (deb(OPEN).replace(b"odd", b"ODD"), "its SHA-256 hash is not the one that the archive lists"),
        (deb(OPEN)[:-1], "the download was cut off after"),
        (cut_off, "the download was cut off"),
        (deb(OPEN) + b"more", "the download is larger than"),
        (404, "the server answers 404 Not Found"),
        (503, "the server answers 503"),
    ],
    ids=["hash", "short", "cut", "long", "404", "503"],
)
def test_a_bad_download_is_named_and_neither_used_nor_kept(archive, capsys, fault, reason):
    archive.faults[OTTER] = [fault] * 3
    assert main(arguments(archive.url)) == 0
    assert gathered() == [SAVE]
    assert f"Skipped otter: {reason}" in capsys.readouterr().out
    assert not list(Path("cache").rglob("otter*"))


@pytest.mark.parametrize(
    ("data", "fields", "reason"),
    [
        (deb(OPEN), {"SHA256": ""}, "no valid SHA256"),
        (deb(OPEN), {"Size": "-1"}, "no valid Size"),
        (deb(OPEN), {"Size": 2**40}, "larger than the limit"),
        (deb(OPEN), {"Version": "../1"}, "no valid Version"),
        (deb(OPEN), {"Filename": "pool/../../other.deb"}, "no valid Filename"),
        (deb(OPEN), {"Filename": "/other.deb"}, "no valid Filename"),
        (deb(OPEN, ".zst"), {}, "its compression (.zst) needs dpkg-deb"),
        (deb(OPEN)[:-100], {}, "cannot be unpacked (cut short)"),
        (deb(OPEN).replace(b"YZ", b"ZY"), {}, "cannot be unpacked"),
        (b"<html>", {}, "not a Debian package"),
    ],
    ids=range(10),
)
def test_a_package_that_was_published_wrongly_is_named(archive, capsys, data, fields, reason):
    archive.add("stoat", data, **fields)
    assert main(arguments(archive.url, ["stoat", "heron"])) == 0
    assert gathered() == [SAVE]
    assert reason in capsys.readouterr().out


def test_a_mirror_that_keeps_failing_gives_no_small_corpus(archive, capsys):
    for name in ("stoat", "mink", "vole"):
        archive.add(name, b"", Filename="pool/absent.deb")
    assert main(arguments(archive.url, ["stoat", "mink", "otter", "vole"])) == 0
    Path("out.jsonl").unlink()
    assert main(arguments(archive.url, ["otter", "stoat", "mink", "vole"])) == 1
    assert "failed for 3 packages in a row" in capsys.readouterr().err
    assert not Path("out.jsonl").exists()


@pytest.mark.parametrize(
    ("path", "fault", "status", "message"),
    [
        (RELEASE, 404, 2, "has no dists/bookworm/Release"),
        (RELEASE, b"<html>Sign in</html>", 2, "not a Debian archive"),
        (RELEASE, 403, 1, "Release cannot be used: the server answers 403"),
        (RELEASE, b"x" * (mirror.MAX_RELEASE_BYTES + 1), 1, "Release cannot be used: the download is larger"),
        (RELEASE, b" " + b"0" * 64 + b" 999999999 main/binary-amd64/Packages.xz", 1, "larger than the limit"),
        (INDEX, lambda h: h.send(200, h.server.files[INDEX][::-1]), 1, "Packages.xz cannot be used: its SHA-256"),
        (INDEX, cut_off, 1, "Packages.xz cannot be used: the download was cut off"),
        (INDEX, 404, 1, "Packages cannot be used: the server answers 404"),
    ],
    ids=range(8),
)
def test_without_a_sound_index_nothing_is_gathered(archive, capsys, path, fault, status, message):
    archive.faults[path] = [fault] * 3
    assert main(arguments(archive.url)) == status
    assert message in capsys.readouterr().err
    assert OTTER not in archive.asked()
    assert not Path("out.jsonl").exists()


@pytest.mark.parametrize(
    ("index", "message"),
    [(lzma.compress(b"\n" * 2000), "index is larger than the limit"), (b"plain", "it cannot be unpacked")],
    ids=["oversized", "damaged"],
)
def test_an_index_that_does_not_unpack_within_the_limit_is_refused(archive, capsys, monkeypatch, index, message):
    monkeypatch.setattr(mirror, "MAX_INDEX_BYTES", 1000)
    archive.publish(index=index)
    assert main(arguments(archive.url)) == 1
    assert message in capsys.readouterr().err


def test_a_mirror_that_cannot_be_reached_is_named_without_its_password(capsys, monkeypatch):
    monkeypatch.setattr(transfers, "TIMEOUT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{reserved.getsockname()[1]}"
        assert main(arguments(f"http://me:secret@{host}/debian")) == 1
    printed = capsys.readouterr().err
    assert f"error: http://{host}/debian cannot be reached" in printed
    assert "secret" not in printed


def test_the_proxy_settings_are_used(archive, capsys, monkeypatch):
    monkeypatch.delenv("no_proxy")
    with Archive().running() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/debian"))
        assert main(arguments(archive.url)) == 0
        assert (proxy.requests[0].path, archive.asked()) == (f"{archive.url}/{RELEASE}", [])
    monkeypatch.setenv("http_proxy", proxy.url.replace("http", "gopher"))
    assert main([*arguments(archive.url), "--refresh"]) == 2
    assert "proxy or certificate settings cannot be used" in capsys.readouterr().err


def test_redirects_are_followed_but_never_away_from_https(archive, secure_archive, capsys):
    archive.faults[OTTER] = [redirect(f"{secure_archive.url}/{OTTER}")]
    assert main(arguments(archive.url)) == 0
    assert (gathered(), secure_archive.asked()) == ([OPEN, SAVE], [OTTER])
    archive.requests.clear()
    secure_archive.faults[OTTER] = [redirect(f"{archive.url}/{OTTER}")]
    assert main([*arguments(secure_archive.url), "--refresh"]) == 0
    assert (gathered(), archive.asked()) == ([SAVE], [])
    assert "otter: the server redirects to an address without https" in capsys.readouterr().out


def test_an_unknown_certificate_is_refused(secure_archive, capsys, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert main(arguments(secure_archive.url)) == 1
    assert "certificate" in capsys.readouterr().err.lower()
    assert not secure_archive.asked()


# Addresses are only parsed here; nothing connects to them.
@pytest.mark.parametrize("address", ["http://localhost:8/d", "http://[::1]/d", "HTTP://127.0.0.2", "https://a.invalid"])
def test_https_and_loopback_are_accepted(address):
    assert str(transfers.parse_address(address)) == address.lower()


@pytest.mark.parametrize("host", ["a.invalid", "127.0.0.1.invalid", "localhost.invalid", "localhost@a.invalid"])
def test_plain_http_is_refused_elsewhere(host):
    with pytest.raises(InputError, match="loopback only"):
        transfers.parse_address(f"http://{host}/debian")


@pytest.mark.parametrize(
    "address",
    ["", "localhost/debian", "ftp://localhost", "https://", "http://[::1", "http://localhost:99999", "http://[::1]/?a"],
)
def test_other_addresses_are_refused(address):
    with pytest.raises(InputError, match="not the https address of a folder"):
        transfers.parse_address(address)
