"""The results of `omgim inspect`, for the terminal."""

import textwrap
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

from omgim.inspection.attention import last_layer_maps
from omgim.inspection.labels import label, labels, printable
from omgim.text.tables import table

Result = dict[str, Any]


def describe_trace(result: Result) -> str:
    steps, forcing, parted = result["steps"], result.get("teacher_forced"), result.get("parted_at")
    head = ["step", "reads", "writes", "p", "runners-up", "ms"]
    rows = [
        [
            read,
            f"{written} (forced)" if step["forced"] else written,
            p,
            _runners_up(step),
            f"{step['milliseconds']:.1f}",
        ]
        for step, read, written, p in _labelled(steps)
    ]
    ending = "the model wrote the end token" if result["stopped"] == "end" else "it reached the token limit"
    notes = [
        f"Translation: {printable(result['translation'])}",
        f"Stopped at step {len(steps)}, after {sum(step['milliseconds'] for step in steps):.1f} ms: {ending}.",
    ]
    if forcing:
        head += ["|", "is given", "should write", "p", "would write"]
        beside = [
            ["|", read, written, p, "" if step["guess"] == step["token"] else label(step["guess"])]
            for step, read, written, p in _labelled(forcing["steps"])
        ]
        rows = [(left or [""] * 5) + (right or ["|", "", "", "", ""]) for left, right in zip_longest(rows, beside)]
        notes.append(f"Right of the bar is teacher forcing: one pass, {forcing['milliseconds']:.1f} ms.")
        notes.append(f"The two diverge at step {parted} (>)." if parted else "The output is the reference.")
    numbered = [[f"> {number}" if number == parted else number, *row] for number, row in enumerate(rows, 1)]
    return "\n".join([table([head, *numbered], "><<><><<<><"), "", *notes])


def _labelled(steps: list[Result]) -> Iterator[tuple[Result, str, str, str]]:
    written = labels([step["token"] for step in steps])
    read = [label(steps[0]["input"]), *written[:-1]]
    return zip(steps, read, written, (f"{step['probability']:.2f}" for step in steps), strict=True)


def _runners_up(step: Result) -> str:
    return ", ".join(f"{label(other['token'])} {other['probability']:.2f}" for other in step["runners_up"][:2])


def describe_mask(result: Result) -> str:
    names = labels(result["tokens"])
    rows = [
        [names[i], *("." if not seen else "!" if j > i else "O" for j, seen in enumerate(row))]
        for i, row in enumerate(result["sees"])
    ]
    finding = (
        f"LEAK: in {result['leaking_token_pairs']:,} pairs of tokens the earlier sees the later, so training lets "
        "this decoder read the answer."
        if result["leaks"]
        else "No leak: changing a token never moved the scores at an earlier position."
    )
    legend = f"O: the row's {result['unit']} sees the column's   .: hidden"
    if result["leaks"]:
        legend += "   !: sees ahead"
    return "\n".join([table([["query \\ key", *names], *rows], "<"), "", legend, finding])


def describe_attention(result: Result) -> str:
    parts = [f"Target: {printable(result['target'])}"]
    for title, queries, keys, weights in last_layer_maps(result):
        rows = [
            [query, *(f"{100 * weight:.0f}" if weight >= 0.005 else "." for weight in row)]
            for query, row in zip(queries, weights, strict=True)
        ]
        parts.append(f"{title}\n{table([['', *keys], *rows], '<>')}")
    return "\n\n".join([*parts, "Percent of each row's attention: last layer, mean of the heads. A dot is under 0.5."])


def describe_gap(result: Result) -> str:
    head = ["loss", "right (forced)", "right (free)"]
    positions = [[row["positions"], f"{row['tokens']:,}", *_token_cells(row)] for row in result["by_position"]]
    lengths = [
        [row["lengths"], f"{row['sentences']:,}", *_token_cells(row), *_chrf_cells(row)]
        for row in [*result["by_length"], result | {"lengths": "all"}]
    ]
    recovery, timing = result["recovery"], result["timing"]
    parallel, stepwise = timing["parallel_milliseconds"], timing["stepwise_milliseconds"]
    notes = [
        "Forced: given the right answer so far. Free: given its own tokens.",
        f"Empty outputs: {result['empty_outputs']:,}. Stopped by the token limit: {result['stopped_by_limit']:,}.",
        f"After a planted mistake, {recovery['recovered']:.0%} of {recovery['sentences']:,} outputs end as before; "
        f"chrF goes from {recovery['chrf_before']:.1f} to {recovery['chrf_after']:.1f}."
        if recovery
        else "No output was complete and long enough to plant a mistake in.",
        f"A sentence of {timing['tokens_per_sentence']:g} tokens takes {parallel:.1f} ms in one pass and "
        f"{stepwise:.1f} ms step by step ({stepwise / parallel:.1f} times as long).",
    ]
    return "\n\n".join(
        [
            table([["position", "tokens", *head], *positions], "<>"),
            table([["length", "sentences", *head, "chrF (forced)", "chrF (free)"], *lengths], "<>"),
            "\n".join(notes),
            textwrap.fill(f"Verdict: {result['verdict']}", 100),
        ]
    )


def _token_cells(row: Result) -> list[str]:
    return [f"{row['loss']:.2f}", f"{row['teacher_forced_accuracy']:.1%}", f"{row['free_running_accuracy']:.1%}"]


def _chrf_cells(row: Result) -> list[str]:
    return [f"{row['teacher_forced_chrf']:.1f}", f"{row['chrf']:.1f}"]


DESCRIPTIONS: dict[str, Callable[[Result], str]] = {
    "trace": describe_trace,
    "mask": describe_mask,
    "attention": describe_attention,
    "gap": describe_gap,
}
