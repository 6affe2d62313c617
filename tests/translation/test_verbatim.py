"""Syntax and words that no list knows come back from a model that mangles whatever it is shown."""

import re
from random import Random

import pytest

from omgim.alignment.seen import learn_words
from omgim.errors import InputError
from omgim.text.accelerators import sure_marker
from omgim.text.conventions import Conventions, learn_conventions
from omgim.translation.engines.engine import Hypothesis, Search
from omgim.translation.pipeline import Pipeline
from omgim.translation.quality.evidence import FeatureExtractor

KNOWN = "a the file is in open not warning rest name saved one no files use and id ok node see for empty".split()  # noqa: SIM905


def count_tokens(texts):
    """Known words are one token unless in capitals, and any other is spelled out."""
    words = (text.split() for text in texts)
    return [sum(1 if w == "URL" or (w.lower() in KNOWN and not w.isupper()) else len(w) for w in own) for own in words]


class Mangler:
    """Keeps masks, and writes a Korean word for everything else."""

    max_source_tokens, score = 1000, -0.5
    count_tokens = staticmethod(count_tokens)

    def __init__(self, knows_masks=True, kept=r"⟦[^⟧]*⟧"):
        self.knows_masks, self.kept, self.seen = knows_masks, kept, []

    def answer(self, source):
        words = iter("가나다라마바사아자차카타파하" * 50)
        return re.sub(rf"({self.kept})|[^\s⟦]+", lambda found: found[1] or next(words) + "말", source)

    def generate(self, sources, search):
        self.seen += sources
        return [[Hypothesis(self.answer(source), [0], self.score, "end")] for source in sources]


def translate(text, engine=None, **options):
    return Pipeline(engine or Mangler(), "en", "ko", **options).translate([text], Search())[0]


def made_up_placeholder(rng):
    name = rng.choice(["name", "user", "count", "file_name", "userName", "user.name", "NAME", "Title", "item1"])
    sigil = "".join(rng.choices("#$%&@^~=+!?:§¤", k=rng.choice([1, 1, 2]))).replace("~~", "~")  # ~~ strikes out
    opening, closing = rng.choice(["[]", "{}", "<>", "()", "⟨⟩", ("[[", "]]"), ("<<", ">>"), ("((", "))")])
    outer = ("", "") if opening == "(" else (opening, closing)  # around a field, parentheses are prose
    return rng.choice(
        [
            f"{sigil}{name}",
            f"{sigil}{name}{sigil[::-1]}",
            f"{sigil}{opening}{name}{closing}",
            f"{sigil}{name}".join(outer),
            f"{sigil}{name}{sigil[::-1]}".join(outer),
            f"{opening}{sigil} {name} {sigil[::-1]}{closing}",
            f"{opening * 2}{name}{closing * 2}",
        ]
    )


@pytest.mark.parametrize("knows_masks", [True, False])
def test_a_made_up_placeholder_is_kept_or_flagged(knows_masks):
    rng = Random(19)
    frames = ["The file {} is saved.", "{} is empty", "Open {}.", 'Use "{}", not the file', "See {} and the rest?"]
    placeholders = [made_up_placeholder(rng) for _ in range(600)]
    texts = [rng.choice(frames).format(placeholder) for placeholder in placeholders]
    results = Pipeline(Mangler(knows_masks), "en", "ko").translate(texts, Search())
    cases = [(one, r) for one, r in zip(placeholders, results, strict=True) if not sure_marker(r.source)]
    assert len(cases) > 590
    lost = [r for one, r in cases if r.translation.count(one) != 1 and not r.flags]
    assert [(result.source, result.translation) for result in lost] == []
    assert all("말" in result.translation for result in results)
    if knows_masks:  # a model that keeps its masks needs no repair
        assert [result.source for result in results if result.flags] == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The file is in CMYK", "CMYK"),
        ("Use REST", "REST"),
        ("Use QFile", "QFile"),
        ("Use 3D", "3D"),
        ("Now use Façade", "Façade"),
        ("Open the Тома Зулобе file", "Тома Зулобе"),
        ("Open the 設定 file", "設定"),
        ("Use 78 ℃", "78 ℃"),
        ("Open the URLs", "URL"),
        ("OPEN THE URL", "URL"),
        ("Now use Kubernetes", "Kubernetes"),
        ("Open [name]", "[name]"),
        ("Open [First Name]", "[First Name]"),
        ("Open «name»", "«name»"),
    ],
)
def test_a_word_that_was_lost_is_asked_for_again_with_a_mask(text, word):
    result = translate(text)
    assert (result.translation.count(word), result.flags) == (1, ())
    assert "말" in result.translation


def test_a_word_that_the_model_copies_costs_no_second_try():
    engine = Mangler(kept="URL")
    assert "URL" in translate("Open the URL", engine).translation
    assert engine.seen == ["Open the URL"]


def test_a_word_that_a_model_loses_even_as_a_mask_is_put_back_and_flagged():
    result = translate("The file is in CMYK", Mangler(kept="$^"))
    assert ("CMYK" in result.translation, result.flags) == (True, ("repaired",))


@pytest.mark.parametrize(
    "text", ["OK", "[Empty]", "The file is NOT saved", "WARNING: no file", "See THE FILE NAME for the rest"]
)
def test_capitals_for_stress_are_translated(text):
    assert not re.search("[A-Z]", translate(text).translation)


def test_a_word_alone_stays_only_if_it_is_an_acronym():
    assert [(r.translation, r.flags) for r in map(translate, ["Kettle", "MQTT"])] == [("가말", ()), ("MQTT", ())]


@pytest.mark.parametrize("seen", [None, learn_words(["Open the kettle"])])
def test_how_a_word_is_cut_makes_no_name_of_it(seen):
    assert translate("Open the kettle and the ladle", seen=seen).translation == "가말 나말 다말 라말 마말 바말"


def test_a_name_that_training_showed_once_is_left_to_the_model():
    result = translate("See the file in Boston and Lisbon", seen=learn_words(["I live in Boston"]))
    assert re.findall("[A-Za-z]+", result.translation) == ["Lisbon"]


@pytest.mark.parametrize(
    ("answer", "score", "expected"),
    [
        ("자주 묻는 질문 열기", -0.1, "자주 묻는 질문 열기"),
        ("자주 묻는 질문 열기", -0.6, "FAQ 열기"),
        ("열기", -0.1, "FAQ 열기"),
        ("FAX 문서 열기", -0.1, "FAQ 열기"),
    ],
)
def test_without_a_record_an_acronym_gives_way_only_to_a_translation_that_the_model_is_sure_of(answer, score, expected):
    engine = Mangler()
    engine.answer, engine.score = lambda source: "⟦W1⟧ 열기" if "⟦" in source else answer, score
    assert translate("Open the FAQ", engine).translation == expected
    assert translate("Open the FAQ", engine, seen=learn_words(["Open"])).translation == "FAQ 열기"


@pytest.mark.parametrize(
    ("text", "kept"),
    [("Send it to Prometheus now", ["Prometheus"]), ("Send it to prometheus", []), ("Send Prometheus Notices", [])],
)
def test_a_capital_within_a_sentence_makes_a_name_of_a_word_in_pieces(text, kept):
    engine = Mangler()
    engine.count_tokens = lambda texts: [len(text.split()) + 3 * ("rometheus" in text.lower()) for text in texts]
    assert re.findall("[A-Za-z]+", translate(text, engine, seen=learn_words(["a"])).translation) == kept


def test_a_model_without_conventions_may_translate_a_short_acronym_that_it_knows():
    engine = Mangler()
    engine.count_tokens = lambda texts: [len(text.split()) for text in texts]
    assert "EU" not in translate("Open the EU file", engine).translation
    assert "EU" in translate("Open the EU file", engine, conventions={"translated": "TV"}).translation


def test_a_new_word_that_had_to_be_masked_is_still_named():
    engine, seen = Mangler(), learn_words(["Open the file"])
    traces = Pipeline(engine, "en", "ko", seen=seen).trace(["Open the Ladle"], Search())
    result = FeatureExtractor(engine, None, seen).extract(traces)[0].translation
    assert (result.translation, result.flags, result.unknown_words) == (
        "가말 나말 Ladle",
        ("unknown_words",),
        ("Ladle",),
    )


def test_a_tokenizer_that_spells_everything_protects_nothing():
    assert not re.search("[a-z]", translate("Please close every window tonight").translation)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One file|:count files", "가말 나말|:count 가말"),
        ("no files | one file | {n} files", "가말 나말 | 가말 나말 | {n} 가말"),
        ("{0} No file|{1}One|[2,*] The files", "{0} 가말 나말|{1}가말|[2,*] 가말 나말"),
        ("]-Inf,0[ No file|[0,Inf[ The files", "]-Inf,0[ 가말 나말|[0,Inf[ 가말 나말"),
        ("one: One file|some: The files", "one: 가말 나말|some: 가말 나말"),
        ("[0] No file|[1] One file", "[0] 가말 나말|[1] 가말 나말"),
        ("Files: :count|Rest: :count", "가말 :count|가말 :count"),
        ("Use '|' in the file", "가말 '|' 나말 다말 라말"),
        ("Use '{' and '}' in {name}", "가말 '{' 나말 '}' 다말 {name}"),
        ("a file |||| the files", "가말 나말 |||| 가말 나말"),
        ("<b>a file|the files</b>", "<b>가말 나말|가말 나말</b>"),
    ],
)
def test_plural_forms_are_translated_one_by_one(text, expected):
    assert translate(text).translation == expected


@pytest.mark.parametrize(
    ("text", "patterns", "expected"),
    [("&Open file...", [], "가말 나말(&O)"), ("Fi~le", [], "가말(~L)"), ("Open &File", ["&File"], "가말 &File")],
)
def test_a_label_among_lines_keeps_its_accelerator(text, patterns, expected):
    assert translate(text, patterns=patterns).translation == expected


def test_the_same_number_before_each_form_is_a_field():
    engine = Mangler()
    translate("{0} file|{0} files", engine)
    assert engine.seen == ["⟦C1⟧ file", "⟦C1⟧ files"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("⟦C1⟧를 엶", "@:a.b 을(를) 엶"), ("열기: ⟦C1⟧.", "열기: @:a.b ."), ("열기⟦C1⟧", "열기 @:a.b")],
)
def test_nothing_joins_the_key_of_a_linked_message(answer, expected):
    engine = Mangler()
    engine.answer = lambda source: answer
    assert translate("Open @:a.b for the file", engine).translation == expected


def test_a_pattern_protects_what_it_matches_and_never_splits_a_span():
    result = translate("Open The Rest in `a file` and **the file**", patterns=[r"The \w+", r"a fi", r"x*"])
    assert result.translation == "가말 The Rest 나말 `a file` 다말 **라말 마말**"


def test_a_model_without_masks_that_copies_a_match_is_not_asked_again():
    engine = Mangler(knows_masks=False, kept="Acme Cloud")
    result = translate("Open Acme Cloud", engine, patterns=["Acme Cloud"])
    assert (result.translation, result.flags, len(engine.seen)) == ("가말 Acme Cloud", (), 1)


@pytest.mark.parametrize(("pattern", "message"), [("(a", "not a regular expression"), ("(a|aa)+$", "takes too long")])
def test_a_bad_pattern_is_named(pattern, message, monkeypatch):
    monkeypatch.setattr("omgim.text.user_patterns._SECONDS_TO_MATCH", 0.05)
    with pytest.raises(InputError, match=message):
        translate("a" * 60 + "b", patterns=[pattern])


PROJECT = [
    ("Open the Node", "Node 열기"),
    ("No Node is saved", "저장된 Node가 없음"),
    ("Use the ID", "아이디 쓰기"),
    ("No ID", "아이디 없음"),
    ("FAQ", "자주 묻는 질문"),
    ("[empty]", "[비어 있음]"),
    ("File [empty]", "파일 [비어 있음]"),
    ("See Q&A", "문답 보기"),
    ("No Q&A", "문답 없음"),
    ("Use Hunter", "Hunter 쓰기"),
    ("Use a :term:`sequence`", ":term:`시퀀스 <sequence>` 쓰기"),
    ("No :term:`sequence`", ":term:`시퀀스 <sequence>` 없음"),
    ("Open `file`", "`file` 열기"),
    ("Use `file`", "`file` 쓰기"),
]


def test_a_project_s_habits_are_learned_and_followed():
    learned = learn_conventions(PROJECT, Conventions())
    assert (learned.copied, learned.translated) == ({"Node"}, {"ID", "FAQ", "[empty]", "Q&A"})
    result = translate("See the Node, the ID, [empty] and Q&A", conventions=learned.stored())
    assert re.findall("[A-Za-z]+", result.translation) == ["Node"]


def test_an_adapted_model_inherits_what_its_own_pairs_do_not_contradict():
    base = Conventions(("x+",), frozenset({"Linux", "Open"}), frozenset({"Node", "TBD"}))
    learned = learn_conventions(PROJECT, base)
    assert (learned.patterns, learned.copied) == (("x+",), {"Linux", "Node"})
    assert "TBD" in learned.translated and "Node" not in learned.translated
