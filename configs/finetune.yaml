# Train all weights of a model further. Add --model_name_or_path and --train.
max_minutes: 5  # longer gains little on a small corpus, and forgets more
