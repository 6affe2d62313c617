import gzip
import json

import pytest

from omgim import InputError
from omgim.corpus.monolingual import MonolingualReader
from omgim.formats.options import ReadOptions

LINES = ["Open the file.", "Save %s now."]
PO = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: ko\\n"\n\n'


def read(*paths, is_target=False):
    reader = MonolingualReader(ReadOptions("en", "ko"), is_target, paths[0].parent / "run")
    return [sentence.text for sentence in reader.read(list(map(str, paths)))], reader.skipped


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"Open the file.\nSave %s now.\n"),
        ("train.en", b"\xef\xbb\xbf\r\n  Open the file. Save %s now.\r\n\r\n42\r\n"),
        ("A.TXT", "Open the file.\nSave %s now.".encode("utf-16")),
        ("a.txt.gz", gzip.compress(b"Open the file.\nSave %s now.\n")),
        ("a.md", b"# Open the file.\n\n```\nnot this one\n```\n\n- Save %s\n  now.\n"),
        ("en.json", b'{"a": "Open the file.", "b": {"c": "Save %s now."}}'),
        ("strings.xml", b'<resources><string name="a">Open the file. Save %s now.</string></resources>'),
        ("ko.po", (PO + 'msgid "Open the file."\nmsgstr ""\n\nmsgid "Save %s now."\nmsgstr ""\n').encode()),
        ("a.jsonl", b'{"text": "Open the file."}\n{"text": "Save %s now."}\n'),
        ("b.jsonl", b'{"id": "one", "text": "Open the file."}\n{"id": "two", "text": "Save %s now."}\n'),
        ("a.csv", b"Strings of May\nKey;English;Korean\nopen;Open the file.;\n\nsave;Save %s now.;\n"),
        ("b.csv", b"Open the file.\nSave %s now.\n"),
        ("b.tsv", "Open the file.\t파일을 여세요.\nSave %s now.\t지금 %s 저장\n".encode()),
        ("a.tsv", "en\tko\nOpen the file.\t파일을 여세요.\nSave %s now.\t\n".encode()),
    ],
)
def test_every_kind_of_file_gives_the_same_sentences(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name)[0] == LINES


def test_an_icu_message_is_read_branch_by_branch(tmp_path):
    (tmp_path / "en.json").write_text('{"a": "{n, plural, one {One file} other {Many files}} left"}')
    assert read(tmp_path / "en.json")[0] == ["One file left", "Many files left"]


def test_a_folder_gives_only_the_language_that_is_asked_for(tmp_path):
    for name, text in {"en": "Open the file.", "ko": "파일을 여세요.", "de": "Datei öffnen."}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"open": text}))
    assert read(tmp_path) == (["Open the file."], {"files in another language": 2})
    assert read(tmp_path, is_target=True)[0] == ["파일을 여세요."]


def test_a_source_without_a_language_in_its_name_is_no_target_text(tmp_path):
    (tmp_path / "messages.properties").write_text("open=Open the file.\n")
    (tmp_path / "messages_ko.properties").write_text("open=파일을 여세요.\n", encoding="utf-8")
    assert (read(tmp_path)[0], read(tmp_path, is_target=True)[0]) == (["Open the file."], ["파일을 여세요."])


def test_a_project_gives_its_sources_but_not_the_ignored_ones(tmp_path):
    (tmp_path / "en.json").write_text('{"a": "Open the file.", "keys": {"b": "Press the key."}}')
    files = 'files:\n  - {source: en.json, target: "{lang}.json"}\n'
    (tmp_path / "omgim.yaml").write_text(f'source_lang: en\n{files}ignore: ["keys.*"]\n')
    assert read(tmp_path / "omgim.yaml")[0] == ["Open the file."]


def test_a_fuzzy_entry_is_no_target_text(tmp_path):
    entries = 'msgid "Open"\nmsgstr "열기"\n\n#, fuzzy\nmsgid "Save"\nmsgstr "저장"\n'
    (tmp_path / "ko.po").write_text(PO + entries, encoding="utf-8")
    assert read(tmp_path / "ko.po", is_target=True)[0] == ["열기"]


@pytest.mark.parametrize(
    ("name", "said"), [("gone.txt", "no such file"), ("train.ko", "its name says Korean"), ("a.docx", r"\.docx files")]
)
def test_a_wrong_file_is_named(tmp_path, name, said):
    for own in ("train.ko", "a.docx"):
        (tmp_path / own).write_text("Open the file.")
    with pytest.raises(InputError, match=f"{name}: {said}"):
        read(tmp_path / name)
