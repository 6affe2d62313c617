"""What protected spans look like. `spans` gives the matches their meaning.

Every repetition is bounded or stops at its own delimiter, so scanning takes linear time on any line.
The patterns are ASCII-only on purpose: a Korean particle or a Chinese word may touch a span without joining it.
"""

import regex

from omgim.text.dialects import pattern_for

_PICTURE = "\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u231a-\u23ff\u2194-\u21aa\u25aa-\u25fe©®™‼⁉ℹ〰〽㊗㊙"
_PICTURE_MODIFIER = "\u200d\ufe0f\u20e3\U000e0020-\U000e007f"
_SEGMENT = r"[\w.~+@-]{0,100}[\w~+]"
# Dates, fractions and telephone numbers are one number. A range such as 3-5 is two, as its dash is translated.
_NUMBER = r"\d++(?:(?:-\d++){2,}+|(?:[.,:/]\d++)*+)[⁻⁰¹²³⁴-⁹]*+"
_ATTRIBUTES = r"""(?:[^<>"]++|"[^"<]*+")*+"""

# Tried in order where a sign stands.
_AT_SIGNS = {
    "mask": r"⟦[^⟦⟧\s]{0,8}⟧|[⟦⟧]",
    "literal": r"(?<!`)`{2,}+(?:[^`]++|`(?!`))++`{2,}+",
    "role": r"(?::[A-Za-z][\w.+-]{0,30}+){1,3}:`[^`]++`",
    "reference": r"`[^`]++`__?(?![A-Za-z0-9])",
    "backticks": r"`[^`]++`",
    "footnote": r"\[(?:\*|[#\w.-]++)\]_(?!\w)",
    "substitution": r"(?<![\w.!?)}%|])\|[A-Za-z][\w.-]*+\|_{0,2}(?![\w|])",
    "note": r"\[\^[\w-]++\]|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|\{\\[^{}]*+\}",
    "element": rf"<(?P<verbatim>code|kbd|samp|var|tt|pre|script|style|ph|it|bpt|ept|xliff:g)\b{_ATTRIBUTES}(?<!/)>"
    r"(?:[^<]++|<(?!/?(?P=verbatim)\b)){0,40}+</(?P=verbatim)>",
    "tag": rf"</?(?:[A-Za-z]{_ATTRIBUTES}|\d++/?)>",
    "link": pattern_for("link"),
    "field": pattern_for("field"),
    "interval": pattern_for("interval"),
    "stand_in": rf"(?:{pattern_for('stand-in')})++",
    "shortcode": pattern_for("shortcode"),
    "escape": r"%%|&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});|(?<![`*_])\\[nrtN]|\\[\\`*_{}\[\]<>|#$\"']",
    "rooted_path": rf"(?<![^\s(\[\"'“‘=>])(?:~|\.\.?)?(?:/{_SEGMENT})++/?",
    "option": r"(?<![^\s(\[\"'“‘>])(?:--[a-z][\w-]*+|-[a-z](?![\w'’])|\.[a-z][a-z0-9]*+(?:\.[a-z0-9]++)*+)",
    "negative": rf"(?<![^\s(\[])-{_NUMBER}",
    "emoji": rf"[#*]\ufe0f?\u20e3|[{_PICTURE}][{_PICTURE}{_PICTURE_MODIFIER}]*+",
    "dunder": r"(?<!\w)__[a-z0-9]++(?:_[a-z0-9]++)*+__(?:\.\w++)*+(?:\(\))?",
    "emphasis": r"\*++|_++|~~",
    "link_start": r"!?\[",
    "link_end": r"\](?:(?:\((?:[^()]++|\([^()]*+\))*+\)|\[[^\[\]]++\])(?:\{(?=[:.# ]|[\w-]++=)[^{}]*+\})?)?",
}

# Tried in order where a word starts.
_AT_WORDS = {
    "address": pattern_for("address"),
    "url": r"(?:[A-Za-z][A-Za-z0-9+]{1,15}://|www\.|mailto:)"
    r"(?:[\w/#=&%~+@$-]++|[.,;:!?'*]++(?=[\w/#=&%~+@$(-])|\([\w.,%-]*+\)|\{\w*+\}|(?<=[/=])[^\x00-\x7f\s⟦⟧]++)++"
    r"|[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++",
    "path": rf"[A-Za-z]:(?:\\{_SEGMENT})++\\?|[\w.-]{{1,60}}+(?:/[\w.-]{{1,60}}+(?=/)){{0,12}}+"
    r"/[\w.-]{0,60}\w\.[A-Za-z]\w{0,7}\b",
    "keycap": r"\d\ufe0f?\u20e3",
    "name": r"(?<![À-ɏ])(?!(?:[A-Za-z]\.){2}|Ph\.D)(?:0[xX][0-9A-Fa-f]++|\d(?:[DGK]|FA)\b|[A-Z]{2,}+-\d++(?![.,]\d)"
    r"|(?=[A-Za-z]++(?:\d|_++[A-Za-z0-9]|\.[A-Za-z_]\w|\(\))|[A-Z]*+[a-z]++[A-Z])"
    r"[A-Za-z0-9]++(?:_++[A-Za-z0-9]++|\.__[a-z]++__|\._?[A-Za-z0-9]++)*+(?:\(\))?)",
    "number": _NUMBER,
}


def _any_of(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())


_SIGNS = rf"`*_<{{%$@/\\\[&~|⟦⟧\u20e3{_PICTURE}"

# A match is a run of ordinary text and then, mostly, one span: skipping words and non-Latin text in bulk is
# several times faster than trying every pattern at every character.
_ORDINARY = r"(?:[A-Za-z][a-z]*+(?:[ ,]|\.?$)|[ ,()]|[À-\u1fff\u3040-\u31ff\u3400-\ud7ff]++)*+"
SPAN = regex.compile(
    rf"{_ORDINARY}(?:(?=[{_SIGNS}:#.!\]-])(?:{_any_of(_AT_SIGNS)})"
    rf"|(?=[A-Za-z0-9])(?:{_any_of(_AT_WORDS)})|[A-Za-z]++|.|$)",
    regex.ASCII | regex.DOTALL,
)

# Finds something in every text that has a span. It starts with one character class, which is found quickly.
SPAN_HINT = regex.compile(
    rf"[{_SIGNS}0-9A-Z.:!(-](?:(?<![A-Z.:!(-])|(?<=[a-z][A-Z])|(?<=[.:!])\w|(?<=\()\)|(?<!\w-)(?<=-)[a-z])", regex.ASCII
)
