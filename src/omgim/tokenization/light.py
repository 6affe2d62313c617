"""Reading a saved tokenizer without transformers, whose import takes longer than most translation jobs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from omgim.storage.run_info import read_json_object

# What transformers closes up under `clean_up_tokenization_spaces`.
_LOOSE_SPACE = re.compile(r" (?=[.?!,]|n't|'(?:m|s|ve|re))| (') ")
_LANGUAGE_TAG = re.compile(r">>.*?<<", re.DOTALL)


class LightTokenizer(Protocol):
    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Source texts as ids, the end token included."""
        ...

    def decode(self, sequences: Sequence[list[int]]) -> list[str]:
        """Target ids as texts, without special tokens."""
        ...


def load_light_tokenizer(folder: Path) -> LightTokenizer:
    settings = read_json_object(folder / "tokenizer_config.json")
    is_json = (folder / "tokenizer.json").is_file() and not (folder / "source.spm").is_file()
    return (_TokenizerJson if is_json else _SentencePieces)(folder, settings)


def _closed_up(texts: list[str]) -> list[str]:
    return [_LOOSE_SPACE.sub(r"\1", text) for text in texts]


class _TokenizerJson:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        from tokenizers import Tokenizer, models

        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = bool(settings.get("split_special_tokens"))
        is_bpe = isinstance(self._tokenizer.model, models.BPE)
        self._closes_up = settings.get("clean_up_tokenization_spaces") and not is_bpe

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]

    def decode(self, sequences: Sequence[list[int]]) -> list[str]:
        texts = [self._tokenizer.decode(ids, skip_special_tokens=True) for ids in sequences]
        return _closed_up(texts) if self._closes_up else texts


class _SentencePieces:
    """Marian's and M2M100's: SentencePiece cuts the text, and vocab.json numbers the pieces."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        from sentencepiece import SentencePieceProcessor

        def processor(name: str) -> Any:  # from bytes, as SentencePiece cannot open every path
            return SentencePieceProcessor(model_proto=(folder / name).read_bytes())

        separate = settings.get("separate_vocabs")
        is_marian = (folder / "source.spm").is_file()
        self._cutter = processor("source.spm" if is_marian else "sentencepiece.bpe.model")
        added = {token["content"]: int(index) for index, token in settings.get("added_tokens_decoder", {}).items()}
        self._start = [] if is_marian else [added[f"__{settings['src_lang']}__"]]
        self._joiner = processor("target.spm") if separate else self._cutter
        self._ids = read_json_object(folder / "vocab.json")
        special = [settings[f"{role}_token"] for role in ("eos", "unk", "pad")]
        self._end, self._unknown = self._ids[special[0]], self._ids[special[1]]
        targets = read_json_object(folder / "target_vocab.json") if separate else self._ids
        self._pieces = {
            index: piece for piece, index in targets.items() if piece not in (*special, settings.get("bos_token"))
        }
        self._closes_up = settings.get("clean_up_tokenization_spaces")

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [[*self._start, *(self._ids.get(p, self._unknown) for p in self._cut(t)), self._end] for t in texts]

    def _cut(self, text: str) -> list[str]:
        if not self._start and (tag := _LANGUAGE_TAG.match(text)):
            return [tag[0], *self._cutter.encode(text[tag.end() :], out_type=str)]
        return self._cutter.encode(text, out_type=str)

    def decode(self, sequences: Sequence[list[int]]) -> list[str]:
        pieces = ([self._pieces[index] for index in ids if index in self._pieces] for ids in sequences)
        # A piece that the joiner does not know comes back as it is, with its stand-in for a space.
        texts = [self._joiner.decode_pieces(own).replace("▁", " ").strip() if own else "" for own in pieces]
        return _closed_up(texts) if self._closes_up else texts
