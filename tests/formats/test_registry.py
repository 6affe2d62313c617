import sys
from types import SimpleNamespace

import pytest

from omgim.corpus.reading import iter_pairs
from omgim.drafting.drafter import Drafter
from omgim.formats import registry
from omgim.formats.messages.keyed import Node, flat_file
from omgim.formats.options import ReadOptions
from omgim.memory.exact import Memory
from omgim.project.files import Files
from omgim.project.review import Review
from omgim.project.update import update


@pytest.mark.parametrize("format", [f for f in registry.FORMATS if f.corpus], ids=lambda format: format.suffixes[0])
def test_a_corpus_format_has_its_reader(format):
    reader = "passages" if format.is_page else "parse" if format.is_keyed else f"read_{format.corpus}"
    assert callable(getattr(format.parser, reader))


def test_a_parser_and_a_row_are_all_that_a_new_format_needs(tmp_path, monkeypatch):
    def parse(text, name):
        file, (key, _, message) = flat_file(text, name), text.partition("=")
        file.add(file.root, Node(key, "message", 0, len(text), value=(len(key) + 1, len(text)), text=message))
        return file

    monkeypatch.setitem(
        sys.modules, "omgim.formats.ini", SimpleNamespace(parse=parse, quote=lambda message, like: message)
    )
    for formats in (registry.COUNTERPART_FORMATS, registry.DOCUMENT_FORMATS):
        monkeypatch.setitem(formats, ".ini", registry.Format("INI", (".ini",), "ini", "counterparts", registry.KEYED))
    (tmp_path / "en.ini").write_text("pet=Cat")
    files = Files(tmp_path / "en.ini", tmp_path / "de.ini", options := ReadOptions("en", "de"))

    update(files, Drafter(None, "en", "de", Memory([("Cat", "Katze")])))
    assert files.output.read_text() == "pet=Katze"
    review = Review([files], options.languages, tmp_path)
    review.refresh()
    (card,) = review.find()
    review.approve(card.key, card.version, ["Kater"])
    assert [pair[:2] for pair in iter_pairs(str(tmp_path), options)] == [("Cat", "Kater")]
