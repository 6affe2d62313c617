# Trains a model in the other direction, and learns from its translations of more target text.
# Add --train, --target_text and --target_lang.
max_minutes: 5
