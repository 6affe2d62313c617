import pytest
import torch

from omgim.inspection.subject import Subject
from omgim.storage.run_info import RunInfo


@pytest.fixture(scope="session")
def trained(copy_run):
    """`trained("t5")` is the subject that has learned to copy."""

    def load(architecture, **options):
        folder = copy_run(architecture)
        return Subject.load(folder, RunInfo.load(folder), "cpu", **options)

    return load


@pytest.fixture
def untrained(new_model, tokenizer):
    return lambda architecture, **options: Subject(new_model(architecture, **options), tokenizer, RunInfo("en", "ko"))


@pytest.fixture
def next_token_probabilities():
    """From a plain forward pass, which shares no code with what is tested."""

    @torch.no_grad()
    def compute(subject, text, written):
        inputs = subject.tokenizer(text, return_tensors="pt")
        return subject.model(**inputs, labels=torch.tensor([written])).logits[0].softmax(-1)

    return compute
