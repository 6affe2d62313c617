"""Telling a program's settings from its messages, where a JSON or YAML file writes both as strings."""

import re

from omgim.formats.messages.keyed import Node

_LABELS = re.compile(r"(?i)label|title|text|name|description|caption|heading|tooltip|message|question|summary")
_IDENTIFIERS = re.compile(r"(?i)id|icon(?:_?name)?|slug|href|src|class_?name")
# These keys can also hold words, so they count as settings only in a record that is in a list.
_SETTINGS = re.compile(r"(?i)key|name|value|type|kind|variant|colou?r|code|action|target|image|url|path|route|link|to")
_NAME = re.compile(r"[\w#/.:-]+", re.ASCII)
# A capitalised word, which is probably a label.
_WORD = re.compile(r"[A-Z][a-z]*(?:[-/][A-Za-z][a-z]*)*[.:]*|[A-Z]+[.:]*")


def mark_identifiers(node: Node, in_list: bool = False) -> None:
    """Marks an id or an icon's name beside a label as a setting, as in `{"id": "newest", "label": "Newest first"}`."""
    if node.anchor or node.kind not in ("group", "list"):
        return
    texts = []
    for child in node.children.values():
        if child.kind == "message":
            texts.append(child)
        else:
            mark_identifiers(child, node.kind == "list")
    if any(_LABELS.fullmatch(child.name) and not _is_identifier(child, in_list) for child in texts):
        for child in texts:
            if _is_identifier(child, in_list):
                child.kind, child.is_identifier = "setting", True


def _is_identifier(node: Node, in_list: bool) -> bool:
    if not _NAME.fullmatch(node.text) or node.text.lower() == node.name.lower():
        return False
    if _IDENTIFIERS.fullmatch(node.name):
        return in_list or not _WORD.fullmatch(node.text)
    return in_list and _SETTINGS.fullmatch(node.name) is not None and not _WORD.fullmatch(node.text)
