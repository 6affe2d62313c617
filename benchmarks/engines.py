"""Speed, quality, memory and size of each engine on one exported run, side by side.

    python benchmarks/engines.py --model runs/multi30k --test multi30k/test2016 [--parts speed cache]

Everything is timed from text to text. `generate()`, stock CTranslate2 and omgim's engine do the same work: every
line goes to the model as it is. `Translator` adds the pipeline: it splits sentences, masks spans, translates
repeated sentences once, and decodes failed ones again with a wider beam.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil
from common import table_head
from engine_runs import BEAMS, ENGINES, STOCK_FOLDER, timed

from omgim.cores import usable_cores
from omgim.evaluation.scores import bleu_metric, chrf, corpus_score
from omgim.evaluation.scoring import read_test_set
from omgim.formats.options import ReadOptions
from omgim.models.prompting import describe_model
from omgim.storage.run_info import EXPORT_FOLDER, MODEL_FILES

HERE = Path(__file__).parent
PARTS = ("speed", "command", "start", "scale", "cache")
_COMMAND_ROUNDS = 5
_COMMAND_LINES = 3000
QUIET = {"TRANSFORMERS_VERBOSITY": "error", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}


def watch(arguments: list[Any], stdin: IO[bytes] | None = None) -> tuple[float, float]:
    """Run a Python script to its end: the seconds it took, and its peak memory in MB."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdin=stdin, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{arguments[0]} failed.")
    return time.perf_counter() - started, peak / 1e6


def run_apart(job: str, model: Path, scratch: Path) -> tuple[Any, float]:
    _, megabytes = watch([HERE / "engine_runs.py", job, model, scratch])
    return json.loads((scratch / "result.json").read_bytes()), megabytes


def megabytes_on_disk(engine: str, model: Path, scratch: Path) -> float:
    if "generate" in engine:
        files = [model / name for name in MODEL_FILES]
    elif engine == "stock" and (scratch / STOCK_FOLDER).exists():
        files = [*(scratch / STOCK_FOLDER).iterdir(), model / "tokenizer.json"]
    else:
        files = [path for path in (model / EXPORT_FOLDER).iterdir() if "shortlist" in engine or path.stem != "vmap"]
    return sum(path.stat().st_size for path in files if path.is_file()) / 1e6


def speed(model: Path, scratch: Path, engines: list[str], references: list[str], target_lang: str) -> None:
    if "stock" in engines:
        print(f"Stock CTranslate2 runs {run_apart('convert', model, scratch)[0]}.\n")
    print("| engine | greedy, sentences/s | BLEU | beam 4, sentences/s | BLEU | peak memory, MB | on disk, MB |")
    print("| --- " * 7 + "|")
    speeds, metric = {}, bleu_metric(target_lang)
    for engine in engines:
        results, memory = run_apart(engine, model, scratch)
        speeds[engine] = [len(references) / seconds for seconds, _ in results]
        scores = [corpus_score(metric, translations, references) for _, translations in results]
        cells = " | ".join(f"{rate:,.0f} | {bleu:.1f}" for rate, bleu in zip(speeds[engine], scores, strict=True))
        disk = megabytes_on_disk(engine, model, scratch)
        print(f"| {ENGINES[engine][0]} | {cells} | {memory:,.0f} | {disk:.1f} |", flush=True)
    rivals = [name for name in ("generate", "stock", "pipeline-generate") if name in speeds]
    columns = [(rival, side) for rival in rivals for side in range(len(BEAMS))]
    print("\n| times as fast as | " + " | ".join(f"{ENGINES[r][0]}, beam {BEAMS[side]}" for r, side in columns) + " |")
    print("| --- " * (1 + len(columns)) + "|")
    for engine in (name for name in engines if name not in rivals):
        ratios = (f"{speeds[engine][side] / speeds[rival][side]:.1f}" for rival, side in columns)
        print(f"| {ENGINES[engine][0]} | {' | '.join(ratios)} |")


def translate_command(model: Path) -> list[Any]:
    return [HERE.parent / "translate.py", "--model", model, "--backend", "ctranslate2"]


def whole_command(arguments: list[Any], lines: list[str]) -> tuple[float, list[str]]:
    """The seconds that a script takes to translate its standard input, and its output."""
    command, given = [sys.executable, *map(str, arguments)], "".join(f"{line}\n" for line in lines)
    run = partial(subprocess.run, command, input=given, capture_output=True, encoding="utf-8", check=True)
    seconds, finished = timed(run, enough_seconds=10)
    return seconds, finished.stdout.split("\n")


def stock_command(model: Path, lines: list[str]) -> tuple[float, list[str]]:
    prefix = describe_model(model).source_prefix
    return whole_command([HERE / "stock_translate.py", model], [prefix + line for line in lines])


def command(model: Path, texts: list[str], references: list[str]) -> None:
    """The test sentences come first, and are the ones scored. The commands take turns, as a machine's pace varies."""
    lines = [*texts, *distinct_lines(texts)[::4]][:_COMMAND_LINES]
    commands = {"the stock script": partial(stock_command, model)}
    for flags in ("", "--num_beams 4", "--num_beams 2", "--shortlist --num_beams 1"):
        commands[f"translate.py {flags}"] = partial(whole_command, [*translate_command(model), *flags.split()])
    rounds = [{name: run(lines) for name, run in commands.items()} for _ in range(_COMMAND_ROUNDS)]
    print("\n" + table_head([f"{len(lines):,} lines", "median seconds", "median times as fast", "range", "chrF"]))
    for name, (_, output) in rounds[0].items():
        score = chrf(output[: min(len(texts), len(lines))], references[: len(lines)])
        seconds = median(one[name][0] for one in rounds)
        ratios = sorted(one["the stock script"][0] / one[name][0] for one in rounds)
        print(f"| {name} | {seconds:.2f} | {median(ratios):.1f} | {ratios[0]:.1f} to {ratios[-1]:.1f} | {score:.1f} |")


def start(model: Path, text: str) -> None:
    ours, stock = whole_command(translate_command(model), [text])[0], stock_command(model, [text])[0]
    print(f"\nOne line: translate.py {ours:.2f} s, the stock script {stock:.2f} s ({ours / stock:.0%}).")


def distinct_lines(texts: list[str]) -> list[str]:
    """Ten times as many. Repeats would be translated once, so they join the halves of different sentences."""
    words = [text.split() for text in texts]
    halves = [(own[: len(own) // 2], own[len(own) // 2 :]) for own in words]
    joined = (halves[i][0] + halves[(i + k) % len(halves)][1] for i in range(len(halves)) for k in range(1, 11))
    return list(dict.fromkeys(map(" ".join, joined)))


def scale(model: Path, scratch: Path, texts: list[str]) -> None:
    lines = distinct_lines(texts)
    lines = lines[: len(lines) // 10 * 10]
    measured = []
    for part in (lines[:1], lines[::10], lines):
        (scratch / "lines.txt").write_text("".join(f"{line}\n" for line in part), encoding="utf-8")
        with (scratch / "lines.txt").open("rb") as stdin:
            measured.append((len(part), *watch(translate_command(model), stdin)))
    (_, opening, _), (_, short, _), (_, long, _) = measured
    print(
        "\n" + "; ".join(f"{count:,} lines: {seconds:.2f} s, {peak:,.0f} MB" for count, seconds, peak in measured[1:])
    )
    print(f"That is {long / short:.1f} times as long, or {(long - opening) / (short - opening):.1f} without start-up.")


def cache(model: Path, scratch: Path, picture: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    print()
    for name, points in run_apart("cache", model, scratch)[0].items():
        axes.plot(*zip(*points, strict=True), marker="o", label=name)
        print(f"{name}: " + ", ".join(f"{length} tokens {seconds:.3f} s" for length, seconds in points))
    axes.set(xlabel="output tokens", ylabel="seconds for 16 sentences", xlim=(0, None), ylim=(0, None))
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=120)
    print(f"Drew {picture}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, required=True, help="a run with an int8 export and its shortlist")
    parser.add_argument("--test", required=True)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES)[:-1], help="the last is slow")
    parser.add_argument("--sentences", type=int, help="use only the first so many")
    parser.add_argument("--picture", type=Path, default=Path("cache.png"))
    arguments = parser.parse_args()
    os.environ.update(QUIET)
    model, info = arguments.model, describe_model(arguments.model)
    pairs = read_test_set(arguments.test, ReadOptions(info.source_lang, info.target_lang))[: arguments.sentences]
    texts = [source for source, _ in pairs]
    print(f"{model.name}: {len(texts):,} sentences on {usable_cores()} cores.")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "texts.json").write_text(json.dumps(texts))
        if "speed" in arguments.parts:
            speed(model, scratch, arguments.engines, [target for _, target in pairs], info.target_lang)
        if "command" in arguments.parts:
            command(model, texts, [target for _, target in pairs])
        if "start" in arguments.parts:
            start(model, texts[0])
        if "scale" in arguments.parts:
            scale(model, scratch, texts)
        if "cache" in arguments.parts:
            cache(model, scratch, arguments.picture)


if __name__ == "__main__":
    main()
