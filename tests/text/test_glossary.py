import pytest

from omgim.text.glossary import Glossary

GLOSSARY = Glossary(
    [
        ("file", "파일"),
        ("file system", "파일 시스템"),
        ("system call table", "시스템 호출 표"),
        ("library", "라이브러리"),
        ("box", "상자"),
        ("C++", ""),
        ("Acme", "Acme"),
        ("학교", "school"),
        ("東京", "Tokyo"),
    ]
)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("A File, two FILES.", [("File", "파일"), ("FILES", "파일")]),
        ("profile, filed, files2", []),
        ("libraries in boxes", [("libraries", "라이브러리"), ("boxes", "상자")]),
        ("both file  systems", [("file  systems", "파일 시스템")]),
        ("the file system call table", [("file", "파일"), ("system call table", "시스템 호출 표")]),
        ("ACME uses c++, not C.", [("ACME", "ACME"), ("c++", "c++")]),
        ("학교에서, 학교들을, 대학교, 학교장", [("학교", "school"), ("학교", "school")]),
        ("私は東京に行く", [("東京", "Tokyo")]),
    ],
)
def test_terms_are_whole_words_longest_first(text, found):
    assert [(text[term.start : term.end], term.text) for term in GLOSSARY.find(text)] == found


def test_an_entry_beats_another_entrys_plural_and_an_earlier_entry():
    glossary = Glossary([("Windows", ""), ("window", "창문"), ("window", "창"), (" ", "nothing")])
    assert [term.text for term in glossary.find("a window in Windows")] == ["창", "Windows"]
    assert len(glossary) == 2
