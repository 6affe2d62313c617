import pytest

from omgim.errors import InputError
from omgim.inspection.labels import labels
from omgim.inspection.trace import trace

TEXT = "big red dog eats"


def test_steps_are_those_of_generate(trained, architecture, next_token_probabilities):
    subject = trained(architecture)
    result = trace(subject, TEXT)
    plain = subject.model.generate(**subject.tokenizer(TEXT, return_tensors="pt"), num_beams=1)[0, 1:].tolist()
    assert [step["id"] for step in result["steps"]] == plain
    assert [step["input"] for step in result["steps"]] == ["<pad>", *subject.pieces(plain[:-1])]
    assert result["stopped"] == "end"
    for step, expected in zip(result["steps"], next_token_probabilities(subject, TEXT, plain), strict=True):
        shown = [step["probability"], *(other["probability"] for other in step["runners_up"])]
        assert shown == pytest.approx(expected.topk(4).values.tolist(), abs=1e-4)


def test_the_limit_stops_it(trained):
    result = trace(trained("marian"), TEXT, max_new_tokens=2)
    assert (result["translation"], len(result["steps"]), result["stopped"]) == ("big red", 2, "limit")


@pytest.mark.parametrize(
    ("reference", "parted_at"), [(TEXT, None), ("big red cat eats", 3), ("big red", 3), (f"{TEXT} bird", 5)]
)
def test_the_first_differing_step_is_marked(trained, reference, parted_at):
    assert trace(trained("marian"), TEXT, reference)["parted_at"] == parted_at


def test_teacher_forcing_reads_the_reference_whatever_the_model_guesses(trained):
    steps = trace(trained("marian"), TEXT, "big red cat eats")["teacher_forced"]["steps"]
    assert (steps[2]["token"], steps[2]["guess"], steps[3]["input"]) == (" cat", " dog", " cat")
    assert steps[2]["probability"] < 0.2


@pytest.mark.parametrize("spelling", [" cat", "▁cat"])
def test_a_forced_token_keeps_its_own_probability_and_is_read_next(trained, spelling, next_token_probabilities):
    subject = trained("scratch")
    steps = trace(subject, TEXT, forced={2: spelling})["steps"]
    assert (steps[1]["token"], steps[1]["runners_up"][0]["token"], steps[2]["input"]) == (" cat", " red", " cat")
    assert [step["step"] for step in steps if step["forced"]] == [2]
    expected = next_token_probabilities(subject, TEXT, [step["id"] for step in steps])
    for step, row in zip(steps, expected, strict=True):
        assert step["probability"] == pytest.approx(row[step["id"]].item(), abs=1e-4)


def test_a_forced_word_takes_as_many_steps_as_it_has_pieces(trained):
    result = trace(trained("marian"), TEXT, forced={2: "똠"})
    assert result["translation"].startswith("big 똠")
    assert labels([step["token"] for step in result["steps"] if step["forced"]]) == ["▁", "똠 1/3", "똠 2/3", "똠 3/3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"forced": {9: "▁cat"}}, "stopped at step 5, before step 9"),
        ({"forced": {1: "똠", 2: "▁cat"}}, "still needs that step"),
        ({"reference": "cat " * 300}, "the reference has 301 tokens"),
    ],
)
def test_what_cannot_be_traced_is_refused(trained, options, message):
    with pytest.raises(InputError, match=message):
        trace(trained("marian"), TEXT, **options)


def test_labels_show_spaces_controls_and_stray_bytes():
    pieces = [" a", "\x1b[2J", "<0xEC>", "<0xA4>", "<0x0A>", "<0xC3>", "<0xBC>"]
    assert labels(pieces) == ["▁a", "\\x1b[2J", "<0xEC>", "<0xA4>", "\\n", "ü 1/2", "ü 2/2"]


def test_an_output_row_without_a_piece_has_a_name(untrained, tokenizer):
    assert untrained("t5").pieces([0, len(tokenizer)]) == ["</s>", f"<id {len(tokenizer)}>"]
