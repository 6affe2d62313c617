import io

import pytest

from omgim.errors import InputError
from omgim.formats import line_stream
from omgim.formats.line_stream import line_blocks
from omgim.formats.options import ReadOptions

LINES = ["plain", "", "안녕하세요 여러분\r", "a\rb", "끝"]


def read(data, encoding=None):
    return [
        line
        for block in line_blocks(io.BytesIO(data), "input", ReadOptions("en", "ko", encoding=encoding))
        for line in block
    ]


@pytest.mark.parametrize("block_bytes", [23, 24, 25, 1000])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp949"])
def test_lines_are_the_same_in_any_encoding_wherever_a_block_ends(monkeypatch, encoding, block_bytes):
    monkeypatch.setattr(line_stream, "BLOCK_BYTES", block_bytes)
    assert read("\n".join(LINES).encode(encoding)) == LINES


def test_only_a_line_feed_ends_a_line():
    assert read("a\u2028b\x85c\n\n".encode()) == ["a\u2028b\x85c", ""]


def test_an_encoding_of_neither_language_has_to_be_named():
    data = "one\ntwo\nテスト、テスト\n".encode("cp932")
    assert read(data, "cp932")[2] == "テスト、テスト"
    with pytest.raises(InputError, match=r"line 3: not valid UTF-8.*--encoding"):
        read(data)


@pytest.mark.parametrize(("saved_as", "named"), [("iso2022_jp", "iso2022_jp"), ("cp932", "cp932"), ("utf-8", "cp932")])
def test_the_named_encoding_holds_after_blocks_of_ascii_unless_the_text_is_unicode(monkeypatch, saved_as, named):
    monkeypatch.setattr(line_stream, "BLOCK_BYTES", 20)
    assert read(("a" * 19 + "\nテスト\n").encode(saved_as), named)[1] == "テスト"


def test_an_endless_line_is_refused_before_it_is_all_read():
    stream = io.BytesIO(b"ok\n" + b"a" * 5_000_000)
    with pytest.raises(InputError, match="line 2: longer than"):
        list(line_blocks(stream, "input", ReadOptions("en", "ko")))
    assert stream.tell() < 2_000_000
