"""One message of a program, as catalogs and message files hold them: with lines, accelerators and ICU syntax."""

import re
from functools import partial

from omgim.documents.accelerators import translate_label
from omgim.documents.apostrophes import with_safe_apostrophes
from omgim.documents.code_samples import is_code
from omgim.documents.drafts import Draft, Drafter, apply_edits
from omgim.documents.icu import translate_icu
from omgim.documents.wrapping import line_edits
from omgim.formats.messages.icu import doubles_apostrophes, is_icu
from omgim.formats.pages.plain import paragraphs
from omgim.text.user_patterns import find_matches

_ELLIPSIS = re.compile(r"(?:\.\.\.|…)$")
_SHORTCUT = re.compile(r"\t(?:(?:Ctrl|Alt|Shift|Cmd)[-+]\S+|F\d\d?|Del|Ins|Esc|Enter)$")


def draft_message(message: str, markers: str, drafter: Drafter, rewraps: bool = True) -> Draft:
    """`markers` are the characters that may mark an accelerator."""
    if remembered := drafter.recall(message):
        return remembered
    if is_icu(message) or doubles_apostrophes(message):
        return translate_icu(message, drafter)
    protected = "".join(span.text for span in find_matches(drafter.patterns, message))
    markers = "".join(marker for marker in markers if marker not in protected)
    if is_code(message.replace("_", "", "_" in markers).replace("~", "", "~" in markers)):
        return Draft.kept(message)
    words = _SHORTCUT.sub("", message)
    translate = partial(_translate_words, drafter=drafter)
    translate_line = partial(translate_label, markers=markers, target_lang=drafter.target_lang, translate=translate)
    groups = paragraphs(words) if rewraps else ([line] for lines in paragraphs(words) for line in lines)
    edits = [edit for lines in groups for edit in line_edits(words, lines, translate_line)]
    text = with_safe_apostrophes(apply_edits(message, edits), message)
    return Draft.joined(message, text, [edit.draft for edit in edits if edit.draft])


def _translate_words(words: str, drafter: Drafter) -> Draft:
    """A final ellipsis tells the user that a dialog or a wait follows, and models tend to drop it."""
    draft = drafter.translate(words)
    if draft.origin == "model" and (ellipsis := _ELLIPSIS.search(words)):
        return draft.saying(draft.text.rstrip(".…。 ") + ellipsis[0])
    return draft
