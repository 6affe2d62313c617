"""A general model that was pushed serves a project on another machine."""

import shutil

from omgim import Translator
from omgim.storage.run_info import LEXICON_FILE, WORDS_FILE, RunInfo


def test_with_and_without_its_background(omgim, push, copy_settings, train_here, tmp_path):
    background, project = copy_settings["train"], copy_settings["valid"]
    brief = {"train": project, "valid": None, "background": background, "max_steps": 8, "generation_max_length": 4}
    push(train_here(**copy_settings | brief, output_dir=tmp_path / "first").folder / "base", "mina/base")
    shutil.rmtree(tmp_path / "first")

    flags = f"--train {project} --model_name_or_path mina/base --clean false --export false --max_steps 3"
    for name, more in (("without", []), ("with", ["--background", background])):
        folder = tmp_path / name
        status, _, messages = omgim(
            "train", *flags.split(), *more, "--generation_max_length", 4, "--output_dir", folder
        )
        assert status == 0, messages
        info = RunInfo.load(folder)
        assert (info.base.name, info.target_lang, info.training["steps"]) == ("mina/base", "de", 3)
        assert "background" in info.data and not (folder / "base").exists()
        assert ("Replaying" in messages) == bool(more)
        assert len(Translator.from_pretrained(folder).translate(["red cat"], max_new_tokens=4)) == 1
    assert (folder / LEXICON_FILE).is_file() and (folder / WORDS_FILE).is_file()
