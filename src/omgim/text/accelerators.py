"""The keyboard accelerator of a label: `&File`, `E&xit`, `_Open`, `~Data` and `파일(&F)`."""

import regex

from omgim.text.directives import PRINTF
from omgim.text.languages import primary_language

LONGEST_LABEL = 80
# Entities, URLs, fields, tags, code and names such as R&D hold no accelerator and must not be given one.
_NOT_A_LABEL = PRINTF + r"|&#?\w+;|\w+://\S+|\?\w+=\S+|\$?\{[^{}]*\}|<[^<>]*>|`+[^`]*`+|\b[A-Z]+&[A-Z]+s?\b"
_MARKED = {
    "&": regex.compile(rf"{_NOT_A_LABEL}|&&|(?P<marker>&)(?=[^\W_])"),
    "_": regex.compile(rf"{_NOT_A_LABEL}|\w*_\w*_\w*|(?P<marker>_)(?=[^\W_])"),
    "~": regex.compile(rf"{_NOT_A_LABEL}|~~|(?P<marker>~)(?=[A-Za-zÀ-ɏЀ-ӿ])"),
}
_MARKER = regex.compile("[&_~]")
_TOUCHES_SYNTAX = regex.compile(r"(?<=[#$%@^=+§¤\[])|.\w+(?:[&~#$%@^=§¤\]]|\.[a-z])|.[^\W_]+_\w")  # &name&, #&name
_SNAKE_CASE = regex.compile(r"(?<!\w)[a-z\d]+_\w|[a-z]_[A-Z]|[A-Z]{2}_")
_UNMISTAKABLE = regex.compile(r"(?<![^\s(/-])[&~](?:\p{Lu}\p{Ll}|OK\b|\p{Lu}\b)|(?<=\b\p{Lu}\p{Ll}*)[&~]\p{Ll}")
_BRACKETING_LANGUAGES = ("ko", "ja", "zh")
_TRAILING_MARKS = regex.compile(r"(?:\.\.\.|[…:：])?\s*$")
_BRACKETED = regex.compile(r" ?[(（]([&_~])\w[)）]", regex.ASCII)


def take_accelerator(text: str, marker: str) -> tuple[str, str] | None:
    """The label's text without its accelerator, and the key. None unless the label has exactly one accelerator."""
    if marker not in text or len(text) > LONGEST_LABEL or (marker == "_" and _SNAKE_CASE.search(text)):
        return None
    positions = [match.start() for match in _MARKED[marker].finditer(text) if match["marker"]]
    if len(positions) != 1:
        return None
    before, key, after = text[: positions[0]], text[positions[0] + 1], text[positions[0] + 2 :]
    words = before[:-1].rstrip() + after[1:] if before.endswith("(") and after.startswith(")") else before + key + after
    # A marker in a sentence, or before a digit, is a placeholder: "Cannot open &file." and "Copy &1 here".
    is_field = (key.isdigit() and before) or (_is_sentence(text) and (key.islower() or after[:2].isupper()))
    if (is_field and not before[-1:].strip()) or _TOUCHES_SYNTAX.match(text, positions[0]):
        return None
    return words.replace("&&", "&") if marker == "&" else words, key


def sure_marker(text: str) -> str | None:
    """The accelerator's marker, if it cannot be a placeholder: `&File` and `E&xit` have one, `Hello &name` has not."""
    found = len(text) <= LONGEST_LABEL and ("&" in text or "~" in text) and _UNMISTAKABLE.search(text)
    return found[0][0] if found and not _is_sentence(text) and take_accelerator(text, found[0][0]) else None


def _is_sentence(text: str) -> bool:
    return text.endswith((".", "!", "?")) and not text.endswith("..")


def without_accelerators(source: str, target: str) -> tuple[str, str]:
    """The pair without accelerators, for training. A model never sees one, since omgim adds them back by rule."""
    if not _MARKER.search(source + target):
        return source, target
    if _BRACKETED.search(source) and not _BRACKETED.search(target):
        return without_accelerators(target, source)[::-1]
    if bracketed := _BRACKETED.search(target):
        source = regex.sub(rf"{bracketed[1]}(?=[^\W_])", "", _BRACKETED.sub("", source), count=1)
        return source, target.replace(bracketed[0], "", 1).strip()
    for marker in _MARKED:
        if (ours := take_accelerator(source, marker)) and marker not in target:
            return ours[0], target
        # The same word on both sides is a name, such as _exit.
        same = ours and all(word in target for word in source.split() if marker in word) and source.islower()
        if ours and not same and (theirs := take_accelerator(target, marker)):
            return ours[0], theirs[0]
    return source, target


def with_accelerator(label: str, marker: str, key: str, target_lang: str) -> str:
    label = regex.sub(rf"{_NOT_A_LABEL}|(?P<stray>{marker})", lambda m: marker * 2 if m["stray"] else m[0], label)
    if primary_language(target_lang) not in _BRACKETING_LANGUAGES:
        for match in regex.finditer(rf"{_NOT_A_LABEL}|(?P<key>(?<!{marker})(?i:{regex.escape(key)}))", label):
            if match["key"]:
                return label[: match.start()] + marker + label[match.start() :]
    return _TRAILING_MARKS.sub(lambda end: f"({marker}{key.upper()[0]}){end[0]}", label, count=1)
