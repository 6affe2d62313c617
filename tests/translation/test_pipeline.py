import subprocess
import sys

import pytest

from omgim.text.glossary import Glossary
from omgim.text.masks import MASK, MASK_TOKENS
from omgim.translation.engines.engine import Hypothesis, Search
from omgim.translation.pipeline import Pipeline, Translation
from omgim.translation.quality.flags import confident_score_from


class ScriptedEngine:
    """Answers from a script, whose lists are what ever wider beams find, and copies any other sentence."""

    def __init__(self, script=None, knows_masks=True, max_source_tokens=100):
        self.script = script or {}
        self.knows_masks = knows_masks
        self.max_source_tokens = max_source_tokens
        self.calls = []

    @property
    def seen(self):
        return [source for sources, _ in self.calls for source in sources]

    def count_tokens(self, sources):
        return [len(source.split()) + source.count("url") + source.count("Url") for source in sources]

    def generate(self, sources, search):
        self.calls.append((list(sources), search))
        answers = [self.script.get(source, source) for source in sources]
        return [
            self.hypotheses(answer if isinstance(answer, list) else [answer])[: search.n_best] for answer in answers
        ]

    @staticmethod
    def hypotheses(answers):
        return [
            answer if isinstance(answer, Hypothesis) else Hypothesis(answer, [0], -0.125 * rank, "end")
            for rank, answer in enumerate(answers, 1)
        ]


def translate(text, engine, terms=(), markup=None, search=None, target="ko", **options):
    pipeline = Pipeline(engine, "en", target, Glossary(terms), **options)
    return pipeline.translate([text], search or Search(), markup)[0]


@pytest.mark.parametrize(
    ("text", "shown", "answer", "expected"),
    [
        ("Move %s to {to}.", "Move ⟦C1⟧ to ⟦C2⟧.", "⟦C1⟧를 ⟦C2⟧로 옮김.", "%s을(를) {to}(으)로 옮김."),
        ("See: :func:`f`.", "See: ⟦C1⟧.", "참고:⟦C1⟧.", "참고: :func:`f`."),
        ("Go home.", "Go home.", "집에  가요.", "집에 가요."),
        ("Add %d and %d.", "Add ⟦C1⟧ and ⟦C2⟧.", "⟦C1⟧와 ⟦C2⟧ 더함.", "%d과(와) %d 더함."),
        ("Open <b>%s</b>.", "Open ⟦C1⟧.", "⟦C1⟧를 엶.", "<b>%s</b>을(를) 엶."),
        ("Open '%s'.", "Open '⟦C1⟧'.", "'⟦C1⟧'를 엶.", "'%s'을(를) 엶."),
        (
            'See <a href="/h">help</a>.',
            "See ⟦P1⟧ help⟦/P1⟧.",
            "⟦P1⟧ 도움말⟦/P1⟧를 봄.",
            '<a href="/h">도움말</a>을 봄.',
        ),
        ("Call :func:`run`.", "Call ⟦C1⟧.", "⟦C1⟧를 부름.", r":func:`run`\을 부름."),
        ("Call ``f``.", "Call ⟦C1⟧.", "함수⟦C1⟧(하나)를 부름.", r"함수 ``f``\(하나)를 부름."),
        ("Call `run`.", "Call ⟦C1⟧.", "⟦C1⟧를 부름.", "`run`을 부름."),
        ("Set *mode*.", "Set ⟦E1⟧ mode⟦/E1⟧.", "⟦E1⟧⟦/E1⟧를 정함.", r"*mode*\를 정함."),
        ("Set **all**.", "Set ⟦P1⟧ all⟦/P1⟧.", "⟦P1⟧ 전부⟦/P1⟧를 정함.", "**전부** 를 정함."),
        ("Set _all_.", "Set ⟦P1⟧ all⟦/P1⟧.", "⟦P1⟧ 전부⟦/P1⟧를 정함.", "_전부_ 를 정함."),
        ("See `Usage`_.", "See ⟦P1⟧ Usage⟦/P1⟧.", "⟦P1⟧ 사용법⟦/P1⟧를 봄.", r"`사용법 <Usage_>`_\을 봄."),
        ("See https://example.org/a.html.", "See ⟦C1⟧.", "⟦C1⟧를 봄.", "https://example.org/a.html 을 봄."),
        ("Version 2.10.3 has 1,024.", "Version ⟦N1⟧ has ⟦N2⟧.", "⟦N1⟧는 ⟦N2⟧를 가짐.", "2.10.3은 1,024를 가짐."),
        ("Add 1 and 2.", "Add ⟦N1⟧ and ⟦N2⟧.", "⟦N1⟧⟦N2⟧ 더함.", "1 2 더함."),
        ("It ran 🎉 and ended.", "It ran ⟦C1⟧ and ended.", "돌고 ⟦C1⟧ 끝남.", "돌고 🎉 끝남."),
        ("Type ⟦C2⟧.", "Type ⟦C1⟧.", "⟦C1⟧ 입력.", "⟦C2⟧ 입력."),
        ("For example::", "For example::", "예를 들어:", "예를 들어::"),
        (r"{\an8}<i>Come in.</i> 😀", "Come in.", "들어와요.", r"{\an8}<i>들어와요.</i> 😀"),
        (" \tCome in.\r\n", "Come in.", " 들어\n와요. ", " \t들어 와요.\r\n"),
        ("Cafe\u0301 time.", "Café time.", "카페 시간.", "카페 시간."),
        ("OPEN THE URL IN 5 TABS.", "Open the URL in ⟦N1⟧ tabs.", "URL을 탭 ⟦N1⟧개로 엶.", "URL을 탭 5개로 엶."),
        ("SETTINGS", "Settings", "설정", "설정"),
        ("settings", "Settings", "설정", "설정"),
    ],
)
def test_what_the_model_sees_and_what_the_user_gets(text, shown, answer, expected):
    engine = ScriptedEngine({shown: answer})
    assert translate(text, engine) == Translation(text, expected, -0.125, ())
    assert engine.seen == [shown]


@pytest.mark.parametrize(("markup", "expected"), [("rst", r"**전부**\를 정함."), ("markdown", "**전부**를 정함.")])
def test_the_markup_language_decides_how_a_particle_joins(markup, expected):
    engine = ScriptedEngine({"Set ⟦P1⟧ all⟦/P1⟧.": "⟦P1⟧ 전부⟦/P1⟧를 정함."})
    assert translate("Set **all**.", engine, markup=markup).translation == expected


@pytest.mark.parametrize("text", ["", "  ", "3.14", "%s: %d", "<br/> 🎉", "``a`` + ``b``"])
def test_text_without_words_never_reaches_the_engine(text):
    engine = ScriptedEngine()
    assert translate(text, engine) == Translation(text, text, 0.0, ())
    assert engine.calls == []


def test_each_distinct_sentence_is_translated_once_and_gaps_are_kept():
    engine = ScriptedEngine({"Row ⟦N1⟧ is set.": "⟦N1⟧행.", "Done.": "끝."})
    rows = range(500, 700)
    texts = ["  ".join(f"Row {n} is set." for n in rows), "", "Done.\nDone.", "Done."]
    results = Pipeline(engine, "en", "ko").translate(texts, Search())
    assert [result.translation for result in results] == ["  ".join(f"{n}행." for n in rows), "", "끝.\n끝.", "끝."]
    assert [sources for sources, _ in engine.calls] == [["Row ⟦N1⟧ is set.", "Done."]]


def test_markup_around_several_sentences_stays_around_them():
    engine = ScriptedEngine({"Come in.": "들어와요.", "Sit down.": "앉아요."})
    assert translate("<i>Come in. Sit down.</i>", engine).translation == "<i>들어와요. 앉아요.</i>"


def test_sentences_written_without_gaps_get_spaces():
    engine = ScriptedEngine({"你好。": "Hello.", "再见。": "Goodbye."})
    assert Pipeline(engine, "zh", "en").translate(["你好。再见。"], Search())[0].translation == "Hello. Goodbye."


def test_a_line_is_scored_by_all_its_tokens():
    script = {"Go on.": Hypothesis("가요.", [1, 2], -0.5, "end"), "Stop it.": Hypothesis("서요.", [], -0.1, "end")}
    assert translate("Go on. Stop it.", ScriptedEngine(script)).score == pytest.approx((3 * -0.5 - 0.1) / 4)


def test_a_long_sentence_is_cut_at_clauses_first():
    engine = ScriptedEngine(max_source_tokens=7)
    text = "one two three, four five six seven; eight nine ten, eleven twelve"
    assert translate(text, engine, target="de").translation == text
    assert engine.seen == ["one two three, four five six seven;", "eight nine ten, eleven twelve"]


@pytest.mark.parametrize("knows_masks", [True, False])
def test_a_sentence_of_any_length_loses_nothing(knows_masks):
    engine = ScriptedEngine(knows_masks=knows_masks, max_source_tokens=10)
    text = "Take <b>" + " ".join(f"word {n}" for n in range(300)) + "</b> away"
    assert translate(text, engine, target="de").translation == text
    assert max(engine.count_tokens(engine.seen)) <= 10


def test_more_spans_than_masks():
    engine = ScriptedEngine()
    text = "Use " + " or ".join(f"``f{n}``" for n in range(35)) + "."
    assert translate(text, engine, target="de").translation == text
    assert set(MASK.findall("".join(engine.seen))) <= set(MASK_TOKENS)


def test_the_inside_of_a_long_list_takes_one_mask():
    engine = ScriptedEngine({"Use ⟦C1⟧, ⟦C2⟧, ⟦C3⟧ or ⟦C4⟧.": "⟦C1⟧, ⟦C2⟧, ⟦C3⟧나 ⟦C4⟧ 사용."})
    assert (
        translate("Use `a`, `b`, `c`, `d`, `m` or `z`.", engine).translation == "`a`, `b`, `c`, `d`, `m`이나 `z` 사용."
    )


def test_link_text_that_the_model_skips_is_translated_unless_it_is_a_name():
    script = {
        "See ⟦P1⟧ our guide⟦/P1⟧ at ⟦P2⟧ Acme⟦/P2⟧.": "⟦P2⟧⟦/P2⟧의 ⟦P1⟧⟦/P1⟧를 봄.",
        "our guide": "안내문.",
        "Acme": "절정",
    }
    assert (
        translate("See [our guide](g) at [Acme](a).", ScriptedEngine(script)).translation
        == "[Acme](a)의 [안내문](g)을 봄."
    )


def test_a_wider_beam_is_tried_only_for_the_sentence_that_lost_a_span():
    engine = ScriptedEngine({"Open ⟦C1⟧.": ["엽니다.", "⟦C1⟧ ⟦C1⟧ 엽니다.", "⟦C1⟧ 엽니다."], "Done.": "끝."})
    assert translate("Open %s. Done.", engine) == Translation("Open %s. Done.", "%s 엽니다. 끝.", -0.25, ())
    sources, search = engine.calls[1]
    assert sources == ["Open ⟦C1⟧."] and search.num_beams > Search().num_beams


def test_raw_text_is_tried_when_masks_fail():
    engine = ScriptedEngine({"Open ⟦N1⟧ doors.": "문을 엽니다.", "Open 3 doors.": "문 3개를 엽니다."})
    assert translate("Open 3 doors.", engine) == Translation("Open 3 doors.", "문 3개를 엽니다.", -0.125, ())


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("%s was saved.", "잘 저장됨.", "%s 잘 저장됨."),
        ("Save it as %s.", "그것을 저장.", "그것을 저장 %s."),
        ("Save %s as %d.", "⟦C1⟧ 그리고 ⟦C1⟧ 저장.", "%s 그리고 %d 저장."),
        ("Save %s now.", "⟦C1⟧ 지금 ⟦N4⟧ 저장 %.", "%s 지금 저장."),
        ("Save %s now.", "⟦C1⟧를 지금 ⟦C1⟧를 저장.", "%s을(를) 지금 저장."),
        ("%s is **on** now.", "⟦C1⟧는 켜짐 상태.", "%s은(는) **켜짐** 상태."),
        ("*a* is *mode*.", "⟦W1⟧는 ⟦E2⟧⟦/E2⟧임.", r"*a*\는 *mode*\임."),
        ("Save it now.", "⟦P1⟧⟦/P1⟧를 지금 저장.", "지금 저장."),
        ("Save it now.", "지금 ``it`` 저장*.", "지금 저장."),
        ("Use ``None`` now.", "지금 None 사용.", "지금 ``None`` 사용."),
        ("See <b>the big</b> one.", "⟦P1⟧ 그 큰 것을 봄.", "<b>그 큰</b> 것을 봄."),
        ("<b>Go</b> home now.", "⟦/P1⟧가라 지금 집에⟦P1⟧.", "<b>가라</b> 지금 집에."),
        ("*mode* is set now.", "지금 설정됨.", "*mode* 지금 설정됨."),
        ("See **it** in ``a``.", "⟦P1⟧ ⟦C1⟧ 그것⟦/P1⟧ 봄.", "``a`` **그것** 봄."),
        (":term:`Bytes` go.", ":term:`바이트 감.", ":term:`바이트 <Bytes>` 감."),
        ("Call :func:`f` now.", "지금 ⟦C1⟧ :func: 부름.", "지금 :func:`f` 부름."),
    ],
)
def test_repair(text, answer, expected):
    engine = ScriptedEngine()
    engine.generate = lambda sources, search: [engine.hypotheses([answer]) for _ in sources]
    result = translate(text, engine, retry=False)
    assert (result.translation, result.flags) == (expected, ("repaired",))


def test_a_model_without_masks_sees_raw_text():
    engine = ScriptedEngine({"Call :func:`run` *now*.": "*지금* :func:`run` 를 부름."}, knows_masks=False)
    result = translate("Call :func:`run` *now*.", engine)
    assert (result.translation, result.flags, len(engine.calls)) == (r"*지금* :func:`run`\을 부름.", (), 1)


def test_a_model_without_masks_gets_stand_ins_for_what_it_garbles():
    script = {"Put {a} in <b>the box</b>.": "Leg a in die Kiste.", "Put X1 in [the box].": "In [die Kiste] leg X1."}
    result = translate("Put {a} in <b>the box</b>.", ScriptedEngine(script, knows_masks=False), target="de")
    assert (result.translation, result.flags) == ("In <b>die Kiste</b> leg {a}.", ())


def test_a_garbled_number_is_put_right():
    script = {"Get 3.11.7 now.": "Hol jetzt 3.117.", "Get X1 now.": "Hol es jetzt."}
    result = translate("Get 3.11.7 now.", ScriptedEngine(script, knows_masks=False), target="de")
    assert (result.translation, result.flags) == ("Hol jetzt 3.11.7.", ("repaired",))


TERMS = [("widget", "위젯"), ("Acme 2", "")]


@pytest.mark.parametrize(
    ("text", "shown", "answer", "expected"),
    [
        ("Add Widgets to Acme 2.", "Add ⟦W1⟧ to ⟦W2⟧.", "⟦W2⟧에 ⟦W1⟧를 더함.", "Acme 2에 위젯을 더함."),
        ("Add ``widget``.", "Add ⟦C1⟧.", "⟦C1⟧ 더함.", "``widget`` 더함."),
        ("Add *widget*.", "Add ⟦E1⟧ widget⟦/E1⟧.", "⟦E1⟧ 부품⟦/E1⟧ 더함.", "*위젯* 더함."),
        ("Add *widget*.", "Add ⟦E1⟧ widget⟦/E1⟧.", "⟦E1⟧⟦/E1⟧ 더함.", "*widget* 더함."),
        ("Widgets", "", "", "위젯"),
    ],
)
def test_glossary(text, shown, answer, expected):
    assert translate(text, ScriptedEngine({shown: answer}), TERMS).translation == expected


def test_a_model_without_masks_may_choose_the_term_itself():
    engine = ScriptedEngine({"Add a widget.": "위젯을 더함."}, knows_masks=False)
    assert translate("Add a widget.", engine, TERMS).translation == "위젯을 더함."
    assert len(engine.calls) == 1


LONG = "The first line of this file is read at the start."


@pytest.mark.parametrize(
    ("answer", "target", "flag"),
    [
        (Hypothesis("이 파일의 첫 줄은 시작할 때", [0], -0.1, "limit"), "ko", "limit"),
        ("이 파일의 첫 줄 첫 줄 첫 줄 읽습니다.", "ko", "loop"),
        ("最初の行の行の行の行の行の行の行の行を読みます。", "ja", "loop"),
        ("읽음.", "ko", "short"),
        ("A first row gets read when all begins.", "ko", "untranslated"),
        ("Die first line of this file is read at the start.", "de", "untranslated"),
        (Hypothesis("이 파일의 첫 줄은 시작할 때 읽습니다.", [0], -2.0, "end"), "ko", "low_confidence"),
    ],
)
def test_flags(answer, target, flag):
    assert translate(LONG, ScriptedEngine({LONG: answer}), target=target).flags == (flag,)


@pytest.mark.parametrize(
    ("text", "answer", "markup", "expected"),
    [
        ("Patch by Pablo Galindo.", "Pablolo.", None, "Patch by Pablo Galindo."),
        ("pyclbr", "Pybclr", None, "pyclbr"),
        ("Frob the widget in %s.", "Fob ⟦W1⟧ ⟦C1⟧.", None, "Frob the 위젯 in %s."),
        ("Frob the *widget*.", "Fob ⟦E1⟧⟦/E1⟧.", "markdown", "Frob the *위젯*."),
        ("Frob the *widget*.", "Fob ⟦E1⟧⟦/E1⟧.", "rst", "Frob the *widget*."),
    ],
)
def test_the_source_stands_in_for_a_garbled_copy(text, answer, markup, expected):
    engine = ScriptedEngine()
    engine.generate = lambda sources, search: [engine.hypotheses([answer]) for _ in sources]
    result = translate(text, engine, TERMS, markup)
    assert (result.translation, "untranslated" in result.flags) == (expected, True)


def test_a_garbled_copy_does_not_replace_the_text_of_a_link():
    engine = ScriptedEngine({"See ⟦P1⟧ pyclbr⟦/P1⟧.": "⟦P1⟧⟦/P1⟧ 참고.", "pyclbr": "Pybclr"})
    assert translate("See [pyclbr](a.md).", engine).translation == "[pyclbr](a.md) 참고."


def test_the_bar_for_confidence_can_follow_the_model():
    bar = confident_score_from([-0.1] * 89 + [-0.3] + [-0.9] * 10)
    assert bar == -0.3
    engine = ScriptedEngine({"Go on.": Hypothesis("계속해요.", [0], -0.4, "end")})
    assert translate("Go on.", engine).flags == ()
    assert translate("Go on.", engine, confident_score=bar).flags == ("low_confidence",)


def test_repeating_what_the_source_repeats_is_no_loop():
    assert translate("No, no, no!", ScriptedEngine({"No, no, no!": "아니, 아니, 아니, 아니!"})).flags == ()


@pytest.mark.parametrize("first", ["", "가 가 가 가 가"])
def test_loops_and_empty_output_are_retried(first):
    engine = ScriptedEngine({"Go on.": [first, "계속해요."]})
    assert translate("Go on.", engine) == Translation("Go on.", "계속해요.", -0.25, ())
    assert engine.calls[1][1].min_new_tokens and engine.calls[1][1].no_repeat_ngram_size


def test_the_source_stands_in_for_output_that_stays_empty():
    result = translate("Go on.", ScriptedEngine({"Go on.": ""}))
    assert (result.translation, result.flags) == ("Go on.", ("empty",))


def test_without_retry_the_engine_is_asked_once():
    engine = ScriptedEngine({"Go on.": ["", "계속해요."]})
    assert translate("Go on.", engine, retry=False) == Translation("Go on.", "", -0.125, ("empty",))
    assert len(engine.calls) == 1


def test_without_protection_the_model_speaks_for_itself():
    engine = ScriptedEngine({"Get widget 3.11.7.": "부품 3.117 받기."})
    result = translate("Get widget 3.11.7.", engine, TERMS, protect=False)
    assert (result.translation, result.flags) == ("부품 3.117 받기.", ())


def test_alternatives_start_with_the_chosen_one_and_all_keep_their_spans():
    engine = ScriptedEngine({"Open ⟦C1⟧.": ["엽니다.", "⟦C1⟧ 엽니다.", "⟦C1⟧ 열기."]})
    result = translate("Open %s.", engine, search=Search(n_best=3))
    assert result.translation == "%s 엽니다."
    assert result.alternatives == (("%s 엽니다.", -0.25), ("엽니다 %s.", -0.125), ("%s 열기.", -0.375))


def test_the_pipeline_loads_no_model_library():
    check = (
        "import sys, omgim.translation.pipeline; sys.exit(bool({'torch', 'transformers', 'numpy'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
