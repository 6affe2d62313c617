"""The result of an inspection. Code outside this folder uses it only as JSON, a table or a picture."""

import json
from typing import Any

from omgim.inspection.attention import measure_attention
from omgim.inspection.descriptions import DESCRIPTIONS
from omgim.inspection.gap import measure_gap
from omgim.inspection.mask import measure_mask
from omgim.inspection.subject import Subject
from omgim.inspection.trace import trace
from omgim.storage.receipts import Output

_MEASURES: dict[str, Any] = {"trace": trace, "mask": measure_mask, "attention": measure_attention, "gap": measure_gap}


class Measurement:
    def __init__(self, kind: str, subject: Subject, *arguments: object) -> None:
        self._kind, self._result = kind, _MEASURES[kind](subject, *arguments)

    def describe(self, as_json: bool) -> str:
        return json.dumps(self._result, ensure_ascii=False) if as_json else DESCRIPTIONS[self._kind](self._result)

    def draw(self, output: Output) -> None:
        from omgim.inspection.pictures import save_picture

        save_picture(self._kind, self._result, output)
