import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.text.language_tags import closeness, closest_tag, serves

OPUS = ["cmn", "cmn_Hans", "cmn_Hant", "por", "pob", "srp_Latn", "srp_Cyrl", "kor", "kor_Hang", "nob", "deu"]
NLLB = ["zho_Hans", "zho_Hant", "arb_Arab", "arb_Latn", "ary_Arab", "pes_Arab", "kor_Hang", "nob_Latn", "swh_Latn"]
MBART = ["en_XX", "ko_KR", "zh_CN", "pt_XX"]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (OPUS, {"zh-TW": "cmn_Hant", "zh_HK": "cmn_Hant", "zh-Hant": "cmn_Hant", "zh": "cmn", "cmn_Hans": "cmn_Hans"}),
        (OPUS, {"pt-BR": "pob", "pt": "por", "pt-PT": "por", "ko": "kor", "ko-KR": "kor", "no": "nob", "fr": None}),
        (OPUS, {"sr-Cyrl": "srp_Cyrl", "sr-Latn": "srp_Latn", "sr@latin": "srp_Latn", "sr": "srp_Cyrl"}),
        (NLLB, {"ko": "kor_Hang", "zh": "zho_Hans", "zh-TW": "zho_Hant", "ar": "arb_Arab", "fa": "pes_Arab"}),
        (MBART, {"ko": "ko_KR", "EN-us": "en_XX", "pt-BR": "pt_XX", "zh": "zh_CN", "zh-TW": None}),
        (["zh", "ko"], {"zh-TW": "zh", "kor_Hang": "ko"}),
        (["srp_Latn"], {"sr-Cyrl": None, "sr": "srp_Latn"}),
    ],
)
def test_a_language_finds_the_models_own_tag(tags, expected):
    assert {lang: closest_tag(tags, lang) for lang in expected} == expected


@pytest.mark.parametrize(
    "tags",
    [
        *("zh-CN zh-Hans zh cmn_Hans zh-rCN zh-CHS", "zh-TW zh-Hant zh_TW.Big5 b+zh+Hant zh-CHT", "pt-BR pt_br pob pt"),
        *("ko ko-KR kor_Hang ko_KR.UTF-8", "sr-Latn sr@latin sr_RS@latin sr@Latn sh", "id in in_ID", "he iw"),
        *(
            "nb no nb-NO",
            "de de-AT",
            "lld lld_Latn_IT",
            "en en@quot",
            "en en_XX en-US",
            "ca@valencia ca-ES-valencia",
            "Klingon klingon",
        ),
    ],
)
def test_spellings_of_one_language_serve_each_other(tags):
    assert all(serves(one, other) for one in tags.split() for other in tags.split())


@pytest.mark.parametrize(
    "tags",
    [
        *("zh-CN zh-TW zh-HK", "zh zh_TW.Big5", "zh zh-rTW", "zh zh_TW_old", "pt-BR pt-PT", "sr sr-Latn"),
        *(
            "sr sr@ijekavianlatin",
            "nb nn",
            "sd sd@devanagari",
            "en-US en-GB ko",
            "de-formal de@informal",
            "qq zz en",
            "es-419 es-ES",
        ),
    ],
)
def test_variants_never_serve_each_other(tags):
    assert not any(serves(one, other) for one in tags.split() for other in tags.split() if one != other)


def test_the_very_tag_is_closest_and_then_the_usual_region():
    assert [closeness(tag, "pt") for tag in ("PT", "pt-PT", "pt-BR", "es")] == [3, 2, 1, 0]
    assert [closeness(tag, "pt-BR") for tag in ("PT_br", "pt-Latn-BR", "pt", "pt-PT")] == [3, 2, 1, 0]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"-_@.+ xiu한", "zh", "TW", "Hant", "und", "419", "latin"])).map("".join))
def test_any_text_is_compared_without_an_error(text):
    assert serves(text, text)
    assert serves(text, "zh-TW") == serves("zh-TW", text)
