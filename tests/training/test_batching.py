from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.training.examples import Examples, Sequences, encode_pairs
from omgim.training.loop.batching import Batches

PAD = 9999
LENGTHS = st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=1, max_size=120)
quick = settings(derandomize=True, max_examples=40, deadline=None)


def examples_of(lengths):
    """Pair n is made of the token n."""
    sources, targets = Sequences(), Sequences()
    for number, (source, target) in enumerate(lengths):
        sources.append([number] * source)
        targets.append([number] * target)
    rows = np.arange(len(lengths))
    return Examples(sources, targets, rows, rows, [])


def pairs_in(batch):
    return [row[0] for row in batch["labels"].tolist() if row[0] != -100]


@quick
@given(LENGTHS, st.integers(8, 200))
def test_an_epoch_has_each_pair_once_within_the_budget(lengths, tokens):
    batches = Batches(examples_of(lengths), PAD, tokens)
    epoch = list(islice(batches, len(batches.epoch(0))))
    assert sorted(pair for batch in epoch for pair in pairs_in(batch)) == list(range(len(lengths)))
    for batch in epoch:
        assert len(batch["labels"]) == 1 or batch["labels"].numel() <= tokens
        found = zip(batch["attention_mask"].sum(1).tolist(), (batch["labels"] != -100).sum(1).tolist(), strict=True)
        assert list(found) == [lengths[pair] for pair in pairs_in(batch)]
        assert (batch["input_ids"] == PAD).equal(batch["attention_mask"] == 0)


@quick
@given(LENGTHS, st.integers(2, 4))
def test_processes_share_out_the_batch_that_one_would_take(lengths, processes):
    whole = Batches(examples_of(lengths), PAD, tokens=48 * processes)
    shards = [replace(whole, tokens=48, processes=processes, rank=rank) for rank in range(processes)]
    for batch, *parts in islice(zip(whole, *shards, strict=False), 12):
        shares = [pairs_in(part) for part in parts]
        assert sorted(pair for share in shares for pair in share) == sorted(pairs_in(batch))
        assert max(map(len, shares)) - min(map(len, shares)) <= 1


@quick
@given(LENGTHS, st.integers(0, 60))
def test_a_resumed_stream_goes_on_where_it_stopped(lengths, skip):
    batches = Batches(examples_of(lengths), PAD, tokens=64, accumulation=2, seed=3)
    resumed = islice(replace(batches, skip=skip), 5)
    assert list(map(pairs_in, resumed)) == list(map(pairs_in, islice(batches, skip, skip + 5)))


def test_epochs_and_seeds_differ():
    batches = Batches(examples_of([(5, 5)] * 100), PAD, tokens=50)
    orders = [batches.epoch(0), batches.epoch(1), replace(batches, seed=1).epoch(0)]
    assert len({tuple(np.concatenate(order)) for order in orders}) == 3
    assert batches.updates_in(2.5) == 25


def test_masked_forms_take_their_share_and_long_pairs_are_listed(tokenizer):
    pairs = [("red", "red")] * 1000 + [("cat " * 30, "cat")]
    tokenizer(["red", "red cat"], padding=True)  # which must not linger
    examples = encode_pairs(pairs, tokenizer, mask=lambda source, _: (source, "dog dog"), longest=(20, 20))
    assert examples.too_long == [1000]
    rows = np.concatenate(Batches(examples, PAD, 64, mask_share=0.3).epoch(0))
    assert len(rows) == 1000
    assert np.isin(rows, examples.masked_rows).mean() == pytest.approx(0.3, abs=0.05)
