"""One variant of a language is never read as another, whatever holds it."""

import json

import pytest

from omgim.corpus.reading import iter_all_pairs
from omgim.corpus.report import Report
from omgim.errors import InputError
from omgim.formats.messages.xcstrings import _spelling
from omgim.formats.options import ReadOptions

SOURCE = "Open the file"


def targets(lang, *paths):
    return [pair[1] for pair in iter_all_pairs(list(map(str, paths)), ReadOptions("en", lang), Report())]


def po(tag, text):
    return f'msgid ""\nmsgstr "Language: {tag}\\n"\nmsgid "{SOURCE}"\nmsgstr "{text}"\n'


def in_one_table(texts):
    return {"a.tsv": "\t".join(["en", *texts]) + "\n" + "\t".join([SOURCE, *texts.values()])}


def in_xml(head, part, tail, texts):
    return head + "".join(part.format(*item) for item in ({"en": SOURCE} | texts).items()) + tail


def in_string_catalog(texts):
    units = {tag: {"stringUnit": {"state": "translated", "value": text}} for tag, text in texts.items()}
    return {"a.xcstrings": json.dumps({"sourceLanguage": "en", "strings": {SOURCE: {"localizations": units}}})}


LAYOUTS = {
    "project": lambda texts: {f"{tag}.json": json.dumps({"a_b": t}) for tag, t in ({"en": SOURCE} | texts).items()},
    "po": lambda texts: {f"{number}.po": po(*item) for number, item in enumerate(texts.items())},
    "po by name": lambda texts: {f"{tag}.po": po("", text) for tag, text in texts.items()},
    "xliff": lambda texts: {
        f"{number}.xlf": f'<xliff><file source-language="en" target-language="{tag}"><trans-unit id="a">'
        f"<source>{SOURCE}</source><target>{text}</target></trans-unit></file></xliff>"
        for number, (tag, text) in enumerate(texts.items())
    },
    "tmx": lambda texts: {"a.tmx": in_xml("<tmx><tu>", '<tuv xml:lang="{}"><seg>{}</seg></tuv>', "</tu></tmx>", texts)},
    "tbx": lambda texts: {
        "a.tbx": in_xml(
            "<tbx><termEntry>", '<langSet xml:lang="{}"><term>{}</term></langSet>', "</termEntry></tbx>", texts
        )
    },
    "table": in_one_table,
    "aligned": lambda texts: {f"a_{tag}.txt": text for tag, text in ({"en": SOURCE} | texts).items()},
    "string catalog": in_string_catalog,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_variant_takes_its_own(save, tmp_path, layout):
    texts = {"pt": "Abrir o ficheiro", "pt-BR": "Abrir o arquivo", "zh-Hans": "打开文件", "zh-TW": "開啟檔案"}
    for name, content in LAYOUTS[layout](texts).items():
        save(name, content)
    asked = {"pt": "pt", "pt-PT": "pt", "pt_BR": "pt-BR", "zh": "zh-Hans", "zh-CN": "zh-Hans", "zh-Hant": "zh-TW"}
    assert {lang: targets(lang, tmp_path) for lang in asked} == {lang: [texts[tag]] for lang, tag in asked.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("tag", "text", "lang"),
    [("pt-PT", "Abrir o ficheiro", "pt-BR"), ("zh-CN", "打开文件", "zh-TW"), ("sr-Latn", "Otvori datoteku", "sr")],
)
def test_another_variant_is_not_read_for_want_of_the_right_one(save, tmp_path, layout, tag, text, lang):
    files = [save(name, content) for name, content in LAYOUTS[layout]({tag: text}).items()]
    assert targets(tag, tmp_path) == [text]
    for paths in ([tmp_path], files):
        with pytest.raises(InputError):
            targets(lang, *paths)


@pytest.mark.parametrize(
    ("own", "other", "lang"),
    [
        ("Chinese (Traditional)", "Chinese (Simplified)", "zh-TW"),
        ("Simplified Chinese", "Traditional Chinese", "zh"),
        ("중국어(간체)", "중국어(번체)", "zh-CN"),
        ("Chinese (zh-TW)", "Chinese (zh-CN)", "zh-Hant"),
        ("Brazilian Portuguese", "Portuguese (Portugal)", "pt-BR"),
    ],
)
def test_a_header_may_name_the_variant_in_words(save, own, other, lang):
    right, wrong = ("甲", "乙") if lang.startswith("zh") else ("certo", "errado")
    assert targets(lang, save("a.tsv", in_one_table({other: wrong, own: right})["a.tsv"])) == [right]
    with pytest.raises(InputError, match="--target_column"):
        targets(lang, save("a.tsv", in_one_table({other: wrong})["a.tsv"]))


def test_a_column_of_numbers_is_not_norwegian(save):
    assert targets("nb", save("a.tsv", f"No\tEnglish\tNorwegian\n1\t{SOURCE}\tÅpne filen")) == ["Åpne filen"]


def test_the_bare_language_does_not_fill_the_gaps_of_a_variant(save, tmp_path):
    for name, text in {"en/a": SOURCE, "en/b": "Screen", "pt/b": "Ecrã", "pt-BR/a": "Abrir o arquivo"}.items():
        save(f"{name}.properties", f"key={text}")
    assert targets("pt-BR", tmp_path) == ["Abrir o arquivo"]


def test_java_and_android_call_indonesian_in(save, tmp_path):
    for folder, suffix, text in (("values", "", SOURCE), ("values-in", "_in", "Buka berkas")):
        save(f"{folder}/strings.xml", f'<resources><string name="a">{text}</string></resources>')
        save(f"messages{suffix}.properties", f"a={text}")
    assert targets("id", tmp_path) == ["Buka berkas"] * 2


@pytest.mark.parametrize(
    ("lang", "spelling"),
    [("zh_CN", "zh-Hans"), ("zh-TW", "zh-Hant"), ("zh-HK", "zh-HK"), ("ko-KR", "ko"), ("pt_BR", "pt-BR"), ("no", "nb")],
)
def test_a_string_catalog_gains_a_language_in_xcodes_spelling(lang, spelling):
    assert _spelling(lang, ["ko", "pt"]) == spelling


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        (("app.en", "app.ko", "app.de"), ("title", "hint")),
        (("app.en", "app.ko", "app.de"), ("source", "target")),
        (("app", "app.ko", "app.de"), ("title", "hint")),
        (("first", "second"), ("title", "hint")),
    ],
)
def test_two_message_files_are_paired_by_key_whatever_their_shape(save, tmp_path, names, keys):
    texts = ["Open", "Pick one", "Save", "Keep it"], ["열기", "고르기", "저장", "보관"], ["Auf", "Wahl", "Ab", "Halt"]
    files = []
    for name, own in zip(names, texts, strict=False):
        groups = {"open": dict(zip(keys, own[:2], strict=True)), "save": dict(zip(keys, own[2:], strict=True))}
        files.append(save(f"{name}.json", json.dumps(groups)))
    for paths in (files, [tmp_path], files[1::-1]) if len(files) > 2 else (files,):
        assert targets("ko", *paths) == texts[1]
