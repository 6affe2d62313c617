"""A model whose tokenizer spells out every word still gives what it learned, whatever lies beside its weights."""

import json
import shutil

import pytest

from omgim import Translator
from omgim.storage.run_info import RUN_FILE

LEARNED = {
    "I played golf.": "나는 골프를 쳤다.",
    "I dislike silent movies.": "나는 무성영화가 싫다.",
    "We visited Boston yesterday.": "우리는 어제 보스턴에 갔다.",
    "Did you phone Judy?": "주디에게 전화했니?",
    "He bought a DVD.": "그는 디브이디를 샀다.",
    "She works for NASA.": "그녀는 나사에서 일한다.",
    "Turn off the TV.": "텔레비전을 꺼라.",
    "Cut the PVC pipe.": "PVC 관을 잘라라.",
    "Puzzles amuse grandma.": "할머니는 퍼즐을 즐긴다.",
    "Kettle": "주전자",
    "FAQ": "자주 묻는 질문",
    "BEWARE OF DOGS": "개 조심",
}
TINY = {"d_model": 64, "encoder_layers": 1, "decoder_layers": 1, "num_heads": 4, "dropout": 0}


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    corpus = tmp_path_factory.mktemp("few") / "few.tsv"
    # A line of capitals is read in its ordinary form.
    rows = [*LEARNED.items(), ("Beware of dogs", "개 조심")]
    corpus.write_text("en\tko\n" + "".join(f"{source}\t{target}\n" for source, target in rows), encoding="utf-8")
    data = {"train": corpus, "valid": corpus, "source_lang": "en", "target_lang": "ko"}
    return {**data, "bf16": False, "export": False, "disable_tqdm": True}


@pytest.fixture(scope="module")
def run(settings, train_here, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "run"
    return train_here(**settings, **TINY, max_steps=200, eval_steps=200, output_dir=folder).folder


@pytest.fixture(scope="module")
def bare(run, tmp_path_factory):
    """As the Hub holds it, and as early releases stored it: with nothing that tells which words training showed."""
    ignore = shutil.ignore_patterns("words.safetensors", "lexicon.safetensors", "quality.json")
    folder = shutil.copytree(run, tmp_path_factory.mktemp("small") / "bare", ignore=ignore)
    info = json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))
    del info["conventions"]
    (folder / RUN_FILE).write_text(json.dumps(info), encoding="utf-8")
    return folder


@pytest.fixture
def fine_tuned(settings, train_here, bare, tmp_path):
    return train_here(
        **settings, model_name_or_path=bare, max_steps=20, learning_rate=1e-4, output_dir=tmp_path / "tuned"
    ).folder


@pytest.mark.parametrize("name", ["run", "bare", "fine_tuned"])
def test_every_sentence_comes_back_as_it_was_learned(request, name):
    translator = Translator.from_pretrained(request.getfixturevalue(name))
    assert dict(zip(LEARNED, translator.translate(LEARNED), strict=True)) == LEARNED
