import io
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from omgim.cli import drafting as command
from omgim.cli.main import main
from omgim.project import translate as jobs
from omgim.translation.pipeline import Translation


class FakeTranslator:
    source_lang, target_lang, patterns = "en", "ko", ()

    def __init__(self):
        self.calls = []
        self.says = str.upper

    def set_approved(self, pairs):
        self.approved = pairs

    def translate_detailed(self, texts, *, n_best, **search):
        self.calls.append(texts)
        return [
            Translation(
                source=text,
                translation=self.says(text),
                score=-0.25,
                flags=("loop",) if "again" in text else (),
                alternatives=((self.says(text), -0.25), (text.title(), -1.0)) if n_best > 1 else (),
            )
            for text in texts
        ]


@pytest.fixture
def model(monkeypatch, tmp_path):
    translator = FakeTranslator()
    monkeypatch.setattr(command, "open_translator", lambda arguments, glossary: translator)
    monkeypatch.setattr("omgim.models.locating.locate", lambda name, revision: name)
    monkeypatch.chdir(tmp_path)
    return translator


@pytest.fixture
def run(model, capsysbinary, monkeypatch):
    def call(*arguments, stdin=b""):
        stream = io.BytesIO(stdin) if isinstance(stdin, bytes) else stdin
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=stream, isatty=lambda: False))
        status = main(["translate", *arguments])
        out, err = capsysbinary.readouterr()
        return SimpleNamespace(status=status, out=out.decode(), err=err.decode())

    return call


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text()
        for path in folder.rglob("*")
        if path.is_file() and ".omgim" not in path.parts
    }


def test_each_argument_gets_one_line(run):
    assert run("one", "", "two\nlines").out == "ONE\n\nTWO LINES\n"


def test_line_n_answers_line_n_and_repeats_are_translated_once(run, model):
    model.says = lambda text: text.upper().replace("-", "\n")
    assert run(stdin=b"a-b\n\n  \nc\r\na-b").out == "A B\n\n  \nC\r\nA B\n"
    assert model.calls[0] == ["a-b", "c"]


def test_a_line_is_answered_before_the_next_is_read(run, capsysbinary):
    lines, answered = iter([b"one\n", b"two\n", b""]), []

    def read1(size):
        answered.append(capsysbinary.readouterr().out)
        return next(lines)

    run(stdin=SimpleNamespace(read1=read1))
    assert answered == [b"", b"ONE\n", b"TWO\n"]


def test_json_has_scores_and_flags_and_they_are_counted(run):
    result = run("--json", stdin=b"go again\r\n\n")
    first, blank = map(json.loads, result.out.splitlines())
    assert first == {
        "source": "go again",
        "translation": "GO AGAIN",
        "score": -0.25,
        "quality": None,
        "flags": ["loop"],
        "missing_words": [],
        "unknown_words": [],
        "origin": "model",
        "neighbours": [],
    }
    assert (blank["translation"], blank["flags"]) == ("", [])
    assert "1 flagged for a closer look (1 loop)" in result.err


def test_the_best_few_share_a_line(run):
    assert run("--n_best", "2", "go on").out == "GO ON\tGo On\n"
    assert json.loads(run("--n_best", "2", "--json", "go on").out)["alternatives"][1] == {
        "translation": "Go On",
        "score": -1.0,
    }


def test_the_memory_answers_whole_texts_and_single_sentences(run, model, tmp_path):
    write(tmp_path, {"memory.tsv": "en\tko\nGood night.\t잘 자요.\n"})
    assert run("--memory", "memory.tsv", " Good night.", "Go. Good night. Now.").out == " 잘 자요.\nGO. 잘 자요. NOW.\n"
    assert model.calls == [["Go. ", " Now."]]


def test_a_file_goes_to_standard_output_or_is_described_there(run, tmp_path):
    write(tmp_path, {"a.md": "`x`\n\n# Title"})
    assert run("--input", "a.md").out == "`X`\n\n# TITLE"
    last = json.loads(run("--input", "a.md", "--json").out.splitlines()[-1])
    assert (last["file"], last["line"], last["source"], last["translation"]) == ("a.md", 3, "Title", "TITLE")


@pytest.mark.parametrize(
    ("bom", "encoding"), [(b"", "utf-8"), (b"\xef\xbb\xbf", "utf-8"), (b"\xfe\xff", "utf-16-be"), (b"", "cp949")]
)
def test_a_file_keeps_its_encoding_and_line_ends(run, tmp_path, bom, encoding):
    write(tmp_path, {"a.md": bom + "<!-- 한글 주석 -->\r\n\r\nword\n".encode(encoding)})
    assert run("--input", "a.md", "--output", "b.md").status == 0
    assert (tmp_path / "b.md").read_bytes() == bom + "<!-- 한글 주석 -->\r\n\r\nWORD\n".encode(encoding)


def test_an_encoding_too_small_for_the_translation(run, model, tmp_path):
    model.says = lambda text: "차"
    xliff = '<?xml version="1.0" encoding="latin1"?><xliff><trans-unit><source>Tea</source></trans-unit></xliff>'
    catalog = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=latin1"\nmsgid "Tea"\nmsgstr ""\n'
    write(tmp_path / "in", {"a.txt": "café".encode("latin-1"), "b.xlf": xliff, "c.po": catalog})
    result = run("--input", "in", "--output", "out", "--encoding", "latin-1")
    written = contents(tmp_path / "out")
    assert (written["a.txt"], "&#52264;" in written["b.xlf"], "c.po" in written) == ("차", True, False)
    assert "saved as UTF-8" in result.err
    assert "msgconv" in result.err


def test_a_bad_file_is_named_and_the_rest_are_done_together(run, model, tmp_path):
    files = {"a.md": "same", "bad.json": "{", "sub/b.md": "same\n\nother", "logo.png": "x", ".git/c.txt": "hidden"}
    write(tmp_path / "in", files)
    result = run("--input", "in", "--output", "out")
    assert (result.status, "bad.json, line 1" in result.err) == (2, True)
    assert contents(tmp_path / "out") == {"a.md": "SAME", "sub/b.md": "SAME\n\nOTHER"}
    assert model.calls == [["same", "other"]]


def test_the_model_is_told_which_texts_are_markdown(run, model, tmp_path):
    say = model.translate_detailed
    model.translate_detailed = lambda texts, markup, **search: say([f"{markup} {t}" for t in texts], **search)
    write(tmp_path / "in", {"a.txt": "same", "b.md": "same"})
    run("--input", "in", "--output", "out")
    assert contents(tmp_path / "out") == {"a.txt": "NONE SAME", "b.md": "MARKDOWN SAME"}


def test_translations_inside_the_input_are_not_translated_again(run, tmp_path):
    write(tmp_path / "in", {"a.txt": "word"})
    for _ in range(2):
        assert run("--input", "in", "--output", "in/ko", "--overwrite").status == 0
    assert contents(tmp_path / "in") == {"a.txt": "word", "ko/a.txt": "WORD"}


@pytest.mark.parametrize("paths", [("in/a.txt", "in/a.txt"), ("in", "in"), ("in/a.txt", "in")])
def test_the_input_is_overwritten_only_when_asked(run, tmp_path, paths):
    write(tmp_path / "in", {"a.txt": "word"})
    arguments = "--input", paths[0], "--output", paths[1]
    assert "--overwrite" in run(*arguments).err
    assert contents(tmp_path / "in") == {"a.txt": "word"}
    assert run(*arguments, "--overwrite").status == 0
    assert contents(tmp_path / "in") == {"a.txt": "WORD"}


def test_a_stopped_job_leaves_only_whole_files(run, model, tmp_path, monkeypatch):
    def says(text):
        if text == "third":
            raise KeyboardInterrupt
        return text.upper()

    model.says = says
    monkeypatch.setattr(jobs, "TEXTS_PER_CALL", 1)
    write(tmp_path / "in", {"a.txt": "first", "b.txt": "second\n\nthird"})
    assert "interrupted" in run("--input", "in", "--output", "out").err
    assert "interrupted" in run("--output", "out/lines.txt", stdin=b"second\nthird").err
    assert contents(tmp_path / "out") == {"a.txt": "FIRST"}


@pytest.mark.parametrize(
    "arguments", ["--input in --output out", "--input in/a.txt --output out/a.txt", "word --output out/a.txt"]
)
def test_a_file_that_appears_during_the_job_is_kept(run, model, tmp_path, arguments):
    write(tmp_path / "in", {"a.txt": "word"})
    model.says = lambda text: write(tmp_path / "out", {"a.txt": "mine"}) or text
    result = run(*arguments.split())
    assert (result.status, "out/a.txt" in result.err) == (2, True)
    assert contents(tmp_path) == {"in/a.txt": "word", "out/a.txt": "mine"}


@pytest.mark.parametrize(
    "arguments",
    [
        "--input in/a.txt --output linked/a.txt",
        "--input in --output linked",
        "--input in --output .",  # in/in/a.txt would go to in/a.txt
        "word --memory ~/pairs --output pairs.ko",
        "word --memory pairs.en --output pairs.ko",
        "--input in/a.txt --glossary pairs --output pairs.en",
        "word --model model --output model/config.json",
    ],
)
def test_no_flag_replaces_what_is_read(run, tmp_path, monkeypatch, arguments):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path, dict.fromkeys(["in/a.txt", "in/in/a.txt", "pairs.en", "pairs.ko", "model/config.json"], "word"))
    (tmp_path / "linked").symlink_to("in")
    before, result = contents(tmp_path), run(*arguments.split(), "--overwrite")
    assert (result.status, "also reads" in result.err, contents(tmp_path)) == (2, True, before)


@pytest.fixture
def stop_at_last(run, model, monkeypatch, tmp_path):
    """Runs a job on the folder `in`, and stops it when all but the last file are written."""

    def says(text):
        if text == "last":
            raise KeyboardInterrupt
        return f"{text}!"

    def stop(*arguments):
        model.says = says
        assert run(*arguments).status == 1
        model.says, model.calls = lambda text: f"{text}?", []

    monkeypatch.setattr(jobs, "TEXTS_PER_CALL", 1)
    write(tmp_path / "in", {"a.txt": "kept", "b.txt": "reviewed", "c.txt": "reworded", "sub/d.txt": "last"})
    return stop


def test_the_same_command_finishes_a_stopped_job(run, stop_at_last, tmp_path):
    stop_at_last(*(arguments := ("--input", "in", "--output", "out")))
    write(tmp_path, {"out/b.txt": "mine", "in/c.txt": "new"})
    assert "2 of 4 files are done" in run(*arguments).err
    assert contents(tmp_path / "out") == {"a.txt": "kept!", "b.txt": "mine", "c.txt": "new?", "sub/d.txt": "last?"}
    assert sorted(os.listdir()) == [".omgim", "in", "out"]  # noqa: PTH208
    assert "--overwrite" in run(*arguments).err


@pytest.mark.parametrize("flags", [["--overwrite"], ["--num_beams", "1"]])
def test_another_command_starts_again(run, stop_at_last, tmp_path, flags):
    stop_at_last(*(arguments := ("--input", "in", "--output", "out")))
    assert run(*arguments, *flags).status == 0
    assert contents(tmp_path / "out")["a.txt"] == "kept?"


def test_a_stopped_job_in_place_translates_nothing_twice(run, model, stop_at_last):
    stop_at_last(*(arguments := ("--input", "in", "--output", "in", "--overwrite")))
    assert (run(*arguments).status, model.calls) == (0, [["last"]])


@pytest.mark.parametrize(("flags", "written"), [([], {"a.txt": "WORD"}), (["--update"], {})])
def test_a_folder_that_cannot_be_read_is_named(run, tmp_path, monkeypatch, flags, written):
    def scandir(path, real=os.scandir):  # root may read any folder
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    write(tmp_path / "in", {"a.txt": "word", "locked/b.txt": "word"})
    monkeypatch.setattr(os, "scandir", scandir)
    result = run("--input", "in", "--output", "out", *flags)
    assert (result.status, "locked: Permission denied" in result.err, contents(tmp_path / "out")) == (2, True, written)


def test_a_linked_folder_is_named(run, tmp_path):
    write(tmp_path, {"in/a.txt": "word", "elsewhere/b.txt": "word"})
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    assert "linked, which is a link" in run("--input", "in", "--output", "out").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--input missing.md", "no such file"),
        ("--input page.rst", ".rst files cannot be translated"),
        ("--input in", "--output"),
        ("--input in --output page.rst", "is a file"),
        ("--input pictures --output out", "holds no documents"),
        ("--input in/a.txt word", "not both"),
        ("--input in/a.txt --n_best 2", "one translation"),
        ("--input in/a.txt", "larger than"),
        ("--memory missing.tsv word", "missing.tsv"),
    ],
)
def test_mistakes_get_one_message(run, model, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setattr("omgim.formats.registry.MAX_DOCUMENT_BYTES", 3)
    write(tmp_path, {"in/a.txt": "word", "page.rst": "", "pictures/a.png": ""})
    result = run(*arguments.split())
    assert (result.status, result.out, result.err.count("\n"), model.calls) == (2, "", 1, [])
    assert message in result.err


def test_the_command_starts_without_heavy_libraries():
    script = "import sys, omgim.cli.translate; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "omgim" in loaded
    assert not {"torch", "transformers", "datasets", "markdown_it", "babel", "tqdm"}.intersection(loaded)


def test_the_encoding_serves_a_memory_that_needs_it_and_spares_the_input(run, tmp_path):
    write(tmp_path, {"en.txt": "Café\nSail\n", "memory.tsv": "en\tko\nSail\t떠나기\n".encode("johab")})
    result = run("--input", "en.txt", "--memory", "memory.tsv", "--encoding", "johab")
    assert result.out == "CAFÉ\n떠나기\n"
