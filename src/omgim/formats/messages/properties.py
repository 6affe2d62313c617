"""Java's properties files. javaproperties splits them into entries and reads the escapes."""

import javaproperties
import regex

from omgim.formats.messages.icu import is_icu
from omgim.formats.messages.keyed import KeyedFile, Node, flat_file

_KEY = regex.compile(
    r"[ \t\f]*+((?:[^\s=:\\]|\\(?:\r?\n[ \t\f]*|.))*+)[ \t\f]*+[=:]?[ \t\f]*+", regex.DOTALL | regex.ASCII
)
_ARGUMENT = regex.compile(r"\{\d+[,}]")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f"}


def parse(text: str, name: str) -> KeyedFile:
    file, position = flat_file(text, name), 0
    try:
        for line in javaproperties.parse(text):
            if isinstance(line, javaproperties.KeyValue) and (key := _KEY.match(text, position)):
                end = position + len(line.source.rstrip("\r\n"))
                message = line.value.replace("''", "'") if _doubles_apostrophes(line.value) else line.value
                value = min(key.end(), end), end
                file.add(file.root, Node(line.key, "message", key.start(1), end, key.span(1), value, message))
            position += len(line.source)
    except javaproperties.InvalidUEscapeError as error:
        raise file.error(position, f"{error.escape} is not a Unicode escape. Write a backslash as \\\\.") from None
    return file


def quote(message: str, like: str) -> str:
    if _doubles_apostrophes(like):
        message = message.replace("'", "''")
    return regex.sub(r"^[ =:]|[\\\n\r\t\f]", lambda sign: _ESCAPES.get(sign[0], f"\\{sign[0]}"), message)


def _doubles_apostrophes(value: str) -> bool:
    """MessageFormat, which fills in `{0}`, treats a single apostrophe as a quote. ICU messages are escaped already."""
    return bool(_ARGUMENT.search(value)) and "'" not in value.replace("''", "") and not is_icu(value)
