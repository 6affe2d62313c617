import sys
from types import SimpleNamespace

import pytest

from omgim.corpus.reading import iter_pairs
from omgim.documents.document import Document
from omgim.documents.drafter import BatchDrafter
from omgim.documents.drafts import apply_edits
from omgim.formats import registry
from omgim.formats.messages.keyed import Node, flat_file
from omgim.formats.options import ReadOptions
from omgim.memory.exact import Memory


@pytest.mark.parametrize("format", [f for f in registry.FORMATS if f.corpus], ids=lambda format: format.suffixes[0])
def test_a_corpus_format_has_its_reader(format):
    reader = "passages" if format.is_page else "parse" if format.is_keyed else f"read_{format.corpus}"
    assert callable(getattr(format.parser, reader))


def test_a_parser_and_a_record_are_all_that_a_new_format_needs(tmp_path, monkeypatch):
    def parse(text, name):
        file, (key, _, message) = flat_file(text, name), text.partition("=")
        file.add(file.root, Node(key, "message", 0, len(text), value=(len(key) + 1, len(text)), text=message))
        return file

    parser = SimpleNamespace(
        read_pairs=lambda path, options, skipped: [(*path.read_text().split("="), 1)],
        parse=parse,
        quote=lambda message, like: message,
    )
    monkeypatch.setitem(sys.modules, "omgim.formats.ini", parser)
    record = registry.Format("INI", (".ini",), "ini", "pairs", "messages")
    monkeypatch.setitem(registry.CORPUS_FORMATS, ".ini", record)
    monkeypatch.setitem(registry.DOCUMENT_FORMATS, ".ini", record)
    (path := tmp_path / "a.ini").write_text("pet=Cat")

    assert [pair[:2] for pair in iter_pairs(str(path), ReadOptions("en", "de"))] == [("pet", "Cat")]
    document, drafter = (
        Document.read(path, ReadOptions("en", "de")),
        BatchDrafter(None, "en", "de", Memory([("Cat", "Katze")])),
    )
    assert apply_edits(document.text, document.edits(drafter)) == "pet=Katze"
