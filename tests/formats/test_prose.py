import pytest

from omgim.errors import InputError
from omgim.formats.document import Document
from omgim.formats.options import ReadOptions
from omgim.formats.pages.prose import first_structured_line


@pytest.mark.parametrize(
    "text",
    [
        "# Texts\nopen-file = Open the selected file\n",
        "<?php\nreturn [];",
        "return [\n  'open' => 'Open the file',\n];",
        'export default {\n  open: "Open the file",\n}',
        'l_english:\n OPEN_FILE:0 "Open the file"',
        '"lang"\n{\n"Open" "Open the file"\n}',
        'STRINGTABLE\nBEGIN\n  IDS_OPEN "Open the file"\nEND',
        '<!ENTITY open.label "Open the file">',
        '<data name="Open"><value>Open the file</value></data>',
        '{"open": "Open the file"}',
        "[Desktop Entry]\nName=Open the file",
        "menu.open\tOpen the file\n",
        "menu.open,Open the file\n",
        "0:00:01.000,0:00:02.000\nOpen the file\n\n",
        "Key,Text\nopen,Open the file\n",
        'echo "Open the file"\ncd /tmp\n',
        "SELECT name FROM users;\n",
        '(def messages {:open "Open the file"\n :close "Close it"})',
        'msgid "Open"\nmsgstr ""\n',
        "---\ntitle: Hi\n---\n" + "Open the file.\n" * 20,
        "Open the file.\n" * 20 + "```r\nplot\n```\n",
        "= Title\n\nOpen the file.\n[source,python]\n----\nprint it\n----\n",
        ".TH OPEN 1\n.SH NAME\nopen the file",
        "\\section{Files}\nOpen the file.\n\\end{document}",
    ],
)
def test_a_structured_file_is_no_prose(text):
    assert first_structured_line(text) is not None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Open the file\nSave\n",
        'He said "hello"\nNote: it works.\nIt costs $5; see `a = b`.\n',
        "# Notes\n\nTitle\n=====\n\n- one thing,\n- and another (see below).\n\n(c) 2031 Jo <jo@example.org>\n",
        "a man in a blue shirt is standing on a ladder .\n",
        "파일을 엽니다.\n",
    ],
)
def test_prose_is(text):
    assert first_structured_line(text) is None


def test_only_an_unknown_suffix_is_checked(tmp_path):
    for name in ("en.lang", "en.txt"):
        (tmp_path / name).write_text("# Menu\nopen=Open the file\n")
    assert Document.read(tmp_path / "en.txt", ReadOptions("en", "ko")).format.name == "plain text"
    with pytest.raises(InputError, match=r"en\.lang, line 2: this is not prose.*\.txt"):
        Document.read(tmp_path / "en.lang", ReadOptions("en", "ko"))
