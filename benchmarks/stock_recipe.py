"""The baseline: what the Hugging Face translation tutorial leads to, with nothing tuned.

A Marian model 256 wide with 3+3 layers and 8,000 BPE pieces, batches of 64 sentences grouped by length, AdamW at a
constant 5e-4. Its minutes count training alone. With a constant rate, a shorter run is the start of a longer one, so
one run is scored at each of the times. result.json goes into the output folder.
"""

import argparse
import copy
import json
import time
from pathlib import Path
from typing import Any

import tokenizers
import transformers
from common import read_split

from omgim.evaluation.scores import score

WIDTH, LAYERS, HEADS, FEED_FORWARD, PIECES = 256, 3, 4, 1024, 8000


def stock_tokenizer(pairs: list[tuple[str, str]]) -> Any:
    pieces = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    cutters = [tokenizers.pre_tokenizers.Metaspace(), tokenizers.pre_tokenizers.Punctuation()]
    pieces.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(cutters)
    pieces.decoder = tokenizers.decoders.Metaspace()
    pieces.post_processor = tokenizers.processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 0)])
    options = {"vocab_size": PIECES - 1, "special_tokens": ["</s>", "<unk>"], "show_progress": False}
    pieces.train_from_iterator([text for pair in pairs for text in pair], tokenizers.trainers.BpeTrainer(**options))
    names = {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, **names)


def stock_model(tokenizer: Any) -> Any:
    stack = {"layers": LAYERS, "attention_heads": HEADS, "ffn_dim": FEED_FORWARD}
    config = transformers.MarianConfig(
        vocab_size=len(tokenizer),
        d_model=WIDTH,
        activation_function="relu",
        scale_embedding=True,
        max_position_embeddings=512,
        **{f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in stack.items()},
        **dict.fromkeys(("pad_token_id", "decoder_start_token_id"), tokenizer.pad_token_id),
        **dict.fromkeys(("eos_token_id", "forced_eos_token_id"), tokenizer.eos_token_id),
    )
    return transformers.MarianMTModel(config)


class Stopwatch(transformers.TrainerCallback):
    """Keeps the weights at each of the times, and stops at the last."""

    def __init__(self, minutes: list[float]) -> None:
        self.minutes, self.began, self.elapsed = minutes, 0.0, 0.0
        self.weights: dict[float, dict] = {}

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self.began = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, model: Any, **_: Any) -> None:
        self.elapsed = time.monotonic() - self.began
        for minutes in self.minutes:
            if self.elapsed >= 60 * minutes and minutes not in self.weights:
                self.weights[minutes] = copy.deepcopy(model.state_dict())
        control.should_training_stop = max(self.minutes) in self.weights


def train(pairs: list[tuple[str, str]], stopwatch: Stopwatch, bf16: bool, output: Path) -> tuple[Any, Any, float]:
    """The model, its tokenizer, and the target tokens it trained on in a second."""
    transformers.set_seed(1)
    tokenizer = stock_tokenizer(pairs)
    model = stock_model(tokenizer)
    rows = [dict(tokenizer(source, text_target=target)) for source, target in pairs]
    trainer = transformers.Seq2SeqTrainer(
        model=model,
        args=transformers.Seq2SeqTrainingArguments(
            output_dir=str(output),
            num_train_epochs=10_000,
            per_device_train_batch_size=64,
            train_sampling_strategy="group_by_length",
            bf16=bf16,
            use_cpu=True,
            lr_scheduler_type="constant_with_warmup",
            learning_rate=5e-4,
            warmup_steps=100,
            label_smoothing_factor=0.1,
            save_strategy="no",
            dataloader_pin_memory=False,
            disable_tqdm=True,
        ),
        train_dataset=rows,
        data_collator=transformers.DataCollatorForSeq2Seq(tokenizer, model=model),
        processing_class=tokenizer,
        callbacks=[stopwatch],
    )
    trainer.train()
    return model.eval(), tokenizer, trainer.state.epoch * sum(len(row["labels"]) for row in rows) / stopwatch.elapsed


def translate(model: Any, tokenizer: Any, sources: list[str]) -> list[str]:
    by_length, found = sorted(set(sources), key=lambda source: (len(source), source)), {}
    for first in range(0, len(by_length), 32):
        texts = by_length[first : first + 32]
        inputs = tokenizer(texts, return_tensors="pt", padding=True).to(model.device)
        ids = model.generate(**inputs, num_beams=4, max_new_tokens=min(2 * inputs.input_ids.shape[1] + 10, 256))
        found.update(zip(texts, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
    return [found[source] for source in sources]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in {"corpus": Path, "source_lang": str, "target_lang": str, "output": Path}.items():
        parser.add_argument(name, type=kind)
    parser.add_argument("minutes", type=float, nargs="+")
    parser.add_argument("--bf16", action="store_true", help="instead of float32")
    job = parser.parse_args()
    languages, stopwatch = (job.source_lang, job.target_lang), Stopwatch(job.minutes)
    model, tokenizer, speed = train(read_split(job.corpus, "train", *languages), stopwatch, job.bf16, job.output)
    sources, references = map(list, zip(*read_split(job.corpus, "test", *languages), strict=True))
    results = []
    for minutes, weights in stopwatch.weights.items():
        model.load_state_dict(weights)
        facts = {"minutes": minutes, "target_tokens_per_second": round(speed), "parameters": model.num_parameters()}
        results.append(facts | score(translate(model, tokenizer, sources), references, sources, job.target_lang))
    (job.output / "result.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()
