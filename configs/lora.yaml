# Adapt your own run, or a Marian checkpoint, with a small adapter. Add --model_name_or_path and --train.
use_peft: true  # the base stays as it is, and one base can serve many adapters
max_minutes: 5  # an adapter has few weights to settle
