"""The review page's routes. One thread does all their work, so two writes never overlap."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from omgim.errors import InputError
from omgim.project.offers import candidates, redrafted
from omgim.project.review import Card, Review
from omgim.serve.cards import approval_fields, card_fields, offer_fields
from omgim.serve.fields import Fields
from omgim.serve.languages import language_name
from omgim.serve.service import Pairs, Service

PAGE_SIZE = 30
_LATEST_APPROVALS = 20  # how many a page shows


@dataclass
class Desk:
    """One language's review, with its model if it has one."""

    review: Review
    service: Service | None
    update_command: str
    readings: int = 0  # the review's `readings` when the service last got its pairs

    def fields(self, card: Card | None) -> dict[str, Any] | None:
        return card_fields(card, self.review.similar(card.unit)) if card else None


class Desks:
    def __init__(self, desks: Sequence[Desk]) -> None:
        self._desks = {desk.review.key: desk for desk in desks}
        self._worker = ThreadPoolExecutor(1)
        for desk in desks:
            if desk.service:
                desk.service.project = partial(self._pairs, desk.review)

    def _pairs(self, review: Review) -> Pairs:
        """Called from a service's thread. A language's files are read when they are first needed."""
        self._worker.submit(review.refresh)
        return self._worker.submit(review.pairs).result()

    def finish(self) -> None:
        """Waits for any write in progress."""
        self._worker.shutdown()

    def routes(self) -> APIRouter:
        routes = APIRouter(prefix="/review")
        routes.add_api_route("/languages", self._languages)
        routes.add_api_route("/offers", self._offers, methods=["POST"])
        for name, action in {"cards": _cards, "card": _card, "approve": _approve, "undo": _undo}.items():
            routes.add_api_route(f"/{name}", self._endpoint(action), methods=["POST"])
        return routes

    async def _languages(self) -> JSONResponse:
        reviews = (desk.review for desk in self._desks.values())
        return JSONResponse(
            [{"key": r.key, "tags": r.languages, "name": language_name(r.languages[1])} for r in reviews]
        )

    def _endpoint(self, action: Callable[[Desk, Fields], Any]) -> Callable[..., Any]:
        async def endpoint(request: Request) -> JSONResponse:
            desk = self._desk(fields := await Fields.of(request))
            return JSONResponse(await asyncio.wrap_future(self._worker.submit(_act, action, desk, fields)))

        return endpoint

    async def _offers(self, request: Request) -> JSONResponse:
        """The model works in its own thread, so that no approval waits for it."""
        desk = self._desk(fields := await Fields.of(request))
        found = await asyncio.wrap_future(self._worker.submit(candidates, desk.review, _keys(fields)))
        made = [(one.card, one.texts) for one in found if one.has_new_term]
        if desk.service and (rest := [one for one in found if not one.has_new_term]):
            made += await desk.service.run(partial(redrafted, rest))
        return JSONResponse([offer_fields(*offer) for offer in made])

    def _desk(self, fields: Fields) -> Desk:
        if not (desk := self._desks.get(fields.text("language"))):
            raise InputError("The server now has another project. Load the page again.")
        return desk


def _act(action: Callable[[Desk, Fields], Any], desk: Desk, fields: Fields) -> Any:
    try:
        return action(desk, fields)
    finally:
        if desk.service and desk.readings != desk.review.readings:
            desk.readings = desk.review.readings
            desk.service.forget()


def _keys(fields: Fields) -> list[str]:
    """The keys of the cards on the page. They come as one string, as there may be more than a list is allowed."""
    return str(fields.values.get("shown", "")).split()


def _found(desk: Desk, fields: Fields) -> list[Card]:
    return desk.review.find(*(fields.text(name, "") for name in ("search", "file", "flag")))


def _progress(desk: Desk, fields: Fields) -> dict[str, Any]:
    review, (files, flags) = desk.review, desk.review.counts()
    own = [approved for approved in review.approved.values() if approved.reviewer == fields.text("reviewer", "")]
    return {
        "left": files.total(),
        "total": files.total() + len(review.approved),
        "matching": len(_found(desk, fields)),
        "files": sorted(files.items()),
        "flags": flags.most_common(),
        "approved": list(map(approval_fields, own[::-1][:_LATEST_APPROVALS])),
    }


def _cards(desk: Desk, fields: Fields) -> dict[str, Any]:
    """The next cards that the page does not show yet."""
    problems, shown = desk.review.refresh(), set(_keys(fields))
    rest = [card for card in _found(desk, fields) if card.key not in shown]
    return _progress(desk, fields) | {
        "cards": list(map(desk.fields, rest[:PAGE_SIZE])),
        "has_more": len(rest) > PAGE_SIZE,
        "problem": " ".join(map(str, problems)),
        "due": desk.review.due,
        "update_command": desk.update_command,
    }


def _card(desk: Desk, fields: Fields) -> dict[str, Any] | None:
    return desk.fields(desk.review.card(fields.text("key"), fields.text("version")))


def _approve(desk: Desk, fields: Fields) -> dict[str, Any]:
    key, version, texts = fields.text("key"), fields.text("version"), fields.texts("texts")
    approved = desk.review.approve(key, version, texts, fields.text("reviewer", ""))
    if approved and desk.service:
        desk.service.learn(approved.id, approved.pairs, is_in_project=True)
    return _progress(desk, fields)


def _undo(desk: Desk, fields: Fields) -> dict[str, Any]:
    undone = desk.review.undo(fields.text("id"))
    if desk.service:
        desk.service.forget(undone.id)
    card = desk.fields(desk.review.card(undone.card.key, undone.card.version))
    return _progress(desk, fields) | {"card": card, "texts": undone.approval.after.targets}
