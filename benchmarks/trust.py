"""Fits the network that weighs retrieved tokens against a model's own, which ships as retrieval/trust.json.

Run it after a change to the features of retrieval. Each --case is a model and a corpus that it was not trained on,
or only in part: the pairs that it has stored are left out. Give it general models, adapted runs and a pretrained
checkpoint, so that the weights suit them all. Validation and test sets stay out of it.

The shipped weights are from twelve cases: a general Korean model on the strings of Godot, Jellyfin, NewPipe,
AntennaPod, Redmine and Excalidraw, two adapted runs on four of those, and two German models on Multi30K.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from omgim.alignment.terms import learn_terms
from omgim.corpus.filters import filter_pairs
from omgim.corpus.reading import TextPair, iter_pairs
from omgim.corpus.report import Report
from omgim.formats.options import ReadOptions
from omgim.memory.library import Library
from omgim.memory.stored import StoredPairs
from omgim.models.locating import locate
from omgim.models.prompting import describe_model
from omgim.translation.retrieval.datastore import NEAREST_KEYS, Candidates
from omgim.translation.retrieval.engine import RetrievingEngine
from omgim.translation.retrieval.features import FEATURES, LEXICON_FEATURES
from omgim.translation.retrieval.opening import open_retrieving
from omgim.translation.retrieval.trust import SHARED_FILE
from omgim.translation.sidecars import Sidecars

Forced = Iterator[tuple[Candidates, np.ndarray]]
HIDDEN, BATCH, EPOCHS, RATE = (64, 32), 128, 8, 0.01


def situations(model: str, corpus: str, target_lang: str, most: int, rng: random.Random) -> Forced:
    folder = locate(model)
    info = describe_model(folder, "en", target_lang)
    options, stored = ReadOptions("en", target_lang), StoredPairs.load(folder, info)
    pairs = [pair[:2] for pair in filter_pairs(iter_pairs(corpus, options), options, Report(), None, adapting=True)]
    new = stored.without_own(pairs) if stored else pairs
    choice = "auto" if stored else "transformers", "cpu", False, False
    engine = open_retrieving(folder, info, choice, stored, Sidecars.load(folder, info).lexicon)
    asked = rng.sample(new, min(most, len(new)))
    # An adapted run mostly has nothing beside its own pairs, and any other model mostly has the project's.
    alone = int(len(asked) * (0.7 if stored and stored.project else 0.1))
    yield from engine.forced(asked[:alone])
    engine.library.replace(new)
    yield from engine.forced(asked[alone:])
    yield from new_terms(engine, pairs, new, target_lang, len(asked) // 2, rng)
    engine.library = Library(memory=asked[:150])
    yield from engine.forced(asked[: len(asked) // 8])
    engine.library = Library()
    yield from new_terms(engine, pairs, new, target_lang, len(asked) // 2, rng)


def new_terms(
    engine: RetrievingEngine, pairs: list[TextPair], new: list[TextPair], lang: str, most: int, rng: random.Random
) -> Forced:
    """A few approved pairs word a term as nothing else does. Real projects seldom show that, so it is made up."""
    terms = {word: term for word, term in learn_terms(pairs, lang).items() if len(term) > 1}
    letters = sorted({letter for _, target in pairs for letter in target if letter.isalpha()})
    letters = [letter for letter in letters if letter.isascii() == (lang != "ko")] + list(
        "뷁쉪똠햏챠퓔" * 20 * (lang == "ko")
    )
    others = sorted(set(terms.values()))
    for word in rng.choices(sorted(terms), k=most) if terms else ():
        old, pattern = terms[word], re.compile(rf"\b{word}s?\b", re.IGNORECASE)
        known, unknown = ([p for p in some if pattern.search(p[0]) and old in p[1].lower()] for some in (pairs, new))
        if len(known) < 4 or not unknown:
            continue
        spelled = "".join(rng.choices(letters, k=rng.randint(2, 5)))
        term = rng.choice(
            [rng.choice(others), rng.choice(others)[:2] + rng.choice(["", " "]) + rng.choice(others), spelled]
        )
        asked = rng.sample(unknown, min(2, len(unknown)))
        teaching = [pair for pair in known if pair not in asked]
        if rng.random() < 0.5:  # examples that agree on what follows the term, such as a particle, by mere chance
            teaching = alike_after(old, teaching, rng)
        teaching = rng.sample(teaching, min(len(teaching), rng.choice([1, 2, 3, 3, 3, 5])))
        unrelated = [pair for pair in rng.sample(new, min(len(new), rng.choice([0, 0, 40]))) if pair not in known]
        reworded = [(s, re.sub(old, term, t, flags=re.IGNORECASE)) for s, t in (*asked, *teaching)]
        engine.library.replace(reworded[len(asked) :] + unrelated)
        yield from engine.forced(reworded[: len(asked)])


def alike_after(term: str, pairs: list[TextPair], rng: random.Random) -> list[TextPair]:
    """Up to three pairs with the same character after the term, and one with another."""
    groups = defaultdict(list)
    for pair in rng.sample(pairs, len(pairs)):
        groups[pair[1].lower().partition(term)[2][:1]].append(pair)
    chosen, *others = sorted(groups.values(), key=lambda group: (len(group) < 2, rng.random()))
    return chosen[:3] + [group[0] for group in others[:1]]


def fit(features: torch.Tensor, start: torch.Tensor, is_right: torch.Tensor) -> list[dict[str, list]]:
    """By the likelihood of the right token. `start` and `is_right` have a last column for the model's other tokens."""
    torch.manual_seed(0)
    some = features[::20].float().flatten(0, 1)
    mean, deviation = some.mean(0), some.std(0) + 0.05
    layers = torch.nn.ModuleList(torch.nn.Linear(*size) for size in pairwise([len(FEATURES), *HIDDEN, 1]))
    steps, optional = EPOCHS * len(features) // BATCH, [FEATURES.index(name) for name in LEXICON_FEATURES]
    optimizer = torch.optim.AdamW(layers.parameters(), RATE, weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        rows = torch.randint(len(features), (BATCH,))
        x = features[rows].float()
        x[: BATCH // 8, :, optional] = 0  # not every model has a lexicon
        x = layers[0]((x - mean) / deviation)
        for layer in layers[1:]:
            x = layer(x.relu())
        chances = (start[rows] + torch.nn.functional.pad(x[..., 0], (0, 1))).log_softmax(1)
        optimizer.zero_grad()
        (-chances.masked_fill(~is_right[rows], -1e4).logsumexp(1)).mean().backward()
        optimizer.step()
        schedule.step()
    layers.requires_grad_(False)
    layers[0].weight /= deviation
    layers[0].bias -= layers[0].weight @ mean
    return [{"weights": rounded(layer.weight.T), "bias": rounded(layer.bias)} for layer in layers]


def rounded(tensor: torch.Tensor) -> list:
    return tensor.double().numpy().round(3).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", nargs=3, action="append", required=True, metavar=("MODEL", "CORPUS", "TARGET_LANG"))
    parser.add_argument("--most", type=int, default=1200, help="sentences of each case")
    parser.add_argument("--output", type=Path, default=SHARED_FILE)
    job, rng = parser.parse_args(), random.Random(0)
    features, start, is_right = [], [], []
    for case in job.case:
        for candidates, right in situations(*case, job.most, rng):
            if candidates.owners.shape[1] == NEAREST_KEYS:
                agrees = candidates.tokens == right[:, None]
                features.append(candidates.features.astype(np.float16))
                start.append(np.column_stack([candidates.start, candidates.rest]))
                is_right.append(np.column_stack([agrees, ~agrees.any(1)]))
        print(f"{sum(map(len, start)):,} tokens after {' '.join(case)}", flush=True)
    layers = fit(*(torch.from_numpy(np.concatenate(part)) for part in (features, start, is_right)))
    job.output.write_text(json.dumps({"features": FEATURES, "layers": layers}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
