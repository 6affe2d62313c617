"""Keeping the entries that translate something, once each. The cleaning of any corpus is left to training."""

from collections import Counter
from collections.abc import Iterable

import regex

from omgim.corpus.filters import COPY, DUPLICATE, EMPTY
from omgim.corpus.reading import TextPair
from omgim.formats.limits import MAX_TEXT_CHARACTERS
from omgim.text.normalize import normalize

# Entries to skip, by a pattern for their English text.
_NOT_TRANSLATIONS = {
    "translators' credits": regex.compile(r"(?i)translators?[-_ ]credits|(?:_: .*\n)?your (?:names|emails)"),
    "settings of the locale": regex.compile(
        r"(?:default|calendar):\S+|ltr|LTR|true|false|en(?:-[A-Z]{2})?|number_format_\w+|html_lang_attribute"
        r"|(?:%[-_0^EO]?[A-Za-z]|[\W\d_])*+|\w|https?://\S+"  # a date's format, a key to press, a local address
    ),
    "lists of search words": regex.compile(r"(?:[^;\n]+;){2,}+"),
    # The branches differ between languages, and ICU syntax should not be learned as text.
    "with ICU branches": regex.compile(r"(?s).*\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,.*"),
}
_SCRIPTED = "|/|"  # after this mark, KDE repeats a translation with calls to a script
_CONTEXT = regex.compile(r"[\w ]+\|(?=[^|\s][^|]*\Z)")  # GLib's older way to write a context, as in `Menu|_Open`


class Entries:
    def __init__(self, skipped: Counter[str]) -> None:
        self.pairs: dict[TextPair, None] = {}
        self.skipped = skipped

    def add(self, pairs: Iterable[TextPair]) -> int:
        """Returns how many were kept."""
        before = len(self.pairs)
        for english, translation in pairs:
            if "|" not in translation and (context := _CONTEXT.match(english)):
                english = english[context.end() :]
            pair = normalize(english).strip(), normalize(translation.partition(_SCRIPTED)[0]).strip()
            if reason := self._fault(pair):
                self.skipped[reason] += 1
            else:
                self.pairs[pair] = None
        return len(self.pairs) - before

    def _fault(self, pair: TextPair) -> str | None:
        if not all(pair):
            return EMPTY
        if max(map(len, pair)) > MAX_TEXT_CHARACTERS:
            return "too long"
        if any(regex.search("[\0\ud800-\udfff]", text) for text in pair):
            return "not text"
        if pair[0] == pair[1]:
            return COPY
        if pair in self.pairs:
            return DUPLICATE
        return next((reason for reason, pattern in _NOT_TRANSLATIONS.items() if pattern.fullmatch(pair[0])), None)
