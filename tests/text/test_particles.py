import pytest

from omgim.text.particles import agree, neutral


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("사과", "를 가 는 와 로"),
        ("책", "을 이 은 과 으로"),
        ("파일", "을 이 은 과 로"),
        ("3.12", "를 가 는 와 로"),
        ("1,000", "을 이 은 과 으로"),
        ("3.11.7", "을 이 은 과 로"),
        ("os.path.join()", "을 이 은 과 으로"),
        ("TypeError", "를 가 는 와 로"),
        ("getStack", "을 이 은 과 으로"),
        ("list", "를 가 는 와 로"),
        ("tuple", "을 이 은 과 로"),
        ("URL", "을 이 은 과 로"),
        ("HTTP", "를 가 는 와 로"),
        (None, "을(를) 이(가) 은(는) 과(와) (으)로"),
    ],
)
@pytest.mark.parametrize("written", ["를 가 는 와 로", "을 이 은 과 으로", "을(를) 이(가) 은(는) 와(과) (으)로"])
def test_a_particle_agrees_with_how_the_word_is_read(word, written, expected):
    assert [agree(word, f"{particle} 봅니다") for particle in written.split()] == [
        f"{particle} 봅니다" for particle in expected.split()
    ]


@pytest.mark.parametrize(
    ("following", "expected"),
    [("로부터", "으로부터"), ("와는 달리", "과는 달리"), ("라는 이름", "이라는 이름"), ("면 됩니다", "이면 됩니다")],
)
def test_longer_particles_agree(following, expected):
    assert agree("책", following) == expected


@pytest.mark.parametrize("following", ["가능합니다", "이면", "이름", "은행", " 이 함수", "에서", "과정을"])
def test_other_words_are_left_alone(following):
    assert agree("책", following) == agree("사과", following) == neutral(following) == following
