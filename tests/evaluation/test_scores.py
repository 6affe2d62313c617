import pytest
import sacrebleu
from sacrebleu.metrics import CHRF

from omgim import Bleu, Chrf
from omgim.evaluation.scores import chrf, no_better_than_copying, score
from omgim.evaluation.significance import Difference, paired_bootstrap

SOURCES = ["I read a book at the library.", "The meeting begins at nine."]
REFERENCES = ["저는 도서관에서 책을 읽습니다.", "회의는 아홉 시에 시작합니다."]
OUTPUTS = ["저는 도서관에서 신문을 읽습니다.", "회의는 아홉 시에 끝납니다."]


def test_scores_are_sacrebleus_with_korean_split_into_morphemes():
    scores = score(OUTPUTS, REFERENCES, SOURCES, "ko-KR")
    assert scores["bleu"] == round(sacrebleu.corpus_bleu(OUTPUTS, [REFERENCES], tokenize="ko-mecab").score, 2)
    assert scores["bleu"] != round(sacrebleu.corpus_bleu(OUTPUTS, [REFERENCES]).score, 2)
    assert scores["chrf"] == round(sacrebleu.corpus_chrf(OUTPUTS, [REFERENCES]).score, 2)
    assert "tok:ko-mecab" in scores["signatures"]["bleu"]
    assert not no_better_than_copying(scores)


def test_a_model_that_copies_is_called_out():
    assert no_better_than_copying(score(SOURCES, REFERENCES, SOURCES, "ko"))


def test_lists_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="1 translations"):
        chrf(OUTPUTS[:1], REFERENCES)


@pytest.mark.parametrize("references", [REFERENCES, [[text] for text in REFERENCES]])
def test_the_evaluate_metrics_agree_with_the_scores(references):
    scores = score(OUTPUTS, REFERENCES, SOURCES, "ko")
    for name, metric in {"bleu": Bleu("ko"), "chrf": Chrf()}.items():
        result = metric.compute(predictions=OUTPUTS, references=references)
        assert (round(result["score"], 2), result["signature"]) == (scores[name], scores["signatures"][name])


def spoiled(references, rows):
    return ["zzz zzz zzz zzz" if row in rows else text for row, text in enumerate(references)]


@pytest.mark.parametrize(
    ("wrong_before", "wrong_after", "verdict"),
    [
        (range(50), range(10), "better"),
        (range(10), range(50), "worse"),
        (range(20), range(20, 38), "no better"),
        (range(20), range(20), "no better"),
    ],
)
def test_the_bootstrap_tells_a_gain_from_chance(wrong_before, wrong_after, verdict):
    references = [f"sentence number {number}" for number in range(100)]
    before, after = spoiled(references, wrong_before), spoiled(references, wrong_after)
    difference = paired_bootstrap(CHRF(), before, after, references)
    assert difference.verdict == verdict
    assert difference.points == round(chrf(after, references) - chrf(before, references), 2)
    assert (difference.low <= 0 <= difference.high) == (verdict == "no better")


@pytest.mark.parametrize(("points", "verdict"), [(0.3, "no better"), (-0.9, "no better"), (1, "better"), (-1, "worse")])
def test_a_sure_difference_must_also_be_large_enough_to_matter(points, verdict):
    assert Difference(points, points - 0.1, points + 0.1, 0.001).verdict == verdict
