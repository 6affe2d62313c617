"""Giving a finished model a quality estimate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from omgim.alignment.lexicon import MOST_MEETINGS, learn_lexicon
from omgim.alignment.seen import learn_words
from omgim.corpus.reading import TextPair
from omgim.errors import InputError
from omgim.evaluation.calibration import FEWEST_PAIRS, MOST_PAIRS, calibrate
from omgim.evaluation.scoring import read_test_set, spread
from omgim.formats.options import ReadOptions
from omgim.memory.stored import StoredPairs
from omgim.storage.run_info import VALID_FILE, RunInfo, Scores
from omgim.translation.engines.backends import EngineChoice, open_engine
from omgim.translation.engines.engine import Search
from omgim.translation.quality.estimate import calibration_folder
from omgim.translation.retrieval.opening import open_retrieving
from omgim.translation.sidecars import Sidecars


def calibrate_model(
    folder: Path,
    info: RunInfo,
    valid: str | None,
    train: Sequence[str],
    choice: EngineChoice,
    options: Callable[..., ReadOptions],
    retrieval: bool = True,
) -> tuple[Path, Scores]:
    """`options` takes a Hub dataset's default split. Returns where the estimate went, and how it does."""
    if valid:
        pairs = read_test_set(valid, options(default_split="validation"))
    elif (folder / VALID_FILE).is_file():
        pairs = read_test_set(str(folder / VALID_FILE), ReadOptions(info.source_lang, info.target_lang))
    else:
        raise InputError(f"{folder} has no validation pairs of its own. Give pairs that it never saw with --valid.")
    sidecars = replace(Sidecars.load(folder, info), estimate=None)
    if train and len(pairs) >= FEWEST_PAIRS:
        sidecars = _learn_from(train, options(default_split="train"), folder, info, pairs)
    stored = StoredPairs.load(folder, info) if retrieval else None
    retrieving = open_retrieving(folder, info, choice, stored, sidecars.lexicon) if stored else None
    engine = (retrieving and retrieving.plain) or open_engine(folder, info, *choice)
    pairs = spread(stored.without_own(pairs) if stored else pairs, MOST_PAIRS)
    fitted = calibrate(engine, sidecars, info, pairs, Search(), retrieving=retrieving)
    if not fitted:
        raise InputError(
            f"{valid or folder / VALID_FILE}: too few pairs to calibrate on. Give --valid at least {FEWEST_PAIRS} "
            "distinct ones with words to translate."
        )
    place = calibration_folder(folder, info)
    place.mkdir(parents=True, exist_ok=True)
    (replace(sidecars, estimate=fitted[0]) if train else Sidecars(estimate=fitted[0])).save(place)
    return place, fitted[1]


def _learn_from(
    specs: Sequence[str], options: ReadOptions, folder: Path, info: RunInfo, held: list[TextPair]
) -> Sidecars:
    """Without the validation pairs, which a run's corpus may still hold and which would look too familiar."""
    from omgim.corpus.store import iter_rows, read_corpus
    from omgim.models.loading import load_tokenizer
    from omgim.training.examples import encode_pairs

    taken = {source for source, _ in held}
    with TemporaryDirectory() as scratch:
        corpus = read_corpus(specs, options, Path(scratch)).pairs
        pairs = (pair for pair in iter_rows(corpus, "source", "target") if all(pair) and pair[0] not in taken)
        examples = encode_pairs(pairs, load_tokenizer(folder), info.source_prefix)
        if not len(examples):
            raise InputError(f"{', '.join(specs)}: no pairs beside those of --valid. Give the model's training corpus.")
        seen = learn_words(source for (source,) in iter_rows(corpus, "source") if source not in taken)
    return Sidecars(learn_lexicon(examples.padded_pairs(MOST_MEETINGS)), seen)
