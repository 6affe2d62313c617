"""Training and extending tokenizers."""
