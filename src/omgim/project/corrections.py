"""Whether a person's correction would break the program that shows it. Its wording is their own affair."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import regex

from omgim.errors import InputError
from omgim.formats.messages import icu
from omgim.text.dialects import pattern_for
from omgim.text.format_strings import DIRECTIVE, arguments_of, positional
from omgim.text.spans import find_spans
from omgim.text.user_patterns import find_matches

_FIELD = regex.compile(rf"%%|({pattern_for('link')}|{pattern_for('field')})", regex.ASCII | regex.DOTALL)
_TAG = regex.compile(r"<(/?)([\w:.-]+)(?:\s[^<>]*?)?(/?)>|\[(/?)(\w+)(?:[ =][^\[\]]*)?\]", regex.ASCII)
_SIGIL = regex.compile(r"[\[{%$]")
_BRACKETED_WORDS = regex.compile(r"\[[A-Za-z][a-z -]*\]")
_DATE_FORMAT = regex.compile(r"%-?[YyBbHIMjA]\b")  # strftime's fields, of which each language picks its own
_ARGUMENT_NAME = regex.compile(r"\{\s*([\w.]+)")
_CONTROL = regex.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_correction(
    text: str, source: str, draft: str, patterns: Sequence[str] = (), is_printf: bool = False, plural: str = ""
) -> None:
    """Raises with the reason. Code and links need to stay only if the draft has them. `plural`: see `Pending`."""
    if not text.strip():
        raise InputError("It is empty. Type a translation.")
    if odd := set(_CONTROL.findall(text)) - set(source + draft):
        raise InputError(f"It holds the control character U+{ord(min(odd)):04X}. Remove that.")
    if _is_sound_icu(source):
        _check_icu(text, source)
    elif not _DATE_FORMAT.search(source):
        _check_fields(text, source, plural, is_printf)
    _check_tags(text, source)
    kept = (span.text for span in find_matches(patterns, source)), _literals(source)
    _require(literal for group in kept for literal in group if literal in draft and literal not in text)


def _require(missing: Iterable[str]) -> None:
    if names := ", ".join(dict.fromkeys(missing)):
        raise InputError(f"It lacks {names}. Put that in as the source spells it.")


def _forbid(added: Iterable[str]) -> None:
    if names := ", ".join(dict.fromkeys(added)):
        raise InputError(f"The source has no {names}. Remove that, or spell it as the source does.")


def _fields(text: str) -> list[str]:
    return [found[1] for found in _FIELD.finditer(text) if found[1]]


def _check_fields(text: str, source: str, plural: str, is_printf: bool) -> None:
    wanted, found = _fields(source), _fields(text)
    directives = [field for field in wanted + _fields(plural) if DIRECTIVE.fullmatch(field)]
    if directives:  # these are filled in by their order, unless they are numbered
        own, due, allowed = ("".join(filter(DIRECTIVE.fullmatch, _fields(one))) for one in (text, source, plural))
        if arguments_of(own) not in (arguments_of(due), arguments_of(allowed or due)):
            _explain_directives(own, due)
        wanted, found = ([field for field in side if not DIRECTIVE.fullmatch(field)] for side in (wanted, found))
        if is_printf and "%" in DIRECTIVE.sub("", text) and "%" not in DIRECTIVE.sub("", source):
            raise InputError("It has a lone % beside placeholders. Write a percent sign as %%.")
    _require(
        field
        for field in wanted
        if not regex.search(regex.escape(field) + r"(?!\w)" * field[-1].isalnum(), text, regex.A)
    )
    _forbid(field for field in found if field not in source and field not in plural)
    if text.count("{}") != source.count("{}") and "{}" in source:
        raise InputError(f"It has {{}} {text.count('{}')} times, and the source {source.count('{}')}. Make them agree.")
    if "{" in "".join(wanted):
        _forbid(brace for brace in "{}" if brace in _FIELD.sub("", text) and brace not in _FIELD.sub("", source))


def _explain_directives(own: str, due: str) -> None:
    is_numbered = bool(positional(own)) != bool(positional(due))
    have, want = (Counter(arguments_of(side) if is_numbered else DIRECTIVE.findall(side)) for side in (own, due))
    _require((want - have) if own else DIRECTIVE.findall(due))
    _forbid(have - want)
    numbered = " ".join(sorted(arguments_of(due)))
    raise InputError(f"Its placeholders are filled in by their order. Keep that, or number them: {numbered}.")


def _is_sound_icu(message: str) -> bool:
    try:
        return icu.is_icu(message) and bool(icu.parse(message))
    except icu.MalformedError:
        return False


def _check_icu(text: str, source: str) -> None:
    try:
        found, wanted = (list(_icu_arguments(icu.parse(message), "")) for message in (text, source))
    except icu.MalformedError:
        raise InputError("It is no ICU message. Close each brace, and keep the branch `other`.") from None
    _require(name for name, is_shown in wanted if is_shown and (name, True) not in found)
    _forbid(name for name, _ in found if name not in dict(wanted))


def _icu_arguments(parts: list[icu.Part], number: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is shown. One that only picks a branch may go, as Korean has no plural."""
    for part in parts:
        if isinstance(part, icu.Selector):
            if "other" not in (key.strip(" {\t\r\n") for key, _ in part.branches):
                raise icu.MalformedError
            yield (name := f"{{{_ARGUMENT_NAME.findall(part.head)[0]}}}"), False
            for _, branch in part.branches:
                yield from _icu_arguments(branch, name if part.is_plural else number)
        elif isinstance(part, icu.Fixed) and part.raw[0] != "'":
            names = _ARGUMENT_NAME.findall(part.raw)
            yield f"{{{names[0]}}}" if names else number or part.raw, True


def _check_tags(text: str, source: str) -> None:
    """Only those that the source closes. `<none>` and `[Beta]` are words."""
    found, wanted = _tags(text), _tags(source)
    for closer in (tag for tag in wanted if tag[1] == "/"):
        opener = closer.replace("/", "")
        _require(tag for tag in (opener, closer) if tag in wanted and tag not in found)
        if _depths(found, opener, closer) != _depths(wanted, opener, closer):
            raise InputError(f"Its {opener} and {closer} do not pair up. Close each one after it is opened.")
    _require(tag for tag in wanted if tag.endswith("/>") and tag not in (*found, "<br/>", "<wbr/>"))


def _tags(text: str) -> list[str]:
    return [f"<{m[1]}{m[2]}{m[3]}>" if m[2] else f"[{m[4]}{m[5]}]" for m in _TAG.finditer(text)]


def _depths(tags: list[str], opener: str, closer: str) -> tuple[int, int]:
    """The lowest and the last."""
    lowest = depth = 0
    for tag in tags:
        depth += (tag == opener) - (tag == closer)
        lowest = min(lowest, depth)
    return lowest, depth


def _literals(source: str) -> Iterator[str]:
    """Code, links' targets, the attributes of tags, and syntax that no dialect knows."""
    for span in find_spans(source):
        is_code = span.style in ("markdown", "rst") and (span.kind == "code" or span.text.startswith("]("))
        has_identity = span.style == "tag" and regex.fullmatch(r'<[^<>]*\b(?:id|mid)="[^<>]*>', span.text)
        is_odd = span.style == "unknown" and _SIGIL.search(span.text) and not _BRACKETED_WORDS.fullmatch(span.text)
        if is_code or has_identity or (is_odd and not _fields(span.text)):
            yield span.text
