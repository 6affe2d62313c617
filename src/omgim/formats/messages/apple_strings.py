"""Apple's `.strings` files: `"key" = "value";`, with C's comments."""

import regex

from omgim.formats.messages.keyed import KeyedFile, Node, flat_file

_STRING = r'"(?:[^"\\]++|\\.)*+"|[\w$/:.-]++'
_COMMENT = r"/\*.*?\*/|//[^\r\n]*+"
_GAP = rf"(?>\s++|{_COMMENT})*+"
# A comment on the line above an entry is for its translator, and moves with the entry.
_BEFORE_ENTRY = regex.compile(rf"(?>\s++|(?P<comment>{_COMMENT}))*+", regex.DOTALL)
_ENTRY = regex.compile(rf"(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;", regex.DOTALL)
_ESCAPE = regex.compile(r"\\(?:[Uu]([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))", regex.DOTALL)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_ESCAPED = str.maketrans({"\\": "\\\\", '"': '\\"'} | {sign: f"\\{letter}" for letter, sign in _LETTERS.items()})


def parse(text: str, name: str) -> KeyedFile:
    file, position = flat_file(text, name), 0
    file.has_literal_lines = True
    while (before := _BEFORE_ENTRY.match(text, position)) and (start := before.end()) < len(text):
        if not (entry := _ENTRY.match(text, start)):
            raise file.error(start, 'not a whole entry like "key" = "value";. Look for a missing quote or semicolon.')
        if before["comment"] and text.count("\n", before.end("comment"), start) == 1:
            starts_line = not position or "\n" in text[position : before.start("comment")]
            start = before.start("comment") if starts_line else start
        node = Node(_unquote(entry["key"]), "setting", start, entry.end(), entry.span("key"))
        if entry["value"]:
            node.kind, node.value, node.text = "message", entry.span("value"), _unquote(entry["value"])
        file.add(file.root, node)
        position = entry.end()
    return file


def quote(message: str, like: str) -> str:
    return f'"{message.translate(_ESCAPED)}"'


def _unquote(string: str) -> str:
    def unescape(escape: regex.Match[str]) -> str:
        return _LETTERS.get(escape[3], escape[3]) or chr(int(escape[1], 16) if escape[1] else int(escape[2], 8))

    text = _ESCAPE.sub(unescape, string[1:-1] if string[0] == '"' else string)
    # Joins surrogate pairs, as in an emoji.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
