import pytest

from omgim.text.languages import english_name, primary_language, script_share, scripts_of


@pytest.mark.parametrize(
    ("tag", "language"),
    [
        ("EN-us", "en"),
        ("ko_KR.UTF-8", "ko"),
        ("kor_Hang", "ko"),
        ("sr@latin", "sr"),
        ("haw", "haw"),
        (" de ", "de"),
        ("iw", "he"),
        ("Korean", "korean"),
        ("", ""),
    ],
)
def test_primary_language(tag, language):
    assert primary_language(tag) == language


def test_english_name_falls_back_to_the_tag():
    assert [english_name(tag) for tag in ("de", "ko-KR", "qq")] == ["German", "Korean", "qq"]


@pytest.mark.parametrize(
    ("lang", "scripts"),
    [("ru", ("Cyrl",)), ("ja", ("Hira", "Kana", "Hani")), ("sr-Latn", ("Latn",)), ("zh-TW", ("Hani",)), ("qq", ())],
)
def test_scripts(lang, scripts):
    assert scripts_of(lang) == scripts


def test_script_share_counts_letters_only():
    assert script_share("PDF 파일 12개!", "ko") == 0.5
    assert script_share("Größe", "de") == 1
    assert script_share("12 + 3", "ko") is None
    assert script_share("words", "qq") is None
