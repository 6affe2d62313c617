"""Subtitles. Numbers, times and styling stay, and a sentence that spans lines or cues is translated whole."""

from omgim.documents.drafts import Draft, Drafter
from omgim.documents.stand_ins import translate_hiding
from omgim.formats.pages.passages import Passage
from omgim.formats.pages.srt import OVERRIDE


def translate(source: str, passage: Passage, drafter: Drafter) -> Draft:
    draft = translate_hiding(source, OVERRIDE, drafter)
    return draft if draft.origin == "kept" else draft.saying(draft.text.replace("-->", "→"))
