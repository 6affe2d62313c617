"""A project as each release left it: its records still say who wrote what, and an update loses nothing of them."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from omgim.drafting.drafter import Drafter
from omgim.formats.options import ReadOptions
from omgim.formats.unit import Flag
from omgim.memory.exact import Memory
from omgim.project.files import Files, peoples_pairs
from omgim.project.update import update
from omgim.units.pairs import approved_pairs

JOBS = [("en.json", "ko.json"), ("en", "ko"), ("L.xcstrings",) * 2, ("app.pot", "ko.po"), ("en.xlf", "ko.xlf")]
REPLACED = ("Keep 30 copies.", "사본 30개를 남기세요.")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*-project")), ids=lambda path: path.name)
def folder(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "project")


def files_of(folder, source, output):
    return Files(folder / source, folder / output, ReadOptions("en", "ko"))


@pytest.mark.parametrize(("source", "output"), JOBS)
def test_every_text_keeps_its_state_before_and_after_an_update(folder, source, output):
    files = files_of(folder, source, output)
    for _ in range(2):
        (file,) = files.open()
        own, revised, draft = (unit for unit in file.units if unit.syntax.kind != "code" and unit.state != "obsolete")
        assert [unit.state for unit in (own, revised, draft)] == ["approved", "draft", "draft"]
        assert (draft.quality, draft.flags) == (0.41, (Flag("missing_words", ("Game",)),))
        assert {pair[:2] for pair in approved_pairs(file.units, Counter())} - {REPLACED} == {
            ("Open the door.", "문을 여세요.")
        }
        assert REPLACED in peoples_pairs([file])
        written = file.path.read_bytes()
        update(files, Drafter(None, "en", "ko", Memory()))
        assert file.path.read_bytes() == written
    assert not list(file.path.parent.glob(f".{file.path.name}.omgim*"))


def test_a_removed_paragraph_leaves_the_published_folder_and_can_come_back(folder):
    files, drafter = files_of(folder, "en", "ko"), Drafter(None, "en", "ko", Memory())
    update(files, drafter)
    assert not any(b"swordfish" in path.read_bytes() for path in (folder / "ko").rglob("*"))
    with (folder / "en/a.md").open("a") as page:
        page.write("\nThe password is swordfish.\n")
    update(files, drafter)
    assert (folder / "ko/a.md").read_text("utf-8").endswith("\n\n암호는 swordfish입니다.\n")


def test_a_draft_that_was_edited_away_before_the_update_is_still_known_when_it_returns(folder):
    files, path = files_of(folder, "en.json", "ko.json"), folder / "ko.json"
    drafted = path.read_text("utf-8")
    path.write_text(drafted.replace("초안 Close the Game now.", "게임을 닫으세요."), "utf-8")
    ((_, file),) = update(files, Drafter(None, "en", "ko", Memory()))
    assert file.units[2].state == "approved"
    path.write_text(drafted, "utf-8")
    assert files.open()[0].units[2].state == "draft"
