"""The Python on a model card that translates with the model where omgim is not installed."""

from pathlib import Path

from omgim.models.locating import BASE_FOLDER, is_adapter, model_config
from omgim.run import ADAPTER_FILE, RunInfo, read_json_object
from omgim.text.languages import english_name, primary_language

# Never a sentence from the run's own data, which may be private.
_EXAMPLES = {"en": "I am a student.", "ko": "나는 학생입니다."}

_TRANSLATING = """
def translate(sentence):
    inputs = tokenizer({source}, return_tensors="pt")
    output = model.generate(**inputs, num_beams=4, max_new_tokens=256)
    return tokenizer.decode(output[0], skip_special_tokens=True)


print(translate({example!r}))"""


def example_sentence(source_lang: str) -> str:
    return _EXAMPLES.get(primary_language(source_lang), f"Put a sentence in {english_name(source_lang)} here.")


def ships_code(folder: Path) -> bool:
    return "auto_map" in model_config(folder)


def usage_snippet(folder: Path, info: RunInfo, repo_id: str) -> str:
    """Whatever a user chose goes in through `repr`, so it stays a string."""
    trust = ", trust_remote_code=True" if ships_code(folder) else ""
    if is_adapter(folder):
        loading = _loading_adapter(folder, info, repo_id, trust)
    else:
        loading = [
            "from transformers import AutoModelForSeq2SeqLM, AutoTokenizer",
            "",
            f"tokenizer = AutoTokenizer.from_pretrained({repo_id!r}{trust})",
            f"model = AutoModelForSeq2SeqLM.from_pretrained({repo_id!r}{trust})",
        ]
    source = f"{info.source_prefix!r} + sentence" if info.source_prefix else "sentence"
    return "\n".join([*loading, "", _TRANSLATING.format(source=source, example=example_sentence(info.source_lang))])


def _loading_adapter(folder: Path, info: RunInfo, repo_id: str, trust: str) -> list[str]:
    lines = ["from peft import PeftModel", "from transformers import AutoModelForSeq2SeqLM, AutoTokenizer", ""]
    if info.base and info.base.on_hub:
        adapter = repr(repo_id)
        base = repr(info.base.name) + (f", revision={info.base.revision!r}" if info.base.revision else "")
    else:
        adapter, base = "folder", f"folder + '/{BASE_FOLDER}'"
        lines = ["from huggingface_hub import snapshot_download", *lines, f"folder = snapshot_download({repo_id!r})"]
    lines += [
        f"tokenizer = AutoTokenizer.from_pretrained({adapter})",
        f"base = AutoModelForSeq2SeqLM.from_pretrained({base}{trust})",
    ]
    if read_json_object(folder / ADAPTER_FILE).get("trainable_token_indices"):
        lines += [
            "# The adapter brings new subword pieces, which need rows in the embedding table.",
            "base.resize_token_embeddings(max(len(tokenizer), base.config.vocab_size), mean_resizing=False)",
        ]
    return [*lines, f"model = PeftModel.from_pretrained(base, {adapter}).merge_and_unload()"]
