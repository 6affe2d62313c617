"""LibreTranslate's routes."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from omgim.drafting.drafts import Draft
from omgim.errors import InputError
from omgim.serve.fields import Fields
from omgim.serve.guard import has_key
from omgim.serve.languages import Languages
from omgim.serve.service import Query, Service
from omgim.serve.suggestions import Suggestions
from omgim.translation.quality.flags import UNTRANSLATED

MOST_ALTERNATIVES = 9
_WEBLATE_PROBE = (["test"], "en", "de")  # Weblate sends this request, and will not add a service that refuses it


def libretranslate_routes(languages: Languages, suggestions: Suggestions, key: str | None) -> APIRouter:
    routes = APIRouter()

    async def authorised(request: Request) -> Fields:
        fields = await Fields.of(request)
        if not has_key(request, key, fields.values.get("api_key")):
            raise HTTPException(403, "Invalid API key")
        return fields

    def service_for(source: str, target: str) -> Service:
        if service := languages.service_for(source, target):
            return service
        raise InputError(f"{source[:20]} to {target[:20]} is not supported. This server translates {languages.offer}.")

    @routes.post("/translate")
    async def translate(request: Request) -> JSONResponse:
        fields = await authorised(request)
        texts, source, target = fields.texts("q"), fields.text("source").lower(), fields.text("target").lower()
        if (format := fields.text("format", "text")) not in ("text", "html"):
            raise InputError(f"{format[:20]} format is not supported")
        alternatives, extra = fields.number("alternatives", MOST_ALTERNATIVES), {}
        if source == "auto" and (code := languages.code_for(target)):
            extra["detectedLanguage"] = detected = languages.detect("\n".join(texts), code)[0]
            source = detected["language"]
        if (code := languages.code_for(source)) and code == languages.code_for(target):
            drafts = list(map(Draft.kept, texts))
        elif (texts, source, target) == _WEBLATE_PROBE and not languages.service_for(source, target):
            drafts = [Draft.kept(texts[0]).flagged(UNTRANSLATED)]
        else:
            drafts = await service_for(source, target).translate(Query(texts, format == "html", alternatives + 1))
        answers = [_answer(draft, alternatives) | extra for draft in drafts]
        is_list = isinstance(fields.values["q"], list)
        return JSONResponse({name: [one[name] for one in answers] for name in answers[0]} if is_list else answers[0])

    @routes.post("/detect")
    async def detect(request: Request) -> JSONResponse:
        ranked = languages.detect("\n".join((await authorised(request)).texts("q")))
        return JSONResponse([*ranked[:1], *(other for other in ranked[1:] if other["confidence"])])

    @routes.post("/suggest")
    async def suggest(request: Request) -> JSONResponse:
        text, suggested, source, target = map((await authorised(request)).text, ("q", "s", "source", "target"))
        return JSONResponse({"success": True, "saved": suggestions.add(service_for(source, target), text, suggested)})

    # These two need no key, since Weblate and health checks send none.
    @routes.api_route("/languages", methods=["GET", "POST"])
    async def listing() -> JSONResponse:
        return JSONResponse(languages.listing())

    @routes.api_route("/health", methods=["GET", "HEAD"])
    async def health() -> JSONResponse:
        return JSONResponse({"status": "ok"})

    return routes


def _answer(draft: Draft, alternatives: int) -> dict[str, Any]:
    others = {"alternatives": [text for text, _ in draft.alternatives if text != draft.text]} if alternatives else {}
    own = {name: getattr(draft, name) for name in ("quality", "flags", "missing_words", "unknown_words", "origin")}
    return {"translatedText": draft.text, **others, **own, "neighbours": draft.named_neighbours}
