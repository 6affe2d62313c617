"""The pairs to learn from a file's units: people's translations, each with the source that it was made for."""

from collections import Counter
from collections.abc import Iterable, Iterator

from omgim.errors import InputError
from omgim.formats.catalogs.xliff import fragment, plain_text
from omgim.formats.messages.icu import branch_texts
from omgim.formats.unit import CORRECTED, UNALIGNED, UNCONFIRMED, Unit
from omgim.units.record import Record

Pair = tuple[str, str]


def approved_pairs(units: Iterable[Unit], skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    """Each pair comes with its line in the translation. The other texts are counted in `skipped`."""
    for unit in units:
        if unit.syntax.kind == "code":
            continue
        # A text that is stale or obsolete is still the translation of an earlier source.
        is_earlier = unit.state in ("stale", "obsolete") and unit.previous and unit.previous.targets == unit.targets
        told = unit.previous if is_earlier and unit.previous else unit
        if unit.state == "obsolete" and not told.sources and len(unit.id) == 1 and " " in unit.id[0]:
            # In Laravel and in many Apple projects, the key is the source's text.
            told = told._replace(sources=unit.id)
        if reason := why_not_learned(told):
            skipped[reason] += max(len(unit.targets), 1)
        else:
            yield from ((*pair, unit.target_line) for pair in pairs_of(told._replace(syntax=unit.syntax)))


def why_not_learned(unit: Unit) -> str:
    if unit.state in ("missing", "ignored"):
        return "untranslated" if unit.state == "missing" or unit.origin else "ignored"
    if UNCONFIRMED in unit.flags:
        return "that may not match their source"
    if unit.origin or unit.state == "draft":
        return "drafts"
    if UNALIGNED in unit.flags or (unit.syntax.passages and len(unit.sources) != len(unit.targets)):
        return "not aligned"
    if not unit.sources:
        return "without a source"
    return "" if unit.state == "approved" else "stale"


def pairs_of(unit: Unit) -> list[Pair]:
    pairs = list(zip(unit.sources, unit.targets, strict=True)) if len(unit.sources) == len(unit.targets) else []
    return [(_words(source), _words(target)) for source, target in pairs] if unit.syntax.kind == "xliff" else pairs


def _words(xml: str) -> str:
    try:
        return plain_text(fragment(xml))
    except InputError:  # an earlier source that had no tags
        return xml


def remembered_pairs(record: Record) -> Iterator[Pair]:
    """The pairs that are no longer in the file, except those that a person has corrected."""
    for entry in record.past:
        if entry.syntax.kind != "code" and CORRECTED not in entry.flags and not why_not_learned(entry):
            yield from pairs_of(entry)


def with_branches(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Adds the branches of ICU messages as pairs of their own, because the memory is asked branch by branch."""
    for source, target in pairs:
        if source != target:  # a copy of the source may just be untranslated
            yield source, target
            if "{" in source:
                yield from sentence_pairs(source, target)


def sentence_pairs(source: str, target: str) -> list[Pair]:
    """The pair itself or, for an ICU message, the branches that both sides have."""
    sources, targets = branch_texts(source), branch_texts(target)
    if sources is None or targets is None:
        return []
    if "" in targets and "other" in sources:
        return [(sources["other"], targets[""])]
    return [(text, targets[key]) for key, text in sources.items() if key in targets]
