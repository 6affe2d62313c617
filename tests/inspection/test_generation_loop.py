"""The loop that the learner's pages print is run as it stands there."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["training-and-generation.md", "training-and-generation.ko.md"])
def test_the_loop_on_the_page_equals_generate(page, trained, architecture):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    (loop,) = [block for block in blocks if "def greedy" in block]
    names = {}
    exec(loop, names)
    subject = trained(architecture)
    for text, limit in (("big red dog eats", 20), ("old cat", 20), ("small blue bird sleeps", 2), ("안전 점검", 8)):
        inputs = subject.tokenizer(text, return_tensors="pt")
        generated = subject.model.generate(**inputs, num_beams=1, max_new_tokens=limit)
        assert names["greedy"](subject.model, inputs.input_ids, limit) == generated[0].tolist()
