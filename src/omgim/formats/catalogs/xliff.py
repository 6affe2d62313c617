"""Reading XLIFF 1.2 and 2.0 one unit at a time. Every element keeps its position, so that targets can be spliced in."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.limits import MAX_NESTING, nested_too_deeply
from omgim.formats.options import ReadOptions
from omgim.text.language_tags import closeness

MAX_UNIT_BYTES = 10 * 2**20
REVIEW_SUBSTATE = "omgim:needs-review"
TRADOS_CONFIRMED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_MEMOQ_UNCONFIRMED = ("NotStarted", "PreTranslated", "PartiallyEdited", "Assembled", "MachineTranslated", "Rejected")
_SUGGESTED = ("mt-suggestion", "leveraged-mt", "fuzzy-match", "tm-suggestion", "rejected-")
_UNITS = ("trans-unit", "unit")
_NATIVE_CODE = ("ph", "bpt", "ept", "it")  # their content is the original document's markup


@dataclass(slots=True)
class Element:
    """Positions count the bytes of the document as UTF-8."""

    name: str  # as written, with any prefix
    tag: str  # without the prefix
    attributes: dict[str, str]
    line: int
    start: int
    close: int = 0  # where the end tag starts; meaningless for `<empty/>`
    content: list["Element | str"] = field(default_factory=list)

    def children(self, tag: str) -> list["Element"]:
        return [child for child in self.content if not isinstance(child, str) and child.tag == tag]

    def child(self, tag: str) -> "Element | None":
        for child in self.content:
            if not isinstance(child, str) and child.tag == tag:
                return child
        return None

    def text(self) -> str:
        return "".join([part if isinstance(part, str) else part.text() for part in self.content])

    def segment_marks(self) -> dict[str, "Element"]:
        """The sentences that an XLIFF 1.2 tool has marked inside this element, by their ids."""
        if self.tag == "mrk" and self.attributes.get("mtype") == "seg":
            return {self.attributes.get("mid", ""): self}
        inner = (child.segment_marks() for child in self.content if not isinstance(child, str))
        return {key: mark for marks in inner for key, mark in marks.items()}

    @property
    def is_code(self) -> bool:
        protected = self.attributes.get("mtype") == "protected" or self.attributes.get("translate") == "no"
        return protected or self.tag in _NATIVE_CODE


@dataclass(frozen=True, slots=True)
class Segment:
    unit: Element
    holder: Element  # the parent of source and target: the unit itself in 1.2, a <segment> in 2.0
    source: Element
    target: Element | None
    source_lang: str | None
    target_lang: str | None
    locked: bool  # marked translate="no"
    preserves_space: bool
    file: str  # the name of the `<file>` that it is in

    @property
    def shown_source(self) -> Element:
        """The text that the target translates: the source, or the copy of it that a tool has split into sentences."""
        return self.holder.child("seg-source") or self.source

    @property
    def is_version_2(self) -> bool:
        return self.holder is not self.unit

    @property
    def state(self) -> str | None:
        stated = self.holder if self.is_version_2 else self.target
        return stated.attributes.get("state") if stated else None

    @property
    def is_untranslated(self) -> bool:
        """Extraction tools omit the target, leave it empty, or copy the source into it and mark it as new."""
        if self.target is None or not (text := self.target.text()).strip():
            return True
        return self.state in ("new", "needs-translation", "initial") and text == self.source.text()

    @property
    def needs_review(self) -> bool:
        state = self.state or ""
        is_our_draft = state == "translated" and self.holder.attributes.get("subState") == REVIEW_SUBSTATE
        return is_our_draft or state in ("new", "initial") or state.startswith("needs-")

    def unconfirmed(self) -> Callable[[str | None], bool]:
        """Reads the non-standard marks of translators' tools.

        The result takes a sentence's id, or None for the unit.
        """
        if definitions := self.unit.child("seg-defs"):
            levels = {seg.attributes.get("id"): seg.attributes.get("conf") for seg in definitions.children("seg")}
            any_open = any(level not in TRADOS_CONFIRMED for level in levels.values())
            # A segment that was split has the id "4 a" here, but "4_x0020_a" in the text.
            return lambda key: levels.get(key.replace("_x0020_", " ")) not in TRADOS_CONFIRMED if key else any_open
        marks = self.unit.attributes
        qualifier = self.target.attributes.get("state-qualifier", "") if self.target else ""
        is_doubtful = marks.get("approved") == "no" or (qualifier.startswith(_SUGGESTED) and "approved" not in marks)
        is_memoq_open = marks.get("mq:status", "").startswith(_MEMOQ_UNCONFIRMED)
        is_open = marks.get("m:confirmed") in ("0", "false") or is_memoq_open
        return lambda _: is_open or (is_doubtful and self.state is None)


def segments(chunks: Iterable[str], name: str) -> Iterator[Segment]:
    reader = _Reader(name)
    for chunk in chunks:
        yield from reader.feed(chunk.encode("utf-8"))
    yield from reader.feed(b"", final=True)


class _Reader:
    """Keeps only the open elements and the current unit in memory."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._open: list[Element] = []
        self._unit: Element | None = None
        self._found: list[Segment] = []
        self._fed = 0
        self._parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever it declares
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text
        self._parser.EntityDeclHandler = self._parser.SkippedEntityHandler = self._refuse_entity

    def feed(self, data: bytes, final: bool = False) -> list[Segment]:
        try:
            self._parser.Parse(data, final)
        except expat.ExpatError as error:
            raise InputError(
                f"{self._name}, line {error.lineno}: not well-formed XML ({expat.ErrorString(error.code)}). "
                "Repair it there or export it again."
            ) from None
        self._fed += len(data)
        self._check_size(self._fed)
        found, self._found = self._found, []
        return found

    def _check_size(self, reached: int) -> None:
        if self._unit and reached - self._unit.start > MAX_UNIT_BYTES:
            raise InputError(
                f"{self._name}, line {self._unit.line}: one unit is over {MAX_UNIT_BYTES // 2**20} MB. "
                "Export the file again, split into paragraphs."
            )

    def _refuse_entity(self, entity: str, *_: object) -> NoReturn:
        raise InputError(
            f"{self._name}, line {self._parser.CurrentLineNumber}: the entity &{entity}; is not supported. "
            "Write its text in its place and remove the DOCTYPE."
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parser = self._parser
        element = Element(name, name.rpartition(":")[2], attributes, parser.CurrentLineNumber, parser.CurrentByteIndex)
        if self._unit:
            self._open[-1].content.append(element)
        elif not self._open and element.tag != "xliff":
            raise InputError(f"{self._name}: starts with <{name}>, so it is not XLIFF. Export it as XLIFF 1.2 or 2.0.")
        elif element.tag in _UNITS:
            self._unit = element
        self._open.append(element)
        if len(self._open) > MAX_NESTING:
            raise nested_too_deeply(f"{self._name}, line {element.line}")

    def _text(self, text: str) -> None:
        if self._unit:
            self._open[-1].content.append(text)

    def _end(self, _: str) -> None:
        element = self._open.pop()
        element.close = self._parser.CurrentByteIndex
        self._check_size(element.close)
        if element is self._unit:
            self._unit = None
            self._add_segments(element)

    def _add_segments(self, unit: Element) -> None:
        inherited: dict[str, str] = {}
        for element in (*self._open, unit):
            inherited.update(element.attributes)
        source_lang = inherited.get("source-language") or inherited.get("srcLang")
        target_lang = inherited.get("target-language") or inherited.get("trgLang")
        locked = inherited.get("translate") == "no"
        names = (e.attributes.get("original") or e.attributes.get("id", "") for e in self._open if e.tag == "file")
        file = next(names, "")
        for holder in unit.children("segment") if unit.tag == "unit" else [unit]:
            if source := holder.child("source"):
                target = holder.child("target")
                language = (target and target.attributes.get("xml:lang")) or target_lang
                space = source.attributes.get("xml:space") or inherited.get("xml:space")
                is_locked = locked or holder.attributes.get("translate") == "no"
                self._found.append(
                    Segment(unit, holder, source, target, source_lang, language, is_locked, space == "preserve", file)
                )


def fragment(content: str) -> Element:
    """The content of a source or a target, parsed. Its positions count the bytes of `wrapped(content)`."""
    try:
        (segment,) = segments([wrapped(content)], "")
        (_,) = segment.unit.content
    except ValueError:
        raise InputError("It is not well-formed XML. Close each tag, and write & as &amp; and < as &lt;.") from None
    return segment.source


def wrapped(content: str) -> str:
    return f"<xliff><trans-unit><source>{content}</source></trans-unit></xliff>"


def canonical(element: Element) -> str:
    """Its words and tags, in a form that does not depend on how a tool escaped and wrapped them."""
    parts = (
        part if isinstance(part, str) else f"<{part.tag} {sorted(part.attributes.items())}>{canonical(part)}</>"
        for part in element.content
    )
    return " ".join("".join(parts).split())


def read_pairs(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    """Source, target and line of each translated segment. The other segments are counted in `skipped`."""
    directions: dict[tuple[str | None, str | None], int] = {}
    for segment in segments(TextFile(path, options, declares=True).chunks(), str(path)):
        declared = segment.source_lang, segment.target_lang
        if declared not in directions:
            directions[declared] = _direction(declared, options.languages)
        if not directions[declared]:
            skipped["in another language"] += 1
        elif segment.locked:
            skipped["not for translation"] += 1
        elif segment.is_untranslated:
            skipped["untranslated"] += 1
        elif segment.needs_review:
            skipped["fuzzy"] += 1
        else:
            is_unconfirmed = segment.unconfirmed()
            for source, target in _aligned(segment):
                one, other = plain_text(source), plain_text(target) if target else ""
                if not other.strip():
                    skipped["untranslated"] += 1
                elif is_unconfirmed(source.attributes.get("mid")):
                    skipped["unconfirmed"] += 1
                else:
                    yield (one, other, source.line) if directions[declared] > 0 else (other, one, source.line)


def _direction(declared: tuple[str | None, str | None], wanted: tuple[str, str]) -> int:
    """1 if the file runs the wanted way, -1 if it runs the other way, 0 if it holds other languages."""
    fits = {
        direction: prod(closeness(tag, lang) for tag, lang in zip(declared, wanted[::direction], strict=True) if tag)
        for direction in (1, -1)
    }
    return max(fits, key=fits.__getitem__) if any(fits.values()) else 0


def _aligned(segment: Segment) -> list[tuple[Element, Element | None]]:
    segmented = segment.holder.child("seg-source")
    if segmented and segment.target and (targets := segment.target.segment_marks()):
        return [(mark, targets.get(key)) for key, mark in segmented.segment_marks().items()]
    return [(segment.source, segment.target)]


def plain_text(element: Element) -> str:
    """The words without formatting. A placeholder becomes the field that it stands for, such as `%s`."""
    if element.tag == "cp":
        return _code_point(element.attributes.get("hex", ""))
    text = "".join([part if isinstance(part, str) else plain_text(part) for part in element.content])
    if element.tag in ("ph", "x"):
        text = text or element.attributes.get("equiv-text") or element.attributes.get("equiv", "")
        return "" if text.startswith(("<", "{\\")) else text
    return "" if element.tag in _NATIVE_CODE else text


def _code_point(digits: str) -> str:
    try:
        return chr(int(digits, 16)).encode("utf-8").decode("utf-8")  # a lone surrogate fails here
    except (ValueError, OverflowError):
        return ""
