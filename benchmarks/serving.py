"""`omgim serve` against `omgim translate` and the `Translator`, its memory over many requests, and a large review.

The clients share the machine with the server. Run nothing else meanwhile.
"""

import argparse
import asyncio
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from urllib.request import Request, urlopen

import psutil

from omgim import Translator
from omgim.corpus.reading import iter_pairs
from omgim.drafting.drafter import Drafter, asking
from omgim.formats.options import ReadOptions
from omgim.memory.exact import Memory
from omgim.project.files import Files
from omgim.project.update import update

OMGIM = [sys.executable, "-m", "omgim"]
CLIENTS = 16
REPEATS = 20


@contextmanager
def serving(model: str, *flags: object) -> Iterator[tuple[int, psutil.Process]]:
    command = [*OMGIM, "serve", "--model", model, "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(found[1] for line in server.stderr if (found := re.search(r"http://.*:(\d+)/", line)))
            yield int(port), psutil.Process(server.pid)
        finally:
            server.terminate()


def seconds_for(port: int, bodies: list[bytes], clients: int) -> float:
    """Bare sockets, so that the clients take little of the cores."""
    rest = iter(bodies)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        head = b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: "
        for body in rest:
            writer.write(b"%s%d\r\n\r\n%s" % (head, len(body), body))
            answer = await reader.readuntil(b"\r\n\r\n")
            content = await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
            assert answer.startswith(b"HTTP/1.1 200"), content
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    started = time.perf_counter()
    asyncio.run(together())
    return time.perf_counter() - started


def file_seconds(model: str, lines: list[str]) -> float:
    started, text = time.perf_counter(), "".join(f"{line}\n" for line in lines).encode()
    with tempfile.TemporaryFile() as file:
        file.write(text)
        file.seek(0)
        subprocess.run([*OMGIM, "translate", "--model", model], stdin=file, capture_output=True, check=True)
    return time.perf_counter() - started


def translating(job: argparse.Namespace) -> None:
    translator = Translator.from_pretrained(job.model)
    languages = {"source": translator.source_lang, "target": translator.target_lang}
    pairs = iter_pairs(job.corpus, ReadOptions(*languages.values()))
    lines = list(islice(dict.fromkeys(" ".join(pair.source.split()) for pair in pairs), 3000))
    bodies = [json.dumps({"q": line, **languages}).encode() for line in lines]
    with serving(job.model) as (port, server):
        seconds_for(port, bodies[:100], CLIENTS)
        for _ in range(3):
            whole, start = file_seconds(job.model, lines), file_seconds(job.model, lines[:1])
            served = seconds_for(port, bodies, CLIENTS)
            print(f"sentences/s: file {len(lines) / whole:.0f}, {CLIENTS} clients {len(lines) / served:.0f}", end="")
            print(f" ({whole / served:.0%}; {(whole - start) / served:.0%} without the file's start)", flush=True)
        alone, direct = [], []
        for first in range(0, 500, 50):
            alone.append(20 * seconds_for(port, bodies[first : first + 50], 1))
            started = time.perf_counter()
            for line in lines[first : first + 50]:
                translator.translate([line])
            direct.append(20 * (time.perf_counter() - started))
        print(f"ms a sentence: one client {statistics.mean(alone):.1f}, Translator {statistics.mean(direct):.1f}")
        # Numbered, so that no cache can hide a leak.
        many = (json.dumps({"q": f"{line} {n}", **languages}).encode() for n, line in enumerate(cycle(lines)))
        for done in range(10_000, job.requests + 1, 10_000):
            seconds_for(port, list(islice(many, 10_000)), CLIENTS)
            print(f"after {done:,} requests: {server.memory_info().rss / 1e6:.0f} MB", flush=True)


def reviewing(job: argparse.Namespace) -> None:
    texts = {f"key{n}": (f"Open the note number {n}.", f"{n}번 메모를 엽니다.") for n in range(job.drafts)}
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "en.json"), Path(folder, "ko.json")
        files[0].write_text(json.dumps({key: pair[0] for key, pair in texts.items()}, indent=2))
        update(Files(*files, ReadOptions("en", "ko")), Drafter(asking(list), "en", "ko", Memory(texts.values())))
        with serving(job.model, "--input", files[0], "--output", files[1]) as (port, server):
            address = f"http://127.0.0.1:{port}/review"
            language = json.load(urlopen(f"{address}/languages"))[0]["key"]

            def cpu_seconds() -> float:
                return sum(server.cpu_times()[:2])

            def ask(route: str, **body: object) -> dict:
                data = json.dumps({"language": language, **body}).encode()
                return json.load(urlopen(Request(f"{address}/{route}", data, {"Content-Type": "application/json"})))

            cards, marks = ask("cards")["cards"][:REPEATS], [cpu_seconds()]
            for number in range(REPEATS):
                ask("cards", search=f"note {number}")
            marks.append(cpu_seconds())
            for card in cards:
                ask("approve", key=card["key"], version=card["version"], texts=["메모 열기"])
            search, approval = (marks[1] - marks[0]) / REPEATS, (cpu_seconds() - marks[1]) / REPEATS
            print(
                f"{job.drafts:,} drafts in one file, in the server's CPU seconds: {marks[0]:.1f} to the first", end=""
            )
            print(f" page, {search:.3f} a search, {approval:.3f} an approval")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="English to Korean")
    parser.add_argument("--corpus", help="its first 3,000 distinct sources are sent; without it, only review is timed")
    parser.add_argument("--requests", type=int, default=50_000, help="over which memory is watched")
    parser.add_argument("--drafts", type=int, default=10_000, help="in the file that is reviewed")
    job = parser.parse_args()
    if job.corpus:
        translating(job)
    reviewing(job)


if __name__ == "__main__":
    main()
