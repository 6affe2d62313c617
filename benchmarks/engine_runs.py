"""The contestants of engines.py. Each runs in a process of its own, so that its memory is its own."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from omgim import Translator
from omgim.cores import usable_cores
from omgim.models.prompting import describe_model
from omgim.storage.run_info import EXPORT_FOLDER
from omgim.tokenization.light import load_light_tokenizer
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import Search

BEAMS = (1, 4)
STOCK_FOLDER = "stock"
_STOCK_BATCH = 32
_REPEATS, _ENOUGH_SECONDS = 5, 4
_OUTPUT_LENGTHS = (8, 16, 32, 48, 64, 80)

Translate = Callable[[list[str], int], list[str]]  # texts and a beam size to translations


def generate(model: Path, scratch: Path) -> Translate:
    from omgim.models.loading import load_model, load_tokenizer

    network, tokenizer, prefix = load_model(model), load_tokenizer(model), describe_model(model).source_prefix

    def translate(texts: list[str], beams: int) -> list[str]:
        encoded = tokenizer([prefix + text for text in texts])["input_ids"]
        order, found = sorted(range(len(texts)), key=lambda index: len(encoded[index])), {}
        for start in range(0, len(order), _STOCK_BATCH):
            batch = order[start : start + _STOCK_BATCH]
            inputs = tokenizer.pad({"input_ids": [encoded[index] for index in batch]}, return_tensors="pt")
            limit = min(3 * len(encoded[batch[-1]]) + 10, 256)
            output = network.generate(**inputs, num_beams=beams, max_new_tokens=limit, use_cache=True)
            found.update(zip(batch, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True))
        return [found[index] for index in range(len(texts))]

    return translate


def stock_ctranslate2(model: Path, scratch: Path) -> Translate:
    """Runs the stock converter's files if `convert` kept them, and omgim's otherwise."""
    import ctranslate2

    tokenizer, prefix = load_light_tokenizer(model / EXPORT_FOLDER), describe_model(model).source_prefix
    folder, name_of, id_of = scratch / STOCK_FOLDER, str, int
    if folder.exists():
        names = json.loads((folder / "shared_vocabulary.json").read_bytes())
        name_of, id_of = names.__getitem__, {name: index for index, name in enumerate(names)}.__getitem__
    else:
        folder = model / EXPORT_FOLDER
    engine = ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=1, intra_threads=usable_cores())

    def translate(texts: list[str], beams: int) -> list[str]:
        sources = [list(map(name_of, ids)) for ids in tokenizer.encode([prefix + text for text in texts])]
        results = engine.translate_batch(sources, beam_size=beams, max_batch_size=_STOCK_BATCH)
        return tokenizer.decode([list(map(id_of, result.hypotheses[0])) for result in results])

    return translate


def bare_engine(model: Path, scratch: Path, shortlist: bool = False) -> Translate:
    engine = open_engine(model, describe_model(model), "ctranslate2", "cpu", shortlist)
    return lambda texts, beams: [found[0].text for found in engine.generate(texts, Search(beams))]


def pipeline(model: Path, scratch: Path, backend: str = "ctranslate2", shortlist: bool = False) -> Translate:
    translator = Translator.from_pretrained(model, backend=backend, device="cpu", shortlist=shortlist)
    return lambda texts, beams: translator.translate(texts, num_beams=beams)


ENGINES: dict[str, tuple[str, Callable[[Path, Path], Translate]]] = {
    "generate": ("`generate()`", generate),
    "stock": ("stock CTranslate2", stock_ctranslate2),
    "engine": ("omgim's engine", bare_engine),
    "engine-shortlist": ("omgim's engine, shortlist", partial(bare_engine, shortlist=True)),
    "pipeline": ("`Translator`", pipeline),
    "pipeline-shortlist": ("`Translator`, shortlist", partial(pipeline, shortlist=True)),
    "pipeline-generate": ("`Translator` on `generate()`", partial(pipeline, backend="transformers")),
}


def timed(job: Callable[[], Any], enough_seconds: float = _ENOUGH_SECONDS) -> tuple[float, Any]:
    """The median seconds of up to five runs, and the result."""
    seconds: list[float] = []
    while len(seconds) < _REPEATS and sum(seconds) < enough_seconds:
        started = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def race(name: str, model: Path, scratch: Path, texts: list[str]) -> list[tuple[float, list[str]]]:
    translate = ENGINES[name][1](model, scratch)
    translate(texts[:16], 1)
    return [timed(partial(translate, texts, beams)) for beams in BEAMS]


def convert(model: Path, scratch: Path, texts: list[str]) -> str:
    """Leaves the stock converter's files in `scratch` if they translate as the model does. Says what happened."""
    import shutil

    from ctranslate2.converters import TransformersConverter

    from omgim.evaluation.scores import chrf

    try:
        TransformersConverter(str(model)).convert(str(scratch / STOCK_FOLDER), quantization="int8")
        theirs, ours = (open_it(model, scratch)(texts[:100], 1) for open_it in (stock_ctranslate2, bare_engine))
        if (likeness := chrf(theirs, ours)) > 85:
            return "the stock converter's files"
        problem = f"changes this model's translations (chrF {likeness:.0f} against them)"
    except (ValueError, OSError, LookupError, AttributeError):
        problem = "cannot convert this model"
    shutil.rmtree(scratch / STOCK_FOLDER, ignore_errors=True)
    return f"omgim's export, as the stock converter {problem}"


def cache_curves(model: Path, scratch: Path, texts: list[str]) -> dict[str, list[tuple[int, float]]]:
    """Seconds for 16 sentences, greedily, when each output is held to a given length."""
    from omgim.models.loading import load_model, load_tokenizer

    network, info = load_model(model), describe_model(model)
    inputs = load_tokenizer(model)([info.source_prefix + t for t in texts[:16]], padding=True, return_tensors="pt")
    engine = open_engine(model, info, "ctranslate2", "cpu", False)

    def reference(length: int, use_cache: bool) -> None:
        network.generate(**inputs, num_beams=1, min_new_tokens=length, max_new_tokens=length, use_cache=use_cache)

    ways = {
        "generate(), no cache": partial(reference, use_cache=False),
        "generate(), with the cache": partial(reference, use_cache=True),
        "omgim's engine": lambda n: engine.generate(texts[:16], Search(1, max_new_tokens=n, min_new_tokens=n)),
    }
    return {name: [(n, timed(partial(way, n), 0.5)[0]) for n in _OUTPUT_LENGTHS] for name, way in ways.items()}


if __name__ == "__main__":
    job, model, scratch = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    work = {"convert": convert, "cache": cache_curves}.get(job) or partial(race, job)
    result = work(model, scratch, json.loads((scratch / "texts.json").read_bytes()))
    (scratch / "result.json").write_text(json.dumps(result))
