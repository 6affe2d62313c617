"""Translating one sentence as the transformers documentation does: stock_translate.py MODEL TEXT."""

import sys

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

folder, text = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
model = AutoModelForSeq2SeqLM.from_pretrained(folder, trust_remote_code=True)
output = model.generate(**tokenizer(text, return_tensors="pt"), num_beams=4)
print(tokenizer.decode(output[0], skip_special_tokens=True), flush=True)
