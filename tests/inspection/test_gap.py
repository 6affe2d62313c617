import pytest
import torch

from omgim.errors import InputError
from omgim.evaluation.scores import chrf
from omgim.inspection.gap import measure_gap
from omgim.inspection.verdict import verdict
from omgim.translation.engines.engine import Search
from omgim.translation.engines.transformers_engine import TransformersEngine

PAIRS = [
    ("big red dog eats", "big red dog eats"),
    ("cat sleeps", "cat runs"),
    ("old blue bird runs small", "green old blue bird runs small"),
]


def test_figures_agree_with_the_model_and_the_engine(trained, architecture):
    subject = trained(architecture)
    result = measure_gap(subject, PAIRS, 100)
    sources, references = map(list, zip(*PAIRS, strict=True))
    batch = subject.tokenizer(sources, text_target=references, padding=True, return_tensors="pt")
    real = batch["labels"] != subject.tokenizer.pad_token_id
    batch["labels"][~real] = -100
    with torch.no_grad():
        output = subject.model(**batch)
    right = (output.logits.argmax(-1) == batch["labels"])[real]
    assert result["teacher_forced_accuracy"] == pytest.approx(right.float().mean().item(), abs=1e-4)
    assert result["loss"] == pytest.approx(output.loss.item(), abs=1e-3)
    greedy = TransformersEngine(subject.model, subject.tokenizer).generate(sources, Search(num_beams=1))
    assert result["chrf"] == pytest.approx(chrf([best.text for (best,) in greedy], references), abs=0.01)
    assert sum(row["tokens"] for row in result["by_position"]) == result["tokens"] == len(right)
    assert [(row["lengths"], row["sentences"]) for row in result["by_length"]] == [("1-5", 2), ("6-7", 1)]
    assert not result["leaks"]


@pytest.mark.parametrize(("listens", "recovered"), [(False, 1.0), (True, 0.0)])
def test_recovery_tells_a_decoder_that_is_derailed_from_one_that_is_not(trained, listens, recovered):
    subject = trained("marian")
    text = "big red dog eats old cat"
    right, written = subject.target_ids(text), []

    def recite(_, __, inputs, output):
        """Writes the right sentence; a listening one gives up once it reads a token that it did not write."""
        if not inputs.get("use_cache"):
            return
        read = inputs["decoder_input_ids"][0, -1].item()
        written[:] = [] if read == subject.start_token else [*written, read]
        derailed = listens and written != right[: len(written)]
        output.logits[:, -1, subject.end_token if derailed else right[len(written)]] += 1000

    subject.model.register_forward_hook(recite, with_kwargs=True)
    recovery = measure_gap(subject, [(text, text)], 100)["recovery"]
    assert recovery["recovered"] == recovered
    assert recovery["chrf_after"] < recovery["chrf_before"] == 100


def test_a_sample_is_taken_and_unusable_pairs_are_left_out(trained):
    subject, unusable = trained("marian"), [("cat", ""), ("cat " * 300, "cat")]
    assert measure_gap(subject, PAIRS, 2)["sentences"] == 2
    assert measure_gap(subject, PAIRS + unusable, 100)["sentences"] == 3
    with pytest.raises(InputError, match="too long"):
        measure_gap(subject, unusable, 100)


@pytest.mark.parametrize(
    ("leaks", "accuracy", "own_chrf", "finding"),
    [(True, 0.9, 79, "leak"), (False, 0.1, 79, "weak"), (False, 0.9, 30, "wide"), (False, 0.9, 79, "narrow")],
)
def test_verdicts(leaks, accuracy, own_chrf, finding):
    measured = {"leaks": leaks, "teacher_forced_accuracy": accuracy, "teacher_forced_chrf": 80, "chrf": own_chrf}
    assert verdict(measured)["finding"] == finding
