"""Giving a translated label the keyboard accelerator of its source."""

from collections.abc import Iterable
from dataclasses import replace

import regex

from omgim.drafting.drafter import Drafter, Translate
from omgim.drafting.drafts import Draft
from omgim.text.accelerators import LONGEST_LABEL, sure_marker, take_accelerator, with_accelerator

_GTK_LABEL = regex.compile(r"(?:[A-Z][a-z]+ )*(?:_[A-Z][a-z]+|_OK)(?: [A-Za-z]+)*(?:\.\.\.|…|:)?|\w+ ?\(_[A-Z]\).{0,3}")


def markers_in(messages: Iterable[str]) -> str:
    """The accelerator markers that a file uses.

    These signs also start placeholders or names, so one counts only if the file has a label such as `&Open`.
    """
    labels = [text.partition("\t")[0] for text in messages if len(text) < LONGEST_LABEL]
    used = {marker for label in labels if (marker := sure_marker(label))}
    if any("_" in label and _GTK_LABEL.fullmatch(label) for label in labels):
        used.add("_")
    return "".join(sorted(used))


async def translate_label(text: str, drafter: Drafter, translate: Translate) -> Draft:
    """Translates the words without their accelerator, and gives the translation the same key."""
    for marker in drafter.markers:
        if taken := take_accelerator(text, marker):
            draft = await translate(taken[0], drafter)
            return replace(draft, source=text, text=with_accelerator(draft.text, marker, taken[1], drafter.target_lang))
    return await translate(text, drafter)
