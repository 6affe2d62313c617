"""Telling prose from a structured file, where the file's name does not say."""

import re

_SAMPLE_CHARACTERS = 2**16
_MOST_STRUCTURED = 0.2  # the share of lines that may look structured in prose
_OPENS_CODE = re.compile(r"\s*(?:<\?(?:php|xml)|<!DOCTYPE|#!/|\{\\rtf|\\documentclass|[\[{]\s*[\"{\[])", re.IGNORECASE)
# Any one of these proves that a file is not plain prose: front matter, a code block, or a gettext entry.
_MARKUP = re.compile(
    r"\A---\s*\n\w+:|^(?:```|~~~\w|\[source\b|#\+BEGIN_|\\begin\{|\.\. [\w-]+::|msgid \")", re.MULTILINE
)
_COMMENT = re.compile(r"#+(?: |$)|//|/?\*+/?(?: |$)|;+ |<!--|-- ")
_KEY = r"""(?:[-$@.]?[\w.\[\]:/-]{1,100}|"[^"]{0,200}"|'[^']{0,200}')"""
_STRUCTURE = re.compile(
    "|".join(
        (
            rf"(?:\w+ ){{0,2}}{_KEY}\s*(?:=>?|:=|->)(?!=)",  # key = value
            r"""(?:- )?(?:[a-z][\w.-]{0,100}|\w{1,50}[._][\w.]{1,100}|"[^"]{0,200}"|'[^']{0,200}'):\d*(?:\s|$|["'])""",
            r"""(?:\S{1,100} )?(?![A-Z]?[a-z]+ )\S{1,100}\s+(?<![:,] )["'][^"']*["'][,;]?$""",  # KEY "value"
            r"""["'].*["'][,;]$|.*[)\]}"'];$|.*[{\[(]$|[)\]}][,;)]*$""",  # source code
            r"[^\s]{1,100}\t|[\w.-]{1,100}[._][\w-]{1,100}[,;|]\S",  # a table's row under its key
            r"[^\s,;|]{1,100}[,;|][^\W\d]",  # cells, with no space between them
            r"""[a-z][\w.-]{0,30} (?:--?[a-z]|["$]|\.{0,2}/\w)|[(\[{].*[\[{:]\w|:\w|[A-Z]{2,} .*;$""",  # commands
            r"[A-Z]+_[A-Z_\d]+\s|[a-z]\w{0,50}(?:\.\w{1,50}){2,9}\s+[A-Z]",  # a key, and then its message
            r"</?[A-Za-z!][^<>]*>$|<[A-Za-z][^<>]*>.*</\w+>$|\[[^\[\]]*\]$|\\[a-z]+[{\[]|\.[A-Z]{2}\b|\.\. [\w:-]+::",
            r"@\w+[{ (]|#(?:include|define|\+\w+)",
            r"\d+:\d\d[:.]\d+[.,\d]*(?: -->|,)|\[\d+:\d\d|\{\d+\}\{\d+\}|\w+: \d+,\d+:",
        )
    )
)


def first_structured_line(text: str) -> int | None:
    """The number of the first line that looks structured, or None if too few do for the text not to be prose."""
    sample = text[:_SAMPLE_CHARACTERS]
    if _OPENS_CODE.match(sample):
        return 1
    if markup := _MARKUP.search(sample):
        return sample.count("\n", 0, markup.start()) + 1
    numbered = enumerate((line.strip() for line in re.split(r"\r\n?|\n", sample)), 1)
    lines = {number: line for number, line in numbered if line and not _COMMENT.match(line)}
    structured = [number for number, line in lines.items() if _STRUCTURE.match(line)]
    return structured[0] if len(structured) > _MOST_STRUCTURED * len(lines) else None
