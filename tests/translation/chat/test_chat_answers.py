import pickle
import threading
from pathlib import Path

import pytest

from omgim import Translator
from omgim.translation.chat.answers import fault_of

SOURCE, RIGHT = "Save {name} now", "지금 {name} 저장"
FAULTS = [
    (f"Sure! Here is the translation: {RIGHT}", "chatter"),
    (f"{RIGHT}\n\n도움이 되었기를 바랍니다.", "chatter"),
    (f"한국어: {RIGHT}", "chatter"),
    (f"{RIGHT} (polite form)", "chatter"),
    (f"{RIGHT}\0", "chatter"),
    (f"{RIGHT}\ud800", "chatter"),
    (f"{RIGHT}<|im_end|>", "chatter"),
    ("I'm sorry, but I can't help with that.", "refusal"),
    ("죄송합니다. 할 수 없습니다.", "refusal"),
    ({"message": {"content": None, "refusal": "No."}}, "refusal"),
    ({"message": {"content": RIGHT}, "finish_reason": "content_filter"}, "refusal"),
    ({"message": {"content": RIGHT[:-1]}, "finish_reason": "length"}, "limit"),
    ("{name} 저장 저장 저장", "loop"),
    ("", "empty"),
    (SOURCE, "untranslated"),
]


def opened(chat, **options):
    return Translator.from_pretrained("tiny", base_url=chat.url, **options)


def test_a_bad_answer_gets_a_second_try_and_then_leaves_the_source_with_a_flag(chat):
    translator = opened(chat)
    for answer, flag in FAULTS:
        chat.script, chat.requests = [answer, RIGHT, answer, answer], []
        cured, failed = (translator.translate_detailed([SOURCE])[0] for _ in range(2))
        assert (cured.translation, cured.flags) == (RIGHT, ())
        assert (failed.translation, failed.flags, len(chat.requests)) == (SOURCE, (flag,), 4)


def test_a_lost_placeholder_is_named_in_the_second_try_and_then_put_back(chat):
    chat.script = ["지금 저장"] * 2
    (result,) = opened(chat).translate_detailed([SOURCE])
    assert "{name}" in result.translation and result.flags == ("repaired",)
    assert ["{name}" in request.messages[0]["content"] for request in chat.requests] == [False, True]


def test_quotes_a_fence_and_thinking_are_taken_off(chat):
    for form in ('"{}"', "```text\n{}\n```", "<think>\nWell.\n</think>\n\n{}\n"):
        chat.script = [form.format(RIGHT)]
        assert opened(chat).translate([SOURCE]) == [RIGHT]


def test_a_model_that_thinks_gets_room_for_it(chat):
    chat.script = [{"message": {"content": "", "reasoning_content": "Well"}, "finish_reason": "length"}]
    opened(chat).translate(["Save", "Open"])
    assert [request.max_tokens > 4000 for request in chat.requests] == [False, True, True]


@pytest.mark.parametrize(
    ("source", "answer", "languages", "fault"),
    [
        ("Open the file", "Certainly! Datei öffnen", ("en", "de"), "chatter"),
        ("Open the file", "Die Übersetzung lautet Datei öffnen", ("en", "de"), "chatter"),
        ("Open the file", "I cannot do that.", ("en", "de"), "chatter"),
        ("I like it", "Tut mir leid, das geht nicht.", ("en", "de"), "refusal"),
        ("파일 열기", "I cannot assist with that.", ("ko", "en"), "refusal"),
        ("수영을 못해요.", "I can't swim.", ("ko", "en"), None),
        ("Sorry, it failed.", "죄송합니다. 실패했습니다.", ("en", "ko"), None),
        ("Translate this page", "이 페이지 번역", ("en", "ko"), None),
        ("Note: it is slow", "참고: 느립니다", ("en", "ko"), None),
        ("OK", "Einverstanden", ("en", "de"), None),
    ],
)
def test_what_the_source_says_itself_is_no_fault(source, answer, languages, fault):
    assert fault_of(source, answer, languages) == fault


def test_the_prompt_has_the_languages_the_terms_and_similar_pairs(chat):
    Path("memory.tsv").write_text("en\tpt-BR\nPaint a wall\tPintar uma parede\nQuit now\tSair agora\n")
    options = {"glossary": {"wall": "muro", "door": "porta"}, "memory": "memory.tsv", "target_lang": "pt-BR"}
    chat.script = ["Derrubar aquele muro"] * 2
    translator = pickle.loads(pickle.dumps(opened(chat, **options)))
    drafted, recalled = translator.translate_detailed(["Tear down that wall", "Quit now"])
    system, *turns = (message["content"] for message in chat.requests[0].messages)
    assert "English into Portuguese (Brazil)" in system and "wall = muro" in system and "porta" not in system
    assert turns == ["Paint a wall", "Pintar uma parede", "Tear down that wall"]
    assert (drafted.translation, drafted.flags) == ("Derrubar aquele muro", ())
    assert (drafted.neighbours[0].source, recalled.origin, len(chat.requests)) == ("Paint a wall", "memory", 1)
    opened(chat, retrieval=False, **options).translate(["Tear down that wall"])
    assert len(chat.requests[1].messages) == 2


@pytest.mark.parametrize(
    ("second", "expected"),
    [("맨 뒤로", ("맨 뒤로", ())), ("한 칸 뒤로", ("한 칸 뒤로", ())), ("", ("한 칸 뒤로", ("low_confidence",)))],
)
def test_a_copy_of_an_example_is_asked_for_again_without_it(chat, second, expected):
    translator, chat.script = opened(chat), ["한 칸 뒤로", second]
    translator.set_approved([("Send backward", "한 칸 뒤로")])
    (result,) = translator.translate_detailed(["Send to back"])
    assert (result.translation, result.flags) == expected
    assert [len(request.messages) for request in chat.requests] == [4, 2]


@pytest.mark.parametrize(
    ("source", "requests"),
    [("Nobody may rename a playlist twice", 2), ("The selected songs were added to the playlist", 1)],
)
def test_almost_an_examples_translation_is_a_copy_only_if_the_sources_are_unlike(chat, source, requests):
    translator, chat.script = opened(chat), ["선택한 노래들을 재생목록에 추가했습니다", "두 번째 대답입니다"]
    translator.set_approved([("The selected song was added to the playlist", "선택한 노래를 재생목록에 추가했습니다")])
    translator.translate([source])
    assert [len(request.messages) for request in chat.requests] == [4, 2][:requests]


def test_a_batch_is_asked_for_at_once_and_comes_back_in_order(chat):
    texts, together = ["Cut", "", "Paste", "Cut", "Undo"], threading.Barrier(3, timeout=10)
    chat.script = [lambda text: (together.wait(), chat.korean(text))[1]] * 3
    assert opened(chat).translate(texts, batch_size=4) == list(map(chat.korean, texts))
    assert len(chat.requests) == 3
