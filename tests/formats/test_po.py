import gzip
from collections import Counter

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError
from omgim.formats.catalogs.po import parse, read_pairs
from omgim.formats.options import ReadOptions

CATALOG = r"""msgid ""
msgstr "Language: ko_KR\nPlural-Forms: nplurals=1; plural=0;\n"

#, fuzzy
#~ msgid "Gone"
#~ msgstr "없어짐"

msgctxt "door"
msgid ""
"Say \"open\"\n"
"twice."
msgstr "\"열려라\"를\n두 번 말하세요."

#, c-format, fuzzy
msgid "Unsure"
msgstr "불확실"

msgid "Empty"
msgstr ""

msgid "%d cat"
msgid_plural "%d cats"
msgstr[0] "고양이 %d마리"
"""
PAIRS = [
    ('Say "open"\ntwice.', '"열려라"를\n두 번 말하세요.', 8),
    ("%d cat", "고양이 %d마리", 21),
    ("%d cats", "고양이 %d마리", 21),
]


def read(tmp_path, data, source="en", target="ko"):
    path, skipped = tmp_path / "sample.po", Counter()
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_pairs(path, ReadOptions(source, target), skipped)), dict(skipped)


@pytest.mark.parametrize(
    "data",
    [
        CATALOG.encode(),
        CATALOG.encode("utf-8-sig"),
        CATALOG.encode("utf-16"),
        CATALOG.encode("cp949"),
        CATALOG.replace("\n", "\r\n").encode(),
        gzip.compress(CATALOG.encode(), mtime=0),
    ],
    ids=["plain", "bom", "utf-16", "cp949", "crlf", "gzip"],
)
def test_only_translated_entries_are_pairs(tmp_path, data):
    assert read(tmp_path, data) == (PAIRS, {"obsolete": 1, "fuzzy": 1, "untranslated": 1})


@pytest.mark.parametrize("header", ["Language: ko_KR", "X-Other: none"])
def test_a_catalog_can_be_read_backwards(tmp_path, header):
    pairs, _ = read(tmp_path, CATALOG.replace("Language: ko_KR", header), "ko", "en")
    assert pairs == [(target, source, line) for source, target, line in PAIRS]


def test_a_catalog_in_another_language_gives_nothing(tmp_path):
    assert read(tmp_path, CATALOG, "en", "de") == ([], {"in another language": 4})


def test_plurals_follow_the_catalogs_rule(tmp_path):
    catalog = 'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;"\n'
    catalog += 'msgid "cat"\nmsgid_plural "cats"\nmsgstr[0] "keine"\nmsgstr[1] "Katze"\nmsgstr[2] "Katzen"\n'
    assert read(tmp_path, catalog, "en", "de")[0] == [("cat", "Katze", 3), ("cats", "Katzen", 3)]


@pytest.mark.parametrize("saved_as", ["latin-1", "utf-8"])
def test_the_declared_charset_counts_unless_the_file_was_saved_as_utf8(tmp_path, saved_as):
    catalog = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\nmsgid "Size"\nmsgstr "Größe"\n'
    assert read(tmp_path, catalog.encode(saved_as), "en", "de")[0] == [("Size", "Größe", 3)]


def test_numeric_escapes_are_bytes():
    assert parse(r'msgid "caf\303\251 \x41"' + '\nmsgstr ""', "sample").entries[0].singular == "café A"


@pytest.mark.parametrize("broken", ['msgid "open\nmsgstr ""', 'msgid "alone"', "stray words", 'msgstr "only"'])
def test_a_broken_entry_is_refused_with_its_line(broken):
    with pytest.raises(InputError, match="sample, line 4"):
        parse(f'msgid "a"\nmsgstr "b"\n\n{broken}\n', "sample")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(*[st.text('ab 가"\\\n\t#%', min_size=1, max_size=120)] * 2, max_size=4))
def test_what_another_library_writes_reads_back(pairs):
    catalog = polib.POFile()
    catalog.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs.items())
    assert {entry.singular: entry.forms[0] for entry in parse(str(catalog), "sample").entries} == pairs
