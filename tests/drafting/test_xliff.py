import gzip
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError
from omgim.formats.catalogs.xliff import read_pairs
from omgim.formats.options import ReadOptions

MARKS = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
NOTE = '<note from="omgim">omgim: machine translation</note>'


def version_1(*units, target="ko-KR"):
    body = "".join(f'<trans-unit id="{number}">{unit}</trans-unit>\n' for number, unit in enumerate(units))
    return (
        '<?xml version="1.0"?>\n<!-- 주석 -->\n<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f"<file source-language='en-US' target-language='{target}'><body>\n{body}</body></file></xliff>\n"
    )


def version_2(*units):
    body = "".join(f'<unit id="{number}">{unit}</unit>\n' for number, unit in enumerate(units))
    return f'<xliff version="2.0" srcLang="en" trgLang="ko"><file id="f">\n{body}</file></xliff>'


def read(tmp_path, data, source="en", target="ko"):
    path, skipped = tmp_path / "sample.xlf", Counter()
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_pairs(path, ReadOptions(source, target), skipped)), dict(skipped)


MEMORY = version_1(
    '<source>Tom &amp; <g id="1">Jo</g></source><target state="final"><g id="1">조</g>와 톰</target>',
    '<source><bpt id="1">&lt;b></bpt>Hi<ept id="1">&lt;/b></ept> <ph id="2">%s</ph></source><target>안녕</target>',
    "<source>Empty</source><alt-trans><target>제안</target></alt-trans>",
    '<source>Copy</source><target state="new">Copy</target>',
    '<source>Draft</source><target state="needs-review-translation">초안</target>',
)


@pytest.mark.parametrize("save", [str.encode, lambda t: t.encode("utf-16"), lambda t: gzip.compress(t.encode("cp949"))])
def test_only_translated_units_are_pairs(tmp_path, save):
    pairs = [("Tom & Jo", "조와 톰", 5), ("Hi %s", "안녕", 6)]
    assert read(tmp_path, save(MEMORY)) == (pairs, {"untranslated": 2, "fuzzy": 1})


def test_the_files_languages_decide_the_direction(tmp_path):
    assert read(tmp_path, MEMORY, "ko", "en")[0][0] == ("조와 톰", "Tom & Jo", 5)
    assert read(tmp_path, MEMORY, "en", "de") == ([], {"in another language": 5})


def test_segments_are_pairs_in_both_versions(tmp_path):
    marked = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    old = version_1(f"<source/><seg-source>{marked('A.', 'B.')}</seg-source><target>{marked('가.', '')}</target>")
    new = version_2("<segment><source>A.</source><target>가.</target></segment><segment><source>B.</source></segment>")
    assert read(tmp_path, old) == ([("A.", "가.", 5)], {"untranslated": 1})
    assert read(tmp_path, new) == ([("A.", "가.", 2)], {"untranslated": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE xliff [<!ENTITY e SYSTEM "secret.txt">]><xliff>&e;</xliff>', "is not supported"),
        ('<!DOCTYPE xliff SYSTEM "other.dtd"><xliff>&e;</xliff>', "is not supported"),
        (MEMORY[:-40], "line 9: not well-formed"),
        ("<html/>", "not XLIFF"),
        ("<xliff>" + "<group>" * 200, "nested more than"),
    ],
)
def test_bad_xml_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "target", ["", "<target/>", "<target></target>", "<target state='new'>Fish &amp; rice</target>"]
)
def test_an_untranslated_unit_gets_a_marked_target(render, target):
    source, done = "<source>Fish &amp; rice</source>", "<source>Tea</source><target  >차</target>"
    expected = version_1(done, f"{source}<target {MARKS}>FISH &amp; RICE</target>{NOTE}")
    assert render("xliff", version_1(done, source + target)) == expected


def test_version_2_is_marked_on_the_segment_and_follows_the_indentation(render):
    before = version_2("\r\n <segment state='initial'>\r\n  <source>Tea</source>\r\n </segment>")
    after = version_2(
        '\r\n <notes><note category="omgim">omgim: machine translation; check: short</note></notes>'
        '\r\n <segment state="translated" subState="omgim:needs-review">'
        "\r\n  <source>Tea</source>\r\n  <target>TEA</target>\r\n </segment>"
    )
    assert render("xliff", before, flags=("short",)) == after


@pytest.mark.parametrize(
    "document", [version_1("<source>Tea</source>"), version_2("<segment><source>Tea</source></segment>")]
)
def test_drafts_are_neither_filled_again_nor_trained_on(render, tmp_path, document):
    drafted = render("xliff", document)
    assert render("xliff", drafted) == drafted
    assert read(tmp_path, drafted) == ([], {"fuzzy": 1})


def test_locked_units_and_code_are_left_alone(render):
    document = version_1("<source>Tea</source>", "<source>os.path.join(a, b)</source>")
    document = document.replace('id="0"', 'id="0" translate="no"')
    assert render("xliff", document) == document


def test_inline_tags_move_with_their_words(render):
    bold, end = '<bpt id="2">&lt;b></bpt>', '<ept id="2">&lt;/b></ept>'
    source = f'<source>Send <g id="1">it</g> {bold}now{end} to <x id="3"/></source>'
    says = {"Send <x0>it</x0> <x2>now</x2> to {x4}": "{x4}에게 <x2>지금</x2> <x0>그것</x0>을 <보내기>"}
    target = f'<x id="3"/>에게 {bold}지금{end} <g id="1">그것</g>을 &lt;보내기&gt;'
    assert f">{target}</target>" in render("xliff", version_1(source), says)


def test_tags_that_the_translator_loses_stay_where_they_were(render):
    says = {"Send <x0>it</x0>": "</x0>보내기<x0>", "Send ": "보내기 ", "it": "그것"}
    output = render("xliff", version_1('<source>Send <g id="1">it</g></source>'), says)
    assert '>보내기 <g id="1">그것</g></target>' in output
    assert "check: repaired" in output


def test_a_segmented_source_gives_a_segmented_target(render):
    marked = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    document = version_1(f"<source>Go. Stop.</source><seg-source>{marked('Go.', 'Stop.')}</seg-source>")
    assert f"</seg-source><target {MARKS}>{marked('GO.', 'STOP.')}</target>" in render("xliff", document)


def test_a_plural_around_placeholders_stays_valid(render):
    plural = '{{VAR_PLURAL, plural, =1 {{{}}} other {{<x id="INTERPOLATION"/> {}}}}}'.format
    assert plural("A CAT", "CATS") in render("xliff", version_1(f"<source>{plural('a cat', 'cats')}</source>"))


def test_a_file_for_another_pair_is_refused(render):
    with pytest.raises(InputError, match="en-US to de, but the model"):
        render("xliff", version_1("<source>Tea</source>", target="de"))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(["가", "<", ">", "&", "]]>", '"', " ", "&amp;", "{x0}"]), min_size=1).map("".join))
def test_any_translation_reads_back_and_only_adds_bytes(render, said):
    document = version_1("<source>Café</source><target>카페</target>", "<source><![CDATA[Hot tea]]></source>")
    output = render("xliff", document, lambda _: f"차{said}")
    assert [target.text for target in ElementTree.fromstring(output).iterfind(".//{*}target")] == ["카페", f"차{said}"]
    assert output[: output.index("<target state")] + output.partition(NOTE)[2] == document


@pytest.mark.parametrize("stated", ["", ' trgLang=""'])
def test_version_2_gets_its_target_language(render, stated):
    text = version_2("<segment><source>Open</source></segment>").replace(' trgLang="ko"', stated)
    assert ElementTree.fromstring(render("xliff", text, target="pt_BR")).get("trgLang") == "pt-BR"


@pytest.mark.parametrize("tag", ["", '<ph id="1"/>'])
def test_space_that_a_parent_preserves_stays(render, tag):
    source = f" a line that is long enough to pass for {tag}wrapped prose, as it goes\n   on\tin  here "
    text = version_2(f"<segment><source>{source}</source></segment>").replace("<file ", '<file xml:space="preserve" ')
    assert f"<target>{source}</target>" in render("xliff", text, str)


def test_a_unit_over_the_limit_is_refused_though_it_ends_within_one_chunk(tmp_path, monkeypatch):
    monkeypatch.setattr("omgim.formats.catalogs.xliff.MAX_UNIT_BYTES", 1000)
    with pytest.raises(InputError, match="line 5: one unit is over"):
        read(tmp_path, version_1(f"<source>{'a' * 1000}</source>"))
