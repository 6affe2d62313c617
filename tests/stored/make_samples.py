"""Writes one tiny sample of everything that omgim stores, into a folder named after the current format version.

Run it once when FORMAT_VERSION rises. The folders of earlier versions stand for users' files and never change.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from omgim import Translator
from omgim.storage.run_info import ADAPTER_FILE, FORMAT_VERSION

WORDS = {"red": "rot", "blue": "blau", "cat": "Katze", "dog": "Hund", "runs": "rennt", "eats": "frisst", "old": "alt"}
SOURCES = ["old dog runs", "cat eats", "blue cat %s red dog"]
DATA = "--train train.tsv --valid valid.tsv --source_lang en --target_lang de --disable_tqdm"
TINY = "--d_model 32 --encoder_layers 1 --decoder_layers 1 --num_heads 2 --batch_tokens 256 --dropout 0 --bf16 false"
NEW = f"{DATA} {TINY} --max_steps 600 --eval_steps 300"
FINISHED = {
    "marian": f"{NEW} --architecture marian",
    "t5": f"{NEW} --architecture t5",
    "scratch": f"{NEW} --architecture scratch",
    "adapter": f"{DATA} --model_name_or_path marian --use_peft --lora_r 2 --max_steps 20 --bf16 false",
}
UNFINISHED = f"{NEW} --save_steps 580 --output_dir unfinished"
DIES_AFTER_ONE_CHECKPOINT = """
import sys
from omgim.cli.main import main
from omgim.training.folder.run_folder import RunFolder
seal = RunFolder.seal
RunFolder.seal = lambda *args: (seal(*args), sys.exit(0))
main(["train", *sys.argv[1:]])
"""


def write_corpus():
    rng = random.Random(0)
    sentences = list(dict.fromkeys(tuple(rng.sample([*WORDS, "%s"], rng.randint(2, 5))) for _ in range(500)))
    rows = [f"{' '.join(words)}\t{' '.join(WORDS.get(word, word) for word in words)}\n" for words in sentences]
    for name, part in (("valid", rows[:20]), ("train", rows[20:])):
        Path(f"{name}.tsv").write_text("en\tde\n" + "".join(part), encoding="utf-8")


def main():
    folder = Path(__file__).resolve().with_name(f"format-{FORMAT_VERSION}")
    if folder.exists():
        sys.exit(f"{folder} exists, and the samples of a format version are written once.")
    folder.mkdir()
    os.chdir(folder)
    write_corpus()
    translations = {}
    for name, flags in FINISHED.items():
        subprocess.run([sys.executable, "-m", "omgim", "train", *flags.split(), "--output_dir", name], check=True)
        Path(name, "curve.png").unlink()  # nothing reads it, and it is a third of the size
        translations[name] = Translator.from_pretrained(name, backend="transformers").translate(SOURCES)
    adapter = Path("adapter", ADAPTER_FILE)  # it names its base by an absolute path, which no other machine has
    adapter.write_text(adapter.read_text(encoding="utf-8").replace(str(folder), "/moved"), encoding="utf-8")
    subprocess.run([sys.executable, "-c", DIES_AFTER_ONE_CHECKPOINT, *UNFINISHED.split()], check=True)
    expected = {"sources": SOURCES, "translations": translations, "resume": UNFINISHED.split(), "resumes_at": 580}
    Path("expected.json").write_text(json.dumps(expected, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
