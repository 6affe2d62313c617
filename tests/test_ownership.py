import os
from pathlib import Path

import pytest

from omgim import InputError
from omgim.storage.ownership import Permit, remove_own


@pytest.fixture(autouse=True)
def spellings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("data").mkdir()
    Path("data/own").write_text("mine")
    Path("link").symlink_to("data/own")
    Path("linked").symlink_to("data")
    os.link("data/own", "hard")


@pytest.mark.parametrize("read", ["data/own", "~/data/own", "link", "linked/../data/own", "hard"])
@pytest.mark.parametrize("written", ["data/own", "link", "linked/own", "hard"])
def test_an_input_is_never_replaced(read, written):
    Permit("", inputs=["missing", None], overwrite=True).check(Path(written))
    with pytest.raises(InputError, match="also reads"):
        Permit("", lambda _: True, [read], overwrite=True).check(Path(written))


def test_a_folder_that_is_read_covers_its_files():
    with pytest.raises(InputError, match="also reads"):
        Permit("", inputs=["linked"], overwrite=True).check(Path("link"))


def test_nothing_is_deleted_through_a_link():
    remove_own(Path("linked"), ["own"])
    remove_own(Path(), ["link"])
    assert Path("link").read_text() == "mine"
    remove_own(Path("data"), ["own"])
    assert not Path("data").exists()
