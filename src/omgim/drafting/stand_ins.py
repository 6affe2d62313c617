"""Hiding a format's own markup from the translator behind simple fields and tags, which it preserves."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import groupby

from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.text.normalize import has_letters

_Edit = Callable[[str], str]


class StandIns:
    def __init__(self, text: str) -> None:
        """`text` is what will surround the stand-ins. They get names that do not occur in it."""
        self._name = "x"
        while re.search(rf"[{{</]{self._name}\d", text):
            self._name += "x"
        self._pattern = re.compile(rf"(\{{{self._name}\d+\}}|</?{self._name}\d+>)")
        self._originals: dict[str, str] = {}
        self._boundaries: set[str] = set()

    def single(self, markup: str) -> str:
        stand_in = f"{{{self._name}{len(self._originals)}}}"
        self._originals[stand_in] = markup
        return stand_in

    def boundary(self, markup: str) -> str:
        """For markup that no word may cross. The text on either side is translated on its own."""
        self._boundaries.add(stand_in := self.single(markup))
        return stand_in

    def pair(self, opening: str, closing: str) -> tuple[str, str]:
        tag = f"{self._name}{len(self._originals)}"
        self._originals |= {f"<{tag}>": opening, f"</{tag}>": closing}
        return f"<{tag}>", f"</{tag}>"

    async def translate(self, hidden: str, drafter: Drafter, escape: _Edit = str, polish: _Edit = str) -> Draft:
        """The translation with the markup put back.

        `polish` is applied before the markup returns, and `escape` to each run of text between markup.
        """
        if not self._boundaries:
            return await self._translate_whole(hidden, drafter, escape, polish)
        runs = groupby(self._pattern.split(hidden), self._boundaries.__contains__)
        parts = await together([self._translate_whole("".join(run), drafter, escape, polish) for _, run in runs])
        return Draft.joined(self.reveal(hidden, escape), "".join(part.text for part in parts), parts)

    async def _translate_whole(self, hidden: str, drafter: Drafter, escape: _Edit, polish: _Edit) -> Draft:
        if not has_letters(self._pattern.sub("", hidden)):
            return Draft.kept(self.reveal(polish(hidden), escape))
        draft = await drafter.translate(hidden)
        if not self._is_intact(hidden, draft.text):
            # The file must stay valid whatever the translator does: keep the markup and translate between it.
            pieces = self._pattern.split(hidden)
            parts = [
                Draft.kept(piece) if odd % 2 else await drafter.translate(piece) for odd, piece in enumerate(pieces)
            ]
            texts = [part.text if odd % 2 else self._pattern.sub("", part.text) for odd, part in enumerate(parts)]
            draft = Draft.joined(hidden, "".join(texts), parts).flagged("repaired")
        return Draft.joined(self.reveal(hidden, escape), self.reveal(polish(draft.text), escape), [draft])

    def reveal(self, text: str, escape: _Edit = str) -> str:
        pieces = self._pattern.split(text)
        return "".join(self._originals[piece] if odd % 2 else escape(piece) for odd, piece in enumerate(pieces))

    def _is_intact(self, source: str, translation: str) -> bool:
        found = self._pattern.findall(translation)
        if Counter(found) != Counter(self._pattern.findall(source)):
            return False
        open_tags: list[str] = []
        for stand_in in found:
            if stand_in.startswith("</"):
                if not open_tags or open_tags.pop() != stand_in.replace("/", ""):
                    return False
            elif stand_in.startswith("<"):
                open_tags.append(stand_in)
        return True


async def translate_hiding(text: str, markup: re.Pattern[str], drafter: Drafter) -> Draft:
    """Translates text in which every match of `markup` must stay as it is."""
    if not markup.search(text):
        return await drafter.translate(text)
    stand_ins = StandIns(text)
    return drafter.recall(text) or await stand_ins.translate(
        markup.sub(lambda m: stand_ins.single(m[0]), text), drafter
    )
