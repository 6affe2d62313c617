"""Apple's string catalogs, which hold all their languages in one JSON file."""

import json
from collections.abc import Iterator
from typing import Any

from omgim.errors import InputError
from omgim.formats.messages.json_messages import parse_json, quote
from omgim.formats.messages.keyed import Key, KeyedFile, Node
from omgim.text.language_tags import closeness, parse_tag

__all__ = ["APPROVED_MARK", "DRAFT_MARK", "describe", "parse", "quote", "template"]

DRAFT_MARK = '"needs_review"'
APPROVED_MARK = '"translated"'


def parse(text: str, name: str) -> KeyedFile:
    """The messages of every language. One language's are selected by the keys of its `template`."""
    file = parse_json(text, name)
    strings = file.root.children.get("strings")
    if not strings or strings.kind != "group" or "sourceLanguage" not in file.root.children:
        raise InputError(
            f'{name}: lacks "sourceLanguage" or "strings", so it is not a string catalog. Save it in Xcode.'
        )
    _keep_only_values(file.root)
    file.has_escapes = True
    return file


def describe(catalog: KeyedFile, key: Key) -> tuple[str, Node]:
    """The name of a message, and the entry that holds its comment."""
    return key[1], catalog.root.children["strings"].children[key[1]]


def _keep_only_values(node: Node) -> None:
    for child in node.children.values():
        if (node.name, child.name, child.kind) == ("stringSet", "values", "list"):
            _share_state(child, node.children.get("state"))
        elif child.kind != "message":
            _keep_only_values(child)
        elif (node.name, child.name) != ("stringUnit", "value"):
            child.kind = "note"
        elif state := node.children.get("state"):
            child.mark, child.is_draft = state.value, state.text != "translated"


def _share_state(phrases: Node, state: Node | None) -> None:
    """A set of phrases has one state. While it is under review, only the record says which phrases are approved."""
    for phrase in phrases.children.values():
        if state and state.text == "translated":
            phrase.mark, phrase.shares_mark = state.value, True
        else:
            phrase.is_draft = True


def template(catalog: KeyedFile, source_lang: str, target_lang: str) -> str:
    """The catalog with the source's texts in the target language's place, and with no other texts."""
    try:
        content = json.loads(catalog.text)
        original, entries = content["sourceLanguage"], content["strings"]
        present = sorted({tag for entry in entries.values() for tag in entry.get("localizations", ())})
        source, target = _spelling(source_lang, [original, *present]), _spelling(target_lang, present)
        if source not in (original, *present):
            raise InputError(
                f"{catalog.name}: its source language is {original}, not {source_lang}. Check --source_lang and the "
                f"model."
            )
        strings = dict(_entries(entries, source, target, keys_are_texts=source == original))
    except (AttributeError, KeyError, TypeError, json.JSONDecodeError):
        raise InputError(f"{catalog.name}: its strings are not laid out as Xcode does it. Save it in Xcode.") from None
    content = {"sourceLanguage": original, "strings": strings}
    return json.dumps(content, ensure_ascii=False, indent=2, separators=(",", " : "))


def _spelling(language: str, present: list[str]) -> str:
    """The catalog's tag for a language, or else Xcode's. pt-BR and de-AT get their own tags, beside pt and de."""
    tag = parse_tag(language)
    least = 2 if tag.region or tag.variant else 1
    if tags := [own for own in present if closeness(own, language) >= least]:
        return max(tags, key=lambda own: closeness(own, language))
    return next((own for own in ("zh-Hans", "zh-Hant") if closeness(own, language) > 1), str(tag))


def _entries(entries: Any, source: str, target: str, keys_are_texts: bool) -> Iterator[tuple[str, Any]]:
    for key, entry in entries.items():
        texts = entry.get("localizations", {})
        wanted = texts.get(source)
        if not wanted and keys_are_texts and key.strip():
            wanted = {"stringUnit": {"value": key}}
        is_used = entry.get("shouldTranslate", True) and (entry.get("extractionState") != "stale" or target in texts)
        if wanted and is_used and (wanted := _shaped_like(wanted, texts.get(target))):
            # The other keys are kept, empty, so that a new one is inserted in Xcode's sorted order.
            localizations = dict(sorted((dict.fromkeys(texts, "") | {target: _as_draft(wanted)}).items()))
            yield key, dict(sorted((dict.fromkeys(entry, "") | {"localizations": localizations}).items()))


def _shaped_like(source: Any, target: Any) -> Any:
    """The source in the target's shape, since only one of them may vary by plural or device. None if none fits."""
    phrases = [side["stringSet"] for side in (source, target) if side and "stringSet" in side]
    if len({len(own["values"]) for own in phrases}) > 1 and phrases[1].get("state") == "translated":
        return None  # each language has its own number of phrases, so an approved set is left alone
    if not target or source.keys() == target.keys():
        return source
    return source.get("variations", {}).get("plural", {}).get("other") if target.keys() == {"stringUnit"} else None


def _as_draft(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    texts = {key: inner for key, inner in part.items() if key in ("stringUnit", "stringSet")}
    drafts = {key: dict(sorted((inner | {"state": json.loads(DRAFT_MARK)}).items())) for key, inner in texts.items()}
    return {key: drafts.get(key) or _as_draft(inner) for key, inner in part.items()}
