"""Copying a template's sources into an XLIFF file. The template's own targets are never copied."""

from collections.abc import Container, Iterable, Iterator, Sequence

import regex

from omgim.errors import InputError
from omgim.formats.catalogs.xliff import Element, Segment, canonical
from omgim.formats.catalogs.xliff_tags import Tags
from omgim.formats.edits import Edit
from omgim.formats.unit import Id

Segments = dict[Id, Segment]

_LANGUAGE = regex.compile(rb"""<!--.*?-->|\s(?:target-language|trgLang)\s*=\s*["']\K[^"']*""", regex.DOTALL)
_FILE_TAG = regex.compile(rb"<!--.*?-->|<!\[CDATA\[.*?\]\]>|(?P<tag></?(?:[\w.-]+:)?file)(?=[\s>])", regex.DOTALL)


def as_translation(template: Tags, wanted: Segments, language: str) -> str:
    """The template with no targets, for another language."""
    return _untranslated(template, 0, len(template.data), wanted.values(), language)


def merged(
    tags: Tags, present: Segments, template: Tags, wanted: Segments, written: Container[Id], name: str
) -> tuple[str, set[Id]]:
    """The file with the template's version of each unit in `written`, and the segments that lost their targets."""
    if not present:
        raise InputError(f"{name}: has no units, so there is no place for the new ones. Delete it to start afresh.")
    own_units, edits, emptied = _units(present), list[Edit](), set[Id]()
    firsts = {key[0]: found[0].unit for key, found in reversed(own_units.items())}
    language = next(iter(present.values())).target_lang or ""
    lasts: dict[str, Element] = {}
    new_files: dict[str, list[Segment]] = {}
    for key, found in _units(wanted).items():
        ids, own = [(*key, str(number)) for number in range(len(found))], own_units.get(key)
        if own:
            lasts[key[0]] = own[0].unit
        if key[0] not in firsts:
            new_files.setdefault(key[0], []).extend(found)
        elif not any(id in written for id in ids):
            continue
        elif own and len(own) == len(found):
            for id, old, new in zip(ids, own, found, strict=True):
                if id in written:
                    edits += _new_source(tags, old, template, new)
            edits += _new_child("originalData", tags, own[0].unit, template, found[0].unit)
        elif own:
            emptied.update(ids)
            start, end = found[0].holder.start, template.end(found[-1].holder)
            edits.append(
                Edit(own[0].holder.start, tags.end(own[-1].holder), _untranslated(template, start, end, found))
            )
            edits += _new_child("originalData", tags, own[0].unit, template, found[0].unit)
        else:
            unit = _untranslated(template, found[0].unit.start, template.end(found[0].unit), found)
            if last := lasts.get(key[0]):
                edits.append(Edit(tags.end(last), tags.end(last), tags.indent(last) + unit))
            else:
                edits.append(Edit(firsts[key[0]].start, firsts[key[0]].start, unit + tags.indent(firsts[key[0]])))
    for file, found in new_files.items():
        if any(id[0] == file and id in written for id in wanted):
            start, end = next(span for span in _files(template) if span[0] < found[0].unit.start < span[1])
            at = _files(tags)[-1][1]
            edits.append(Edit(at, at, "\n" + _untranslated(template, start, end, found, language)))
    return tags.edited(edits), emptied


def _units(segments: Segments) -> dict[Id, list[Segment]]:
    units: dict[Id, list[Segment]] = {}
    for id, segment in segments.items():
        units.setdefault(id[:-1], []).append(segment)
    return units


def _files(tags: Tags) -> Sequence[tuple[int, int]]:
    places = [found.start() for found in _FILE_TAG.finditer(tags.data) if found["tag"]]
    return [(start, tags.tag_end(close)) for start, close in zip(places[::2], places[1::2], strict=False)]


def _new_source(tags: Tags, old: Segment, template: Tags, new: Segment) -> Iterator[Edit]:
    """The unit's notes, attributes and other translations stay."""
    if canonical(old.source) != canonical(new.source):
        segmented = new.holder.child("seg-source")
        source = template.whole(new.source) + (tags.indent(old.source) + template.whole(segmented) if segmented else "")
        yield Edit(old.source.start, tags.end(old.source), source)
        yield from map(tags.removal, old.holder.children("seg-source"))


def _new_child(tag: str, tags: Tags, old: Element, template: Tags, new: Element) -> Iterator[Edit]:
    own, wanted, first = old.child(tag), new.child(tag), old.child("segment")
    if own and wanted:
        yield Edit(own.start, tags.end(own), template.whole(wanted))
    elif wanted and first:
        yield Edit(first.start, first.start, template.whole(wanted) + tags.indent(first))


def _untranslated(tags: Tags, start: int, end: int, found: Iterable[Segment], language: str = "") -> str:
    edits = [tags.removal(segment.target) for segment in found if segment.target]
    if language:
        names = (name for name in _LANGUAGE.finditer(tags.data, start, end) if not name[0].startswith(b"<"))
        edits += [Edit(name.start(), name.end(), language.replace("_", "-")) for name in names]
    shifted = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
    return Tags(tags.data[start:end]).edited(shifted)
