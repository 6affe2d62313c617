import json
import shutil

import pytest

from omgim import Translator
from omgim.cli.main import main
from omgim.storage.run_info import SIDECAR_FILES


@pytest.fixture
def bare(copy_run, tmp_path):
    return shutil.copytree(copy_run("marian"), tmp_path / "run", ignore=shutil.ignore_patterns(*SIDECAR_FILES))


def test_one_command_gives_a_model_an_estimate(bare, copy_corpus, tmp_path, capsys):
    def judged():
        return Translator.from_pretrained(bare).translate_detailed(["red cat runs", "red zebra"])

    assert [result.quality for result in judged()] == [None, None]
    train, valid = copy_corpus / "train.tsv", tmp_path / "valid.tsv"
    valid.write_text("".join(train.read_text().splitlines(keepends=True)[:80]))
    assert main(["calibrate", f"--model={bare}", f"--valid={valid}", f"--train={train}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["kept"][0]["share"] == 1
    known, new = judged()
    assert new.quality < known.quality > 0.8
    assert new.unknown_words == ("zebra",)


def test_too_few_pairs_are_refused(bare, capsys):
    assert main(["calibrate", f"--model={bare}"]) == 2
    assert "at least 50" in capsys.readouterr().err
