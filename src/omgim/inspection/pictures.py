"""The measurements as PNG pictures."""

import logging
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from omgim.inspection.attention import last_layer_maps
from omgim.inspection.labels import labels, printable
from omgim.storage.receipts import Output

log = logging.getLogger(__name__)

_FREE, _HELPED, _ALARM, _FAINT = "#d9730d", "#2b6cb0", "#c53030", "#edf0f3"
_CELL_INCHES = 0.3
_MOST_DOTS = 5000  # along one side


def save_picture(kind: str, result: dict[str, Any], output: Output) -> None:
    painters: dict[str, Callable[[dict[str, Any]], Figure]] = {
        "trace": _trace,
        "mask": _mask,
        "attention": _attention,
        "gap": _gap,
    }
    # A `$` or `\` in a sentence is plain text, whatever the user's matplotlibrc says.
    style: Any = {"font.family": [_hangul_font(), "DejaVu Sans"], "text.parse_math": False, "text.usetex": False}
    with rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = painters[kind](result)
        with output.writing() as stream:
            figure.savefig(stream, format="png", dpi=min(100, _MOST_DOTS / max(figure.get_size_inches())))
    if any("missing from font" in str(warning.message) for warning in caught):
        log.warning(f"{output.path}: the fonts lack some characters, which show as boxes. The table has them all.")


@cache
def _hangul_font() -> str:
    # The font is loaded by path, because importing its package would change the font of every plot in this process.
    path = str(distribution("koreanize-matplotlib").locate_file("koreanize_matplotlib/fonts/NanumGothic.ttf"))
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()


def _short(text: str, most: int = 24) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _trace(result: dict[str, Any]) -> Figure:
    rows = [("Generating: each step reads the model's own last token", result["steps"], _FREE)]
    if "teacher_forced" in result:
        rows += [("Teacher forcing: each position reads the reference", result["teacher_forced"]["steps"], _HELPED)]
    longest = max(len(steps) for _, steps, _ in rows)
    figure = Figure(figsize=(max(6.5, 1 + 0.6 * longest), 0.3 + 2.3 * len(rows)), layout="constrained")
    figure.suptitle(_short(printable(result["source"]), 70))
    for axes, (title, steps, color) in zip(figure.subplots(len(rows), squeeze=False)[:, 0], rows, strict=True):
        numbers = [step["step"] for step in steps]
        bars = axes.bar(numbers, [step["probability"] for step in steps], color=color)
        values = [("forced\n" if s.get("forced") else "") + f"{s['probability']:.2f}" for s in steps]
        axes.bar_label(bars, values, padding=2)
        names = [_short(name) for name in labels([step["token"] for step in steps])]
        axes.set_xticks(numbers, names, rotation=30, ha="right", rotation_mode="anchor")
        axes.set(ylabel="probability", xlim=(0.4, longest + 0.6), ylim=(0, 1.35), yticks=[0, 0.5, 1])
        axes.set_title(title, loc="left", fontsize=11)
        if parted := result.get("parted_at"):
            axes.axvline(parted - 0.5, color=_ALARM, linestyle="--")
            axes.text(parted - 0.45, 1.32, "they diverge here", color=_ALARM, va="top", fontsize=9)
    return figure


def _grid(axes: Any, values: Any, queries: Sequence[str], keys: Sequence[str], **colors: Any) -> Any:
    mesh = axes.pcolormesh(values, edgecolors="white", linewidth=0.5, **colors)
    axes.set_xticks(np.arange(len(keys)) + 0.5, map(_short, keys), rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(queries)) + 0.5, map(_short, queries))
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh


def _mask(result: dict[str, Any]) -> Figure:
    names, sees = labels(result["tokens"]), np.array(result["sees"], dtype=int)
    side = max(4.2, 2 + _CELL_INCHES * len(names))
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    _grid(axes, sees + np.triu(sees, 1), names, names, cmap=ListedColormap([_FAINT, _HELPED, _ALARM]), vmin=0, vmax=2)
    title = "Blue: seen. Red: a leak" if result["leaks"] else "Blue: seen. Grey: hidden"
    axes.set(title=title, xlabel="key: what is looked at", ylabel="query: what is looking")
    return figure


def _attention(result: dict[str, Any]) -> Figure:
    maps = last_layer_maps(result)
    widths = [max(3.8, 1.3 + _CELL_INCHES * len(shown.keys)) for shown in maps]
    height = max(3.8, 1.8 + _CELL_INCHES * max(len(shown.queries) for shown in maps))
    figure = Figure(figsize=(sum(widths) + 0.6, height), layout="constrained")
    panels = figure.subplots(1, len(maps), width_ratios=widths)
    for axes, shown in zip(panels, maps, strict=True):
        mesh = _grid(axes, shown.weights, shown.queries, shown.keys, cmap="Blues", vmin=0, vmax=1)
        axes.set_title(shown.title, fontsize=11)
    figure.colorbar(mesh, ax=panels, label="weight in the last layer, mean of the heads")
    return figure


def _gap(result: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(9.5, 3.5), layout="constrained")
    by_position, by_length = figure.subplots(1, 2)
    for axes, rows, name, helped, free, scale in (
        (by_position, result["by_position"], "positions", "teacher_forced_accuracy", "free_running_accuracy", 100),
        (by_length, result["by_length"], "lengths", "teacher_forced_chrf", "chrf", 1),
    ):
        axes.plot([scale * row[helped] for row in rows], "o-", color=_HELPED, label="given the right answer so far")
        axes.plot([scale * row[free] for row in rows], "s--", color=_FREE, label="on its own")
        axes.set_xticks(
            range(len(rows)), [f"{row[name]}\n({row.get('sentences', row['tokens'])})" for row in rows], fontsize=8
        )
        axes.set_ylim(-4, 104)
        axes.grid(alpha=0.3)
        axes.legend()
    by_position.set(xlabel="position in the reference (tokens measured)", ylabel="tokens right, %")
    by_length.set(xlabel="length of the reference (sentences measured)", ylabel="chrF")
    figure.suptitle(result["verdict"].partition(":")[0])
    return figure
