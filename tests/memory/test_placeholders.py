import pytest

from omgim.memory.exact import Memory
from omgim.memory.revising import revise


def revised(old_source, old_target, source, draft=None, target_lang="ko"):
    """Without a `draft`, the model must not be needed."""
    (piece,) = revise(old_source, old_target, source, ("en", target_lang))
    assert bool(piece.questions) == bool(draft)
    return piece.translation({source: draft}.__getitem__)


PAIRS = [
    ("M", "백만", "%sM", "%s백만", None),
    ("K", "천", "{count}K", "{count}천", None),
    ("Level", "단계", "Level%d", "단계%d", None),
    ("Error", "잘못", "Error: %s", "잘못: %s", None),
    ("Replies", "답글", "Replies (%d)", "답글 (%d)", None),
    ("Loading...", "읽는 중...", "Loading (%1$d/%2$d)...", "읽는 중 (%1$d/%2$d)...", None),
    ("Not found", "찾지 못함", "%s: not found", "%s: 찾지 못함", None),
    ("It failed.", "안 됩니다.", "It failed. %s", "안 됩니다. %s", None),
    ("Build (level)", "빌드 (수준)", "Build (level %d)", "빌드 (수준 %d)", "빌드 (레벨 %d)"),
    ("Found, disabled", "찾음, 꺼짐", "Found: %s, disabled", "찾음: %s, 꺼짐", "발견: %s, 비활성"),
    ("Delete", "지우기", "Delete %s", "%s 지우기", "%s 삭제"),
    ("Delete?", "지울까요?", 'Delete "{name}"?', '"{name}"을(를) 지울까요?', '"{name}"을(를) 삭제할까요?'),
    ("Minutes", "분", "%d minutes", "%d분", "%d분"),
    ("Delete files", "파일 지우기", "Delete %d files", "%d개의 파일 지우기", "%d개의 파일 삭제"),
    ("Delete files", "파일을 지웁니다", "Delete %d files", "파일 %d개를 지웁니다", "파일 %d개 삭제"),
    ("Open file.", "파일을 엽니다.", "Open file %s.", "파일 %s을(를) 엽니다.", "파일 %s을(를) 열기."),
    ("%s added songs", "%s의 노래 더함", "%s added %s songs", "%s의 %s 노래 더함", "%s이(가) %s 노래 추가"),
]


@pytest.mark.parametrize(("short", "own", "long", "expected", "draft"), PAIRS)
def test_a_source_that_gains_a_placeholder_keeps_the_persons_words(short, own, long, expected, draft):
    assert revised(short, own, long, draft) == expected


@pytest.mark.parametrize(("short", "expected", "long", "own", "draft"), PAIRS)
def test_so_does_one_that_loses_it(short, expected, long, own, draft):
    assert revised(long, own, short) == expected


@pytest.mark.parametrize(
    ("old", "own", "new", "expected"),
    [
        ("Welcome, %s!", "%s님, 반갑습니다!", "Welcome!", "반갑습니다!"),
        ("Remove %s", "“%s” 빼기", "Remove", "빼기"),
        ("%s is locked", "%s 는 잠김", "Is locked", "잠김"),
        ("(%d hidden)", "(%d 숨김)", "(hidden)", "(숨김)"),
        ("Replies (%d)", "답글(%d개)", "Replies", "답글"),
        ("%d people", "%d명", "People", "명"),
        ("Failed:", "안 됨:", "Failed: %s", "안 됨: %s"),
        ("Saved %s", "%s 저장함", "Saved %1$s (%2$s)", "%1$s 저장함 (%2$s)"),
    ],
)
def test_what_only_served_the_placeholder_comes_and_goes_with_it(old, own, new, expected):
    assert revised(old, own, new) == expected


@pytest.mark.parametrize(
    ("lang", "own", "draft", "expected"),
    [
        ("de", "Dateien entfernen", "%d Dateien löschen", "%d Dateien entfernen"),
        ("fr", "Effacer les fichiers", "Supprimer %d fichiers", "Effacer les %d fichiers"),
        ("zh", "移除文件", "删除%d文件", "移除%d文件"),
    ],
)
def test_in_other_languages(lang, own, draft, expected):
    assert revised("Delete files", own, "Delete %d files", draft, lang) == expected
    assert revised("Delete %d files", expected, "Delete files", None, lang) == own


def test_placeholders_without_numbers_keep_their_order():
    assert revised("%s added songs", "%s 노래 더함", "%s added %d songs", "%d 노래 %s 추가") == "%s %d 노래 더함"


def test_a_placeholder_that_replaces_a_word_is_a_change_of_wording():
    (piece,) = revise("No files", "파일 없음", "%d files", ("en", "ko"))
    assert piece.translation(lambda text: f"«{text}»") == "«%d files»"


def test_a_memory_offers_the_same_words():
    memory = Memory([("M", "백만"), ("Error: %s", "잘못: %s")])
    found = [memory.plan(text, ("en", "ko"))[0].translation(str.upper) for text in ("%sM", "Error", "Error?")]
    assert found == ["%s백만", "잘못", "ERROR?"]
