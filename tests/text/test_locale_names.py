import pytest

from omgim.text.locale_names import locale_in_folder, locale_in_name


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("ko-KR", ("ko-KR", "")),
        ("en-us", ("en-us", "")),
        ("guide.zh-Hant", ("zh-Hant", "guide")),
        ("error_messages_pt_BR", ("pt_BR", "error_messages")),
        ("strings", None),
        ("read-me", None),
        ("sign-in", None),
        ("in", None),
        ("messages_in_ID", ("in_ID", "messages")),
        ("sr@latin", ("sr@latin", "")),
    ],
)
def test_a_locale_in_a_files_name(stem, expected):
    assert locale_in_name(stem) == expected


@pytest.mark.parametrize(
    ("name", "locale"),
    [
        ("values-ko-rKR", "ko-KR"),
        ("values-b+zh+Hans", "zh-Hans"),
        ("ko.lproj", "ko"),
        ("values-night", None),
        ("values-in", "in"),
        ("values-iw", "iw"),
        ("in", None),
    ],
)
def test_a_locale_in_a_folders_name(name, locale):
    named = locale_in_folder(name)
    assert (named and named.locale) == locale
