"""Adding the fast engine's files to a model: on request, and at the end of a training run."""

import copy
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from omgim.corpus.options import ReadOptions
from omgim.corpus.reading import TextPair
from omgim.errors import InputError
from omgim.files import shipped
from omgim.models.locating import locate
from omgim.models.prompting import describe_model
from omgim.run import EXPORT_FOLDER, VALID_FILE
from omgim.translation.engine import Search
from omgim.translation.pipeline import Pipeline
from omgim.workflows.score import read_test_set

if TYPE_CHECKING:
    from omgim.publishing.export import Agreement
    from omgim.training.examples import Examples
    from omgim.training.trainer import Trainer

log = logging.getLogger(__name__)

_CHECKED_SENTENCES = 200
_SHORTLIST_MEETINGS = 30_000_000  # pairs of a source and a target token; it bounds the time and the memory
_ROWS_AT_ONCE = 512


def exportable_folder(model: str) -> Path:
    if not Path(model).expanduser().exists() and not Path(model).is_absolute() and not model.startswith(("runs/", ".")):
        raise InputError(
            f"{model}: no such model folder. An export is written into the model's own folder, so for a Hub model "
            f"run `hf download {model} --local-dir DIR` first, and export DIR."
        )
    folder = locate(model)
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder} is read-only, and an export is written into it. Export a copy of the folder.")
    return folder


def export(
    model: str,
    quantization: str = "int8",
    test: str | None = None,
    languages: tuple[str | None, str | None] = (None, None),
    read_options: Callable[[str, str], ReadOptions] = ReadOptions,
) -> tuple[Path, "Agreement"]:
    """Where the export is, and how well it agrees with `generate()` on `test` or the run's validation pairs."""
    folder = exportable_folder(model)
    info = describe_model(folder, *languages)
    sources, references = _held_out(folder, test, read_options(info.source_lang, info.target_lang))
    from omgim.models.loading import load_model, load_tokenizer
    from omgim.publishing.export import Sample, export_model
    from omgim.translation.transformers_engine import TransformersEngine

    loaded, tokenizer, search = load_model(folder), load_tokenizer(folder), Search(num_beams=1)
    engine = TransformersEngine(loaded, tokenizer, info.source_prefix, info.knows_masks)
    results = Pipeline(engine, info.source_lang, info.target_lang, retry=False).translate(sources, search)
    sample = Sample(sources, references, [result.translation for result in results], search)
    return folder / EXPORT_FOLDER, export_model(loaded, tokenizer, folder, info, sample, quantization)


def _held_out(folder: Path, test: str | None, options: ReadOptions) -> tuple[list[str], list[str] | None]:
    if test:
        pairs = read_test_set(test, options)
    elif (folder / VALID_FILE).is_file():
        pairs = _spread(_validation_pairs(folder / VALID_FILE))
    else:
        log.warning(f"{folder} has no {VALID_FILE}, so stock English sentences are used. Give --test for scores.")
        starter = read_test_set(str(shipped("data/starter.tsv")), ReadOptions("en", "ko"))
        return [source for source, _ in _spread(starter)], None
    return [source for source, _ in pairs], [target for _, target in pairs]


def _validation_pairs(path: Path) -> list[TextPair]:
    try:
        rows = [json.loads(line)["translation"].values() for line in path.read_bytes().splitlines()]
        if pairs := [(source, target) for source, target in rows]:
            return pairs
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{path} is damaged. Restore it from a copy, or give other sentences with --test.")


def _spread(items: list[Any]) -> list[Any]:
    return items[:: max(1, len(items) // _CHECKED_SENTENCES)][:_CHECKED_SENTENCES]


def export_trained(trainer: "Trainer", pairs: list[TextPair], generated: list[str]) -> None:
    """Export the model that a run has just saved. The run is worth more than its export, so a failure only warns."""
    try:
        from omgim.publishing.export import Sample, export_model
        from omgim.publishing.export_shortlist import learn_shortlist

        steering, model, tokenizer = trainer.steering, trainer.model, trainer.processing_class
        results, is_adapter = steering.folder.results, hasattr(model, "peft_config")
        if is_adapter:
            model = copy.deepcopy(model).merge_and_unload()
        sources, references = zip(*_spread(pairs), strict=True)
        sample = Sample(sources, references, _spread(generated), steering.validator.search)
        shortlist = learn_shortlist(
            _id_batches(trainer.batches.examples), [tokenizer.eos_token_id, tokenizer.pad_token_id]
        )
        agreement = export_model(model, tokenizer, results, steering.info, sample, shortlist=shortlist)
        if agreement.costs_quality and is_adapter:  # unrounded, the export would be many times the adapter's size
            shutil.rmtree(results / EXPORT_FOLDER)
            log.info(f"Not exported, as int8 costs quality: {agreement}. Try `omgim export --quantization float32`.")
            return
        if agreement.costs_quality:
            agreement = export_model(model, tokenizer, results, steering.info, sample, "float32", shortlist)
        log.info(f"Exported for the fast engine: {agreement}.")
    except Exception as error:
        log.warning(f"the model is saved, but without the fast engine's files: {error}")


def _id_batches(examples: "Examples") -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The pairs in the masked form that translation gives them, thinned evenly if there are too many."""
    rows = examples.masked_rows
    meetings = (examples.sources.lengths() * examples.targets.lengths())[rows]
    if meetings.sum() > _SHORTLIST_MEETINGS:
        kept = np.linspace(0, len(rows) - 1, len(rows) * _SHORTLIST_MEETINGS // meetings.sum()).astype(int)
        rows, meetings = rows[kept], meetings[kept]
    rows = rows[np.argsort(meetings, kind="stable")]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[start : start + _ROWS_AT_ONCE]
        yield examples.sources.padded(batch, -1), examples.targets.padded(batch, -1)
