"""Writes the samples of what a project's work stores beside plain runs, into `format-N-aids`.

They are a run with its lexicon, words and estimate, a gathered corpus, a run on that background, and suggestions.
Run it once when FORMAT_VERSION rises. The folders of earlier versions stand for users' files and never change.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from omgim import Translator

OMGIM = [sys.executable, "-m", "omgim"]
GENERAL = {"red": "빨간", "blue": "파란", "old": "낡은", "cat": "고양이", "dog": "개", "file": "파일", "door": "문"}
OWN = {"new": "새", "game": "게임", "map": "지도", "Brixel": "Brixel"}
RARE = {"moon": "달", "star": "별", "rain": "비", "snow": "눈", "hand": "손", "fire": "불"}  # never in training
SOURCES = ["old dog map", "new Brixel game", "blue cat §12 red door", "red moon file"]
GENERAL_SOURCES = ["old dog", "blue cat %s red window"]
DATA = r"--train train.tsv --valid valid.tsv --protect §\d+ --disable_tqdm --bf16 false"
TINY = "--d_model 32 --encoder_layers 1 --decoder_layers 1 --num_heads 2 --batch_tokens 256 --dropout 0"
RUNS = {
    "pegasus": f"{DATA} {TINY} --max_steps 900 --eval_steps 900",
    "project": f"{DATA} {TINY} --max_steps 1500 --eval_steps 1500 --background gathered.jsonl",
}


def pairs(words, count, seed):
    rng = random.Random(seed)
    sentences = dict.fromkeys(tuple(rng.sample(list(words), rng.randint(2, 4))) for _ in range(2 * count))
    return [(" ".join(own), " ".join(words[word] for word in own)) for own in sentences][:count]


def write_corpora():
    own = pairs(GENERAL | OWN | {"§12": "§12"}, 340, 0)
    for name, part in (("valid", own[:40] + pairs({"red": "빨간", **RARE}, 20, 1)), ("train", own[40:])):
        Path(f"{name}.tsv").write_text("en\tko\n" + "".join(f"{s}\t{t}\n" for s, t in part), encoding="utf-8")
    catalog = Path("catalogs/ko/LC_MESSAGES/words.po")
    catalog.parent.mkdir(parents=True)
    entries = (f'msgid "{s}"\nmsgstr "{t}"\n\n' for s, t in pairs(GENERAL | {"window": "창", "%s": "%s"}, 300, 2))
    catalog.write_text("".join(entries), encoding="utf-8")
    Path("catalogs/sources.yaml").write_text("installed: [catalogs]\n")
    flags = "--sources catalogs/sources.yaml --cache_dir catalogs/cache --output gathered.jsonl"
    subprocess.run([*OMGIM, "gather", *flags.split()], check=True)
    shutil.rmtree("catalogs")


def suggest():
    command = [*OMGIM, "serve", "--model", "pegasus", "--port", "0", "--suggestions", "suggestions.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        url = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+/", line)))
        for text in ("옛 지도", "낡은 약도"):
            urlopen(f"{url}suggest", f"source=en&target=ko&q=old+map&s={quote(text)}".encode()).close()
        server.terminate()


def drafts(name):
    translator = Translator.from_pretrained(name, backend="transformers")
    sources = GENERAL_SOURCES if name.endswith("base") else SOURCES
    found = {beams: translator.translate_detailed(sources, num_beams=beams) for beams in (1, 4)}
    keys = ("source", "translation", "quality", "unknown_words")
    return {beams: [{key: getattr(one, key) for key in keys} for one in own] for beams, own in found.items()}


def main(folder):
    folder.mkdir()
    os.chdir(folder)
    write_corpora()
    for name, flags in RUNS.items():
        subprocess.run([*OMGIM, "train", *flags.split(), "--output_dir", name], check=True)
    for curve in folder.rglob("curve.png"):
        curve.unlink()  # nothing reads it, and it is a third of the size
    suggest()
    expected = {"drafts": {name: drafts(name) for name in (*RUNS, "project/base")}}
    Path("expected.json").write_text(json.dumps(expected, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    from omgim.storage.run_info import FORMAT_VERSION

    main(Path(__file__).resolve().with_name(f"format-{FORMAT_VERSION}-aids"))
