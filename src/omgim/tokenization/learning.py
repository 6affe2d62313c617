"""Learning a lossless subword tokenizer from the training text."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

from omgim.errors import InputError
from omgim.text.masks import MASK_TOKENS

END, UNKNOWN, PAD = "</s>", "<unk>", "<pad>"
BYTE_TOKENS = tuple(f"<0x{byte:02X}>" for byte in range(256))
# <unk> is never produced: it is there because converters and CTranslate2 expect one.
_RESERVED = (END, UNKNOWN, *BYTE_TOKENS, *MASK_TOKENS)
SMALLEST_VOCABULARY = len(_RESERVED) + 32
MOST_MERGES = 16_000
_MOST_DOUBLED_MERGES = 8000  # more add little, and slow both training and translating

# Pieces keep their real spaces, because a stand-in such as ▁ could not be told from one in the user's text.
_WORDS = "|".join(
    [
        *map(re.escape, MASK_TOKENS),
        f" (?=(?:{'|'.join(map(re.escape, MASK_TOKENS))}))",
        r" ?\p{Hangul}+",
        r" ?[\p{L}\p{M}&&[^\p{Hangul}]]+",
        r" ?\p{N}",
        r" ?[!-/:-@\[-`{-~]+",
        r" ?[^\s]",
        r"\s",
    ]
)


def learn_tokenizer(
    texts: Sequence[str], vocab_size: int | None = None, longer_pieces: bool = False
) -> PreTrainedTokenizerFast:
    """BPE with byte fallback, sized to the text unless `vocab_size` caps it. `<pad>` is the last id.

    With `longer_pieces`, a small text gets up to twice as many merges.
    """
    if vocab_size is not None and vocab_size < SMALLEST_VOCABULARY:
        raise InputError(f"vocab_size {vocab_size} leaves no room for pieces. Use {SMALLEST_VOCABULARY} or more.")
    counts = Counter("".join(texts))
    alphabet = _alphabet(counts)
    if vocab_size is None:
        merges = min(round(2.4 * math.sqrt(counts.total())), MOST_MERGES)
        pieces = len(alphabet) + (max(merges, min(2 * merges, _MOST_DOUBLED_MERGES)) if longer_pieces else merges)
    else:
        pieces = vocab_size - len(_RESERVED) - 1
        alphabet = alphabet[: pieces * 3 // 4]

    learner = _with_text_handling(models.BPE())
    # The alphabet is fixed here, because the trainer would break ties between rare characters at random.
    trainer = trainers.BpeTrainer(
        vocab_size=pieces,
        min_frequency=2,
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        max_token_length=24,
        show_progress=False,
    )
    learner.train_from_iterator((_without_masks(text) for text in texts), trainer)
    learned = json.loads(learner.to_str())["model"]

    return _assembled([*_RESERVED, *sorted(learned["vocab"], key=learned["vocab"].get), PAD], learned["merges"])


def is_learned(tokenizer: PreTrainedTokenizerFast) -> bool:
    """Whether `learn_tokenizer` made it."""
    return tokenizer.convert_ids_to_tokens(list(range(len(_RESERVED)))) == list(_RESERVED)


def with_characters(tokenizer: PreTrainedTokenizerFast, texts: Sequence[str]) -> PreTrainedTokenizerFast:
    """Adds a piece for each character that the tokenizer would spell in bytes, which a model seldom gets right.

    Every old id stays, and other text is split as before.
    """
    stored = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    old = sorted(stored["vocab"], key=stored["vocab"].get)
    return _assembled([*old, *_alphabet(Counter("".join(texts)))], stored["merges"])


def _alphabet(counts: Counter[str]) -> list[str]:
    return sorted((char for char in counts if counts[char] > 1), key=lambda char: (-counts[char], char))


def _assembled(tokens: Sequence[str], pairs: Sequence[Sequence[str]]) -> PreTrainedTokenizerFast:
    vocabulary = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    merges = [(left, right) for left, right in pairs]
    # `ignore_merges` looks a whole word up first, which is how a mask gets its one id.
    tokenizer = _with_text_handling(models.BPE(vocabulary, merges, byte_fallback=True, ignore_merges=True))
    tokenizer.post_processor = processors.TemplateProcessing(single=f"$A {END}", special_tokens=[(END, 0)])
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        eos_token=END,
        unk_token=UNKNOWN,
        pad_token=PAD,
        split_special_tokens=True,
        clean_up_tokenization_spaces=False,
        model_input_names=["input_ids", "attention_mask"],
    )


_MASK = re.compile("|".join(map(re.escape, MASK_TOKENS)))


def _without_masks(text: str) -> str:
    """Masks have ids already, so no merges are spent on spelling them."""
    return _MASK.sub("\n", text)


def _with_text_handling(model: models.Model) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Prepend(" ")  # the first word gets the same pieces as any other
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORDS), behavior="isolated")
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)])
    return tokenizer
