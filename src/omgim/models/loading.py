"""Loading a model folder with transformers. Code that comes with a model runs only with consent."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig, PreTrainedTokenizerBase

import omgim.models.scratch  # noqa: F401 (registers our own model with the Auto classes)
from omgim.errors import InputError, OmgimError, first_line
from omgim.models.families import family_of
from omgim.models.locating import family_in, find_base, is_adapter, model_config
from omgim.models.own_code import edited_code, import_code
from omgim.models.tagging import set_languages
from omgim.models.vocabulary import fit_embeddings
from omgim.storage.run_info import TOKENIZER_FILES, RunInfo


def load_tokenizer(folder: Path) -> PreTrainedTokenizerBase:
    if not any((folder / name).is_file() for name in TOKENIZER_FILES):
        if is_adapter(folder):
            return load_tokenizer(find_base(folder))
        raise InputError(f"{folder}: the tokenizer's files are missing. Copy the whole model folder.")
    with naming_damage(folder, "tokenizer"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        tokenizer.pad(tokenizer(["a"]))  # some of its settings are first read here, so damage to them shows now
    if tokenizer.eos_token_id is None:
        raise InputError(f"{folder}: tokenizer_config.json names no eos_token. Copy or download the model again.")
    if hasattr(tokenizer, "spm_files"):
        _check_pieces(folder, tokenizer)
    # M2M100 numbers its language tags after its pieces, but counts them and skips them in decoding only if listed.
    if tags := [tag for tag in getattr(tokenizer, "lang_token_to_id", ()) if tag not in tokenizer.all_special_tokens]:
        tokenizer.add_special_tokens({"extra_special_tokens": tags}, replace_extra_special_tokens=False)
    return tokenizer


def _check_pieces(folder: Path, tokenizer: Any) -> None:
    """Refuses a vocabulary that lacks most pieces. It cannot be repaired, as nothing says which rows they had."""
    sides = {"source.spm": (tokenizer.spm_source, tokenizer.encoder)}
    sides["target.spm"] = tokenizer.spm_target, getattr(tokenizer, "target_encoder", tokenizer.encoder)
    for name, (cutter, vocabulary) in sides.items():
        pieces = cutter.id_to_piece(list(range(len(cutter))))
        if 2 * (lacking := sum(piece not in vocabulary for piece in pieces)) > len(pieces):
            raise InputError(
                f"{folder}: vocab.json lacks {lacking:,} of the {len(pieces):,} pieces of {name}, so text would turn "
                "into <unk>. The model was converted wrongly. Use another, or convert its Marian files again."
            )


def load_for(folder: Path, info: RunInfo, trust_remote_code: bool = False, **options: Any) -> tuple[Any, Any]:
    """The model and its tokenizer, set to translate between the languages of `info`."""
    tokenizer = load_tokenizer(folder)
    model = load_model(folder, trust_remote_code, **options)
    set_languages(model, tokenizer, info.source_lang, info.target_lang)
    return model, tokenizer


def load_model(folder: Path, trust_remote_code: bool = False, **options: Any) -> Any:
    """The model in float32, ready to generate or train. An adapter is merged into its base."""
    if is_adapter(folder):
        model = load_adapter(folder, trust_remote_code, **options).merge_and_unload().requires_grad_()
    else:
        model = _load_whole(folder, trust_remote_code, **options)
    for name, parameter in model.named_parameters() if family_of(model).sine_positions else ():
        if "embed_positions" in name:  # loading makes them trainable, but saving would drop what they learned
            parameter.requires_grad = False
    return model.eval()


def load_adapter(folder: Path, trust_remote_code: bool = False, **options: Any) -> Any:
    """The adapter on its base, ready to train."""
    from peft import PeftModel

    base = _load_whole(find_base(folder), trust_remote_code, **options)
    fit_embeddings(base, len(load_tokenizer(folder)))
    with naming_damage(folder, "generation settings"):
        if (folder / "generation_config.json").is_file():
            base.generation_config = GenerationConfig.from_pretrained(folder)
        _settle_generation(base)
    with naming_damage(folder, "adapter"):
        return PeftModel.from_pretrained(base, folder, is_trainable=True)


def _load_whole(folder: Path, trust_remote_code: bool, **options: Any) -> Any:
    family_in(folder)
    code = edited_code(folder, trust_remote_code)
    model_class = import_code(code).ScratchForTranslation if code else AutoModelForSeq2SeqLM
    # For these options and for quantized weights, transformers fetches from the Hub any code that config.json names.
    options = {"attn_implementation": None, "experts_implementation": None} | options
    if model_config(folder).get("quantization_config") is not None:
        raise InputError(f"{folder}: config.json has a quantization_config. Use the model with its plain weights.")
    with naming_damage(folder, "config or the weights"):
        model, report = model_class.from_pretrained(
            folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True, **options
        )
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{folder}: the weights lack {missing[0]}. Copy or download the model again.")
    with naming_damage(folder, "generation settings"):
        _settle_generation(model)
    return model.eval()


def _settle_generation(model: Any) -> None:
    settings = model.generation_config
    for name in ("decoder_start_token_id", "eos_token_id", "pad_token_id"):
        if getattr(settings, name) is None:
            setattr(settings, name, getattr(model.config, name, None))
    settings.cache_implementation = None  # some kinds of cache also fetch code from the Hub
    # With the `max_new_tokens` that omgim passes, it would cause a warning for every batch.
    if settings.max_length is not None:
        settings.max_new_tokens, settings.max_length = settings.max_new_tokens or settings.max_length - 1, None


@contextmanager
def naming_damage(folder: Path, part: str) -> Iterator[None]:
    """Turns any error into a message that names the damaged part. These libraries raise errors of every kind."""
    try:
        yield
    except (OmgimError, MemoryError):
        raise
    except Exception as error:
        # torch's own message advises loading the file in a way that runs code from it.
        reason = "not a file of plain tensors" if isinstance(error, UnpicklingError) else first_line(error)
        raise InputError(
            f"{folder}: the {part} cannot be loaded ({reason}). Copy or download the model again."
        ) from None


def choose_device(name: str | None) -> torch.device:
    """The named device, or a GPU when there is one."""
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise InputError(f"--device {name} is not available on this machine. Use cpu, or leave it out.") from None
