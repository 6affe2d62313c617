import pytest
import regex

from omgim.drafting.accelerators import translate_label
from omgim.drafting.drafter import Drafter
from omgim.drafting.drafts import Draft
from omgim.memory.exact import Memory
from omgim.text.code_samples import is_code
from omgim.text.directives import PRINTF
from omgim.text.format_strings import arguments_of
from omgim.text.spans import find_spans


@pytest.mark.parametrize("directive", ["%s", "%zu", "%.*f", "%-5.2f", "%lld", "%2$s", "%(a b)d", "%@"])
def test_spans_catalogs_accelerators_and_code_samples_agree(directive):
    assert regex.fullmatch(PRINTF, directive)
    assert [span.text for span in find_spans(f"Got {directive} now")] == [directive]
    assert [found.endswith(directive[-1]) for found in arguments_of(f"Got {directive} now")] == [True]
    assert is_code(f"{directive}: {directive}")
    key = directive[-1] if directive[-1].isalpha() else "x"
    drafter = Drafter(lambda texts, _: [Draft(texts[0], f"{directive} {key}")], "en", "de", Memory(), markers="&")
    (label,) = drafter.run([translate_label(f"&{key} it", drafter, lambda words, own: own.translate(words))])
    assert label.text == f"{directive} &{key}"
