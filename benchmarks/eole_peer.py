"""Eole's training speed in the stock model's shape, on the stock tokenizer's pieces."""

import re
from collections import Counter
from pathlib import Path
from statistics import mean

import yaml
from common import Finished, measure
from stock_recipe import FEED_FORWARD, HEADS, LAYERS, WIDTH, stock_tokenizer

STEPS, REPORT_EVERY = 100, 20


def eole_speed(eole: Path, pairs: list[tuple[str, str]], folder: Path) -> tuple[float, Finished]:
    """Target tokens a second by Eole's own log, leaving out the first report, which includes loading."""
    folder.mkdir(parents=True)
    tokenizer, counts = stock_tokenizer(pairs), Counter[str]()
    for name, texts in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
        lines = [tokenizer.tokenize(" ".join(text.split())) for text in texts]
        counts.update(piece for line in lines for piece in line)
        (folder / name).write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
    (folder / "vocab").write_text("".join(f"{piece}\t{n}\n" for piece, n in counts.most_common()), encoding="utf-8")
    (folder / "eole.yaml").write_text(yaml.safe_dump(_settings(len(pairs))))
    finished = measure([eole.absolute(), "train", "-config", "eole.yaml"], folder / "log", cwd=folder)
    speeds = re.findall(r"\d+/\s*(\d+) tok/s", (folder / "log").read_text(encoding="utf-8"))
    return mean(map(int, speeds[1:])), finished


def _settings(pairs: int) -> dict[str, object]:
    model = {"architecture": "transformer", "hidden_size": WIDTH, "layers": LAYERS, "heads": HEADS}
    model |= {"transformer_ff": FEED_FORWARD, "share_embeddings": True, "share_decoder_embeddings": True}
    model["embeddings"] = {"word_vec_size": WIDTH, "position_encoding_type": "SinusoidalInterleaved"}
    batches = {"batch_type": "tokens", "batch_size": 1200, "bucket_size": pairs, "normalization": "tokens"}
    machine = {"world_size": 1, "gpu_ranks": [], "num_workers": 0, "compute_dtype": "fp32"}
    optimizer = {"optim": "adamw", "learning_rate": 0.6, "decay_method": "noam", "warmup_steps": 300}
    optimizer |= {"adam_beta2": 0.98, "max_grad_norm": 1, "label_smoothing": 0.1}
    layers = {"dropout": [0.1], "attention_dropout": [0.0], "self_attn_backend": "pytorch"}
    length = {"train_steps": STEPS, "save_checkpoint_steps": STEPS, "model_path": "model"}
    return {
        "data": {"corpus": {"path_src": "source", "path_tgt": "target"}},
        "save_data": "data",
        "src_vocab": "vocab",
        "share_vocab": True,
        "seed": 1,
        "report_every": REPORT_EVERY,
        "model": model,
        "training": batches | machine | optimizer | layers | length | {"param_init_method": "xavier_uniform"},
    }
