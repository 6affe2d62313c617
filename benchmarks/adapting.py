"""Fine-tuning in float32: the gain, speed and memory of omgim with LoRA, against the stock `Seq2SeqTrainer`.

The stock runs take run_translation.py's defaults: random batches of 8 sentences and AdamW. `--model m2m100-shape`
makes a model of M2M100-418M's shape with random weights, whose 128,000 pieces are the corpus's and made-up ones.
The corpus folder holds files whose names start with train, valid and test. Run nothing else meanwhile.
"""

import argparse
import io
import json
import sys
import time
from itertools import islice, product
from pathlib import Path

from common import evaluate, find_split, measure, read_split

from omgim.storage.run_info import RunInfo

PIECES = 128_000


def make_m2m100_shape(pairs: list[tuple[str, str]], folder: Path) -> None:
    import sentencepiece
    import transformers
    from sentencepiece import sentencepiece_model_pb2

    learned, texts = io.BytesIO(), (text for pair in pairs for text in pair)
    options = {"model_type": "bpe", "vocab_size": 16_000, "hard_vocab_limit": False, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=texts, model_writer=learned, character_coverage=1, **options
    )
    proto = sentencepiece_model_pb2.ModelProto.FromString(learned.getvalue())
    for letters in islice(product("абвгдежзиклмнопрстуфхцчшщыэюя", repeat=4), PIECES - len(proto.pieces)):
        proto.pieces.add(piece="".join(letters), score=-len(proto.pieces))
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *(entry.piece for entry in proto.pieces[3:])]
    folder.mkdir()
    (cutter := folder / "sentencepiece.bpe.model").write_bytes(proto.SerializeToString())
    (vocabulary := folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    transformers.M2M100Tokenizer(str(vocabulary), str(cutter)).save_pretrained(folder)
    config = transformers.M2M100Config(encoder_layerdrop=0.0, decoder_layerdrop=0.0)  # the defaults are the 418M's
    transformers.M2M100ForConditionalGeneration(config).save_pretrained(folder)


def stock_speed(job: argparse.Namespace, use_lora: bool) -> float:
    import peft
    import transformers

    from omgim.models.families import family_of
    from omgim.models.loading import load_for
    from omgim.models.locating import locate
    from omgim.models.prompting import describe_model

    info = describe_model(folder := locate(job.model), job.source_lang, job.target_lang)
    model, tokenizer = load_for(folder, info)
    if use_lora:
        targets = list(family_of(model).lora_targets)
        model = peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_2_SEQ_LM", r=16, target_modules=targets))
    pairs = read_split(job.corpus, "train", job.source_lang, job.target_lang)
    rows = [dict(tokenizer(info.source_prefix + source, text_target=target)) for source, target in pairs[::10]]
    steps: list[tuple[float, int]] = []

    class Counting(transformers.Seq2SeqTrainer):
        def training_step(self, model: object, inputs: dict, *rest: object) -> object:
            steps.append((time.monotonic(), int((inputs["labels"] != -100).sum())))
            self.control.should_training_stop = len(steps) > 2 and steps[-1][0] - steps[1][0] > job.stock_seconds
            return super().training_step(model, inputs, *rest)

    arguments = transformers.Seq2SeqTrainingArguments(str(job.output_dir), save_strategy="no", use_cpu=True)
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, model=model)
    Counting(model, arguments, collator, rows).train()
    return sum(tokens for _, tokens in steps[1:-1]) / (steps[-1][0] - steps[1][0])  # the first step only warms up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to omgim train.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--source_lang", default="en")
    parser.add_argument("--target_lang", default="de")
    parser.add_argument("--stock", nargs="*", choices=("lora", "whole"), default=["lora"], help="the stock runs")
    parser.add_argument("--stock_seconds", type=float, default=40)
    parser.add_argument("--output_dir", type=Path, default=Path("runs/adapting"), help="a new folder")
    parser.add_argument("--child", help=argparse.SUPPRESS)  # each part has a process of its own, for its peak memory
    job, settings = parser.parse_known_args()
    if job.child == "make":
        return make_m2m100_shape(
            read_split(job.corpus, "train", job.source_lang, job.target_lang), job.output_dir / "model"
        )
    if job.child:
        (job.output_dir / f"{job.child}.txt").write_text(str(stock_speed(job, job.child == "lora")))
        return None

    job.output_dir.mkdir(parents=True)
    child = [sys.executable, *sys.argv]
    if is_made_up := job.model == "m2m100-shape":
        measure([*child, "--child", "make"], job.output_dir / "make.log")
        job.model = job.output_dir / "model"
    run = job.output_dir / "omgim"
    command = [sys.executable, "-m", "omgim", "train", "--model_name_or_path", job.model, "--output_dir", run]
    command += ["--train", find_split(job.corpus, "train"), "--valid", find_split(job.corpus, "valid")]
    command += ["--source_lang", job.source_lang, "--target_lang", job.target_lang, "--use_peft", "--bf16", "false"]
    finished = measure([*command, *settings], run.with_suffix(".log"))
    ours = RunInfo.load(run).training["target_tokens_per_second"]
    if not is_made_up:
        languages = ["--source_lang", job.source_lang, "--target_lang", job.target_lang]
        for name, model in {"before": job.model, "after": run}.items():
            scores = evaluate(model, find_split(job.corpus, "test"), *languages)
            print(f"{name}: BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f}\n")
    print("| run | peak GB | target tokens/s | omgim's speed against it |\n" + "| --- " * 4 + "|")
    print(f"| omgim, {finished.seconds:.0f} s | {finished.peak_gb:.2f} | {ours:,} | |", flush=True)
    for kind in job.stock:
        finished = measure([*child, "--model", job.model, "--child", kind], job.output_dir / f"{kind}.log")
        speed = float((job.output_dir / f"{kind}.txt").read_text())
        print(f"| stock, {kind} | {finished.peak_gb:.2f} | {speed:,.0f} | {ours / speed:.1f}× |", flush=True)
    return None


if __name__ == "__main__":
    main()
