"""Small trained models that many tests share. Treat them as read-only: copy one before changing it."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

ROOT = Path(__file__).parent.parent
WORDS = ["red", "blue", "green", "cat", "dog", "bird", "runs", "sleeps", "eats", "big", "small", "old"]
TINY = {"d_model": 64, "encoder_layers": 1, "decoder_layers": 1, "num_heads": 4, "dropout": 0, "batch_tokens": 256}


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time of their making, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def copy_corpus(tmp_path_factory):
    """A folder with train.tsv and test.tsv, whose `de` side repeats the `en` side: a few words in any order."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("copy")
    lines = list(dict.fromkeys(" ".join(rng.sample(WORDS, rng.randint(2, 6))) for _ in range(1500)))
    for name, part in (("test", lines[:40]), ("train", lines[40:])):
        (folder / f"{name}.tsv").write_text("en\tde\n" + "".join(f"{line}\t{line}\n" for line in part))
    return folder


@pytest.fixture(scope="session")
def copy_settings(copy_corpus):
    """Settings with which a tiny model learns the copy task in a few seconds."""
    data = {"train": str(copy_corpus / "train.tsv"), "valid": str(copy_corpus / "test.tsv"), "clean": False}
    run = {"max_steps": 300, "eval_steps": 300, "mask_share": 0, "export": False, "disable_tqdm": True}
    return {"source_lang": "en", "target_lang": "de", **data, **run, **TINY}


@pytest.fixture(scope="session")
def train_here():
    """Trains in this process, with keyword settings, and returns the outcome. A setting of None is left unset."""

    def run(recipe=None, **settings):
        import time

        from omgim.settings.recipes import load_config
        from omgim.training.job import train

        settings = {key: str(value) if isinstance(value, Path) else value for key, value in settings.items()}
        given = {key: value for key, value in settings.items() if value is not None}
        return train(load_config(recipe, **given), time.time())

    return run


@pytest.fixture(scope="session")
def copy_run(copy_settings, train_here, tmp_path_factory):
    """`copy_run("t5")` is the folder of a model that has learned the copy task, trained on first use."""
    folders = {}

    def folder_of(architecture):
        if architecture not in folders:
            output = tmp_path_factory.mktemp("runs") / architecture
            folders[architecture] = train_here(**copy_settings, architecture=architecture, output_dir=output).folder
        return folders[architecture]

    return folder_of


@pytest.fixture(params=["pegasus", "marian", "t5", "scratch"])
def architecture(request):
    return request.param


@pytest.fixture(scope="session")
def script():
    """Runs `train.py` or `translate.py` in a process of its own."""

    def run(name, *arguments, **options):
        command = [sys.executable, str(ROOT / name), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)

    return run


@pytest.fixture(scope="session")
def tokenizer():
    from omgim.tokenization.learning import learn_tokenizer

    return learn_tokenizer([" ".join(WORDS), "저는 학생입니다.", "The cat is a student."] * 3)


@pytest.fixture(scope="session")
def new_model(tokenizer):
    """`new_model("t5")` is a small model with random weights, the same ones each time."""
    import torch

    from omgim.models.building import Shape, build_model

    def build(architecture, **fields):
        torch.manual_seed(0)
        return build_model(architecture, Shape(32, 2, 2, 48, 4, 0.0), tokenizer, fields).eval()

    return build


@pytest.fixture
def batch(tokenizer):
    """Three pairs of unequal lengths, padded."""
    inputs = tokenizer(["red cat", "the big old dog sleeps", "bird"], padding=True, return_tensors="pt")
    targets = tokenizer(["저는 학생입니다.", "cat", "small green bird eats"], padding=True, return_tensors="pt")
    return {**inputs, "labels": targets.input_ids.masked_fill(targets.attention_mask == 0, -100)}


@pytest.fixture(scope="session")
def weights():
    """`weights(folder)` is the tensors of a saved model or adapter."""
    from safetensors.torch import load_file

    return lambda folder: load_file(next(Path(folder).glob("*model.safetensors")))


@pytest.fixture(scope="session")
def multilingual(tmp_path_factory):
    """`multilingual("nllb")` is a folder with a small random model and tokenizer of the real classes."""
    import io
    import json
    from functools import cache

    import sentencepiece
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers
    from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES

    rows = (ROOT / "data/starter.tsv").read_text(encoding="utf-8").splitlines()[1::10]
    texts = [text for row in rows for text in row.split("\t")] + ["Это другой язык, он здесь не нужен."] * 30
    special = ["<s>", "<pad>", "</s>", "<unk>"]

    def cutter(kind):
        options = {"vocab_size": 900, "character_coverage": 1.0, "minloglevel": 2, "hard_vocab_limit": False}
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=model, model_type=kind, **options
        )
        cut = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        return model.getvalue(), [(cut.id_to_piece(n), cut.get_score(n)) for n in range(len(cut))]

    def m2m100(folder):
        proto, pieces = cutter("bpe")
        (folder / "sentencepiece.bpe.model").write_bytes(proto)
        vocabulary = {piece: n for n, piece in enumerate([*special, *(piece for piece, _ in pieces[3:])])}
        (folder / "vocab.json").write_text(json.dumps(vocabulary))
        return transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(folder / "sentencepiece.bpe.model"))

    def nllb(folder):
        learner = Tokenizer(models.BPE())
        learner.pre_tokenizer = pre_tokenizers.Metaspace()
        learner.train_from_iterator(
            texts, trainers.BpeTrainer(vocab_size=900, special_tokens=special, show_progress=False)
        )
        learned = json.loads(learner.to_str())["model"]
        merges = [tuple(merge) for merge in learned["merges"]]
        return transformers.NllbTokenizer(learned["vocab"], merges, extra_special_tokens=FAIRSEQ_LANGUAGE_CODES)

    def mbart50(folder):
        return transformers.MBart50Tokenizer(vocab=cutter("unigram")[1])

    def mt5(folder):
        pieces = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *cutter("unigram")[1][3:], (":", -9.0)]
        return transformers.T5Tokenizer(vocab=pieces, extra_ids=0)

    @cache
    def folder_of(name):
        folder = tmp_path_factory.mktemp(name)
        tokenizer = {"m2m100": m2m100, "nllb": nllb, "mbart50": mbart50, "mt5": mt5}[name](folder)
        tokenizer.save_pretrained(folder)
        ids = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
        size = {"vocab_size": max(ids.values()) + 3, "d_model": 32}  # real ones have spare rows
        stack = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
        stacks = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in stack.items()}
        torch.manual_seed(0)
        if name == "mt5":
            config = transformers.MT5Config(**size, d_kv=8, d_ff=64, num_layers=1, num_heads=4)
        else:
            config_class = transformers.MBartConfig if name == "mbart50" else transformers.M2M100Config
            config = config_class(**size, **stacks, scale_embedding=True, decoder_start_token_id=2, init_std=0.1)
        model = transformers.AutoModelForSeq2SeqLM.from_config(config)
        if name == "mt5":  # like flan-t5, it has an output layer of its own
            model.lm_head.weight = torch.nn.Parameter(0.2 * torch.randn_like(model.lm_head.weight))
        model.save_pretrained(folder)
        return folder

    return folder_of
