import struct

import pytest

from omgim.formats.messages.language_packs import fluent_texts, help_page_texts, pak_texts, properties_texts

FLUENT = b"""
-brand-name = Otter
save =
    .label = Save to { -brand-name }
    .accesskey = S
tabs = { $count ->
    [one] Close the tab
   *[other] Close { NUMBER($count) } tabs{ "!" }
}
"""


def test_fluent_has_attributes_placeholders_and_default_variants():
    assert fluent_texts(FLUENT) == {"save.label": "Save to {brand_name}", "tabs": "Close {count} tabs!"}


def test_properties_lose_access_keys_and_keep_the_general_plural():
    text = "# note\nsave = 저장; 종료\\u2026\nsave.accesskey=S\ntabs=#1 tab;#1 tabs\n"
    assert properties_texts(text.encode()) == {"save": "저장; 종료…", "tabs": "#1 tabs"}


def test_a_data_pack_with_an_alias_and_a_compressed_resource():
    index = struct.pack("<HIHIHI", 7, 34, 8, 40, 0, 42)
    data = struct.pack("<IB3xHH", 5, 1, 2, 1) + index + struct.pack("<HH", 9, 0) + "열기".encode() + b"\x1f\x8b"
    assert pak_texts(data) == {"7": "열기", "9": "열기"}
    for end in (5, 20, 41):
        with pytest.raises(ValueError, match=r"cut short|damaged"):
            pak_texts(data[:end])


def test_a_help_page_gives_the_default_of_a_switch_and_every_paragraph_of_a_repeated_id():
    page = """<h1 id="a">열기</h1><p>No id</p><p id="a">Press
        <span class="switchinline"><span hidden>Command</span><span hidden>Ctrl</span></span>+<b>O</b>.</p>"""
    assert help_page_texts(page.encode()) == {"a 1": "열기", "a 2": "Press Ctrl+O."}
