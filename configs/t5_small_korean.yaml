# Teach t5-small to write Hangul. Without --train it uses the starter corpus.
model_name_or_path: google-t5/t5-small  # its tokenizer has no Hangul, so pieces are added from the data
use_peft: true  # trains the new pieces' embeddings beside the adapter
max_minutes: 5  # enough to see whether it beats a new model of equal time
output_dir: runs/t5-small-korean  # leaves runs/en-ko alone
