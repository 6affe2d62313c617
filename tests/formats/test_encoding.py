import codecs
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError
from omgim.formats import limits
from omgim.formats.encoding import TextFile, decode

TEXT = "Soup\t똠얌 국물은 맵습니다.\r\nRice\t밥\n"


def lines_of(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    return list(TextFile(tmp_path / "file").lines())


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "cp949"),
    ],
)
def test_encodings_are_recognised_and_written_back(tmp_path, bom, encoding):
    data = bom + TEXT.encode(encoding)
    decoded = decode(data, "file")
    assert (decoded.text, decoded.encoding, decoded.encode(TEXT)) == (TEXT, encoding, data)
    assert lines_of(tmp_path, data) == lines_of(tmp_path, gzip.compress(data)) == TEXT.splitlines()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("It’s here", "cp1252"), ("Tür", "cp1252"), ("これはペンです", "shift_jis"), ("我们学习中文", "gbk")],
)
def test_other_encodings_must_be_named_even_if_they_pass_as_cp949(text, encoding):
    data = f"first\n{text}\n".encode(encoding)
    with pytest.raises(InputError, match=r"old\.txt, line 2.*--encoding"):
        decode(data, "old.txt")
    assert decode(data, "old.txt", encoding).text == f"first\n{text}\n"


def test_euc_kr_is_read_as_its_windows_superset():
    assert decode("똠".encode("cp949"), "file", "EUC-KR").text == "똠"


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_unknown_encoding(encoding):
    with pytest.raises(InputError, match="unknown encoding"):
        decode(b"text", "file", encoding)


def test_cp949_is_found_after_a_long_stretch_of_ascii(tmp_path):
    assert lines_of(tmp_path, (b"x" * 999 + b"\n") * 2500 + "끝입니다".encode("cp949"))[-1] == "끝입니다"


def test_only_line_feeds_end_lines_unless_there_are_none(tmp_path):
    assert lines_of(tmp_path, "a\u2028b\x85c\rd\r\ne".encode()) == ["a\u2028b\x85c\rd", "e"]
    assert lines_of(tmp_path, b"a\rb\r") == ["a", "b"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"plain text " * 20 + b"\n\0", "line 2: holds a zero byte"),
        (b"ok\n" + b"x" * (limits.MAX_LINE_CHARACTERS + 9), "line 2: longer than"),
        (gzip.compress(TEXT.encode())[:-12], "cut short"),
        (gzip.compress(b"a\n" * 2**20), "unpacks to over"),
    ],
    ids=["binary", "long line", "cut gzip", "gzip bomb"],
)
def test_refused(tmp_path, monkeypatch, data, message):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**16)
    with pytest.raises(InputError, match=message):
        lines_of(tmp_path, data)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE]), st.binary(max_size=12))
def test_any_bytes_are_refused_or_written_back_unchanged(bom, data):
    try:
        decoded = decode(bom + data, "file")
    except InputError as error:
        assert str(error).startswith("file, line ")
    else:
        assert decoded.encode(decoded.text) == bom + data
