"""The placeholders of common frameworks, a row each. Whatever no row knows is left to `unknown_syntax`."""

from typing import Literal, NamedTuple

from omgim.text.directives import PRINTF

# A "field" is filled in later. A "link" is a field that runs to the next space. An "interval" opens a plural form.
# A "shortcode" is a tag in square brackets. An "address" starts with a word, where the others start with a sign.
# A "stand-in" is a tool's name for a field or a tag.
Role = Literal["field", "link", "interval", "shortcode", "address", "stand-in"]


class Dialect(NamedTuple):
    name: str
    example: str
    pattern: str
    role: Role = "field"


_STARTS_WORD = r"(?<![^\s(\[\"'“‘«>/|#*_~-])"
_LITERAL = r"(?!(?<=')\{'[\s\w])\{\s*+'[^'\n]{1,40}+'\s*+\}"
_WITH_UNIT = r"(?:l*+[duf])(?:[a-z]|st|nd|rd|th|px|pt|ms|min|sec)\b"  # %dth and %dms are printf's
_BOUND = r"\s*+(?:[-+]?(?:\d++(?:\.\d++)?|Inf)|\*)\s*+"
_INTERVAL = rf"[\[\]]{_BOUND},{_BOUND}[\[\]]"
_REST_OF_NAME = r"\w*+(?:-\w++)*+"
_CODE_NAME = r"[A-Za-z][\w-]{0,40}+"

# Where several rows match, the first counts.
DIALECTS = (
    Dialect("vue-i18n link", "@.lower:menu.sign-in", r"@(?:\.\w++)?:\w++(?:[.|/-]\w++)*+", "link"),
    Dialect("vue-i18n closed link", "@:{'menu.open'}", r"@(?:\.\w++)?:(?:\([\w.-]++\)|\{[^{}]++\})"),
    Dialect("vue-i18n literal", "{'{'}", rf"{_LITERAL}(?:\w++(?:[.-]\w++)*+)?"),
    Dialect(
        "vue-i18n address", "me{'@'}example.org", rf"[\w.+-]{{1,64}}+(?:{_LITERAL}(?:\w++(?:[.-]\w++)*+)?)++", "address"
    ),
    Dialect("i18next nesting", "$t(menu.open)", r"\$t\([^()]*+\)"),
    Dialect(
        "address that starts with a field",
        "{{ site.url }}/docs",
        r"\$?\{\{? ?[\w.]{0,40}(?i:url|uri|path|dir|host|root|domain) ?\}\}?(?:/[\w.-]{0,60}\w)++/?",
    ),
    Dialect("braces", "{{ user.name }}", r"(?!(?<=')\{')[$#%]?\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"),
    Dialect("browser extension", "$USER$", r"\$\w++\$(?!\w)"),
    Dialect("Chromium", "$1", r"\$\d(?![\d$]|[.,]\d)"),
    Dialect("shell", "$HOME", r"\$\([\w.]++\)|(?<!\w)\$[A-Za-z_]\w*+"),
    Dialect("Apple plural", "%1$#@files@", r"%(?:\d++\$)?#@\w++@"),
    Dialect("Qt", "%L1", r"%L(?:n\b|\d\d?+)"),
    Dialect("Symfony", "%file_name%", rf"%[A-Z_]{{2,}}+%|(?!{PRINTF}%[%A-Za-z])%[A-Za-z_][\w.-]{{1,60}}+%(?![\w(])"),
    Dialect(
        "Drupal",
        "%site-name",
        rf"(?<!\d)(?!{PRINTF}-)%(?!{_WITH_UNIT})(?:[a-z][a-z_]|[A-Z][A-Z_]{{2}}|[A-Z][a-z]{{2}}){_REST_OF_NAME}",
    ),
    Dialect("Drupal, escaped or raw", "@user-name", rf"{_STARTS_WORD}(?:@\w|![A-Za-z]){_REST_OF_NAME}"),
    Dialect("two sigils", "%%name", rf"(?<![\w%])(?!{PRINTF}\b)%(?:[-%#+@][A-Za-z]{{3}}\w*+|%[a-z]\b)"),
    Dialect("Java date", "%1$tY", r"%\d++\$[tT][A-Za-z]"),
    Dialect("printf and Ruby", "%<name>s", rf"(?<!\d)(?:{PRINTF})"),
    Dialect("Qt, by number", "%1", r"(?<!\d)%\d++"),
    Dialect("emoji by name", ":white_check-mark:", rf"{_STARTS_WORD}:[a-z][\w+-]{{0,60}}+:(?![\w`])"),
    Dialect("Laravel, and Drupal's address", ":site-url", rf"{_STARTS_WORD}:[A-Za-z]{_REST_OF_NAME}"),
    Dialect("DataTables", "_TOTAL_", r"(?<!\w)_{1,2}+[A-Z]{2}[A-Z0-9]*+(?:_[A-Z0-9]++)*+_{1,2}+(?!\w)"),
    Dialect("plural interval", "[2,*]", rf"(?<=(?:\A|\|) ?){_INTERVAL}(?!\()", "interval"),
    Dialect("Weblate", "[X12X]", r"\[X\d{1,6}+X\]", "stand-in"),
    Dialect("BBCode, closing", "[/url]", rf"\[/{_CODE_NAME}\](?!\()", "shortcode"),
    Dialect("BBCode item", "[*]", r"\[\*\](?!\()", "shortcode"),
    Dialect(
        "BBCode for code",
        "[code]a b[/code]",
        r"\[(?P<code>code|codeblock|img|kbd|url(?=\]))\b[^\[\]]{0,200}+\].{0,2000}?\[/(?P=code)\]",
    ),
    Dialect(
        "shortcode with attributes",
        '[gallery size="large"]',
        rf"\[{_CODE_NAME}(?:(?: ++[\w-]++){{0,8}}+=[^\[\]]{{1,500}}+| ?/)\](?!\()",
        "shortcode",
    ),
    Dialect(
        "shortcode that is closed",
        "[b]%s[/b]",
        rf"\[(?P<closed>{_CODE_NAME})[^\[\]]{{0,200}}+\](?=(?:[^\[]{{0,2000}}+\[){{1,40}}?/(?P=closed)\])",
        "shortcode",
    ),
)


def pattern_for(role: Role) -> str:
    return "|".join(dialect.pattern for dialect in DIALECTS if dialect.role == role)
