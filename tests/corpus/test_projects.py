import pytest

from omgim.corpus.reading import iter_all_pairs
from omgim.corpus.report import Report
from omgim.errors import InputError
from omgim.formats.options import ReadOptions

FRAMES = {
    "json": '{{"menu": {{"open": "{text}"}}}}',
    "arb": '{{"@@locale": "{language}", "open": "{text}", "@open": {{"description": "A button"}}}}',
    "yml": "{language}:\n  open: {text}\n",
    "xml": '<resources><string name="open">{text}</string></resources>',
    "properties": "menu.open={text}\n",
    "strings": '"open" = "{text}";\n',
    "md": "# {text}\n",
    "mdx": "import A from 'a';\n\n# {text}\n",
}
TEXTS = {"en": "Open the file", "ko": "파일 열기", "de": "Datei öffnen"}
LAYOUTS = [
    "en.json ko-KR.json de.json",
    "en-us.json ko.json de.json",
    "en/app.json ko/app.json de/app.json",
    "app_en.arb app_ko.arb app_de.arb",
    "devise.en.yml devise.ko.yml devise.de.yml",
    "res/values/strings.xml res/values-ko-rKR/strings.xml res/values-de/strings.xml",
    "messages.properties messages_ko_KR.properties messages_de.properties",
    "Base.lproj/Main.strings ko.lproj/Main.strings de.lproj/Main.strings",
    "docs/en/docs/a.md docs/ko/docs/a.md docs/de/docs/a.md",
    "guide.mdx guide.ko.mdx guide.de.mdx",
]


def read_together(*specs):
    return [pair[:2] for pair in iter_all_pairs(list(map(str, specs)), ReadOptions("en", "ko"), Report())]


@pytest.fixture(params=LAYOUTS)
def files(request, save):
    return [
        save(name, FRAMES[name.rpartition(".")[2]].format(language=language, text=text))
        for name, (language, text) in zip(request.param.split(), TEXTS.items(), strict=True)
    ]


def test_a_project_is_read_from_its_folder_or_its_two_files_in_any_order(files, tmp_path):
    for specs in ([tmp_path], files[:2], files[1::-1]):
        assert read_together(*specs) == [("Open the file", "파일 열기")]


def test_a_lone_file_is_refused_and_its_partner_named(files, read):
    with pytest.raises(InputError, match="counterpart") as refusal:
        read(files[1])
    assert files[0].name in str(refusal.value).partition("counterpart")[2]


def test_a_partner_that_does_not_exist_is_named_too(save, read):
    with pytest.raises(InputError, match=r"counterpart, en\.json"):
        read(save("ko.json", '{"open": "열기"}'))


def test_two_files_without_a_language_in_their_names_are_source_and_target(save):
    files = save("a.properties", "k=Open the file"), save("b.properties", "k=파일 열기")
    assert read_together(*files) == [("Open the file", "파일 열기")]
    with pytest.raises(InputError, match="Swap the two"):
        read_together(*reversed(files))


def test_plurals_and_lists_are_paired_and_what_is_not_is_counted(save, read, tmp_path):
    save(
        "en.json",
        '{"n_one": "One tab", "n_other": "{{n}} tabs", "days": ["Mon", "Tue"], "steps": ["Cut", "Mix"], "new": "New",'
        '"icu": "{n, plural, one {# cat} other {# cats}}"}',
    )
    save(
        "ko.json",
        '{"n_other": "탭 {{n}}개", "days": ["월", "화"], "steps": ["섞기"], "old": "옛것",'
        '"icu": "{n, plural, other {고양이 #마리}}"}',
    )
    pairs = read(tmp_path, report=(report := Report()))
    assert pairs == [("{{n}} tabs", "탭 {{n}}개"), ("Mon", "월"), ("Tue", "화"), ("# cats", "고양이 #마리")]
    assert +report.skipped == {"untranslated": 2, "that may not match their source": 1, "without a source": 1}


def test_a_page_that_lags_gives_only_the_blocks_that_still_agree(save, read, tmp_path):
    save(
        "en/a.md",
        "# Testing\n\nInstall `httpx` first.\n\n## A new part\n\nNobody has translated this long paragraph so far.\n\n"
        "```py\nimport httpx\n```\n\nThen call `get` with 3 arguments.\n\nIt returns a `Response`.\n",
    )
    save(
        "ko/a.md",
        "# 테스트\n\n먼저 `httpx`를 설치하세요.\n\n"
        "```py\nimport httpx\n```\n\n그런 다음 인자 2개로 `get`을 호출하세요.\n\n`Response`를 돌려줍니다.\n",
    )
    save("en/b.md", "# Alone\n")
    assert read(tmp_path, report=(report := Report())) == [
        ("Testing", "테스트"),
        ("Install `httpx` first.", "먼저 `httpx`를 설치하세요."),
        ("It returns a `Response`.", "`Response`를 돌려줍니다."),
    ]
    assert +report.skipped == {"untranslated": 2, "that may not match their source": 1}
    assert list(report.skipped_files) == [str(tmp_path / "en/b.md")]


@pytest.mark.parametrize("other", ["{}", '{"open": "열기", "open": "펴기"}', '{"open": '])
def test_a_project_without_a_sound_pair_is_refused(save, read, tmp_path, other):
    save("en.json", '{"open": "Open"}')
    save("ko.json", other)
    with pytest.raises(InputError, match=r"no pairs|ko\.json, line 1"):
        read(tmp_path)
