"""The drafts for a unit: one for each of its sources, in the syntax that its format says they have."""

from dataclasses import replace

from omgim.drafting import html, markdown, mdx, subtitles
from omgim.drafting.arguments import draft_with_arguments
from omgim.drafting.code import draft_code
from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.drafting.messages import draft_message
from omgim.drafting.revisions import Earlier, draft_revision
from omgim.drafting.xliff import draft_xml
from omgim.formats.document import Document
from omgim.formats.pages.passages import Passage
from omgim.formats.pages.wrapping import share_out
from omgim.formats.unit import UNCONFIRMED, Syntax, Unit
from omgim.text.sequences import similarity


async def _translate_plain(source: str, passage: Passage, drafter: Drafter) -> Draft:
    return await drafter.translate(source)


_PASSAGES = {
    "plain": _translate_plain,
    "markdown": markdown.translate,
    "mdx": mdx.translate,
    "html": html.translate,
    "srt": subtitles.translate_srt,
    "vtt": subtitles.translate_vtt,
}


async def draft_page(page: Document, drafter: Drafter) -> Draft:
    """Translates a page that is not a file, and has no earlier translation to build on."""
    bitext, drafter = page.format.reader(page, None, drafter.languages), replace(drafter, markup=page.format.markup)
    drafts = await together(draft_unit(unit, drafter) for unit in bitext.source.units)
    texts = (tuple(draft.text for draft in own) for own in drafts)
    units = [unit._replace(targets=own) for unit, own in zip(bitext.source.units, texts, strict=True)]
    text = bitext.splice(units, {unit.id for unit in units})
    return Draft.joined(page.text, text, [draft for own in drafts for draft in own])


async def draft_unit(unit: Unit, drafter: Drafter) -> list[Draft]:
    return await together(_draft(unit, index, drafter) for index in range(len(unit.sources)))


async def _draft(unit: Unit, index: int, drafter: Drafter) -> Draft:
    source, syntax, earlier = unit.sources[index], unit.syntax, _earlier(unit, index)
    if syntax.kind == "code":
        return draft_code(source, earlier)
    if syntax.kind == "xliff":
        return await draft_xml(source, earlier, syntax, drafter)
    if not syntax.passages:
        return await draft_message(source, earlier, syntax, drafter)
    if (passage := syntax.passages[index]).unplaced:
        return Draft.kept(passage.unplaced).saying(source)
    return replace(await _draft_passage(source, earlier, passage, syntax, drafter), source=source)


async def _draft_passage(source: str, earlier: Earlier, passage: Passage, syntax: Syntax, drafter: Drafter) -> Draft:
    async def translate(words: str, drafter: Drafter) -> Draft:
        return await _PASSAGES[syntax.kind](words, passage, drafter)

    if syntax.kind in ("markdown", "mdx"):  # a %s in these is prose about a format string, not a field
        draft = await draft_revision(earlier, source, translate, drafter)
    else:
        draft = await draft_with_arguments(earlier, source, translate, syntax, drafter)
    lengths = [end - start for start, end in passage.lines]
    if not passage.is_rigid or not draft.is_written or len(share_out(draft.text, lengths)) == len(lengths):
        return draft
    # The draft has too few words to fill every cue, so each line is translated on its own.
    starts = [sum(lengths[:line]) + line for line in range(len(lengths))]
    lines = await together(translate(source[at : at + size], drafter) for at, size in zip(starts, lengths, strict=True))
    return Draft.joined(source, "\n".join(line.text for line in lines), lines)


def _earlier(unit: Unit, index: int) -> Earlier:
    """The pair from the unit's earlier translation that is most like this source. Drafts are not built on."""
    previous = unit.previous
    if (
        not previous
        or previous.origin
        or UNCONFIRMED in previous.flags
        or len(previous.sources) != len(previous.targets)
    ):
        return None
    pairs, words = list(zip(previous.sources, previous.targets, strict=True)), unit.sources[index].split()
    in_place = pairs[index : index + 1]
    return max([*in_place, *pairs], key=lambda pair: similarity(pair[0].split(), words), default=None)
