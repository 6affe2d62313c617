import re

import pytest

from omgim.text.phrase_order import with_phrases_in_order


def moved(text):
    return with_phrases_in_order(text, lambda part: [int(number) for number in re.findall(r"%(\d)\$", part)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("폴더 %2$s에서 '%1$s'을(를) 열 수 없습니다.", "'%1$s'을(를) 폴더 %2$s에서 열 수 없습니다."),
        ("완료. %2$s에서 %1$d개의 오류를 찾았습니다.", "완료. %1$d개의 오류를 %2$s에서 찾았습니다."),
        ("%2$s 프록시를 통해 %1$s에 연결 중", "%1$s에 %2$s 프록시를 통해 연결 중"),
        ("파일 %2$d개 중 %1$d개 표시", "파일 %1$d/%2$d개 표시"),
        ("%2$s에서 %1$s 복제 실패.", "%1$s 복제 실패 (%2$s에서)."),
        ("%2$s에 대한 잘못된 인수 %1$s", "잘못된 인수 %1$s (%2$s)"),
    ],
)
def test_a_phrase_moves_with_its_particle(text, expected):
    assert moved(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "%1$s을(를) %2$s에 추가합니다.",
        "선택한 %2$s에서 %1$s을(를) 지웁니다.",
        "%2$s(으)로 인코딩된 경우 %1$s이(가) 필요합니다.",
        "%2$s에서 요청한 %1$s을(를) 엽니다.",
        "%2$d개의 객체 %1$s",
        "<b>%2$s에서 %1$s</b>을(를) 지웁니다.",
        "'새 %2$s에서 %1$s'을(를) 지웁니다.",
    ],
)
def test_nothing_moves_out_of_a_clause_or_of_markup(text):
    assert moved(text) == text
