import pytest

from omgim.translation.engines.engine import Hypothesis, Search
from omgim.translation.pipeline import Pipeline


class Engine:
    knows_masks, max_source_tokens = True, 100

    def __init__(self, *answers):
        self.answers, self.asked = answers, []

    def count_tokens(self, sources):
        return [len(source.split()) for source in sources]

    def generate(self, sources, search):
        self.asked += sources
        found = [Hypothesis(text, [0], -0.1 * rank, "end") for rank, text in enumerate(self.answers, 1)]
        return [found[: search.n_best] for _ in sources]


@pytest.mark.parametrize(
    ("source", "answer", "written", "flags"),
    [
        ("Find %s in %s", "⟦C2⟧에서 ⟦C1⟧를 찾기", "%s을(를) %s에서 찾기", ()),
        ("Find %@ in %@", "⟦C2⟧에서 ⟦C1⟧를 찾기", "%2$@에서 %1$@을(를) 찾기", ()),
        ("Find {} in {}", "⟦C2⟧ 안 ⟦C1⟧ 찾기", "{} 안 {} 찾기", ("bad_syntax",)),
        ("Find ``%s`` in ``%r``", "⟦C2⟧ 안 ⟦C1⟧ 찾기", "``%r`` 안 ``%s`` 찾기", ()),
    ],
)
def test_each_field_keeps_its_argument(source, answer, written, flags):
    (found,) = Pipeline(engine := Engine(answer), "en", "ko").translate([source], Search())
    assert (found.source, found.translation, found.flags) == (source, written, flags)
    assert engine.asked == ["Find ⟦C1⟧ in ⟦C2⟧"]


def test_an_alternative_that_exchanges_them_is_not_offered():
    engine = Engine("⟦C1⟧ 찾기 ⟦C2⟧", "⟦C2⟧ 안 ⟦C1⟧ 찾기", "⟦C1⟧ 검색 ⟦C2⟧")
    (found,) = Pipeline(engine, "en", "ko").translate(["Find %s in %s"], Search(3, 3))
    assert [text for text, _ in found.alternatives] == ["%s 찾기 %s", "%s 검색 %s"]


def test_the_words_between_weblates_stand_ins_are_translated():
    engine = Engine("⟦P1⟧ 여기⟦/P1⟧를 누르세요.")
    (found,) = Pipeline(engine, "en", "ko").translate(["Click [X6X]here[X13X]."], Search())
    assert (engine.asked[0], found.translation) == ("Click ⟦P1⟧ here⟦/P1⟧.", "[X6X]여기[X13X]를 누르세요.")
