"""Whether a translation's tags pair up, and its links lead where the source's do."""

import html
from collections.abc import Iterator
from urllib.parse import unquote

import regex

from omgim.errors import InputError
from omgim.project.placeholders import forbid, require
from omgim.text.languages import primary_language

_TAG = regex.compile(r"<(/?)([\w:.-]++)(\s[^<>]*?)?(/?)>|\[(/?)(\w++)(?:[ =][^\[\]]*+)?\](?!\()", regex.ASCII)
_CUT_OFF = regex.compile(
    r"</?[A-Za-z]\w*+(?:\s++[\w-]++=[^<>]*+)(?!>)|</\s*+[A-Za-z]\w*+(?!\s*>)|<\s++/\w++>|</\s++\w++>"
)
_QUOTED = regex.compile(r"""=\s*+(?:\\?"[^"]*+"|\\?'[^']*+')""")
_ELEMENT = regex.compile(r"a|b|big|code|div|em|font|h[1-6]|i|kbd|li|mark|ol|p|s|small|span|strong|su[bp]|tt|u|ul")
_VOID = ("<br>", "<hr>", "<img>", "<wbr>")
_TYPOGRAPHY = ("<i>", "<em>", "<q>")  # many languages have no italics, and have their own quotation marks
_NEEDLESS = ("<br/>", "<wbr/>", "<xliff:g>", "</xliff:g>")  # Android's build strips the last two
_CODE = regex.compile(r"(?<![`\\])(`++)(?:(?!\1)(?s:.))++\1|<!--(?s:.*?)-->|\\[\[\]<]")
_ATTRIBUTE = regex.compile(
    r"""<[^<>]*?\s(?:href|src)\s*+=\s*+(?|\\?"([^"<>]*+)"|\\?'([^'<>]*+)'|([^\s"'<>]++))""", regex.I
)
_TARGET = regex.compile(r"\]\(\s*+<?((?:[^\s()<>]++|\([^\s()]*+\))++)>?(?:\s++[\"'][^()]*+)?\s*+\)")
_BRACKET = regex.compile(r"\[|\]\(?")
_URL = regex.compile(r"https?://[\w-]++(?:\.[\w-]++)++(?:[\w/#=&%~+@$-]++|[.,;:?]++(?=[\w/#=&%]))*+", regex.ASCII)
_EXAMPLE = regex.compile(r"(?i)example|domain|\bmy|\byour|server|localhost|//\d")


def without_code(text: str) -> str:
    """In a page, a tag within backticks or a comment is text."""
    return _CODE.sub(" ", text)


def check_tags(text: str, source: str, is_message: bool) -> None:
    """A page's translator may add or drop a pair of tags, but a program's message must keep the source's.

    `<none>` and `[Beta]` count as words, not tags.
    """
    if not any(sign in one for sign in "<[" for one in (text, source)):
        return
    if (cut := _cut_off(text)) and not _cut_off(source):
        raise InputError(f"The tag {cut[:60]} is cut off. Close its quotes, and end it with >.")
    found, wanted = _tags(text), _tags(source)
    has_words = any(opener[0] == "<" and opener not in _VOID and set(own) == {opener} for opener, own in wanted.items())
    for opener in wanted | found:
        own, due, closer = found.get(opener, []), wanted.get(opener, []), f"{opener[0]}/{opener[1:]}"
        is_element = _ELEMENT.fullmatch(opener.strip("<>").lower())
        if closer in own or closer in due or (is_element and not due and not has_words):
            if is_message and (own or opener not in _TYPOGRAPHY):
                require(tag for tag in (opener, closer) if tag in due and tag not in own)
            is_paired = _depths(own, opener, closer) in (_depths(due, opener, closer), (0, 0))
            forbid(own if not due and (not is_paired or (is_message and not is_element)) else ())
            if not is_paired:
                raise InputError(f"Its {opener} and {closer} do not pair up. Close each one after it is opened.")
        require(tag for tag in set(due).difference(own) if is_message and tag.endswith("/>"))


def _cut_off(text: str) -> str:
    unclosed = (
        m[0] for m in _TAG.finditer(text) if m[3] and "=" in m[3] and regex.search("[\"']", _QUOTED.sub("", m[3]))
    )
    return next(unclosed, "") or "".join(_CUT_OFF.findall(_QUOTED.sub("=x", text))[:1])


def _tags(text: str) -> dict[str, list[str]]:
    """The text's tags in order, grouped by their opening tag."""
    found: dict[str, list[str]] = {}
    for m in _TAG.finditer(text):
        if (tag := f"<{m[1]}{m[2]}{m[4]}>" if m[2] else f"[{m[5]}{m[6]}]") not in _NEEDLESS:
            found.setdefault(tag.replace("/", ""), []).append(tag)
    return found


def _depths(tags: list[str], opener: str, closer: str) -> tuple[int, int]:
    """The lowest and the final depth of nesting."""
    lowest = depth = 0
    for tag in tags:
        depth += (tag == opener) - (tag == closer)
        lowest = min(lowest, depth)
    return lowest, depth


def check_links(text: str, source: str, lang: str) -> None:
    """An address may differ from the source's if it is on the same site and names the translation's language."""
    if (stray := _stray_target(text)) and not _stray_target(source):
        raise InputError(f"Its {stray} has no [ before it. Write a link as [words](address).")
    wanted, found = dict(_addresses(source)), dict(_addresses(text))
    lost = [shown for address, shown in wanted.items() if address not in found and not _is_bare(shown, text)]
    added = [shown for address, shown in found.items() if address not in wanted]
    own = regex.compile(rf"(?<![a-z]){regex.escape(primary_language(lang))}(?![a-z])", regex.I) if lang else None
    sites = set(map(_site, lost))
    others = [shown for shown in added if not own or not own.search(shown) or _site(shown) not in sites]
    if len(lost) > len(added) - len(others):
        instead = f" It has {', '.join(others)} instead." if others else ""
        raise InputError(f"It lacks {', '.join(lost)}.{instead} Link to the address that the source has.")


def _site(shown: str) -> str:
    """The same for en.wikipedia.org and ko.wikipedia.org, and for google.com and google.de."""
    host = regex.search(r"//([\w.-]+)", shown)
    return "".join(regex.sub(r"\.com?(?=\.\w\w$)", "", host[1]).split(".")[-2:-1]) if host else ""


def _is_bare(shown: str, text: str) -> bool:
    """Whether an address in running text may change: it is an example, or the translation just names the site."""
    if not _URL.fullmatch(shown):
        return False
    address = shown.partition("//")[2].rstrip("/")
    is_named = "/" not in address and not _URL.search(text) and _site(shown) in text.lower()
    return bool(_EXAMPLE.search(shown)) or address in text or is_named


def _addresses(text: str) -> Iterator[tuple[str, str]]:
    """Each address, normalised and as written. Its #fragment is ignored, as headings change in translation."""
    linked = [(m[1], f'"{m[1]}"') for m in _ATTRIBUTE.finditer(text)]
    linked += [(m[1], f"]({m[1]})") for m in _TARGET.finditer(text)]
    for address, shown in linked:
        yield f"to {_plain(address)}", shown
    for url in _URL.findall(_TARGET.sub("", _ATTRIBUTE.sub("", text))):
        yield _plain(url), url


def _plain(address: str) -> str:
    return unquote(html.unescape(address)).partition("#")[0].removeprefix("./").replace("https:", "http:").rstrip("/")


def _stray_target(text: str) -> str:
    depth = 0
    for bracket in _BRACKET.finditer(text):
        if bracket[0] == "](" and not depth and (target := _TARGET.match(text, bracket.start())):
            return target[0]
        depth = depth + 1 if bracket[0] == "[" else max(depth - 1, 0)
    return ""
