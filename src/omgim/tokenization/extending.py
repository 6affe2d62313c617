"""Teaching a pretrained tokenizer a script that it cannot write.

Scored pieces are appended to its Unigram vocabulary, because `add_tokens` loses the spaces around what it adds.
The 256 byte pieces come too: a small corpus never shows every syllable that new text will have.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

from omgim.errors import InputError
from omgim.tokenization.learning import BYTE_TOKENS

# Above this share of sentences with an unknown piece, training would teach the model to write <unk>.
MOST_UNWRITABLE = 0.02
_MOST_NEW_PIECES = 2400  # each adds a row to the adapter; for t5-small that makes 5 MB in all
_BYTE_SCORE = -100.0
_SPACE = "▁"


def unwritable_share(tokenizer: Any, sources: Sequence[str], targets: Sequence[str]) -> float:
    """The share of sentences that contain <unk> once tokenized, on the side where it is higher."""
    sides = tokenizer(list(sources))["input_ids"], tokenizer(text_target=list(targets))["input_ids"]
    return max(sum(tokenizer.unk_token_id in ids for ids in side) / len(side) for side in sides)


def extend_tokenizer(tokenizer: Any, sources: Sequence[str], targets: Sequence[str], folder: Path) -> None:
    """Save into `folder` a tokenizer that keeps every old id and can also write these texts."""
    if hasattr(tokenizer, "spm_files"):
        _extend_sentencepiece(tokenizer, sources, targets, folder)
    else:
        _extend_unigram(tokenizer, [*sources, *targets], folder)


def _learn_pieces(texts: Sequence[str], is_known: Callable[[str], bool]) -> dict[str, float]:
    """Log-probabilities of new pieces, each holding a character that the old vocabulary lacks."""
    characters = Counter("".join(texts))
    unknown = {char for char in characters if not char.isspace() and not is_known(char)}
    words = [word for text in texts for word in text.split() if not unknown.isdisjoint(word)]
    if not words:
        return {}
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
    merges = min(round(3 * math.sqrt(sum(map(len, words)))), max(_MOST_NEW_PIECES - len(unknown), 500))
    size = len(set("".join(words))) + merges
    learner.train_from_iterator(words, trainers.BpeTrainer(vocab_size=size, min_frequency=3, show_progress=False))
    counts = Counter(token for encoding in learner.encode_batch(words) for token in encoding.tokens)
    counts.update(unknown)
    total = counts.total()
    return {piece: math.log(counts[piece] / total) for piece in sorted(counts) if not unknown.isdisjoint(piece)}


def _extend_unigram(tokenizer: Any, texts: Sequence[str], folder: Path) -> None:
    backend = tokenizer.backend_tokenizer
    stored = json.loads(backend.to_str())
    vocabulary = stored["model"].get("vocab")
    if stored["model"]["type"] != "Unigram":
        raise InputError(
            "the model's tokenizer cannot write this data and is not of a kind that omgim can extend. "
            "Start from another model, or remove --model_name_or_path to train a new one."
        )
    if backend.normalizer is not None:
        texts = [backend.normalizer.normalize_str(text) for text in texts]
    # Added tokens are numbered from the end of the vocabulary, so they are moved into it before it grows.
    vocabulary += [[tokenizer.convert_ids_to_tokens(index), 0.0] for index in range(len(vocabulary), len(tokenizer))]
    known = {piece for piece, _ in vocabulary}
    pieces = _learn_pieces(texts, known.__contains__) | dict.fromkeys(BYTE_TOKENS, _BYTE_SCORE)
    vocabulary += [[piece, score] for piece, score in pieces.items() if piece not in known]
    stored["model"]["byte_fallback"] = True
    extended = Tokenizer.from_str(json.dumps(stored))
    extended.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Metaspace()])
    # The generic class, since T5's own rebuilds itself without byte fallback when it is loaded.
    PreTrainedTokenizerFast(
        tokenizer_object=extended,
        eos_token=tokenizer.eos_token,
        unk_token=tokenizer.unk_token,
        pad_token=tokenizer.pad_token,
        clean_up_tokenization_spaces=False,
        model_input_names=["input_ids", "attention_mask"],
    ).save_pretrained(folder)


def _extend_sentencepiece(tokenizer: Any, sources: Sequence[str], targets: Sequence[str], folder: Path) -> None:
    """Marian splits text with one SentencePiece model for each side, then looks the pieces up in vocab.json."""
    from sentencepiece import sentencepiece_model_pb2

    if tokenizer.separate_vocabs:
        raise InputError(
            "the model's tokenizer cannot write this data, and omgim cannot extend one with a vocabulary for "
            "each language. Start from another model, or remove --model_name_or_path to train a new one."
        )
    messages: Any = sentencepiece_model_pb2  # its classes are generated at import, so a type checker cannot see them
    vocabulary = dict(tokenizer.encoder)
    sides = {"source.spm": (tokenizer.spm_source, sources), "target.spm": (tokenizer.spm_target, targets)}
    with TemporaryDirectory() as scratch:
        tokenizer.save_pretrained(scratch)
        for name, (cutter, texts) in sides.items():
            proto = messages.ModelProto.FromString(cutter.serialized_model_proto())
            known = {entry.piece for entry in proto.pieces}
            normalised = [cutter.normalize(text).replace(_SPACE, " ") for text in texts]
            for piece, score in _learn_pieces(normalised, known.__contains__).items():
                proto.pieces.add(piece=piece, score=score)
            if not proto.trainer_spec.byte_fallback:
                proto.trainer_spec.byte_fallback = True
                for piece in BYTE_TOKENS:
                    proto.pieces.add(piece=piece, type=proto.SentencePiece.BYTE)
            for entry in proto.pieces:
                if entry.type in (entry.NORMAL, entry.BYTE):
                    vocabulary.setdefault(entry.piece, len(vocabulary))
            (Path(scratch) / name).write_bytes(proto.SerializeToString())
        (Path(scratch) / "vocab.json").write_text(json.dumps(vocabulary), encoding="utf-8")
        type(tokenizer).from_pretrained(scratch).save_pretrained(folder)
