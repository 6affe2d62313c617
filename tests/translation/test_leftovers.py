import pytest

from omgim.alignment.seen import learn_words
from omgim.translation.engines.engine import Hypothesis, Search
from omgim.translation.pipeline import Pipeline


class Scripted:
    """Answers a source with its own hypotheses, and any other with the first source's."""

    knows_masks, max_source_tokens = True, 1000

    def __init__(self, answers, score=-0.5):
        self.answers, self.score = answers, score

    def count_tokens(self, texts):
        return [len(text.split()) for text in texts]

    def generate(self, sources, search):
        beams = [self.answers.get(source) or next(iter(self.answers.values())) for source in sources]
        ranked = [[Hypothesis(text, [0], self.score - n / 20, "end") for n, text in enumerate(beam)] for beam in beams]
        return [beam[: search.n_best] for beam in ranked]


def translate(answers, languages=("en", "ko"), score=-0.5, beams=4, **options):
    pipeline = Pipeline(Scripted(answers, score), *languages, **options)
    return pipeline.translate([next(iter(answers))], Search(beams))[0].translation


@pytest.mark.parametrize("retry", [True, False])
@pytest.mark.parametrize(
    ("languages", "source", "draft", "expected"),
    [
        ("en ko", "Edit Obstacle", "bstacle 편집", "Obstacle 편집"),
        ("en ko", "Manipulate by hand", "수동으로ipulate", "수동으로 Manipulate"),
        ("en ko", "Cannot pick", "k할 수 없음", "pick할 수 없음"),
        ("en ko", "Cannot open", "zz 열 수 없음", "열 수 없음"),
        ("en ko", "Run Kubernetes", "Kubernets 실행", "Kubernetes 실행"),
        ("en ja", "Edit Obstacle", "編集bstacle", "編集Obstacle"),
        ("en ru", "Edit Obstacle", "Изменить Obsta", "Изменить Obstacle"),
        ("ru en", "Открыть препятствие", "Open ятствие", "Open препятствие"),
        ("en de", "Edit Obstacle", "bstacle bearbeiten", "Obstacle bearbeiten"),
    ],
)
def test_a_piece_of_a_word_never_stays(languages, source, draft, expected, retry):
    assert translate({source: [draft]}, languages.split(), retry=retry) == expected


@pytest.mark.parametrize(
    ("languages", "source", "draft"),
    [
        ("en ko", "Add Nodes", "Node 추가"),
        ("en ko", "Bad identifier", "잘못된 ID"),
        ("en ko", "Turn on wifi", "Wi-Fi 켜기"),
        ("en ko", "Walk five meters", "5m 걷기"),
        ("en ko", "Along the x axis", "X축을 따라"),
        ("en ko", "Press return", "Enter 누르기"),
        ("ko en", "한글을 배우다", "Learn 한글"),
        ("es en", "Algo especial", "Something special"),
        ("en de", "The configuration", "Die Konfiguration"),
    ],
)
def test_what_is_no_piece_stays(languages, source, draft):
    assert translate({source: [draft]}, languages.split()) == draft


def test_a_piece_goes_when_its_word_had_to_be_put_back():
    found = translate({"Run Kubernetes over MQTT": ["Kubernets 실행"]})
    assert sorted(found.split()) == ["Kubernetes", "MQTT", "실행"]


def test_a_letter_beside_a_field_is_a_word():
    assert translate({"Wait %dm": ["⟦C1⟧m 기다림"]}) == "%dm 기다림"


@pytest.mark.parametrize("beams", [1, 4])
def test_a_draft_that_translates_the_word_comes_before_one_that_mends_it(beams):
    assert translate({"Edit Obstacle": ["bstacle 편집", "편집", "장애물 편집"]}, beams=beams) == "장애물 편집"


def test_a_broken_word_that_no_draft_translates_is_masked():
    assert translate({"Edit Obstacle": ["편집acle"], "Edit ⟦W1⟧": ["⟦W1⟧를 편집"]}) == "Obstacle을 편집"


STORE = {"Open Store": ["Store 열기", "열기"], "Open store": ["상점 열기"]}
OFTEN = learn_words(["a store"] * 2)


def test_a_word_that_the_model_knows_is_asked_for_in_lower_case():
    assert translate(STORE, seen=OFTEN) == "상점 열기"


@pytest.mark.parametrize(
    "options",
    [
        {"seen": learn_words(["a store"])},
        {"seen": None},
        {"seen": OFTEN, "conventions": {"copied": "Store"}},
        {"seen": OFTEN, "score": -0.1},
        {"seen": OFTEN, "beams": 1},
    ],
)
def test_a_word_stays_if_it_is_new_or_a_name_or_the_model_is_sure(options):
    assert translate(STORE, **options) == "Store 열기"
