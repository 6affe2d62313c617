"""Aligned files, folders and datasets."""

import gzip

import datasets
import pytest

from omgim.corpus.hub import HubDataset
from omgim.corpus.reading import iter_all_pairs
from omgim.corpus.report import Report
from omgim.errors import InputError
from omgim.formats.options import ReadOptions

PAIRS = [("A cat\tsleeps.", "고양이가\u2028잡니다."), ("", "빈 줄"), ('"Run', '"뛰어')]
ENGLISH, KOREAN = ("\n".join(side) for side in zip(*PAIRS, strict=True))


@pytest.mark.parametrize(
    ("source", "target", "stem"),
    [
        ("a.en", "a.ko", "a"),
        ("a.en", "a.ko", "a.ko"),
        ("a.en-ko.en", "a.en-ko.ko", "a.en-ko"),
        ("a.en-US.txt", "a.ko-KR.txt", "a"),
        ("my_en.txt", "my_ko.txt", "my"),
        ("a.eng_Latn", "a.kor_Hang", "a"),
        ("a.src", "a.tgt", "a"),
        ("a.en.gz", "a.ko.gz", "a"),
        ("a.en", "a.kr", "a"),
        ("English.txt", "한국어.txt", "."),
    ],
)
def test_aligned_files(save, read, tmp_path, source, target, stem):
    pack = gzip.compress if source.endswith(".gz") else bytes
    save(source, pack(ENGLISH.replace("\n", "\r\n").encode()))
    save(target, pack(f"{KOREAN}\n\n".encode("utf-16")))
    assert read(tmp_path / stem) == PAIRS


def test_naming_both_aligned_files_reads_them_once(save):
    specs = [str(save("a.en", ENGLISH)), str(save("a.ko", KOREAN))]
    assert len(list(iter_all_pairs(specs, ReadOptions("en", "ko"), Report()))) == len(PAIRS)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.en": ENGLISH, "a.ko": "하나\n둘\n"}, r"a\.en has 3 lines but .*a\.ko has 2"),
        ({"a.en": ENGLISH, "a.de": ENGLISH}, r"expected a\.en and a\.ko, but found a\.de, a\.en"),
        ({"a.en": KOREAN, "a.ko": ENGLISH}, r"a\.en holds Korean"),
        ({"a.en": "", "a.ko": "\n"}, "are empty"),
        ({"a/picture.png": ""}, "holds no corpus files"),
        ({"a/good.tsv": "Hi\t안녕", "a/cut.tmx": "<tmx>"}, r"cut\.tmx"),
        ({}, "no such file"),
    ],
)
def test_refused(save, read, tmp_path, files, message):
    for name, text in files.items():
        save(name, text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a")


def test_a_mistyped_file_gets_the_nearest_name(save, read):
    with pytest.raises(InputError, match=r"Did you mean pairs\.tsv"):
        read(save("pairs.tsv", "").with_name("paris.tsv"))


def test_a_folder_is_read_in_order_and_names_what_it_passed_over(save, read, tmp_path, warnings_logged):
    files = {"b/x.en": "Two", "b/x.ko": "둘", "a.tsv": "One\t하나", "c.po": 'msgid "Three"\nmsgstr "셋"'}
    for name, text in (
        files | {"README.txt": "About", "logo.png": "", ".git/z.tsv": "No\t아니", "~$a.xlsx": ""}
    ).items():
        save(name, text)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    report = Report()
    assert read(tmp_path, report=report) == [("One", "하나"), ("Two", "둘"), ("Three", "셋")]
    assert set(report.skipped_files) == {str(tmp_path / "README.txt"), str(tmp_path / "logo.png")}
    assert "README.txt" in warnings_logged[0]


def test_a_folder_that_mixes_training_and_test_files_is_pointed_out(save, read, tmp_path, warnings_logged):
    save("train.tsv", "One\t하나")
    save("test.tsv", "Two\t둘")
    read(tmp_path)
    assert "including test.tsv" in warnings_logged[0]


@pytest.fixture
def splits():
    rows = {"train": {"en": "One", "ko": "하나"}, "validation": {"en": "Two", "ko": "둘"}}
    return datasets.DatasetDict(
        {name: datasets.Dataset.from_dict({"translation": [row]}) for name, row in rows.items()}
    )


def test_saved_datasets(read, tmp_path, splits):
    splits.save_to_disk(tmp_path / "saved")
    assert read(tmp_path / "saved") == read(tmp_path / "saved/train") == [("One", "하나")]
    assert read(tmp_path / "saved:validation") == read(tmp_path / "saved", default_split="valid") == [("Two", "둘")]
    with pytest.raises(InputError, match="no split 'test', only train, validation"):
        read(tmp_path / "saved:test")


@pytest.mark.parametrize(
    ("spec", "parts"),
    [
        ("team/set", (None, None)),
        ("team/set:en-ko", ("en-ko", None)),
        ("team/set:test", (None, "test")),
        ("team/set:en-ko:extra", ("en-ko", "extra")),
        ("team/set::extra", (None, "extra")),
    ],
)
def test_hub_specs(spec, parts):
    assert HubDataset.parse(spec) == HubDataset("team/set", *parts)


@pytest.fixture
def mock_hub(monkeypatch, splits):
    def load_dataset(name, config, streaming):
        if (name, config) != ("team/set", "ko-en"):
            raise ConnectionError("not reachable")
        return splits

    monkeypatch.setattr(datasets, "get_dataset_config_names", lambda name: ["de-en", "ko-en"])
    monkeypatch.setattr(datasets, "load_dataset", load_dataset)


def test_hub_dataset_finds_the_config_of_its_languages(read, mock_hub):
    assert read("team/set") == [("One", "하나")]
    assert read("team/set:ko-en:validation") == [("Two", "둘")]
    with pytest.raises(InputError, match="has the configs de-en, ko-en"):
        read("team/set", "en", "fr")
    with pytest.raises(InputError, match=r"no such file or folder.*Hub \(not reachable\)"):
        read("team/other")
