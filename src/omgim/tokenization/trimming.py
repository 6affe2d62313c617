"""Cutting a multilingual vocabulary down to what two languages need."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.storage.files import write_json
from omgim.storage.run_info import read_json_object
from omgim.text.languages import script_letters
from omgim.text.normalize import has_letters

# How many common pieces of each language are kept beyond those in the data, so that new text is still split well.
_COMMONEST_PIECES = 8000
_COMMONEST_SIGNS = 1000
_SENTENCEPIECE_FILE = "sentencepiece.bpe.model"


def trim_tokenizer(tokenizer: Any, sides: Mapping[str, Sequence[str]], folder: Path) -> None:
    """Save into `folder` a tokenizer with fewer pieces, which splits the given texts as before."""
    if hasattr(tokenizer, "spm_files"):
        raise InputError("a Marian model has the pieces of its own languages only. Remove --trim_vocabulary.")
    by_id = sorted((vocabulary := tokenizer.get_vocab()), key=vocabulary.get)  # ids are in order of frequency
    kept = {*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()}
    kept.update(piece for piece in by_id if piece.startswith("<0x"))
    kept.update(islice((piece for piece in by_id if not has_letters(piece)), _COMMONEST_SIGNS))
    for lang, texts in sides.items():
        used = {by_id[i] for ids in tokenizer(list(texts))["input_ids"] for i in ids if i < len(by_id)}
        alphabet, script = set("".join(used)), script_letters(lang)
        letters = {
            piece for piece in by_id if len(piece) == 1 and (piece.isascii() or (script and script.match(piece)))
        }
        own = (p for p in by_id if alphabet.issuperset(p) and (script.search(p) if script else has_letters(p)))
        kept |= used | letters | set(islice(own, _COMMONEST_PIECES))
    # BPE builds a piece from its parts, so those are kept too.
    kept |= {piece[start:end] for piece in kept for end in range(len(piece) + 1) for start in range(end)}
    tokenizer.save_pretrained(folder)
    new_ids = {piece: index for index, piece in enumerate(piece for piece in by_id if piece in kept)}
    (_trim_tokenizer_json if tokenizer.is_fast else _trim_sentencepiece)(folder, new_ids)
    settings = read_json_object(folder / "tokenizer_config.json")
    if added := settings.get("added_tokens_decoder"):
        settings["added_tokens_decoder"] = {new_ids[token["content"]]: token for token in added.values()}
    write_json(folder / "tokenizer_config.json", settings)
    (folder / "added_tokens.json").unlink(missing_ok=True)


def _trim_tokenizer_json(folder: Path, new_ids: dict[str, int]) -> None:
    stored = read_json_object(folder / "tokenizer.json")
    model = stored["model"]
    if model["type"] == "Unigram":
        model["unk_id"] = new_ids[model["vocab"][model["unk_id"]][0]]
        model["vocab"] = [entry for entry in model["vocab"] if entry[0] in new_ids]
    else:
        model["vocab"] = {piece: new_ids[piece] for piece in model["vocab"] if piece in new_ids}
        model["merges"] = [(a, b) for a, b in model["merges"] if {a, b, a + b} <= model["vocab"].keys()]
    for token in stored["added_tokens"]:
        token["id"] = new_ids[token["content"]]
    for token in (stored["post_processor"] or {}).get("special_tokens", {}).values():
        token["ids"] = [new_ids[piece] for piece in token["tokens"]]
    (folder / "tokenizer.json").write_text(json.dumps(stored), encoding="utf-8")
    for name in (_SENTENCEPIECE_FILE, "spiece.model"):  # these copies would still have the old ids
        (folder / name).unlink(missing_ok=True)


def _trim_sentencepiece(folder: Path, new_ids: dict[str, int]) -> None:
    """M2M100 splits text with SentencePiece, and looks the pieces up in vocab.json."""
    from sentencepiece import sentencepiece_model_pb2

    messages: Any = sentencepiece_model_pb2
    proto = messages.ModelProto.FromString((folder / _SENTENCEPIECE_FILE).read_bytes())
    pieces = [entry for entry in proto.pieces if entry.piece in new_ids or entry.type != entry.NORMAL]
    trimmed = messages.ModelProto(pieces=pieces, trainer_spec=proto.trainer_spec, normalizer_spec=proto.normalizer_spec)
    (folder / _SENTENCEPIECE_FILE).write_bytes(trimmed.SerializeToString())
    old = read_json_object(folder / "vocab.json")
    write_json(folder / "vocab.json", {piece: new_ids[piece] for piece in old if piece in new_ids})
