"""The program gets each argument where the translation means it, as the platforms' own readers show."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import polib
import pytest

from omgim.drafting.drafter import Drafter
from omgim.drafting.drafts import Draft
from omgim.drafting.lines import draft_text
from omgim.drafting.messages import draft_message
from omgim.formats.unit import MESSAGE, Syntax
from omgim.memory.exact import Memory
from omgim.text.arguments import Arguments

NUMBERED, ORDERED = Syntax("message", "numbered"), Syntax("message", "ordered")
BRACES = Syntax("message", has_brace_fields=True)
_FIELD = re.compile(r"%(?:\d\$)?[.*\d$l]*[sd@]|\{\d?(?::\w+)?\}|\[X\d+X\]")


def saying(frame):
    """A model that puts the fields of whatever it is asked into the frame."""
    return lambda text: frame.format(*_FIELD.findall(text)) + text[len(text.rstrip()) :]


def drafter_of(frame, target="ko", memory=()):
    def ask(texts, markup):
        return [Draft(text, saying(frame)(text), quality=0.9) for text in texts]

    return Drafter(ask, "en", target, Memory(memory))


def draft(source, frame, syntax=MESSAGE, earlier=None, **kwargs):
    drafter = drafter_of(frame, **kwargs)
    return drafter.run([draft_message(source, earlier, syntax, drafter)])[0]


@pytest.mark.parametrize(
    ("source", "syntax", "written"),
    [
        ("Find %s in %s", NUMBERED, "%2$s 안 %1$s"),
        ("Find %d in %.*s", NUMBERED, "%3$.*2$s 안 %1$d"),
        ("Find %*d in %s", NUMBERED, "%3$s 안 %2$*1$d"),
        ("Find %@ in %@", MESSAGE, "%2$@ 안 %1$@"),
        ("Find %lld in %s", MESSAGE, "%2$s 안 %1$lld"),
        ("Find {} in {:d}", BRACES, "{1:d} 안 {0}"),
        ("Find %1$s in %2$s", NUMBERED, "%2$s 안 %1$s"),
    ],
)
def test_moved_fields_are_numbered_and_others_are_not(source, syntax, written):
    moved = draft(source, "{1} 안 {0}", syntax)
    assert (moved.text, moved.flags) == (written, ())
    assert draft(source, "{0} 밖 {1}", syntax).text == saying("{0} 밖 {1}")(source)


def test_each_line_goes_on_counting():
    assert draft("Find %s in %s\n\nAdd %s to %s", "{1} 안 {0}", NUMBERED).text == "%2$s 안 %1$s\n\n%4$s 안 %3$s"


@pytest.mark.parametrize("source", ["Find %s in %s", "Find %d in %s", "Find {} in {}", "Find [X5X] in [X11X]"])
def test_without_numbers_a_phrase_moves_back_or_the_draft_is_flagged(source):
    assert draft(source, "{1}에서 {0}을(를) 찾기").text == saying("{0}을(를) {1}에서 찾기")(source)
    shipped, hidden = (draft(source, "In {1} {0} finden", syntax, target="de") for syntax in (MESSAGE, ORDERED))
    assert (shipped.text, shipped.flags, shipped.quality) == (source, ("bad_syntax", "untranslated"), 0)
    assert (hidden.text, hidden.flags) == (saying("In {1} {0} finden")(source), ("bad_syntax",))


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("On %B %d, %Y", "%Y년 %B %d일"),
        ("See http://a.b/c%20file%20size and %s", "%s 및 http://a.b/c%20file%20size"),
        ("Put %date in %site-name", "%site-name 안 %date"),
        ("Put [X4X] in [X14X]", "[X14X] 안 [X4X]"),
    ],
)
def test_fields_that_no_order_fills_may_move(source, said):
    found = draft(source, said)
    assert (found.text, found.flags) == (said, ())


@pytest.mark.parametrize("is_near_match", [False, True])
@pytest.mark.parametrize(
    ("old", "own", "source", "written"),
    [
        ("Cannot find %s in %s.", "%2$s에서 %1$s 없음.", "Cannot find %s in %s!", "%2$s에서 %1$s 없음!"),
        ("Cannot find %s in %s.", "%2$s에서 %1$s 없음.", "%s: Cannot find %s in %s.", "%1$s: %3$s에서 %2$s 없음."),
        ("%s: Cannot find %s in %s.", "%1$s: %3$s에서 %2$s 없음.", "Cannot find %s in %s.", "%2$s에서 %1$s 없음."),
        ("Cannot find %s in %s.", "%s 없음, 곳 %s.", "%s: Cannot find %s in %s.", "%s: %s 없음, 곳 %s."),
        ("Cannot find %s in %s.", "%2$s에서 %1$s 없음.", "Cannot find %d in %s.", "%2$s에서 %1$d 없음."),
        (
            "Cannot find %s in %s.",
            "%2$s에서 %1$s 없음.",
            "Got %s. Cannot find %s in %s.",
            "새 %1$s. %3$s에서 %2$s 없음.",
        ),
    ],
)
def test_a_revision_keeps_a_persons_arguments(old, own, source, written, is_near_match):
    how = {"memory": [(old, own)]} if is_near_match else {"earlier": (old, own)}
    found = draft(source, "새 {0}.", NUMBERED, **how)
    assert (found.text, found.origin, found.flags) == (written, "revised", ())


@pytest.mark.parametrize(
    ("source", "said"), [("On %B %d, %Y", "%Y년 %B %d일"), ("%count% in %dir%", "%dir% 안 %count%")]
)
def test_another_dialect_in_a_file_of_format_strings_gets_no_numbers(source, said):
    found = draft(source, said, NUMBERED)
    assert (found.text, found.flags) == (said, ())


def test_a_persons_numbers_stand_unless_the_dialect_has_none():
    pair = "Cannot find %s in %s.", "%2$s에서 %1$s을(를) 못 찾음."
    assert draft(pair[0], "", memory=[pair]).text == pair[1]
    assert draft(pair[0].replace(".", "!"), "", earlier=pair).text == pair[1].replace(".", "!")
    assert draft(pair[0], "", ORDERED, memory=[pair]).text == "%s을(를) %s에서 못 찾음."


def test_a_line_is_flagged_and_keeps_its_words():
    drafter = drafter_of("{1} 안 {0}")
    (found,) = drafter.run([draft_text("Find %s in %s", drafter)])
    assert (found.source, found.text, found.flags) == ("Find %s in %s", "%s 안 %s", ("bad_syntax",))


@pytest.mark.parametrize(
    ("source", "written"),
    [("Find %lld in <g id='1'>%@</g>", "%2$@"), ("Find %lld in <ph id='1'>%@</ph>", "Find %lld")],
)
def test_xliff_gets_numbers_only_in_its_text(render, source, written):
    unit = f"<trans-unit id='a'><source>{source}</source></trans-unit>"
    document = f"<xliff version='1.2'><file source-language='en'><body>{unit}</body></file></xliff>"
    done = render("xliff", document, lambda text: re.sub("Find (.+) in (.+)", r"\2 안 \1", text))
    assert written in "".join(ElementTree.fromstring(done).find(".//target").itertext())


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
def test_msgfmt_takes_the_numbers(render, tmp_path):
    entries = [("c", "Find %d in %.*s"), ("c", "Find %*d in %s"), ("python-brace", "Find {} in {}")]
    catalog = 'msgid ""\nmsgstr "Language: ko\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    catalog += "".join(f'\n#, {kind}-format\nmsgid "{source}"\nmsgstr ""\n' for kind, source in entries)
    done = render("po", catalog, saying("{1} 안 {0} 100%"))
    command = ["msgfmt", "--check-format", "--use-fuzzy", "--output-file", tmp_path / "out.mo", "-"]
    assert subprocess.run(command, input=done.encode(), capture_output=True).stderr == b""
    assert polib.pofile(done)[2].msgstr.format("a", "b") == "b 안 a 100%"


def test_javas_formatter_takes_the_numbers(render, java):
    says = {"100%% done": "100%% 완료", "Find %1$s in %2$s": "%2$s 안 %1$s"}
    done = render("xml", '<resources><string name="a">100%% done%nFind %s in %s</string></resources>', says)
    text = json.dumps(ElementTree.fromstring(done)[0].text)
    assert java(f'System.out.print(String.format({text}, "file", "folder"));') == "100% 완료\nfolder 안 file"


def test_references_to_apples_plural_rules_are_numbered_only_if_they_cannot_move_back():
    source = "Found %#@results@ in %#@files@."
    arguments = Arguments.of(source)
    moved = arguments.fitted("%2$#@files@에서 %1$#@results@을(를) 찾았습니다.", "ko", can_number=True)
    assert moved == ("%#@results@을(를) %#@files@에서 찾았습니다.", True)
    assert arguments.fitted("%2$#@files@で%1$#@results@", "ja", can_number=True) == ("%2$#@files@で%1$#@results@", True)
