"""Whatever an engine answers, the spans survive and the markup stays valid."""

import re
from collections import Counter
from random import Random
from xml.etree import ElementTree

import pytest
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.utils import new_document
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.text.glossary import Glossary
from omgim.text.masks import MASK_TOKENS
from omgim.translation.engines.engine import Hypothesis, Search
from omgim.translation.pipeline import Pipeline

WORDS = ["the", "quick", "file", "opens", "and", "returns", "every", "value", "when", "it", "fails"]
KOREAN = ["파일을", "엽니다", "를", "가", "값", "그리고", "(", ")", ",", "."]
JUNK = ["`", "``", "*", "**", "<", "</b>", "{", "%d", "``made up``", "⟦", "\\", "\n", "&", ":func:`", *MASK_TOKENS[::5]]
ATOMS = {
    "rst": ["``a.b(*c)``", ":func:`os.stat`", ":pep:`8`", "*max_size*", "[#]_", "3.11.7", "https://example.org/a_b"],
    "xml": ['<x id="9"/>', "<br/>", "&amp;", "%(name)s", "{0}", "{{user}}", "${home}", "1,024", "🎉", "me@example.org"],
}
PAIRS = {
    "rst": [("*", "*"), ("**", "**"), (":ref:`", " <label>`"), ("`", " <https://example.com/>`__")],
    "xml": [("<b>", "</b>"), ('<g id="1">', "</g>"), ('<a href="/x">', "</a>")],
}


class Engine:
    max_source_tokens = 24

    def __init__(self, answer, knows_masks):
        self.answer = answer
        self.knows_masks = knows_masks

    def count_tokens(self, sources):
        return [len(source.split()) for source in sources]

    def generate(self, sources, search):
        assert max(self.count_tokens(sources)) <= self.max_source_tokens
        return [[Hypothesis(self.answer(source), [0], -0.1, "end")] for source in sources]


def vandalise(source):
    """Translates some words, and drops, repeats, moves and invents the rest."""
    rng = Random(ascii(source))
    pieces = []
    for piece in re.findall(r"⟦[^⟧]*⟧|[^\s⟦]+", source):
        piece = rng.choice(KOREAN) if piece.lower() in WORDS else piece
        pieces += rng.choices([[piece], [], [piece, piece], [piece, rng.choice(JUNK)]], [12, 1, 1, 1])[0]
    for _ in range(rng.randrange(3) if pieces else 0):
        pieces.insert(rng.randrange(len(pieces)), pieces.pop())
    return "".join(piece + rng.choice(["", " ", " "]) for piece in pieces)


def make_text(rng, markup, depth=0):
    """A paragraph, and the pieces that its translation must hold."""
    parts, keep = [], []
    for _ in range(rng.choice([1, 2, 3] if depth else [3, 8, 14, 40])):
        draw = rng.random()
        if draw < 0.3 and not (depth and markup == "rst"):
            keep.append(rng.choice(ATOMS[markup]))
            parts.append(keep[-1])
        elif draw < 0.42 and depth < (2 if markup == "xml" else 1):
            opener, closer = rng.choice(PAIRS[markup])
            inside, inner_keep = make_text(rng, markup, depth + 1)
            parts.append(opener + inside + closer)
            keep += inner_keep + [half for half in (opener, closer) if "*" not in half and half != "`"]
        else:
            parts.append(rng.choice(WORDS) + rng.choice([""] * 8 + [",", ". Then"]))
    return " ".join(parts), keep


def rst_errors(text):
    options = get_default_settings(Parser)
    options.report_level = 5
    document = new_document("text", options)
    Parser().parse("Text " + text, document)
    messages = [message.astext() for message in document.parse_messages]
    return [message for message in messages if "without end-string" in message or "Mismatch" in message]


@pytest.mark.parametrize("knows_masks", [True, False])
@pytest.mark.parametrize("markup", ["rst", "xml"])
def test_spans_survive_any_engine(markup, knows_masks):
    rng = Random(7)
    cases = [make_text(rng, markup) for _ in range(150)]
    pipeline = Pipeline(Engine(vandalise, knows_masks), "en", "ko")
    results = pipeline.translate([text for text, _ in cases], Search())
    assert sum("repaired" in result.flags for result in results) > 30
    for (text, keep), result in zip(cases, results, strict=True):
        output = result.translation
        assert {piece: output.count(piece) for piece in keep} == Counter(keep), result
        assert "⟦" not in output and "\n" not in output, result
        assert output.count("*") == text.count("*"), result
        if markup == "xml":
            ElementTree.fromstring(f"<p>{output}</p>")
        else:
            assert rst_errors(output) == [], result


@pytest.mark.parametrize("knows_masks", [True, False])
def test_glossary_terms_survive_any_engine(knows_masks):
    rng = Random(11)
    texts = [make_text(rng, "xml")[0] for _ in range(100)]
    pipeline = Pipeline(Engine(vandalise, knows_masks), "en", "ko", Glossary([("value", "밸류"), ("quick", "")]))
    for text, result in zip(texts, pipeline.translate(texts, Search()), strict=True):
        assert result.translation.count("밸류") == text.count("value"), result
        assert result.translation.count("quick") >= text.count("quick"), result


@pytest.mark.parametrize("markup", ["rst", "xml"])
def test_an_engine_that_copies_gives_the_text_back(markup):
    rng = Random(3)
    texts = ["Now " + make_text(rng, markup)[0] + " ends." for _ in range(150)]
    engine = Engine(lambda source: source, knows_masks=True)
    engine.max_source_tokens = 500
    results = Pipeline(engine, "en", "de").translate(texts, Search())
    assert [result.translation for result in results] == texts
    assert not any("repaired" in result.flags for result in results)


FRAGMENTS = [*JUNK, *ATOMS["rst"], *ATOMS["xml"], *"_[]()>}:.!。 \t\r", "](a)", "<b>", "~~", "word", "WORD", "말", "7"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=25).map("".join), st.booleans())
def test_any_text_keeps_its_lines_and_outer_white_space(text, knows_masks):
    (result,) = Pipeline(Engine(vandalise, knows_masks), "en", "ko").translate([text], Search(n_best=2))
    assert result.source == text
    assert result.translation.count("\n") == text.count("\n")
    assert result.translation.startswith(text[: len(text) - len(text.lstrip())])
    assert result.translation.endswith(text[len(text.rstrip()) :])
