"""Writes a project with a record of each kind into the folder that it is given, with a stand-in for the model.

Run it once when the records' FORMAT_VERSION rises. The folders of earlier versions stand for users' files and never
change. In each file, one text is a person's, one was revised from a person's, and one is a draft.
"""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

from omgim import Translation
from omgim.cli import drafting
from omgim.cli.main import main
from omgim.models import locating

OWN, REVISED, DRAFT = "Open the door.", "Keep {} copies.", "Close the Game now."
PERSONS = {OWN: "문을 여세요.", REVISED.format(30): "사본 30개를 남기세요."}
REMOVED = "The password is swordfish.", "암호는 swordfish입니다."
XLIFF = '<xliff version="1.2"><file source-language="en" target-language="ko"><body>\n{}</body></file></xliff>\n'
JOBS = [("en.json", "ko.json"), ("en", "ko"), ("L.xcstrings",) * 2, ("app.pot", "ko.po"), ("en.xlf", "ko.xlf")]


def unit(text):
    return {"stringUnit": {"state": "translated", "value": text}}


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=2) + "\n"
    Path(name).write_text(text, "utf-8")


def write_side(texts, names, targets=None, more=""):
    keyed = dict(zip("abc", targets or texts, strict=False))
    write(names[0], keyed)
    write(
        names[1],
        f"# {keyed['a']}\n\n```sh\nmake\n```\n\n```sh\nrun\n```\n\n{more}"
        + "".join(f"- {keyed[key]}\n" for key in list(keyed)[1:]),
    )
    pairs = list(zip(texts, targets or [""] * 3, strict=False))
    write(names[2], "".join(f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in pairs))
    units = (
        f'<trans-unit id="{n}"><source>{s}</source><target>{t}</target></trans-unit>\n'
        for n, (s, t) in enumerate(pairs)
    )
    write(names[3], XLIFF.format("".join(units)))


def update(language="ko", jobs=JOBS):
    def translate_detailed(texts, **search):
        doubts = {"quality": 0.41, "missing_words": ("Game",)}
        return [Translation(text, f"초안 {text}", -1, ("missing_words",), **doubts) for text in texts]

    model = SimpleNamespace(source_lang="en", target_lang=language, patterns=(), translate_detailed=translate_detailed)
    model.set_approved = len
    drafting.open_translator, locating.locate = lambda *_: model, lambda name, revision: name
    for source, output in jobs:
        assert main(["translate", "--input", source, "--output", output, "--update"]) == 0


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    sources = ("en.json", "en/a.md", "app.pot", "en.xlf")
    write_side(list(PERSONS), sources, more=f"{REMOVED[0]}\n\n")
    write_side(list(PERSONS), ("ko.json", "ko/a.md", "ko.po", "ko.xlf"), list(PERSONS.values()), f"{REMOVED[1]}\n\n")
    strings = {
        key: {"localizations": {"en": unit(s), "ko": unit(t)}}
        for key, (s, t) in zip("ab", PERSONS.items(), strict=True)
    }
    write("L.xcstrings", {"sourceLanguage": "en", "strings": strings})
    update()
    write_side([OWN, REVISED.format(60), DRAFT], sources)
    catalog = json.loads(Path("L.xcstrings").read_bytes())
    catalog["strings"]["b"]["localizations"]["en"] = unit(REVISED.format(60))
    catalog["strings"]["c"] = {"localizations": {"en": unit(DRAFT)}}
    write("L.xcstrings", catalog)
    update()
