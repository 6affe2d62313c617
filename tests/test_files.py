import os
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from omgim import InputError, OmgimError
from omgim.storage import files
from omgim.storage.files import whole_file, whole_folder, write_text
from omgim.storage.ownership import Permit

KILLED_WHILE_WRITING = """
import os, pathlib
from omgim.storage.files import whole_file, whole_folder
with whole_folder(pathlib.Path("model")) as model, whole_file(pathlib.Path("a.txt")):
    (model / "weights").touch()
    os._exit(0)
"""


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names():
    return sorted(path.name for path in Path().iterdir())


def test_the_next_write_clears_what_a_killed_job_left_and_nothing_else():
    with subprocess.Popen([sys.executable, "-c", KILLED_WHILE_WRITING]) as killed:
        killed.wait()
    assert len(names()) == 2
    others = [f".b.txt.{killed.pid}.partial", "b.txt.partial"]
    others.append(f".omgim-{zlib.crc32(b'c.txt'):08x}-00000000-{killed.pid}.partial")  # another machine's
    # A container has a new host name each time, and the same process ids.
    in_a_container = f".omgim-{zlib.crc32(b'b.txt'):08x}-00000000-{os.getpid()}.partial"
    for name in [*others, in_a_container]:
        Path(name).touch()
    with whole_file(Path("d.txt")):
        write_text(Path("b.txt"), "")
    assert names() == sorted([*others, "b.txt", "d.txt"])


def test_the_longest_name_can_be_written():
    write_text(Path(name := "가" * 85), "")
    assert names() == [name]


def test_a_file_that_appears_during_the_work_is_kept():
    path = Path("a.txt")
    with pytest.raises(InputError, match="no record"), whole_file(path, lambda _: Permit("").check(path)) as stream:
        stream.write(b"ours")
        path.write_text("mine")
    assert (names(), path.read_text()) == (["a.txt"], "mine")


def test_a_folder_that_gains_a_stranger_during_the_work_is_kept():
    write_text(Path("model/ours"), "old")
    permit = Permit("", lambda path: path.name == "ours")
    with pytest.raises(InputError, match=r"model.mine exists"), whole_folder(Path("model"), permit):
        Path("model/mine").touch()
    assert (names(), Path("model/ours").read_text()) == (["model"], "old")
    Path("model/mine").rename("model/.DS_Store")
    with whole_folder(Path("model"), permit) as new:
        (new / "ours").write_text("new")
    assert (names(), Path("model/ours").read_text()) == (["model"], "new")


def test_a_permit_is_asked_about_a_folder_under_the_name_that_was_given():
    write_text(ours := Path("model/ours"), "old")
    with whole_folder(ours.parent, Permit("", lambda path: path == ours)) as new:
        (new / "ours").write_text("new")
    assert ours.read_text() == "new"


@pytest.fixture
def held_open(monkeypatch):
    """Windows's refusal to rename. `held_open(name, times)` also runs `meanwhile` at each refusal."""

    def hold(name, times, meanwhile=lambda: None):
        refusals, replace = iter(range(times)), Path.replace

        def refusing(source, target):
            if name in (source.name, target.name) and next(refusals, None) is not None:
                meanwhile()
                raise PermissionError(13, "Access is denied")
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", refusing)
        monkeypatch.setattr(files, "_IS_WINDOWS", True)
        monkeypatch.setattr(files, "_MOVE_WAITS", [0] * 5)

    return hold


def test_a_file_that_is_open_for_a_moment_is_waited_for(held_open):
    write_text(path := Path("a.txt"), "old")
    held_open("a.txt", 3)
    write_text(path, "new")
    assert (names(), path.read_text()) == (["a.txt"], "new")


def test_a_file_that_stays_open_is_named_and_kept(held_open):
    write_text(path := Path("a.txt"), "old")
    held_open("a.txt", 99)
    with pytest.raises(OmgimError, match=r"a\.txt cannot be replaced, as it is read-only or open"):
        write_text(path, "new")
    assert (names(), path.read_text()) == (["a.txt"], "old")


def test_what_an_editor_saves_during_the_wait_is_kept(held_open):
    write_text(path := Path("a.txt"), "old")
    held_open("a.txt", 1, lambda: path.write_text("mine"))
    with pytest.raises(OmgimError, match="changed by another program"):
        write_text(path, "new")
    assert (names(), path.read_text()) == (["a.txt"], "mine")


@pytest.mark.parametrize("held", ["model", "new"])
def test_a_folder_that_cannot_be_replaced_stays_as_it_was(held_open, held):
    write_text(Path("model/ours"), "old")
    held_open(held, 99)
    with pytest.raises(OmgimError, match="model cannot be"), whole_folder(Path("model"), Permit("", overwrite=True)):
        pass
    assert (names(), Path("model/ours").read_text()) == (["model"], "old")


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file can be replaced")
def test_windows_itself_refuses_as_the_tests_above_assume(monkeypatch):
    monkeypatch.setattr(files, "_MOVE_WAITS", [0])
    write_text(path := Path("a.txt"), "old")
    with path.open("rb"), pytest.raises(OmgimError, match="cannot be replaced"):
        write_text(path, "new")
    assert (names(), path.read_text()) == (["a.txt"], "old")
