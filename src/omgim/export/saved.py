"""Adding the fast engine's files to a saved model."""

import json
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from omgim.corpus.reading import TextPair
from omgim.errors import InputError
from omgim.evaluation.scoring import read_test_set, spread
from omgim.formats.options import ReadOptions
from omgim.models.locating import locate
from omgim.models.prompting import describe_model
from omgim.storage.files import shipped
from omgim.storage.run_info import EXPORT_FOLDER, VALID_FILE, RunInfo
from omgim.text.languages import primary_language
from omgim.translation.engines.engine import Search
from omgim.translation.engines.manifest import export_permit
from omgim.translation.pipeline import Pipeline

if TYPE_CHECKING:
    from omgim.export.converting import Agreement

log = logging.getLogger(__name__)

CHECKED_SENTENCES = 200


def exportable_folder(model: str) -> Path:
    if not Path(model).expanduser().exists() and not Path(model).is_absolute() and not model.startswith(("runs/", ".")):
        raise InputError(
            f"{model}: no such model folder. An export is written into the model's own folder, so for a Hub model "
            f"run `hf download {model} --local-dir DIR` first, and export DIR."
        )
    folder = locate(model)
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder} is read-only, and an export is written into it. Export a copy of the folder.")
    export_permit(folder / EXPORT_FOLDER).check_folder(folder / EXPORT_FOLDER)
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
    return folder / EXPORT_FOLDER, exporter(folder, info, sources, references)(folder, quantization)


def exporter(
    folder: Path, info: RunInfo, sources: list[str], references: list[str] | None
) -> Callable[[Path, str], "Agreement"]:
    """Loads the model and translates the sentences once. Returns a function that exports to a folder and compares."""
    from omgim.export.converting import Sample, export_model
    from omgim.models.loading import load_for
    from omgim.translation.engines.transformers_engine import TransformersEngine

    (loaded, tokenizer), search = load_for(folder, info), Search(num_beams=1)
    engine = TransformersEngine(loaded, tokenizer, info.source_prefix, info.knows_masks)
    pipeline = Pipeline(engine, info.source_lang, info.target_lang, retry=False, conventions=info.conventions)
    results = pipeline.translate(sources, search)
    sample = Sample(sources, references, [result.translation for result in results], search)
    return lambda target, quantization: export_model(loaded, tokenizer, target, info, sample, quantization)


def stock_sentences(source_lang: str, count: int) -> list[str]:
    """From the starter corpus: Korean for a model that reads it, and otherwise English."""
    starter = read_test_set(str(shipped("data/starter.tsv")), ReadOptions("en", "ko"))
    return [korean if primary_language(source_lang) == "ko" else english for english, korean in spread(starter, count)]


def _held_out(folder: Path, test: str | None, options: ReadOptions) -> tuple[list[str], list[str] | None]:
    if test:
        pairs = read_test_set(test, options)
    elif (folder / VALID_FILE).is_file():
        pairs = spread(_validation_pairs(folder / VALID_FILE), CHECKED_SENTENCES)
    else:
        log.warning(f"{folder} has no {VALID_FILE}, so stock sentences are used. Give --test for scores.")
        return stock_sentences(options.source_lang, CHECKED_SENTENCES), None
    return [source for source, _ in pairs], [target for _, target in pairs]


def _validation_pairs(path: Path) -> list[TextPair]:
    try:
        rows = [json.loads(line)["translation"].values() for line in path.read_bytes().splitlines()]
        if pairs := [(source, target) for source, target in rows]:
            return pairs
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{path} is damaged. Restore it from a copy, or give other sentences with --test.")
