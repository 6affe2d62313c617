"""A corrected term is offered to the drafts that have the old one. It needs no model."""

from pathlib import Path

import pytest

from omgim.formats.options import ReadOptions
from omgim.memory.rewording import changed_terms
from omgim.project.files import Files
from omgim.project.offers import candidates
from omgim.project.review import Review


@pytest.mark.parametrize(
    ("before", "after", "terms"),
    [
        ("라이브러리를 스캔합니다", "보관함을 검색합니다", [("라이브러리", "보관함"), ("스캔", "검색")]),
        ("최대 해상도", "최대 화질", [("해상도", "화질")]),
        ("플러그인 보기", "확장 기능 보기", [("플러그인", "확장 기능")]),
        ("Die Bibliothek öffnen", "Die Mediathek öffnen", [("Bibliothek", "Mediathek")]),
        ("{0} 열기", "{1} 열기", []),
        ("가 나 다 라 마", "전혀 다른 문장", []),
    ],
)
def test_the_terms_that_a_correction_has_changed(before, after, terms):
    assert list(changed_terms(before, after)) == terms


def test_a_term_reaches_only_the_drafts_that_share_its_source_word(project):
    drafts = {
        "Scan the library": "라이브러리 스캔",
        "Add all libraries": "모든 라이브러리를 추가",
        "Load the DLL": "라이브러리 불러오기",
        "Hide this library": "서재 숨기기",
    }
    project["en.json"], project.says = dict(zip("abcd", drafts, strict=True)), drafts.get
    project.update("en.json", "ko.json")
    review = Review([Files(Path("en.json"), Path("ko.json"), ReadOptions("en", "ko"))], ("en", "ko"), Path())
    review.refresh()
    first, *others = review.find()
    review.approve(first.key, first.version, ["보관함 스캔"])
    found = candidates(review, [card.key for card in others])
    assert [(*one.texts, one.has_new_term) for one in found] == [("모든 보관함을 추가", True), ("서재 숨기기", False)]
