import pytest

from omgim import InputError
from omgim.storage.receipts import RECEIPT_FILE, Output


def write(path, content, overwrite=False):
    with Output(path, overwrite).writing() as stream:
        stream.write(content)


def test_an_output_is_replaced_until_someone_edits_it(tmp_path):
    (path := tmp_path / "report").touch()
    write(path, b"first")
    write(path, b"second")
    path.write_bytes(b"second, edited")
    with pytest.raises(InputError, match="--overwrite"):
        write(path, b"third")
    assert path.read_bytes() == b"second, edited"
    write(path, b"third", overwrite=True)
    write(path, b"fourth")
    assert path.read_bytes() == b"fourth"


def test_a_copy_under_another_name_is_the_users(tmp_path):
    write(tmp_path / "report", b"first")
    (tmp_path / "report").rename(tmp_path / "kept")
    with pytest.raises(InputError):
        write(tmp_path / "kept", b"second")


@pytest.mark.parametrize("receipt", [b"", b"\xff", b"[]", b'{"format_version": 1, "na'])
def test_a_damaged_receipt_shows_nothing(tmp_path, receipt):
    write(tmp_path / "report", b"first")
    (tmp_path / RECEIPT_FILE).write_bytes(receipt)
    with pytest.raises(InputError):
        write(tmp_path / "report", b"second")
    write(tmp_path / "report", b"second", overwrite=True)
    write(tmp_path / "report", b"third")
