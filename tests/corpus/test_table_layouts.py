"""Headers, titles, columns and quotes, as people type them."""

import pytest

from omgim.corpus.report import Report
from omgim.errors import InputError

PAIRS = [
    ("The train is late.", "기차가 늦습니다."),
    ("Where are you going?", "어디에 가세요?"),
    ("I like this song.", "저는 이 노래를 좋아합니다."),
    ("Close the window.", "창문을 닫으세요."),
]
GERMAN = ["Der Zug hat Verspätung.", "Wohin gehst du?", "Ich mag dieses Lied.", "Schließ das Fenster."]


def rows(pattern):
    return "".join(pattern.format(en=en, ko=ko, de=GERMAN[n], n=n) + "\n" for n, (en, ko) in enumerate(PAIRS))


@pytest.mark.parametrize(
    "header",
    [
        "English\tKorean",
        "영어\t한국어",
        "EN-us\tko_KR",
        "eng_Latn\tkor_Hang",
        " Source \t TARGET ",
        "원문\t번역문",
        "English (US)\tKorean translation",
        "source_text\ttarget_text",
        "ENG\tKR",
        "English\tFinal",
        "Before\tAfter",
        "target\tsource",
    ],
)
def test_headers(save, read, header):
    assert read(save("a.tsv", f"{header}\n" + rows("{en}\t{ko}"))) == PAIRS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("swapped.tsv", rows("{ko}\t{en}")),
        ("credits.txt", rows("{en}\t{ko}\tLicence: free to use #{n}")),
        ("numbered.csv", rows("{n},{en},{ko},2024-05-0{n}")),
        ("keys.tsv", rows("menu.item{n}\t{en}\t{ko}")),
        ("three-languages.tsv", rows("{de}\t{ko}\t{en}")),
        ("named-three.csv", "No,de,ko,en,source\n" + rows("{n},{de},{ko},{en},web")),
        ("title.csv", "Phrases, 2024\nDraft\n\nen,ko\n" + rows("{en},{ko}\n,")),
        ("byline.csv", "Phrases,,\nby Kim,2024,\nen,ko,\n" + rows("{en},{ko},")),
        ("title-no-header.tsv", "Phrases\n" + rows("{en}\t{ko}")),
        ("margin.csv", ",,\n,Phrases,\n,,\n,en,ko\n" + rows(",{en},{ko}")),
        ("spaces.csv", "en, ko\n" + rows('{en}, "{ko}" ')),
        ("hint.csv", "sep=;\nen;ko\n" + rows("{en};{ko}")),
        ("tabs.csv", rows("{en}\t{ko}")),
        ("bars.txt", rows("{en} ||| {ko}")),
        ("old-mac.tsv", rows("{en}\t{ko}").replace("\n", "\r")),
        ("joined.tsv", rows("\ufeffen\tko\n{en}\t{ko}")),
        ("no-suffix", rows("{en}\t{ko}")),
    ],
    ids=lambda value: value if "\n" not in value and "\r" not in value else "",
)
def test_layouts(save, read, name, text):
    assert read(save(name, text)) == PAIRS


@pytest.mark.parametrize(
    "first", [("English", "영어"), ("source", "소스"), ("No", "아니요"), ("Go.", "가."), ("Telly", "TV")]
)
def test_a_first_pair_is_not_taken_for_a_header(save, read, first):
    assert read(save("a.tsv", "\t".join(first) + "\n" + rows("{en}\t{ko}"))) == [first, *PAIRS]


def test_header_flag(save, read):
    assert read(save("a.tsv", "en\tko\n" + rows("{en}\t{ko}")), header="no") == [("en", "ko"), *PAIRS]
    assert read(save("b.tsv", rows("{en}\t{ko}")), header="yes") == PAIRS[1:]


@pytest.mark.parametrize("text", [rows("{en}\t{de}"), rows("{de}\t{en}"), "Deutsch\tDraft\n" + rows("{de}\t{en}")])
def test_languages_that_share_a_script(save, read, text):
    assert read(save("a.tsv", text), "en", "de") == [(en, de) for (en, _), de in zip(PAIRS, GERMAN, strict=True)]


@pytest.mark.parametrize("column", ["final", "3"])
def test_two_candidates_need_the_flag(save, read, column):
    path = save("a.csv", "English,Draft,Final\n" + rows("{en},초안 {ko},{ko}"))
    with pytest.raises(InputError, match=r"Draft.*Final.*--target_column"):
        read(path)
    assert read(path, target_column=column) == PAIRS


def test_rows_with_an_empty_side_come_through_and_titles_are_counted(save, read):
    report = Report()
    path = save("a.tsv", "List\nen\tko\nCat\t\n\t개\nBird\n" + rows("{en}\t{ko}"))
    assert read(path, report=report) == [("Cat", ""), ("", "개"), ("Bird", ""), *PAIRS]
    assert report.skipped == {"above the table": 1}


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Hello."', '"안녕."'), ("Bye.", "잘 가.")],
        [('"It begins', "시작"), ("Between", "사이"), ('and ends."', "끝")],
        [('"Yes, sir."', '"네, 그럼요."'), ("Well, no.", "음, 아니요.")],
    ],
)
def test_quotes_in_a_typed_tsv_are_text(save, read, pairs):
    assert read(save("a.tsv", "".join(f"{source}\t{target}\n" for source, target in pairs))) == pairs


def test_quoting_flag(save, read):
    path = save("a.tsv", 'en\tko\n"Hello."\t"안녕."\n')
    assert read(path, quoting="excel") == [("Hello.", "안녕.")]
    assert read(save("a.csv", 'en,ko\n"Hi" I said,안녕\n'), quoting="none") == [('"Hi" I said', "안녕")]


def test_a_column_in_another_script_is_pointed_out(save, read, warnings_logged):
    read(save("a.tsv", rows("{en}\t{de}")))
    assert "column 2 is read as Korean" in warnings_logged[0]


def test_a_stray_tab_is_pointed_out(save, read, warnings_logged):
    read(save("a.tsv", "en\tko\nA cat\t고양이\t한 마리\n"))
    assert "first on line 2" in warnings_logged[0]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("API\nPython, the language\n", [("API", ""), ("Python, the language", "")]),
        ("input\nAPI\n", [("input", ""), ("API", "")]),
        ("index\tIndex DB\nfile\t파일\n", [("index", "Index DB"), ("file", "파일")]),
        ("Django\t\tkeep as is\nAPI\t\tkeep\n", [("Django", ""), ("API", "")]),
        ("term\nAPI\n", [("API", "")]),
        ("Django\ntuple\t튜플\nGIL\tGIL\n", [("Django", ""), ("tuple", "튜플"), ("GIL", "GIL")]),
        ("World Wide Web\tWWW\nlist\t리스트\n", [("World Wide Web", "WWW"), ("list", "리스트")]),
        ("source\t소스\ntarget\t대상\n", [("source", "소스"), ("target", "대상")]),
        ("리스트\tlist\n", [("list", "리스트")]),
        ("en,ko\nAPI,\n", [("API", "")]),
        ("tuple,튜플\nAPI\nDjango,\n", [("tuple", "튜플"), ("API", ""), ("Django", "")]),
        ("tuple\t튜플\tnever translate as pair\nAPI\t\t\n", [("tuple", "튜플"), ("API", "")]),
    ],
)
def test_glossaries(save, read, text, pairs):
    name = "terms.csv" if "," in text.partition("\n")[0] else "terms.txt"
    assert read(save(name, text), glossary=True) == pairs


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.tsv", "\n\n", {}, "is empty"),
        ("a.tsv", "en\tko\n", {}, "only a header"),
        ("a.txt", "One, two.\nThree.\nFour, five.\n", {}, "only one column"),
        ("a.tsv", "en\tde\n" + rows("{en}\t{de}"), {}, "no Korean text.*--target_lang"),
        ("a.tsv", "en\tko\n" + rows("{ko}\t{en}"), {}, "--source_column 2 --target_column 1"),
        ("a.tsv", "en\tKorean\nHi\t안녕\n", {"target_column": "Koraen"}, "Did you mean Korean"),
        ("a.tsv", "en\tko\nHi\t안녕\n", {"source_column": "1", "target_column": "en"}, "the same column"),
        ("a.csv", "Yes, sir,네\nHi,안녕\nBye,잘 가\n", {}, "line 1: has 3 cells"),
        ("a.csv", "en,ko\nHi,안녕\nYes, sir,네\n", {}, "line 3: has 3 cells"),
        ("a.csv", 'en,ko\n"Hi,안녕\nBye,잘 가\n', {}, "line 2.*--quoting none"),
        ("a.csv", "en,ko\nHi,안녕\n", {"quoting": "maybe"}, "Choose from"),
    ],
)
def test_refused(save, read, name, text, options, message):
    with pytest.raises(InputError, match=message):
        read(save(name, text), **options)


@pytest.mark.parametrize("separator", [";", ","])
def test_a_stray_tab_does_not_make_a_file_tab_separated(save, read, separator):
    pairs = [(f"Room {number}", f"{number}호실") for number in range(8)] + [("Left\tright", "좌우")]
    rows = [*map(separator.join, pairs), "Hall\t복도"]
    assert read(save("rooms.txt", "\n".join(rows))) == [*pairs, ("Hall\t복도", "")]
