"""Qt Linguist's `.ts` files, by themselves or beside a template. A draft is `unfinished`, and lrelease ships it."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from html import escape
from pathlib import Path, PurePath
from typing import NamedTuple

from omgim.formats.catalogs.notes import review_note, with_remarks
from omgim.formats.document import Document
from omgim.formats.edits import Edit, apply_edits, edited_part, line_end
from omgim.formats.encoding import TextFile
from omgim.formats.messages.plurals import PluralForms
from omgim.formats.options import ReadOptions
from omgim.formats.unit import Id, NoMessagesError, Resource, Syntax, Unit
from omgim.formats.xml_tree import NOT_XML, Element, parse_xml, with_attributes
from omgim.text.language_tags import serves
from omgim.text.languages import primary_language
from omgim.text.locale_names import locale_in_path
from omgim.text.wording import digest

# The languages for which lupdate's number of plural forms differs from CLDR's.
_LANGUAGES = {1: "fa hu om tr tt za", 2: "br he km kw lo to wo", 3: "dv ga gv mi mk sa", 4: "mt", 5: "cy"}
_FORMS = {language: count for count, languages in _LANGUAGES.items() for language in languages.split()}
_OWN = "omgim: "
# Linguist keeps comments when a person edits the text, so this stamp names the source and draft that they are about.
_STAMP = re.compile(rf"^{_OWN}draft v1 (?P<source>\w+) (?P<draft>\w+)", re.MULTILINE)
_PREVIOUS = re.compile(rf"^{_OWN}was: (.*)", re.MULTILINE)
_INDENT = re.compile(r"\r?\n[ \t]*\Z")


class Message(NamedTuple):
    element: Element
    context: str
    source: str
    forms: tuple[str, ...]  # empty if every form is empty
    type: str  # empty for a finished message

    @property
    def is_live(self) -> bool:
        return self.type not in ("vanished", "obsolete")

    @property
    def is_plural(self) -> bool:
        return self.element.attributes.get("numerus") == "yes"

    def field(self, tag: str) -> str:
        return _text(self.element.child(tag))


class Catalog:
    def __init__(self, text: str, name: str) -> None:
        self.text, self.root = text, parse_xml(text, name, "TS", "Qt's files start with <TS>.")
        self.language = self.root.attributes.get("language") or locale_in_path(PurePath(name))
        self.contexts = {_text(context.child("name")): context for context in self.root.children("context")}
        self.messages: dict[Id, Message] = {}
        for parent in (self.root, *self.root.children("context")):
            context = _text(parent.child("name"))
            for element in parent.children("message"):
                own = element.child("translation")
                forms, type = tuple(map(_text, _holders(own))), own.attributes.get("type", "") if own else "unfinished"
                message = Message(element, context, _text(element.child("source")), forms if any(forms) else (), type)
                key = element.attributes.get("id")
                id = (key,) if key else (context, message.source, message.field("comment"))
                # Of duplicates the first is kept, as in lrelease, but a live message beats an obsolete one.
                if message.source and (id not in self.messages or self.messages[id].is_live < message.is_live):
                    self.messages[id] = message

    def indent(self, element: Element) -> str:
        """The element's indentation, with the line break before it."""
        found = _INDENT.search(self.text, max(element.start - 200, 0), element.start)
        return found[0] if found else ""

    def removal(self, element: Element) -> Edit:
        return Edit(element.start - len(self.indent(element)), element.end, "")

    def filled(self, element: Element, content: str, **attributes: str | None) -> Edit:
        opening = with_attributes(self.text[element.start : element.inside], attributes)
        return Edit(element.start, element.end, f"{opening}{content}</{element.tag}>")


def _holders(translation: Element | None) -> list[Element]:
    """The element that holds each form's text. If there are length variants, the first is the full text."""
    forms = (list(translation.children("numerusform")) or [translation]) if translation else []
    return [form.child("lengthvariant") or form for form in forms]


def _text(element: Element | None) -> str:
    return "".join([part if isinstance(part, str) else _byte(part) for part in element.content]) if element else ""


def _byte(element: Element) -> str:
    """Reads a `<byte>` element, which is how Qt writes a character that XML forbids."""
    code = re.fullmatch(r"x([0-9a-fA-F]{1,3})|([0-9]{1,4})", element.attributes.get("value", ""))
    return chr(int(code[1], 16) if code[1] else int(code[2])) if code else ""


def _escaped(text: str) -> str:
    """Escapes as lupdate does, so that its next run changes nothing."""
    text = escape(text).replace("&#x27;", "&apos;").replace("\r", "&#xd;")
    return NOT_XML.sub(lambda sign: f'<byte value="x{ord(sign[0]):x}"/>', text)


def read_pairs(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    catalog = Catalog("".join(TextFile(path, options, declares=True).chunks()), str(path))
    declared = catalog.root.attributes.get("sourcelanguage") or "", catalog.language or ""
    # An English file whose sources are English too only spells out plurals, so it has no pairs.
    fits = [step for step in (1, -1) if _fits(declared, options.languages[::step])]
    fits = fits if declared[0] or primary_language(declared[1] or "und") != "en" else []
    for message in catalog.messages.values():
        if not fits or not message.is_live:
            skipped["obsolete" if fits else "in another language"] += 1
        elif not message.forms or message.type:
            skipped["fuzzy" if message.forms else "untranslated"] += 1
        elif general := message.forms[-1]:
            source, target = (message.source, general)[:: fits[0]]
            yield source, target, message.element.line


def _fits(declared: Sequence[str], languages: Sequence[str]) -> bool:
    return all(not tag or serves(tag, language) for tag, language in zip(declared, languages, strict=True))


class Bitext:
    def __init__(
        self, source: Document, target: Document | None, languages: tuple[str, str], known: Container[str] = ()
    ) -> None:
        self._language, name = languages[1], (target or source).name
        self._count = _FORMS.get(primary_language(languages[1])) or PluralForms.of_language(languages[1]).count
        self._template = self._own = template = Catalog(source.text, source.name)
        if target and target != source:
            self._own = Catalog(target.text, target.name)
        elif not target and template.language and serves(template.language, languages[0]):
            self._own = Catalog(self._emptied(template), name)
        declared = self._own.root.attributes.get("sourcelanguage", ""), self._own.language or ""
        if not _fits(declared, languages) or (target and self._own is template and not template.language):
            raise NoMessagesError(
                f"{name}: its <TS> is for {declared[0] or languages[0]} to {declared[1] or 'no language'}, not "
                f"{' to '.join(languages)}. Use a model for that pair, or correct its `language`."
            )
        self._wanted = {id: message for id, message in template.messages.items() if message.is_live}
        present = {id: own for id, own in self._own.messages.items() if own.is_live or id in self._wanted}
        units = [self._source_unit(id, message) for id, message in self._wanted.items()]
        self.source = Resource(units, has_source_ids=all(len(id) > 1 for id in self._wanted))
        self.target = Resource([self._target_unit(id, own) for id, own in present.items()])

    def _emptied(self, template: Catalog) -> str:
        edits = [self._with_language(template)]
        for message in template.messages.values():
            if not message.is_live:
                edits.append(template.removal(message.element))
            elif translation := message.element.child("translation"):
                edits.append(self._translation(template, translation, message, (), "unfinished"))
        return apply_edits(template.text, edits)

    def _with_language(self, catalog: Catalog) -> Edit:
        """Sets the file's language, from which lrelease picks the plural rules."""
        start, end = catalog.root.start, catalog.root.inside
        tag = with_attributes(catalog.text[start:end], {"language": self._language.replace("-", "_")})
        return Edit(start, end, tag + ("</TS>" if end == catalog.root.end else ""))

    def _as_unit(self, id: Id, message: Message, source: str, forms: Sequence[str]) -> Unit:
        count = self._count if message.is_plural else 1
        return Unit(id, (source,) * count, (*forms, *[""] * count)[:count] if any(forms) else ())

    def _source_unit(self, id: Id, message: Message) -> Unit:
        own = self._own.messages.get(id)
        revived = own and own.forms and not own.is_live and self._as_unit(id, own, own.source, own.forms)
        notes = (message.field("comment"), message.field("extracomment"), *(_comment(own, False) if own else ()))
        return self._as_unit(id, message, message.source, ())._replace(
            previous=revived._replace(state="draft") if revived else None,
            notes=tuple(filter(None, notes)),
            name="|".join(filter(None, id)),
            line=message.element.line,
            syntax=Syntax("message", plural_forms=(message.source,) if message.is_plural else ()),
        )

    def _target_unit(self, id: Id, own: Message) -> Unit:
        unit = self._as_unit(id, own, own.source, own.forms if own.is_live else ())._replace(
            name="|".join(filter(None, id)),
            target_line=own.element.line,
            span=(own.element.start, own.element.end),
            is_marked=True,
        )
        if not unit.targets or not own.type:
            return unit
        comment, old = "\n".join(_comment(own, True)), own.field("oldsource") or own.source
        stamp = _STAMP.search(comment)
        if old != own.source and not (stamp and stamp["source"] == digest(own.source)):
            earlier = self._as_unit(id, own, old, own.forms)
            is_draft = stamp and stamp["draft"] == digest(" ".join(own.forms))
            return unit._replace(
                state="stale", previous=earlier._replace(state="draft", origin="model") if is_draft else earlier
            )
        forms = [form.replace("\\n ", "\n") for form in _PREVIOUS.findall(comment)]
        unit = unit._replace(
            state="draft", previous=self._as_unit(id, own, old, forms) if forms and old != own.source else None
        )
        return with_remarks(unit, comment.partition("\n")[0])

    def splice(self, units: Sequence[Unit], changed: Container[Id]) -> str:
        """A template's new messages are added in its order."""
        written, own = {unit.id: unit for unit in units if unit.id in changed}, self._own
        edits: list[Edit] = []
        lasts: dict[str, Element] = {}
        new_contexts: dict[str, str] = {}
        for id, wanted in self._wanted.items():
            unit, message = written.get(id), own.messages.get(id)
            if message:
                lasts[message.context] = message.element
                if unit:
                    edits += self._edits(own, message, wanted, unit)
            elif unit:
                context = own.contexts.get(wanted.context)
                entry, after = self._new_message(wanted, unit), lasts.get(wanted.context)
                if after := after or (context and context.child("name")):
                    edits.append(Edit(after.end, after.end, entry))
                else:
                    new_contexts[wanted.context] = new_contexts.get(wanted.context, "") + entry
        added = "".join(
            f"<context>\n    <name>{_escaped(name)}</name>{entries}\n</context>\n"
            for name, entries in new_contexts.items()
        )
        if own.root.close == own.root.end:
            language = own.root.attributes.get("language") or self._language.replace("-", "_")
            edits.append(own.filled(own.root, f"\n{added}", language=language))
        else:
            edits.append(Edit(own.root.close, own.root.close, added))
            if not own.root.attributes.get("language"):
                edits.append(self._with_language(own))
        newline = line_end(own.text)
        return apply_edits(own.text, (edit._replace(text=re.sub(r"\r?\n", newline, edit.text)) for edit in edits))

    def _new_message(self, wanted: Message, unit: Unit) -> str:
        template, element = self._template, wanted.element
        edits = list(self._edits(template, wanted._replace(forms=()), wanted, unit))
        for location in element.children("location"):  # a relative line number would shift those of later messages
            if location.attributes.get("line", "")[:1] in ("+", "-"):
                edits.append(template.removal(location))
        return template.indent(element) + edited_part(template.text, element.start, element.end, edits)

    def _edits(self, catalog: Catalog, own: Message, wanted: Message, unit: Unit) -> Iterator[Edit]:
        element, is_finished = own.element, unit.state == "approved" and bool(unit.targets)
        source, translation = element.child("source"), element.child("translation")
        assert source
        indent, earlier = catalog.indent(source), None if is_finished or not own.forms else unit.previous
        earlier = earlier if earlier and earlier.sources[0] != wanted.source else None
        if own.is_plural != wanted.is_plural:
            tag, numerus = catalog.text[element.start : element.inside], "yes" if wanted.is_plural else None
            yield Edit(element.start, element.inside, with_attributes(tag, {"numerus": numerus}))
        if own.source != wanted.source:
            yield catalog.filled(source, _escaped(wanted.source))
        yield from map(catalog.removal, (*element.children("oldsource"), *element.children("translatorcomment")))
        yield from map(catalog.removal, element.children("oldcomment") if is_finished else ())
        if earlier:
            yield Edit(source.end, source.end, f"{indent}<oldsource>{_escaped(earlier.sources[0])}</oldsource>")
        lines = _comment(own, False)
        if unit.state == "draft":
            previous = ("was: " + form.replace("\n", "\\n ") for form in (earlier.targets if earlier else ()))
            stamp = [f"draft v1 {digest(wanted.source)} {digest(' '.join(unit.targets))}"] if unit.origin else []
            lines += [review_note(unit), *(_OWN + line for line in (*previous, *stamp))]
        comment = "<translatorcomment>{}</translatorcomment>".format(_escaped("\n".join(lines))) if lines else ""
        type = None if is_finished else "unfinished"
        if not translation:
            last = list(element.children())[-1]
            state = f' type="{type}"' if type else ""
            forms = self._forms(wanted, unit.targets, indent)
            before = indent + comment if comment else ""
            yield Edit(last.end, last.end, f"{before}{indent}<translation{state}>{forms}</translation>")
            return
        yield Edit(translation.start, translation.start, comment + indent if comment else "")
        holders = _holders(translation)
        if own.forms and own.is_plural == wanted.is_plural and len(holders) >= len(unit.targets) > 0:
            # Only the texts are replaced, so that anything else stays, such as shorter variants.
            pairs = ((one, text) for one, text in zip(holders, unit.targets, strict=False) if text != _text(one))
            inner = [catalog.filled(holder, _escaped(text)) for holder, text in pairs]
            if holders != [translation] or not inner:
                content = edited_part(catalog.text, translation.inside, translation.close, inner)
                yield catalog.filled(translation, content, type=type)
                return
        yield self._translation(catalog, translation, wanted, unit.targets, type)

    def _translation(
        self, catalog: Catalog, element: Element, message: Message, forms: Sequence[str], type: str | None
    ) -> Edit:
        return catalog.filled(element, self._forms(message, forms, catalog.indent(element)), type=type, variants=None)

    def _forms(self, message: Message, forms: Sequence[str], indent: str) -> str:
        if not message.is_plural:
            return _escaped("".join(forms))
        inner = f"{indent}    " if indent else ""
        return "".join(f"{inner}<numerusform>{_escaped(f)}</numerusform>" for f in forms or [""] * self._count) + indent


def _comment(message: Message, is_own: bool) -> list[str]:
    """The lines of the translator's comment that omgim wrote if `is_own`, or else the other lines."""
    comment = message.field("translatorcomment")
    return [line for line in comment.split("\n") if line.startswith(_OWN) == is_own] if comment else []
