import json
import subprocess
import sys

from omgim import Translator
from omgim.storage.run_info import RunInfo

RELOAD = """
import json, sys
sys.modules["omgim"] = None  # importing it now fails
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
sources, results = json.load(sys.stdin), []
for folder in sys.argv[1:]:
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, trust_remote_code=True)
    ids = model.generate(**tokenizer(sources, padding=True, return_tensors="pt"), max_new_tokens=30)
    results.append(tokenizer.batch_decode(ids, skip_special_tokens=True))
print(json.dumps(results))
"""


def test_each_architecture_learns_to_copy(copy_run, architecture):
    info = RunInfo.load(copy_run(architecture))
    assert info.scores["valid"]["chrf"] > 95
    assert info.scores["valid"]["sentences"] == 40
    assert info.settings["architecture"] == architecture


def test_the_auto_classes_alone_give_the_same_translations(copy_run, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path))
    sources = ["old cat sleeps", "big red dog eats bird", "green blue"]
    folders = [copy_run(architecture) for architecture in ("marian", "t5", "scratch")]
    reloaded = subprocess.run(
        [sys.executable, "-c", RELOAD, *folders], input=json.dumps(sources), capture_output=True, text=True
    )
    assert reloaded.returncode == 0, reloaded.stderr
    assert json.loads(reloaded.stdout) == [Translator.from_pretrained(f).translate(sources) for f in folders]
