"""Only what a person confirmed, in the very language, and without a catalog's own syntax, is learned."""

import pytest

from omgim.corpus.filters import filter_pairs
from omgim.corpus.reading import iter_pairs
from omgim.corpus.report import Report
from omgim.errors import InputError
from omgim.formats.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    def run(files, source="en", target="ko"):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        options, run.report = ReadOptions(source, target), Report()
        pairs = filter_pairs(iter_pairs(str(tmp_path), options, run.report), options, run.report, None, True)
        return [pair[:2] for pair in pairs]

    return run


def catalog(language, *pairs):
    header = f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n\n' if language else ""
    return header + "".join(f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in pairs)


def xliff(units, target="ko"):
    return f'<xliff version="1.2"><file source-language="en" target-language="{target}">{units}</file></xliff>'


def unit(source, target, marks="", target_marks=""):
    return f"<trans-unit {marks}><source>{source}</source><target {target_marks}>{target}</target></trans-unit>"


def test_each_trados_segment_has_its_own_confirmation(read):
    def marked(*texts):
        return "".join(f'<mrk mtype="seg" mid="{number}">{text}</mrk>' for number, text in enumerate(texts))

    levels = '<sdl:seg id="0" conf="ApprovedSignOff"/><sdl:seg id="1" conf="RejectedTranslation"/><sdl:seg id="2"/>'
    units = (
        f"<trans-unit><source/><seg-source>{marked('Open', 'Close', 'Save')}</seg-source>"
        f"<target>{marked('열기', '가까이', '구하기')}</target><sdl:seg-defs>{levels}</sdl:seg-defs></trans-unit>"
    )
    assert read({"a.sdlxliff": xliff(units)}) == [("Open", "열기")]
    assert read.report.skipped == {"unconfirmed": 2}


@pytest.mark.parametrize(
    "marks",
    [('mq:status="PreTranslated"',), ('m:confirmed="0"',), ('approved="no"',), ("", 'state-qualifier="mt-suggestion"')],
)
def test_other_tools_drafts_are_passed_over(read, marks):
    units = unit("Open", "열기", 'approved="no"', 'state="translated"') + unit("Close", "가까이", *marks)
    assert read({"a.xlf": xliff(units)}) == [("Open", "열기")]


def test_a_memory_s_machine_translations_and_other_scripts_are_passed_over(read):
    def entry(source, language, target, marks=""):
        variants = f'<tuv xml:lang="en"><seg>{source}</seg></tuv><tuv xml:lang="{language}"><seg>{target}</seg></tuv>'
        return f"<tu {marks}>{variants}</tu>"

    body = (
        entry("Open", "zh-Hans", "打开") + entry("Print", "zh-TW", "列印") + entry("Go", "zh", "去", 'creationid="MT!"')
    )
    assert read({"a.tmx": f"<tmx><body>{body}</body></tmx>"}, target="zh_CN") == [("Open", "打开")]


@pytest.mark.parametrize(
    "other",
    [
        {"pt.po": catalog("pt", ("File", "Ficheiro"))},
        {"pt_PT/LC_MESSAGES/app.po": catalog("", ("File", "Ficheiro"))},
        {"es.po": catalog("", ("File", "Fichero"))},
        {"en_GB.po": catalog("en_GB", ("Trash", "Bin"))},
        {"old.xlf": xliff(unit("File", "Ficheiro"), "pt-PT")},
    ],
)
def test_a_catalog_for_the_very_language_keeps_its_neighbours_out(read, other):
    assert read({"pt_BR.po": catalog("pt", ("File", "Arquivo")), **other}, target="pt_BR") == [("File", "Arquivo")]
    assert len(read.report.skipped_files) == 1


def test_a_modules_catalog_is_not_taken_for_a_languages(read):
    files = {"json.po": catalog("ko", ("Load", "읽기")), "pathlib.po": catalog("ko", ("Path", "경로"))}
    assert ("Process", "프로세스") in read(files | {"os.po": catalog("", ("Process", "프로세스"))})


def test_the_bare_language_serves_where_there_is_nothing_closer(read):
    assert read({"pt.po": catalog("pt", ("File", "Arquivo"))}, target="pt_BR") == [("File", "Arquivo")]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (catalog("zh_TW", ("Print", "列印")), "zh_CN"),
        (catalog("en_GB", ("Trash", "Bin")), "ko"),
        (catalog("en_GB", ("Choose a color", "Choose a colour")), "de"),
    ],
)
def test_a_lone_catalog_in_another_script_or_english_is_refused(read, text, target):
    with pytest.raises(InputError, match=r"1 in another language|for zh_TW, not zh_CN"):
        read({"app.po": text}, target=target)


@pytest.mark.parametrize(
    ("pair", "learned"),
    [
        (("Save _as", "다른 이름으로(_A)"), [("Save as", "다른 이름으로")]),
        (("paper size|_Letter", "레터(_L)"), [("Letter", "레터")]),
        (("_: verb\\nOpen", "열기"), [("Open", "열기")]),
        (("{1} One file|[2,*] :count files", "파일 :count개"), [(":count files", "파일 :count개")]),
        (("No file | {n} files", "파일 없음 | 파일 {n}개"), [("No file", "파일 없음"), ("{n} files", "파일 {n}개")]),
        (("Use a | between two commands", "두 명령 사이에 | 사용"), None),
        (("''{0}'' isn''t here", "''{0}'' 없음"), [("'{0}' isn't here", "'{0}' 없음")]),
    ],
)
def test_a_catalog_s_own_syntax_is_not_learned_as_words(read, pair, learned):
    assert read({"ko.po": catalog("ko", pair)}) == (learned or [pair])


def test_a_singular_is_not_paired_with_a_numbered_form(read):
    text = catalog("ko") + 'msgid "One photo in %s"\nmsgid_plural "%d photos in %s"\nmsgstr[0] "%2$s의 사진 %1$d장"\n'
    files = {"ko.po": text, "a.tsv": "en\tko\nOne minute\t{count}분\n"}
    assert read(files) == [("%d photos in %s", "%2$s의 사진 %1$d장")]
    assert read.report.dropped == {"with a field that the source lacks": 1}
