"""Writing a model or an adapter as a plain Hugging Face folder."""

from pathlib import Path
from typing import Any


def save_model(model: Any, tokenizer: Any, folder: Path) -> None:
    if hasattr(model, "peft_config"):
        # New embedding rows are in the adapter already. Saving the whole table would make it 25 times larger.
        has_card = (folder / "README.md").exists()
        model.save_pretrained(folder, save_embedding_layers=False)
        model.generation_config.save_pretrained(folder)
        if not has_card:
            (folder / "README.md").unlink(missing_ok=True)  # PEFT's empty template, with a local path in it
    else:
        model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    for weights in folder.glob("*.safetensors"):  # safetensors leaves them readable by their owner alone
        weights.chmod((folder / "tokenizer_config.json").stat().st_mode)
