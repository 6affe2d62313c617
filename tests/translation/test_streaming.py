"""The pipeline works on early results while the engine searches, and no sentence depends on the others."""

import random
from pathlib import Path

import pytest

from omgim import Translator
from omgim.translation.engines.engine import Hypothesis, Search, in_order
from omgim.translation.pipeline import Pipeline

MODEL = Path(__file__).parents[1] / "stored/format-1/marian"
WORDS = ["red", "cat", "the", "big", "old", "dog", "sleeps", "bird", "small", "green", "eats", "runs", "%s", "NASA"]


class ShoutingEngine:
    """Streams one sentence at a time, the last first."""

    knows_masks, max_source_tokens = True, 100

    def __init__(self):
        self.searched = []

    def count_tokens(self, sources):
        return [len(source.split()) for source in sources]

    def generate(self, sources, search):
        return in_order(self.stream(sources, search))

    def stream(self, sources, search):
        for index in reversed(range(len(sources))):
            self.searched.append(sources[index])
            yield {index: [Hypothesis(sources[index].upper(), [0], -0.1, "end")]}


def test_early_texts_are_finished_before_the_last_is_searched():
    names = ["".join(chr(ord("a") + int(digit)) for digit in f"{number:03}") for number in range(300)]
    texts = ["", *(f"Call {name} now. Thank you. Thank you." for name in names), "42"]
    engine = ShoutingEngine()
    pipeline = Pipeline(engine, "en", "de")
    next(pipeline.trace_in_parts([f"Call {name} now." for name in names], Search()))
    assert 0 < len(engine.searched) < len(names)

    engine.searched.clear()
    assert [result.translation for result in pipeline.translate(texts * 2, Search())] == [*map(str.upper, texts)] * 2
    assert len(engine.searched) == len(names) + 1


@pytest.mark.parametrize("num_beams", [None, 1, 4])
def test_a_result_is_exactly_the_same_alone_and_in_any_batch(num_beams):
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(1, 20))) for _ in range(150)]
    translator = Translator.from_pretrained(MODEL, backend="ctranslate2", device="cpu")

    def translate(some, **options):
        return translator.translate_detailed(some, num_beams=num_beams, **options)

    together = translate(texts)
    assert translate(texts[::-1], batch_size=3) == together[::-1]
    assert [translate([text])[0] for text in texts[:40]] == together[:40]
