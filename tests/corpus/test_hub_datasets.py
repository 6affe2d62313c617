"""Hub datasets, as the real `datasets` reads them from folders that are laid out like its repositories."""

import json
from itertools import count, islice

import datasets
import pytest
import yaml

from omgim.corpus.hub import HubDataset, _choose_configs, read_hub
from omgim.corpus.reading import iter_pairs
from omgim.corpus.tables import read_table
from omgim.errors import InputError
from omgim.formats.options import ReadOptions

PAIR = ("A cat sleeps.", "고양이가 잡니다.")
OPTIONS = ReadOptions("en", "ko")


@pytest.fixture
def repository(tmp_path, save, monkeypatch):
    """Writes rows by config and split, and returns a function that reads them."""
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")

    def write(configs):
        listed = []
        for config, splits in configs.items():
            paths = [{"split": split, "path": f"{config}/{split}.jsonl"} for split in splits]
            listed.append({"config_name": config, "data_files": paths})
            for split, rows in splits.items():
                save(f"set/{config}/{split}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        save("set/README.md", f"---\n{yaml.safe_dump({'configs': listed})}---\n")

        def read(role, split=None, source="en", target="ko"):
            options = ReadOptions(source, target, default_split=role)
            table = read_hub(HubDataset(str(tmp_path / "set"), None, split), options)
            return [row[:2] for row in read_table(table, options, {})[1]]

        return read

    return write


@pytest.mark.parametrize("name", ["sentence_{}_{}", "{}_{}", "{}", "sentence_{}"])
def test_three_letter_columns_are_found_among_languages_of_one_script(repository, name):
    texts = {
        ("deu", "Latn"): "Eine Katze.",
        ("eng", "Latn"): PAIR[0],
        ("fra", "Latn"): "Un chat.",
        ("kor", "Hang"): PAIR[1],
    }
    row = {"id": 1, "topic": "Cats and dogs"} | {name.format(*tag): text for tag, text in texts.items()}
    read = repository({"all": {"dev": [row], "devtest": [row, row]}, "other": {"dev": [row]}})
    assert (read("validation"), read("test")) == ([PAIR], [PAIR, PAIR])
    assert read("validation", source="fr", target="de") == [("Un chat.", "Eine Katze.")]


def test_a_config_for_each_language_is_paired_by_id(repository):
    english, korean = ({"id": 7, "text": text} for text in PAIR)
    sides = {
        "eng_Latn": {"dev": [english], "devtest": [english]},
        "kor_Hang": {"dev": [korean], "devtest": [korean | {"id": 8}]},
    }
    read = repository({"default": {"dev": [english, korean]}, **sides})
    assert read("validation") == [PAIR]
    with pytest.raises(InputError, match=r"record 1: .* same id"):
        read("test")


@pytest.mark.parametrize(
    "configs",
    [
        ["eng-kor", "eng-deu"],
        ["kor-eng", "kor-deu"],
        ["eng_Latn-kor_Hang", "kor_Hang-eng_Latn", "all", "eng_Latn", "kor_Hang"],
        ["iwslt2017-en-ko", "iwslt2017-ko-en", "iwslt2017-en-de"],
        ["en-ko_KR", "en-de_DE"],
        ["en-ko", "en-ko_KR", "default"],
    ],
)
def test_the_config_of_the_two_languages_is_chosen(configs):
    assert _choose_configs("team/set", configs[::-1], OPTIONS) == configs[:1]


def test_each_script_takes_its_own_config():
    configs = ["eng_Latn-zho_Hans", "eng_Latn-zho_Hant"]
    assert _choose_configs("team/set", configs, ReadOptions("en", "zh-Hant")) == configs[1:]
    assert _choose_configs("team/set", configs, ReadOptions("en", "zh")) == configs[:1]
    with pytest.raises(InputError, match="Name one"):
        _choose_configs("team/set", ["en-es_MX", "en-es_AR"], ReadOptions("en", "es"))
    with pytest.raises(InputError, match="Name one"):
        _choose_configs("team/set", configs[1:], ReadOptions("en", "zh"))


def test_the_train_split_never_stands_in_for_another(repository):
    read = repository({"default": {"train": [{"eng": PAIR[0], "kor": PAIR[1]}]}})
    assert read("train") == read("test", split="train") == [PAIR]
    for role in ("test", "validation"):
        with pytest.raises(InputError, match=f"no split '{role}', only train"):
            read(role)


def test_a_script_is_explained(save):
    script = save("old/old.py", "raise SystemExit('it ran')")
    with pytest.raises(InputError, match=r"a Python script.*Parquet"):
        read_hub(HubDataset(str(script.parent)), OPTIONS)


def test_rows_are_streamed_only_as_they_are_asked_for(monkeypatch):
    numbers = count()
    rows = ({"eng": f"Cat {number}", "kor": "고양이"} for number in islice(numbers, 100_000))
    monkeypatch.setattr(datasets, "load_dataset", lambda name, config, streaming: {"train": rows})
    assert len(list(islice(iter_pairs("team/set:eng-kor", OPTIONS), 600))) == 600
    assert next(numbers) == 600
