"""The same pairs come out of every format, however it was saved."""

import csv
import gzip
import io
import json
import subprocess
import sys
import unicodedata
import zipfile
from functools import partial
from xml.sax.saxutils import escape

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.corpus.reading import iter_pairs
from omgim.corpus.report import Report
from omgim.errors import InputError
from omgim.formats import limits
from omgim.formats.options import ReadOptions
from omgim.formats.tables import json_records

PAIRS = [
    ("The gate opens at noon.", "문은 정오에 열립니다."),
    ('"Wait," he said.', '"기다려요." 그가 말했습니다.'),
    ('"An open quote', '"닫히지 않은 따옴표'),
    ("null", "값 없음"),
    ("NA", "해당 없음"),
    ("007", "007번"),
    ("Salt, pepper & <oil>; stir.", "소금, 후추 & <기름>; 저으세요."),
    ("Flat ② is 30㎡.", "②호는 30㎡입니다 ㅎㅎ 똠."),
]


def tsv(pairs):
    return "en\tko\n" + "".join(f"{source}\t{target}\n" for source, target in pairs)


def spreadsheet_text(pairs, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([("English", "Korean"), *pairs])
    return text.getvalue()


def json_lines(pairs):
    return "".join(json.dumps({"translation": {"en": s, "ko": t}}, ensure_ascii=False) + "\n" for s, t in pairs)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def parquet(pairs):
    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([{"id": 1, "translation": {"ko": t, "en": s}} for s, t in pairs]), data)
    return data.getvalue()


def unit(**segments):
    tuvs = (f'<tuv xml:lang="{lang.replace("_", "-")}"><seg>{text}</seg></tuv>' for lang, text in segments.items())
    return f"<tu>{''.join(tuvs)}</tu>\n"


def memory(units, prolog=""):
    return f'{prolog}<tmx version="1.4"><header/><body>\n{units}</body></tmx>'


def tmx(pairs):
    units = "".join(unit(ko_KR=escape(t), fr="phrase", EN_us=escape(s)) for s, t in pairs)
    return memory(units, '<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">')


def xliff1(pairs):
    units = (
        f'<trans-unit id="u"><source>{escape(s)}</source><target>{escape(t)}</target></trans-unit>' for s, t in pairs
    )
    file = f'<file source-language="en-US" target-language="ko"><body>{"".join(units)}</body></file>'
    return f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">{file}</xliff>'


def xliff2(pairs):
    segments = (f"<segment><source>{escape(s)}</source><target>{escape(t)}</target></segment>" for s, t in pairs)
    file = f'<file id="f"><unit id="u">{"".join(segments)}</unit></file>'
    return (
        f'<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="ko">{file}</xliff>'
    )


def po(pairs):
    quote = partial(json.dumps, ensure_ascii=False)
    entries = "".join(f'msgctxt "{n}"\nmsgid {quote(s)}\nmsgstr {quote(t)}\n\n' for n, (s, t) in enumerate(pairs))
    return f'{entries}#, fuzzy\nmsgid "Unsure"\nmsgstr "불확실"\n\nmsgid "Not yet"\nmsgstr ""\n'


TEXT_WRITERS = {
    "typed.tsv": tsv,
    "commas.csv": spreadsheet_text,
    "semicolons.csv": partial(spreadsheet_text, delimiter=";"),
    "excel.txt": partial(spreadsheet_text, delimiter="\t"),
    "all-quoted.tsv": partial(spreadsheet_text, delimiter="\t", quoting=csv.QUOTE_ALL),
    "hub.jsonl": json_lines,
    "records.json": lambda pairs: json.dumps([{"source": s, "target": t} for s, t in pairs], indent=1),
    "columns.json": lambda pairs: json.dumps({"ko": [t for _, t in pairs], "en": [s for s, _ in pairs]}),
    "memory.tmx": tmx,
    "one.xlf": xliff1,
    "two.xliff": xliff2,
    "catalog.po": po,
}
WRITERS = TEXT_WRITERS | {
    "book.xlsx": lambda pairs: saved(workbook(pairs=[("English", "Korean"), *pairs])),
    "table.parquet": parquet,
}
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp949": lambda text: text.encode("cp949"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "crlf": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_in_both_directions(save, read, name):
    path = save(name, WRITERS[name](PAIRS))
    assert read(path) == PAIRS
    assert read(path, "ko", "en") == [(target, source) for source, target in PAIRS]


@pytest.mark.parametrize("name", TEXT_WRITERS)
def test_every_way_of_saving_text(save, read, name):
    for way, encode in SAVED_AS.items():
        assert read(save(f"한글 {name}{'.gz' if way == 'gzip' else ''}", encode(WRITERS[name](PAIRS)))) == PAIRS, way


def texts(first, extra=""):
    return st.text(f"ab가힣é7 ,;'\"\\<&#={extra}\u2028😀", max_size=12).map(lambda rest: f"{first}{rest}".strip())


@pytest.mark.parametrize("name", WRITERS)
@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(data=st.data())
def test_written_pairs_read_back_the_same(tmp_path_factory, read, name, data):
    # A typed TSV cannot hold tabs or line breaks, and a quoted one with both in a cell is taken for a typed one.
    breaks = {"typed.tsv": "", "excel.txt": "\n", "all-quoted.tsv": "\n"}.get(name, "\t\n")
    pairs = data.draw(st.lists(st.tuples(texts("x", breaks), texts("글", breaks)), min_size=1, max_size=6))
    content = WRITERS[name](pairs)
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    assert read(path) == pairs


@pytest.mark.parametrize(
    "document",
    [
        {"version": 2, "data": [{"en": "Cat", "ko": "고양이"}]},
        {"en": "Cat", "ko": "고양이"},
        {"translation": {"en": "Cat", "ko": "고양이"}},
        {"Cat": "고양이"},
        {"animal.cat": {"en": "Cat", "ko": "고양이"}},
        [["Cat", "고양이"]],
        [{"source": "wiki", "en": "Cat", "ko": ["고양이", "냥이"]}],
        [{"translation": {"language": ["ko", "en"], "translation": ["고양이", "Cat"]}}],
    ],
)
def test_json_shapes(save, read, document):
    assert read(save("a.json", json.dumps(document))) == [("Cat", "고양이")]


def test_json_numbers_stay_as_written_and_null_is_empty(save, read):
    assert read(save("a.jsonl", '{"en": 1.10, "ko": "1.10판"}\n\n{"en": "Hi", "ko": null}\n')) == [
        ("1.10", "1.10판"),
        ("Hi", ""),
    ]


def test_pairs_know_their_lines(save):
    path = save("a.csv", 'Title\n\nen,ko\n"Two\nlines",두 줄\n\nOne,하나\n')
    assert [pair[2:] for pair in iter_pairs(str(path), ReadOptions("en", "ko"))] == [(str(path), 4), (str(path), 7)]


def test_workbook_reads_each_visible_sheet_that_has_pairs(save, read):
    first = [("Phrase list",), (), (None, "번호", "한국어", "영어"), (None, 1, "요원 7", 7), (None, 2, "#N/A", "Later")]
    book = workbook(notes=[("Read me first",)], first=first, second=PAIRS, old=[("Old", "옛것")])
    book["first"]["D4"].number_format = "000"
    book["old"].sheet_state = "hidden"
    report = Report()
    assert read(save("a.xlsx", saved(book)), report=report) == [("007", "요원 7"), ("Later", ""), *PAIRS]
    assert [name[-7:] for name in report.skipped_files] == ["[notes]"]


def test_tmx_takes_the_very_region_and_leaves_out_inline_codes(save, read):
    marked = "<bpt i='1'>{\\b </bpt>Big<ept i='1'>}</ept> <hi>bus</hi><ph>&lt;br/></ph> <ph>%d</ph><!-- checked -->"
    report = Report()
    path = save("a.tmx", memory(unit(en=marked, pt_PT="autocarro", pt_BR="ônibus") + unit(en="Alone")))
    assert read(path, "en", "pt-BR", report=report) == [("Big bus %d", "ônibus")]
    assert report.skipped == {"only in en": 1}


def test_tmx_in_the_encoding_it_declares(save, read):
    text = memory(unit(en="Door", de="Tür"), '<?xml version="1.0" encoding="ISO-8859-1"?>')
    assert read(save("a.tmx", text.encode("latin-1")), "en", "de") == [("Door", "Tür")]


def test_tmx_never_reads_an_external_entity(save, read):
    prolog = f'<!DOCTYPE tmx [<!ENTITY outside SYSTEM "{save("other.txt", "private").as_uri()}">]>'
    with pytest.raises(InputError, match="entities"):
        read(save("a.tmx", memory(unit(en="&outside;", ko="밖"), prolog)))


def padded_workbook():
    data = io.BytesIO(WRITERS["book.xlsx"](PAIRS))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", " " * 2**22)
    return data.getvalue()


REFUSED = {
    "cut.tmx": (tmx(PAIRS)[:300], r"line \d+: the XML is damaged or cut short"),
    "empty.tmx": ("", "damaged or cut short"),
    "page.tmx": ("<html/>", "not TMX"),
    "deep.tmx": (memory(unit(en="<hi>" * 150 + "</hi>" * 150, ko="깊이")), "nested more than"),
    "french.tmx": (memory(unit(en="Cat", fr="Chat")), "no pairs from en to ko.*only in en and fr"),
    "undone.po": (po([]), "1 fuzzy"),
    "cut.jsonl": (json_lines(PAIRS)[:-9], "line 8, column .*not valid JSON"),
    "half-emoji.jsonl": ('{"en": "Hi", "ko": "안녕"}\n{"en": "Hi \\ud83d", "ko": "안녕"}', "half of a character"),
    "deep.json": ("[" * 50_000, "nested more than"),
    "strings.json": ('[{"en": "Cat", "ko": "고양이"}, null]', "record 2: not an object"),
    "unequal.json": ('{"en": ["a", "b"], "ko": ["가"]}', "en has 2, ko has 1"),
    "splits.json": ('{"train": [["a", "가"]], "test": [["b", "나"]]}', "several lists"),
    "huge.json": (json.dumps([["a", "가"]] * 9_000), "Save it as JSON Lines"),
    "empty.json": ("[]", "is empty"),
    "long.tsv": (tsv([("x" * 100_001, "글")]), "line 2: a text is longer than"),
    "wide.tsv": ("a\t" * 2_000, "over 1,000 columns"),
    "cut.xlsx": (WRITERS["book.xlsx"](PAIRS)[:900], "not a readable xlsx"),
    "bomb.xlsx": (padded_workbook(), "unpacks to over"),
    "cut.parquet": (parquet(PAIRS)[:-20], "not a readable Parquet"),
    "old.xls": ("anything", "Save it as xlsx"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_file_and_the_cause(save, read, monkeypatch, name):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(json_records, "MAX_JSON_BYTES", 2**17)
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(save(name, content))


def test_reading_text_imports_no_heavy_library(save):
    program = (
        "import sys; from omgim.corpus.reading import iter_pairs, ReadOptions;"
        "print(len(list(iter_pairs(sys.argv[1], ReadOptions('en', 'ko')))),"
        "{'datasets', 'torch', 'transformers', 'pyarrow', 'openpyxl'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program, save("a.tsv", tsv(PAIRS))], text=True)
    assert output.strip() == "8 set()"
