"""Datasets on the Hugging Face Hub, and those that `datasets` saved to a folder."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from omgim.corpus.report import some_of
from omgim.errors import InputError, first_line
from omgim.formats.options import ReadOptions
from omgim.formats.tables.table import Table, table_of_records
from omgim.text.language_tags import closeness, serves
from omgim.text.languages import primary_language

_SPLIT_NAME = re.compile(r"(?:train|test|dev|valid|validation|val|devtest)(?:[._\d].*)?")
_VALIDATION = ("validation", "valid", "dev", "val")
_OTHER_NAMES = {"validation": _VALIDATION, "valid": _VALIDATION, "test": ("devtest",)}
_TAG = r"[a-z]{2,3}(?:[-_][A-Z][a-z]{3})?(?:[-_][A-Z]{2})?"
_PAIR_CONFIG = re.compile(rf"(?:.*[-_.])?({_TAG})(?:[-_]to[-_]|[-_2])({_TAG})")  # iwslt2017-en-ko, eng_Latn-kor_Hang


@dataclass(frozen=True)
class SavedDataset:
    folder: Path
    split: str | None = None


@dataclass(frozen=True)
class HubDataset:
    name: str
    config: str | None = None
    split: str | None = None

    @classmethod
    def parse(cls, spec: str) -> "HubDataset | None":
        """Parses `user/name[:config][:split]`. A single part is the split if it has a usual split's name."""
        match = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?::([^:]*))?(?::([^:]+))?", spec, re.ASCII)
        if not match:
            return None
        name, config, split = match.groups()
        if config and not split and _SPLIT_NAME.fullmatch(config):
            config, split = None, config
        return cls(name, config or None, split)


def is_saved_dataset(folder: Path) -> bool:
    files = ("dataset_dict.json",), ("state.json", "dataset_info.json")
    return any(all(os.access(folder / name, os.F_OK) for name in names) for names in files)


def read_saved(saved: SavedDataset, options: ReadOptions) -> Table:
    import datasets

    try:
        dataset = datasets.load_from_disk(str(saved.folder))
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{saved.folder}: not a whole saved dataset ({error}). Save it again.") from None
    name = str(saved.folder)
    if isinstance(dataset, datasets.DatasetDict):
        split = _choose_split(name, list(dataset), saved.split, options)
        dataset, name = dataset[split], f"{name}:{split}"
    elif saved.split:
        raise InputError(f"{name}: this saved dataset has no splits. Leave out :{saved.split}.")
    return table_of_records(name, "saved dataset", enumerate(dataset.with_format(None), 1))


def read_hub(hub: HubDataset, options: ReadOptions) -> Table:
    import datasets

    try:
        configs = (
            [hub.config]
            if hub.config
            else _choose_configs(hub.name, datasets.get_dataset_config_names(hub.name), options)
        )
        loaded = [datasets.load_dataset(hub.name, config, streaming=True) for config in configs]
    except InputError:
        raise
    except Exception as error:  # the library passes on whatever its HTTP and file clients raise
        raise _unreadable(hub.name, error) from None
    shared = [split for split in loaded[0] if split in loaded[-1]]
    split = _choose_split(hub.name, shared, hub.split, options)
    name = f"{hub.name}:{'+'.join(configs)}:{split}"
    streams = [_download(name, splits[split]) for splits in loaded]
    records = streams[0] if len(streams) == 1 else _side_by_side(name, streams, options)
    return table_of_records(name, "Hub dataset", enumerate(records, 1))


def _side_by_side(name: str, streams: list[Iterator[dict[str, Any]]], options: ReadOptions) -> Iterator[dict[str, Any]]:
    """FLORES has a config for each language, with shared row ids. Rows without matching ids are not paired."""
    for number, rows in enumerate(zip_longest(*streams, fillvalue={}), 1):
        texts = [row.get("sentence", row.get("text")) for row in rows]
        if None in texts or rows[0].get("id") is None or rows[0]["id"] != rows[1].get("id"):
            raise InputError(
                f"{name}, record {number}: the two languages have no text with the same id here, so they cannot be "
                "paired. Name a config that holds both, after a colon."
            )
        yield dict(zip(options.languages, texts, strict=True))


def _download(name: str, dataset: Any) -> Iterator[dict[str, Any]]:
    try:
        yield from dataset
    except Exception as error:
        raise InputError(f"{name}: reading failed ({first_line(error)}). Check the network and retry.") from None


def _unreadable(name: str, error: Exception) -> InputError:
    if "Dataset scripts are no longer supported" in str(error):
        return InputError(
            f"{name}: this dataset is a Python script, which `datasets` no longer runs. Use a Parquet copy of it: "
            f"another Hub dataset, or the files from `hf download {name} --repo-type dataset "
            "--revision refs/convert/parquet --local-dir DIR`, if the Hub has converted it."
        )
    return InputError(
        f"{name}: no such file or folder, and it could not be read from the Hub ({first_line(error)}). "
        "Check the path or the name, the network, and `hf auth login` if the dataset is private."
    )


def _choose_configs(name: str, configs: list[str], options: ReadOptions) -> list[str]:
    """One config that holds both languages, or one for each."""
    source, target = options.languages
    pairs = {config: match.groups() for config in configs if (match := _PAIR_CONFIG.fullmatch(config))}
    for one, other in ((source, target), (target, source)):
        if found := _closest({config: closeness(a, one) * closeness(b, other) for config, (a, b) in pairs.items()}):
            return [found]
    singles = [config for config in configs if re.fullmatch(_TAG, config)]
    sides = [found for lang in (source, target) if (found := _closest({c: closeness(c, lang) for c in singles}))]
    if len(set(sides)) == 2:
        return sides
    usual = (f"{source}-{target}", f"{target}-{source}", f"{source}_{target}", f"{target}_{source}", "default", "all")
    chosen = [config for config in usual if config in configs] or configs
    if chosen is configs and (len(configs) != 1 or _has_another_variant(pairs.get(configs[0], ()), options)):
        raise InputError(f"{name}: has the configs {some_of(configs, 12)}. Name one, as in {name}:CONFIG.")
    return chosen[:1]


def _has_another_variant(tags: Iterable[str], options: ReadOptions) -> bool:
    own = set(map(primary_language, options.languages))
    return any(
        primary_language(tag) in own and not any(serves(tag, lang) for lang in options.languages) for tag in tags
    )


def _closest(scores: dict[str, int]) -> str | None:
    """The config with the best score. None if there is a tie, as between two scripts."""
    most = max(scores.values(), default=0)
    best = [config for config, score in scores.items() if score == most > 0]
    return best[0] if len(best) == 1 else None


def _choose_split(name: str, splits: list[str], asked: str | None, options: ReadOptions) -> str:
    wanted = asked or options.default_split
    for split in (wanted, *_OTHER_NAMES.get(wanted, ())):
        if split in splits:
            return split
    if not asked and wanted == "train" and len(splits) == 1:  # a lone split will do for training, but never for scoring
        return splits[0]
    raise InputError(f"{name}: has no split {wanted!r}, only {some_of(splits, 12)}. Name one after a colon.")
