import pytest

from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.translation.glossaries import load_glossary

OPTIONS = ReadOptions("en", "ko")
TBX_2008 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd"><martif><text><body>
<termEntry><langSet xml:lang="en-US"><tig><term>spool</term></tig><ntig><termGrp><term>reel</term></termGrp></ntig>
</langSet><langSet xml:lang="ko"><tig><term>감개</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts
</termNote></tig><tig><term>실패</term></tig><tig><term>얼레</term><termNote type="administrativeStatus">preferredTerm
</termNote></tig></langSet></termEntry><termEntry><langSet xml:lang="en"><tig><term>the</term></tig></langSet>
</termEntry></body></text></martif>"""
TBX_2019 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry>
<langSec xml:lang="ko"><termSec><term>얼레</term></termSec></langSec>
<langSec xml:lang="en"><termSec><term>spool</term></termSec><termSec><term>reel</term></termSec></langSec>
</conceptEntry></body></text></tbx>"""


def terms(glossary, text):
    return [span.text for span in glossary.find(text)]


@pytest.mark.parametrize("text", [TBX_2008, TBX_2019])
def test_a_termbase_gives_each_synonym_the_preferred_term(tmp_path, text):
    (path := tmp_path / "terms.tbx").write_text(text, encoding="utf-8")
    assert terms(load_glossary(path, OPTIONS), "the spool or reel") == ["얼레", "얼레"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("terms.tbx", TBX_2019.replace('"ko"', '"de"'), "1 only in de and en"),
        ("terms.tbx", TBX_2019[:-20], "damaged or cut short"),
        ("terms.tbx", "<tmx/>", "not TBX"),
        ("terms.mtf", TBX_2008, "end its name in"),
    ],
)
def test_a_termbase_that_cannot_be_used_is_refused(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_glossary(path, OPTIONS)


def test_glossaries_add_up_and_the_later_wins(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("en\tko\nspool\t실패\nledger\t장부\n", encoding="utf-8")
    assert terms(load_glossary([str(path), {"spool": "얼레"}], OPTIONS), "spool, ledger") == ["얼레", "장부"]


@pytest.mark.parametrize(
    ("saved_as", "named", "term"),
    [
        ("cp1252", "cp1252", "Crème"),
        ("johab", "johab", "얼레"),
        ("utf-8", "cp1252", "Crème"),
        ("utf-16", "cp1252", "얼레"),
        ("utf-16-le", "cp949", "얼레"),
        ("ascii", "utf-16-le", "reel"),
    ],
)
def test_the_named_encoding_serves_a_glossary_that_is_not_unicode(tmp_path, saved_as, named, term):
    (path := tmp_path / "terms.tsv").write_text(f"en\tko\nspool\t{term}\n", encoding=saved_as)
    options = ReadOptions("en", "ko", encoding=named)
    assert terms(load_glossary(path, options), "spool") == [term]


def test_a_glossary_for_another_language_is_no_list_of_terms_to_keep(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("en\tde\nnote\tNotiz\n")
    with pytest.raises(InputError, match="found no Korean text"):
        load_glossary(path, ReadOptions("en", "ko"))
