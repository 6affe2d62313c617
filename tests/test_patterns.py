"""`re` mismatches possessive quantifiers and atomic groups in Python 3.11.0 to 3.11.4, so `regex` compiles them."""

import ast
import re
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src/omgim"
ESCAPE_OR_CLASS = re.compile(r"\\[pP]\{+\w+\}+|\\.|\[\^?\]?(?:[^\]\\]|\\.)*\]")
POSSESSIVE = re.compile(r"[*+?]\+|\d\}\+|,\}\+|\(\?>")
SHARED_PATTERNS = {"PRINTF", "CODE", "pattern_for"}


def is_possessive(node):
    if isinstance(node, ast.ImportFrom):
        return node.module.startswith("omgim.text") and any(name.name in SHARED_PATTERNS for name in node.names)
    return isinstance(node, ast.Constant) and POSSESSIVE.search(ESCAPE_OR_CLASS.sub("x", str(node.value)))


def test_no_module_with_a_possessive_pattern_uses_re():
    offenders, possessive = [], 0
    for path in SOURCE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if re.search("^import re(?:gex)?$", text, re.MULTILINE) and any(map(is_possessive, ast.walk(ast.parse(text)))):
            possessive += 1
            offenders += [str(path.relative_to(SOURCE))] if "\nimport re\n" in text else []
    assert possessive > 10
    assert offenders == []
