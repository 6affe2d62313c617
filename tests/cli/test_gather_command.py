"""`omgim gather` against stand-ins for apt and pip, which serve the files of a folder and are all that is on PATH."""

import io
import json
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import polib
import pytest

from omgim.cli.main import main
from omgim.corpus.gathering import archives, installed
from omgim.corpus.gathering.source_list import SHIPPED_LIST, read_source_list
from omgim.corpus.provenance import read_sources

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are scripts that start with #!")

PROGRAM = """#!{python} -IS
import os, shutil, sys
root, program, last = {root!r}, os.path.basename(sys.argv[0]), sys.argv[-1]
if program == "dpkg-deb":  # the packages here only claim to be compressed
    sys.stdout.buffer.write(open(last, "rb").read().partition(b"`\\n")[2])
elif program == "dpkg-query":
    print(f"badger:amd64: {{last}}" if "--search" in sys.argv else "badger:amd64\\t3.1")
elif last == "indextargets":
    print(open(f"{{root}}/lists").read())
else:
    print(*sys.argv[1:], file=open(f"{{root}}/calls", "a"))
    start = last + "_" if program == "apt-get" else last.replace("-", "_") + "-"
    found = [name for name in os.listdir(f"{{root}}/mirror") if name.startswith(start)]
    if not found:
        sys.exit("E: Failed to fetch it  404" if last == "stale" else f"E: Unable to locate package {{last}}")
    shutil.copy(f"{{root}}/mirror/{{found[0]}}", ".")
"""
OTTER, HERON = "{package: otter, licence: GPL-2+}", "{package: heron, licence: MIT}"
KOREAN = "./usr/share/locale/ko/LC_MESSAGES/otter.mo"


def catalog(texts, language=""):
    file = polib.POFile()
    file.metadata = {"Content-Type": "text/plain; charset=UTF-8", "Language": language}
    file.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in texts.items())
    return file.to_binary()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def publish(name, files, version="1%3a2.0"):
    for older in Path("mirror").glob(f"{name}_*"):
        older.unlink()
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for path, data in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    header = f"!<arch>\n{'data.tar.zst':<48}{buffer.tell():<10}`\n"
    Path(f"mirror/{name}_{version}_all.deb").write_bytes(header.encode() + buffer.getvalue())


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for folder in ("bin", "mirror"):
        Path(folder).mkdir()
    for name in ("apt-get", "dpkg-deb", "pip"):
        Path("bin", name).write_text(PROGRAM.format(python=sys.executable, root=str(tmp_path)))
        Path("bin", name).chmod(0o755)
    Path("lists").write_text("Packages")
    publish("otter", {KOREAN: catalog({"_Open": "열기(_O)", "translator-credits": "홍길동"})})
    wheel = {"heron/locale/ko_KR/LC_MESSAGES/heron.po": 'msgid "Save"\nmsgstr "저장"\n'}
    Path("mirror/heron-4.2-py3-none-any.whl").write_bytes(zipped(wheel))


def gather(*flags, debian=OTTER, wheels=HERON, folders=""):
    Path("sources.yaml").write_text(f"debian: [{debian}]\nwheels: [{wheels}]\ninstalled: [{folders}]\n")
    return main(["gather", "--sources", "sources.yaml", "--cache_dir", "cache", "--output", "out.jsonl", *flags])


def gathered():
    return [tuple(json.loads(line)["translation"].values()) for line in Path("out.jsonl").read_bytes().splitlines()]


def calls():
    return Path("calls").read_text().splitlines()


def test_packages_become_a_corpus_with_its_record(capsys):
    assert gather("--json") == 0
    assert gathered() == [("_Open", "열기(_O)"), ("Save", "저장")]
    assert read_sources("out.jsonl") == [
        {"name": "otter", "version": "1:2.0", "licence": "GPL-2+", "pairs": 1},
        {"name": "heron", "version": "4.2", "licence": "MIT", "pairs": 1},
    ]
    captured = capsys.readouterr()
    assert json.loads(captured.out)["skipped"] == {"translators' credits": 1}
    assert "[2/2] heron" in captured.err
    assert {"download", "--only-binary=:all:", "--no-deps"} <= set(calls()[1].split())
    assert main(["data", "out.jsonl"]) == 0
    assert "Kept 2 pairs" in capsys.readouterr().out


def test_into_english():
    assert gather("--source_lang", "ko", "--target_lang", "en", debian="") == 0
    assert Path("out.jsonl").read_text(encoding="utf-8") == '{"translation": {"ko": "저장", "en": "Save"}}\n'


def test_downloads_are_cached_until_a_refresh():
    assert gather() == 0
    publish("otter", {KOREAN: catalog({"Close": "닫기"})}, "3")
    assert gather() == 0
    assert (len(calls()), gathered()[0]) == (2, ("_Open", "열기(_O)"))
    assert gather("--refresh") == 0
    assert gathered()[0] == ("Close", "닫기")


@pytest.mark.parametrize(("tag", "word"), [("zh-CN", "软件"), ("zh-Hant", "軟體"), ("pt", "ecrã"), ("pt-BR", "tela")])
def test_variants_are_kept_apart(tag, word):
    paths = {"zh_Hans/LC_MESSAGES/a.mo": "软件", "zh_TW/a.mo": "軟體", "po/a-pt_PT.mo": "ecrã", "po/pt-BR.mo": "tela"}
    publish("otter", {path: catalog({"Word": text}) for path, text in paths.items()})
    assert gather("--target_lang", tag, wheels="") == 0
    assert gathered() == [("Word", word)]


def test_the_path_outranks_a_wrong_header():
    publish("otter", {"de/LC_MESSAGES/a.mo": catalog({"Open": "Öffnen"}, language="en")})
    assert gather("--target_lang", "de", wheels="") == 0
    assert gathered() == [("Open", "Öffnen")]


def test_language_packs_are_paired_by_key_with_the_english_of_their_own_version():
    def publish_pack(tag, text, version):
        publish(f"fox-{tag.lower()}", {f"{tag}.xpi": zipped({f"localization/{tag}/menu.ftl": text})}, version)

    fox = "{package: 'fox-{lang}', english: fox-en-gb, licence: MPL-2.0}"
    publish_pack("en-GB", "a = Open\nb = Close\n", "1")
    publish_pack("ko", "b = 닫기\nc = 저장\n", "1")
    assert gather(debian=fox, wheels="") == 0
    assert gathered() == [("Close", "닫기")]

    publish_pack("en-GB", "b = Quit\n", "2")
    publish_pack("sv-SE", "b = Avsluta\n", "2")
    assert gather("--target_lang", "sv", debian=fox, wheels="") == 0
    assert gathered() == [("Quit", "Avsluta")]


def test_failures_are_named_and_the_rest_is_gathered(capsys):
    Path("mirror/broken_1_all.deb").write_bytes(b"not an archive")
    publish("mixed", {"ko/a.mo": b"not a catalog", "ko/b.mo": catalog({"Close": "닫기"})})
    publish("german", {"de/a.mo": catalog({"Close": "Schließen"})})
    names = ("absent", "stale", "broken", "german", "[renamed, mixed]")
    assert gather(debian=", ".join(f"{{package: {name}, licence: MIT}}" for name in names)) == 0
    assert gathered() == [("Close", "닫기"), ("Save", "저장")]
    captured = capsys.readouterr()
    for reason in ("absent: apt lists no", "run `apt-get update`", "broken: it cannot be", "german: no translations"):
        assert reason in captured.out
    assert "mixed: skipped a.mo" in captured.err
    assert not list(Path("cache").rglob("broken*.deb"))


@pytest.mark.parametrize(
    ("remove", "reason"),
    [(Path("bin/apt-get").unlink, "has no apt"), (lambda: Path("lists").write_text(""), "has no package lists")],
)
def test_without_apt_it_stops_unless_it_needs_none(capsys, remove, reason):
    assert gather(wheels="") == 0
    remove()
    assert gather("--refresh") == 2
    message = capsys.readouterr().err
    assert all(part in message for part in (reason, "debian.org/mirror/list", "--mirror"))
    assert (len(calls()), len(gathered())) == (1, 1)
    assert gather() == 0  # from the cache
    assert gather("--refresh", debian="") == 0
    assert gathered() == [("Save", "저장")]


def test_no_file_of_a_package_reaches_the_disk(tmp_path):
    publish("otter", {"../ko/a.mo": catalog({"Open": "열기"}), f"{tmp_path}/ko/a.mo": catalog({"Close": "닫기"})})
    assert gather(wheels="") == 0
    assert len(gathered()) == 2
    assert not [*tmp_path.rglob("a.mo"), *tmp_path.parent.glob("ko")]


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_PACKAGE_BYTES"])
def test_a_package_that_unpacks_to_too_much_is_skipped(capsys, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 100)
    assert gather() == 0
    assert gathered() == [("Save", "저장")]
    assert "otter: it unpacks to more than" in capsys.readouterr().out


def test_installed_catalogs_are_credited_to_their_packages(monkeypatch):
    Path("locale/ko/LC_MESSAGES").mkdir(parents=True)
    for name, texts in {"app": {"Cut": "잘라내기"}, "badger": {"Copy": "복사"}, "iso_639": {"Thai": "태국어"}}.items():
        Path(f"locale/ko/LC_MESSAGES/{name}.mo").write_bytes(catalog(texts))
    shutil.copy("bin/pip", "bin/dpkg-query")
    Path("badger").mkdir()
    Path("badger/copyright").write_text("Files: doc/*\nLicense: GFDL\n\nFiles: *\nCopyright: Badger\nLicense: ISC\n")
    monkeypatch.setattr(installed, "COPYRIGHT_FOLDER", Path())
    assert gather(debian="", wheels="", folders="locale, absent") == 0
    assert gathered() == [("Copy", "복사"), ("Cut", "잘라내기")]
    assert [tuple(source.values()) for source in read_sources("out.jsonl")] == [
        ("badger (installed)", "3.1", "ISC", 1),
        ("other installed catalogs", "unknown", "unknown", 1),
    ]
    assert gather("--no_installed", debian="", folders="locale") == 0
    assert gathered() == [("Save", "저장")]


@pytest.mark.parametrize("gathered_before", [False, True])
def test_a_file_that_someone_else_wrote_needs_overwrite(capsys, gathered_before):
    if gathered_before:
        assert gather() == 0
    Path("out.jsonl").write_text("mine")
    assert gather() == 2
    assert "--overwrite" in capsys.readouterr().err
    assert Path("out.jsonl").read_text() == "mine"
    assert gather("--overwrite") == 0
    assert len(gathered()) == 2


def test_finding_nothing_leaves_the_earlier_corpus(capsys):
    assert gather() == 0
    assert gather("--target_lang", "de-CH") == 2
    assert "de may have more than de-CH" in capsys.readouterr().err
    assert gather(debian="{package: stale, licence: MIT}", wheels="") == 1
    assert len(gathered()) == len(read_sources("out.jsonl")) == 2


@pytest.mark.parametrize(
    ("flags", "sources", "message"),
    [
        (["--target_lang", "korean"], {}, "--target_lang korean is not a known language"),
        (["--target_lang", "de,fr"], {}, "Give one language code"),
        (["--source_lang", "de"], {}, "exactly one of"),
        (["--output", "out.tsv"], {}, "End the name in .jsonl"),
        (["--output", "lists/out.jsonl"], {}, "is not a folder that you can write to"),
        (["--sources", "absent.yaml"], {}, "absent.yaml: No such file"),
        ([], {"debian": "{package: otter}"}, "sources.yaml, debian, entry 1, licence: Field required"),
        ([], {"debian": "otter"}, "debian, entry 1: expected package and licence"),
        ([], {"debian": "{package: --purge, licence: MIT}"}, "not the name of a Debian package"),
        ([], {"wheels": "{package: ./project, licence: MIT}"}, "not the bare name of a Python package"),
        ([], {"wheels": "{"}, "sources.yaml, line 2: not valid YAML"),
    ],
)
def test_mistakes_are_refused_before_any_download(capsys, flags, sources, message):
    assert gather(*flags, **sources) == 2
    assert message in capsys.readouterr().err
    assert not Path("calls").exists()


def test_the_printed_list_is_the_shipped_one(capsys):
    assert main(["gather", "--list_sources"]) == 0
    Path("mine.yaml").write_text(capsys.readouterr().out)
    assert read_source_list(Path("mine.yaml")) == read_source_list(SHIPPED_LIST)
