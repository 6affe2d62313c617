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
_TYPOGRAPHY = ("<i>", "<em>", "<q>")  # many a language has no italics, and its own quotation marks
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
    """`<none>` and `[Beta]` are words. A page's translator may add or drop a pair, but a program expects its own."""
    if not any(sign in one for sign in "<[" for one in (text, source)):
        return
    if (cut := _cut_off(text)) and not _cut_off(source):
        raise InputError(f"The tag {cut[:60]} is cut off. Close its quotes, and end it with >.")
    found, wanted = _tags(text), _tags(source)
    has_words = any(
        tag[0] == "<" and "/" not in tag and tag not in _VOID and _closer(tag) not in wanted for tag in wanted
    )
    for tag in dict.fromkeys((*wanted, *found)):
        opener, closer = tag.replace("/", ""), _closer(tag)
        is_element = _ELEMENT.fullmatch(opener.strip("<>").lower())
        if tag == closer or (is_element and tag not in wanted and not has_words):
            is_dropped = opener in _TYPOGRAPHY and opener not in found and closer not in found
            require(
                one for one in (opener, closer) if is_message and not is_dropped and one in set(wanted) - set(found)
            )
            if _depths(found, opener, closer) not in (_depths(wanted, opener, closer), (0, 0)):
                forbid(one for one in (opener, closer) if one in found and not {opener, closer} & {*wanted})
                raise InputError(f"Its {opener} and {closer} do not pair up. Close each one after it is opened.")
            forbid([opener] if is_message and opener in found and opener not in wanted and not is_element else [])
    require(tag for tag in wanted if is_message and tag.endswith("/>") and tag not in found)


def _cut_off(text: str) -> str:
    unclosed = (
        m[0] for m in _TAG.finditer(text) if m[3] and "=" in m[3] and regex.search("[\"']", _QUOTED.sub("", m[3]))
    )
    return next(unclosed, "") or "".join(_CUT_OFF.findall(_QUOTED.sub("=x", text))[:1])


def _tags(text: str) -> list[str]:
    tags = (f"<{m[1]}{m[2]}{m[4]}>" if m[2] else f"[{m[5]}{m[6]}]" for m in _TAG.finditer(text))
    return [tag for tag in tags if tag not in _NEEDLESS]


def _closer(tag: str) -> str:
    return f"{tag[0]}/{tag[1:].replace('/', '')}"


def _depths(tags: list[str], opener: str, closer: str) -> tuple[int, int]:
    """The lowest and the last."""
    lowest = depth = 0
    for tag in tags:
        depth += (tag == opener) - (tag == closer)
        lowest = min(lowest, depth)
    return lowest, depth


def check_links(text: str, source: str, lang: str) -> None:
    """An address on the same site that names the translation's language has been changed on purpose."""
    if (stray := _stray_target(text)) and not _stray_target(source):
        raise InputError(f"Its {stray} ends no link. Write a link as [words](address).")
    wanted, found = dict(_addresses(source)), dict(_addresses(text))
    lost = [shown for address, shown in wanted.items() if address not in found and not _is_bare(shown, text)]
    added = [shown for address, shown in found.items() if address not in wanted]
    own = regex.compile(rf"(?<![a-z]){regex.escape(primary_language(lang))}(?![a-z])", regex.I) if lang else None
    others = [shown for shown in added if not own or not own.search(shown) or _site(shown) not in map(_site, lost)]
    if len(lost) > len(added) - len(others):
        instead = f" It has {', '.join(others)} instead." if others else ""
        raise InputError(f"It lacks {', '.join(lost)}.{instead} Link to the address that the source has.")


def _site(shown: str) -> str:
    """The same for en.wikipedia.org and ko.wikipedia.org, and for google.com and google.de."""
    host = regex.search(r"//([\w.-]+)", shown)
    return "".join(regex.sub(r"\.com?(?=\.\w\w$)", "", host[1]).split(".")[-2:-1]) if host else ""


def _is_bare(shown: str, text: str) -> bool:
    """An address in running text may be an example, which a translator adapts, or only a site's name."""
    if not _URL.fullmatch(shown):
        return False
    address = shown.partition("//")[2].rstrip("/")
    is_named = "/" not in address and not _URL.search(text) and _site(shown) in text.lower()
    return bool(_EXAMPLE.search(shown)) or address in text or is_named


def _addresses(text: str) -> Iterator[tuple[str, str]]:
    """Each as it is compared, and as it is shown. A place within a page is named after a heading, which changes."""
    linked = [(m[1], f'"{m[1]}"') for m in _ATTRIBUTE.finditer(text)] + [
        (m[1], f"]({m[1]})") for m in _TARGET.finditer(text)
    ]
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
