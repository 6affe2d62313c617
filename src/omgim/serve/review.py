"""What the review page asks of a project. One thread does it all, so writes never cross."""

import asyncio
import re
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from omgim.errors import InputError
from omgim.project.review import REVISED, Item, Project
from omgim.project.saving import ChangedOnDiskError
from omgim.serve.fields import Fields
from omgim.serve.service import Service
from omgim.text.sequences import matcher

PAGE_SIZE = 30
_TOKEN = re.compile(r"\w+|\s+|.")


class Review:
    def __init__(self, open_project: Callable[[], Project], service: Service, update_command: str) -> None:
        self._open, self._service, self._update_command = open_project, service, update_command
        self._worker = ThreadPoolExecutor(1)
        self._approved: set[int] = set()
        self._load()

    def _load(self) -> None:
        self.project = self._open()
        # A draft's number means nothing in another reading of the files.
        self._version = secrets.token_hex(8)
        self._service.use_project(self.project.pairs, forgetting=self._approved)
        self._approved = set()

    def finish(self) -> None:
        """Waits for the write in hand."""
        self._worker.shutdown()

    def routes(self) -> APIRouter:
        routes = APIRouter(prefix="/review")
        routes.add_api_route("/drafts", self._endpoint(self._drafts))
        for name, action in {"approve": self._approve, "undo": self._undo, "reload": self._reload}.items():
            routes.add_api_route(f"/{name}", self._endpoint(action), methods=["POST"])
        return routes

    def _endpoint(self, action: Callable[[Fields], dict[str, Any]]) -> Callable[..., Any]:
        async def endpoint(request: Request) -> JSONResponse:
            job = self._worker.submit(action, await Fields.of(request))
            return JSONResponse(await asyncio.wrap_future(job))

        return endpoint

    def _drafts(self, fields: Fields) -> dict[str, Any]:
        found = list(self.project.find(*(fields.text(name, "") for name in ("search", "file", "flag"))))
        start = fields.number("start", 2**31)
        rest, changed = [item for item in found if item.number >= start], self.project.changed_path()
        return self._progress() | {
            "version": self._version,
            "languages": self._service.languages,
            "matching": len(found),
            "drafts": list(map(_card, rest[:PAGE_SIZE])),
            "next": rest[PAGE_SIZE].number if len(rest) > PAGE_SIZE else None,
            "changed": changed and str(changed),
            "due": self.project.due,
            "update_command": self._update_command,
        }

    def _progress(self) -> dict[str, Any]:
        files, flags = self.project.counts()
        left = {"left": files.total(), "files": sorted(files.items()), "flags": flags.most_common()}
        return {"total": len(self.project.items), **left}

    def _number(self, fields: Fields) -> int:
        if fields.text("version") != self._version:
            raise ChangedOnDiskError("The files have been read again since, so nothing was written. Reload to go on.")
        if fields.values.get("number") is None:
            raise InputError("Invalid request: missing number parameter")
        return fields.number("number", len(self.project.items) - 1)

    def _approve(self, fields: Fields) -> dict[str, Any]:
        number = self._number(fields)
        self._service.learn(number, self.project.approve(number, fields.texts("texts")))
        self._approved.add(number)
        return self._progress()

    def _undo(self, fields: Fields) -> dict[str, Any]:
        self.project.undo(number := self._number(fields))
        self._service.forget([number])
        return self._progress()

    def _reload(self, _: Fields) -> dict[str, Any]:
        self._load()
        return self._progress()


def _card(item: Item) -> dict[str, Any]:
    unit, previous = item.unit, item.unit.previous
    card = {"name": unit.name, "line": unit.target_line, "sources": unit.sources or ("",), "texts": unit.targets}
    was = None
    if previous and REVISED in item.flags:
        was = {"translation": previous.targets[0], "changes": _changes(previous.sources[0], unit.sources[0])}
    doubts = {"quality": unit.quality, "flags": item.flags, "words": dict(unit.flags)}
    return {"number": item.number, "file": item.file_name, **card, **doubts, "was": was}


def _changes(old: str, new: str) -> list[tuple[str, str]]:
    """The words of both, each run as "same", "removed" or "added"."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    runs = []
    for change, start, end, new_start, new_end in matcher(before, after).get_opcodes():
        gone, come = "".join(before[start:end]), "".join(after[new_start:new_end])
        runs += [("same", gone)] if change == "equal" else [("removed", gone), ("added", come)]
    return [run for run in runs if run[1]]
