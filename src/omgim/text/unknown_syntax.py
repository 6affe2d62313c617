"""The fallback for placeholders of no known dialect: a token with signs that prose does not use is protected."""

from collections.abc import Iterator, Sequence

import regex

from omgim.text.span import Span

_OPENING = "(\"'“‘«„‚‹¿¡"
_CLOSING = ")\"'”’»“‘›.,;:!?…"
_PROSE_SIGNS = regex.escape(f"{_OPENING}{_CLOSING}-‐‑/·•°′″´±×÷−≈≠≤≥‰€£¥₩¢₹₽،؛؟।")
_SIGIL = rf"(?![{_PROSE_SIGNS}])[\p{{P}}\p{{S}}]"
# A particle or a word of an unspaced script may touch a token, and so may a dash, an arrow or a plural's bar.
_APART = r"\s|–—←-⇿\u0e00-\u0eff\u1100-\u11ff\u2e80-\u3007\u300c-\u300f\u301c-\ud7ff\uff00-\uffef"
_NAME, _FIELD = "ª", "º"  # letters that replace known spans, so that their signs are not found again

_HINT = regex.compile(
    rf"[^\w\s{_PROSE_SIGNS}]|_|\(\(|::|{_FIELD}[./][a-z{_NAME}]|(?<![^\s(\"'])(?:[:;!?]|[-/.,·•°±×÷€£¥₩¢]++\w++[-/.,·•°±×÷€£¥₩¢])"
)
_TOKEN = regex.compile(rf"[^{_APART}]++")
_UNUSUAL = regex.compile(
    # First what prose does with sigils: 50%, Ctrl+S, 18+, File>Open, and the star of a footnote.
    r"(?:(?<=\d)%|(?<=\w)\+(?!\+)|(?<=\w)[-=]?>(?=\p{Lu})|(?<=\w)\*$)(*SKIP)(*FAIL)"
    rf"|{_SIGIL}|^[:;!?]++\(*+[^\W\d]|^:\d|::\w|{_FIELD}(?:(?:\.|/[\w-]++[./])[a-z]|/{_NAME})"
)
_QUANTITY = regex.compile(r"(?:[<>]=?|[=~+-])?\d(?:[^\p{L}\[\]]*[\d%+°])?")
_WORTH_KEEPING = regex.compile(rf"[\p{{L}}\d]|^(?:{_SIGIL}){{2}}")
_BRACKETED = regex.compile(rf"\[(?![^\W\d_{_NAME}{_FIELD}]++\])[^\[\]]++\]")
_REFERENCE = regex.compile(rf"\[[a-z_]++ {_NAME}++\]")  # [method get_node]
# A sign that is only mentioned, as in '|'.
_QUOTED_SIGN = regex.compile(rf"(?<!\S)[\"'“‘](?:{_SIGIL})[\"'”’]|'[{{}}]'|\(\|\)")
_JOINER = regex.compile(r"(?<=\0)\\|\\(?= ?\0|[\s가-힣])")  # reStructuredText's, beside its markup

_DELIMITER = r"(?:(?![\"'`*_“”‘’«»„‹›…–—])[\p{P}\p{S}])"
_ENCLOSED = regex.compile(
    rf"(?<![^\s\"'“‘])(?:\((?!\())?+(?P<opener>{_DELIMITER}{{1,4}}+)(?P<padding> ?+)"
    r"(?P<inside>[^\W\d]\w{1,40}+(?:[.:|/-]\w{1,40}+){0,4}+(?: [^\W\d]{2,20}+){0,2}+)"
    rf"(?P=padding)(?=(?P<closer>{_DELIMITER}{{1,4}}+))"
)
_MIRROR = str.maketrans("([{<⟨⟪⦃【〈《〔", ")]}>⟩⟫⦄】〉》〕")
_NOT_DELIMITERS = {"(", "[", "<", "{", "~~", "[^", ".", "...", ",", "¿", "¡"}


def find_unknown(text: str, known: Sequence[Span]) -> list[Span]:
    """Tokens such as `##name##`, `<%= name %>` and `^1`. They may overlap each other and the known spans."""
    if not _HINT.search(text):
        return []
    bare, filled = _without_known(text, known)
    found = [*_enclosed(bare), *(_tokens(filled) if _HINT.search(filled) else ())]
    found += (match.span() for match in _QUOTED_SIGN.finditer(filled))
    return [
        Span(start, end, text[start:end], "word" if _is_name(filled[start:end]) else "code", "unknown")
        for start, end in found
    ]


def _is_name(token: str) -> bool:
    """Whether the token is a name, such as C++ or R&D, rather than code."""
    return token[0].isalpha() and _FIELD not in token


def _without_known(text: str, known: Sequence[Span]) -> tuple[str, str]:
    """Two copies of the text, with all positions kept.

    In both, known markup is replaced by spaces. In the second, the other known spans are replaced by plain letters.
    """
    bare, filled, position = [], [], 0
    for span in known:
        gap, written = text[position : span.start], text[span.start : span.end]
        is_markup = _parts_tokens(text, span)
        filler = "0" if span.kind == "number" else _FIELD if span.style in ("field", "tag") else _NAME
        bare += [gap, "\0" * len(written) if is_markup else written]
        filled += [gap, ("\0" if is_markup else filler) * len(written)]
        position = span.end
    first, second = (_JOINER.sub(" ", "".join([*parts, text[position:]])) for parts in (bare, filled))
    return first.replace("\0", " "), second.replace("\0", " ")


def _parts_tokens(text: str, span: Span) -> bool:
    if span.partner:
        opener, closer = (span, span.partner) if span.kind == "open" else (span.partner, span)
        is_word = closer.start - opener.end < 40 and " " not in text[opener.end : closer.start]
        # Emphasis that a sigil opens is part of a placeholder: @__name__@.
        return not (is_word and opener.text[0] in "*_~" and text[opener.start - 1 : opener.start] in tuple("#$%@^=+&"))
    is_escape = span.text[0] in "&\\⟦⟧"
    return is_escape or span.style in ("rst", "markdown", "star", "ornament", "url", "interval")


def _enclosed(text: str) -> Iterator[tuple[int, int]]:
    """A name between signs that mirror each other."""
    for match in _ENCLOSED.finditer(text):
        opener, padding, inside = match["opener"], match["padding"], match["inside"]
        if (opener in _NOT_DELIMITERS and not (padding and opener == "[^")) or not set(opener).isdisjoint(")]}>"):
            continue
        if opener == ":" and "|" in inside:  # the end of one plural form, and the start of the next
            continue
        # Around a phrase, these are a dash, an operator or a plural's bars.
        is_operator = not opener.strip("-|=&/+:!?.·•") or (len(opener) == 1 and padding)
        in_parentheses = padding and match[0][0] == "(" and match["closer"][len(opener) :].startswith(")")
        if (padding or " " in inside) and is_operator and not in_parentheses:
            continue
        for length in (len(opener), 2):  # <%= is closed by %>
            end = match.end() + len(closer := opener[:length][::-1].translate(_MIRROR))
            if match["closer"].startswith(closer) and not (text[end : end + 1].isalnum() and text[end].isascii()):
                yield (match.start(), end + 1) if in_parentheses else (match.start("opener"), end)
                break


def _tokens(text: str) -> Iterator[tuple[int, int]]:
    yield from (match.span() for match in _REFERENCE.finditer(text))
    for match in _TOKEN.finditer(text):
        if match[0].isalnum():
            continue
        start, end = _without_punctuation(match[0])
        token = match[0][start:end]
        if _UNUSUAL.search(token) and _WORTH_KEEPING.search(token) and not _QUANTITY.fullmatch(token):
            if match[0][start - 1 : start] + match[0][end : end + 1] == "()" and not token[0].isalnum():
                start, end = start - 1, end + 1  # or (#name#) might lose them
            yield match.start() + start, match.start() + end


def _without_punctuation(token: str) -> tuple[int, int]:
    """Where the token lies within the quotes, brackets and stops of its sentence."""
    start = len(token) - len(token.lstrip(_OPENING))
    if not (_BRACKETED.match(token, start) or token.startswith(("[[", "[]"), start)):
        start = len(token) - len(token.lstrip(_OPENING + "["))
    core = token[start:].rstrip(_CLOSING + "]").removesuffix("'s").removesuffix("’s")
    end = start + len(core)
    unclosed = {")": core.count("(") - core.count(")"), "]": core.count("[") - core.count("]")}
    for index in range(end, len(token)):
        if unclosed.get(token[index], 0) > 0:
            unclosed[token[index]] -= 1
            end = index + 1
    return start, end
