"""Translating as the transformers documentation does, in batches sorted by length: stock_translate.py MODEL < LINES."""

import sys

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(sys.argv[1], trust_remote_code=True)
model = AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1], trust_remote_code=True)
lines, found = sys.stdin.read().splitlines(), {}
by_length = sorted(lines, key=lambda line: len(tokenizer(line).input_ids))
for first in range(0, len(lines), 32):
    texts = by_length[first : first + 32]
    inputs = tokenizer(texts, return_tensors="pt", padding=True)
    output = model.generate(**inputs, num_beams=4, max_new_tokens=min(3 * inputs.input_ids.shape[1] + 10, 256))
    found.update(zip(texts, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True))
print(*(found[line].replace("\n", " ") for line in lines), sep="\n")
