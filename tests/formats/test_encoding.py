import codecs
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError
from omgim.formats import encoding as encoding_module
from omgim.formats import limits
from omgim.formats.document import Document
from omgim.formats.encoding import TextFile
from omgim.formats.options import ReadOptions

TEXT = "Soup\t똠얌 국물은 맵습니다.\r\nRice\t밥\n"


def decode(folder, data, encoding=None, target="ko", name="old.txt"):
    (folder / name).write_bytes(data)
    return Document.read(folder / name, ReadOptions("en", target, encoding=encoding))


@pytest.fixture
def warned(monkeypatch):
    monkeypatch.setattr(encoding_module.log, "warning", (warnings := []).append)
    return warnings


def lines_of(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    return list(TextFile(tmp_path / "file", ReadOptions("en", "ko")).lines())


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
def test_encodings_are_recognised_and_written_back(tmp_path, warned, bom, encoding):
    data = bom + TEXT.encode(encoding)
    decoded = decode(tmp_path, data)
    assert len(warned) == (encoding == "cp949")
    assert (decoded.text, decoded.encoding, decoded.encode(TEXT)) == (TEXT, encoding, data)
    assert lines_of(tmp_path, data) == lines_of(tmp_path, gzip.compress(data)) == TEXT.splitlines()


@pytest.mark.parametrize(
    ("target", "text", "encoding"),
    [
        ("fr", "It’s here", "cp1252"),
        ("de", "Die Tür ist größer", "cp1252"),
        ("ja", "これはペンです", "cp932"),
        ("zh-CN", "我们学习中文", "gb18030"),
        ("ru", "Откройте файл", "cp1251"),
        *(("ko", text, "cp949") for text in ("밥", "Open\t열기", "Save file\t파일 저장", "OK\t확인")),
    ],
)
def test_a_guessed_legacy_encoding_is_named_with_the_remedy(tmp_path, warned, target, text, encoding):
    data = f"first\n{text}\n".encode(encoding)
    assert decode(tmp_path, data, encoding, target).text == f"first\n{text}\n"
    assert not warned
    assert decode(tmp_path, data, None, target).text == f"first\n{text}\n"
    assert f"old.txt: read as {encoding.upper()}" in warned[0]
    assert "--encoding" in warned[0]


@pytest.mark.parametrize(("saved_as", "text"), [("iso8859-1", "Tür"), ("utf-8", "Tür"), ("iso8859-1", "door")])
def test_a_declared_encoding_holds_unless_the_file_was_saved_as_unicode(tmp_path, warned, saved_as, text):
    data = f'<?xml version="1.0" encoding="ISO-8859-1"?>\n<xliff>{text}</xliff>'.encode(saved_as)
    assert (decode(tmp_path, data, name="a.xlf").encoding, warned) == (saved_as, [])


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-8", "utf-16-le"])
def test_the_named_encoding_holds_unless_the_file_is_unicode(tmp_path, warned, saved_as):
    assert decode(tmp_path, "A small café".encode(saved_as), "cp1252").text == "A small café"
    assert len(warned) == (saved_as == "utf-8")


def test_ascii_is_written_back_as_utf_8_whatever_the_flag_names_for_other_files(tmp_path):
    assert decode(tmp_path, b"Sail", "johab").encode("돛") == "돛".encode()


def test_a_damaged_line_is_named(tmp_path):
    with pytest.raises(InputError, match=r"old\.txt, line 41: not valid UTF-8.*--encoding"):
        decode(tmp_path, TEXT.encode() * 20 + b"\xff")


def test_euc_kr_is_read_as_its_windows_superset(tmp_path):
    assert decode(tmp_path, "똠".encode("cp949"), "EUC-KR").text == "똠"


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_unknown_encoding(tmp_path, encoding):
    with pytest.raises(InputError, match="unknown encoding"):
        decode(tmp_path, b"text", encoding)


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
def test_any_bytes_are_refused_or_written_back_unchanged(tmp_path_factory, bom, data):
    try:
        decoded = decode(tmp_path_factory.getbasetemp(), bom + data)
    except InputError as error:
        assert "old.txt, line " in str(error) or "old.txt: the gzip" in str(error)
    else:
        assert decoded.encode(decoded.text) == bom + data
