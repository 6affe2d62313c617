"""A request's parameters, from JSON or a form, with LibreTranslate's error messages."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request

from omgim.errors import InputError

MOST_TEXTS = 500
MOST_CHARACTERS = 50_000  # in all the texts of one parameter together


@dataclass(frozen=True)
class Fields:
    values: dict[str, Any]

    @staticmethod
    async def of(request: Request) -> "Fields":
        values: dict[str, Any] = dict(request.query_params)
        if "json" in request.headers.get("content-type", "").partition(";")[0].lower():
            try:
                return Fields(values | json.loads(await request.body()))
            except (ValueError, TypeError, RecursionError):
                raise InputError("Invalid request: the body is not a JSON object") from None
        form = await request.form(max_files=0, max_fields=2 * MOST_TEXTS)
        repeated = form.getlist("q[]") or (form.getlist("q") if len(form.getlist("q")) > 1 else None)
        return Fields(values | dict(form) | ({"q": repeated} if repeated else {}))

    def text(self, name: str, default: str | None = None) -> str:
        if isinstance(self.values.get(name), list):
            raise InputError(f"Invalid request: {name} parameter is not a text")
        return default if default is not None and not self.values.get(name) else self.texts(name)[0]

    def texts(self, name: str) -> list[str]:
        """The value of a parameter that may be one text or a list."""
        if (value := self.values.get(name)) in (None, "", []):
            raise InputError(f"Invalid request: missing {name} parameter")
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in texts):
            raise InputError(f"Invalid request: {name} parameter is not a text")
        joined = "".join(texts)
        for size, limit, unit in ((len(texts), MOST_TEXTS, "texts"), (len(joined), MOST_CHARACTERS, "characters")):
            if size > limit:
                raise InputError(f"Invalid request: request ({size}) exceeds text limit ({limit} {unit})")
        try:
            joined.encode()
        except UnicodeEncodeError:
            raise InputError(f"Invalid request: {name} parameter holds half of a surrogate pair") from None
        return texts

    def number(self, name: str, most: int, default: int = 0) -> int:
        try:
            value = int(default if self.values.get(name) in (None, "") else self.values[name])
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"Invalid request: {name} parameter is not a number") from None
        if value > most:
            raise InputError(f"Invalid request: {name} parameter must be <= {most}")
        return max(value, 0)
