"""Writing a model's export, and keeping it only if it translates as `generate()` does."""

import copy
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from omgim.errors import OmgimError
from omgim.evaluation.scores import chrf
from omgim.export.int8 import round_to_int8
from omgim.export.specs import model_spec
from omgim.models.families import family_of
from omgim.models.measuring import position_limit
from omgim.storage.files import whole_folder
from omgim.storage.run_info import EXPORT_FOLDER, RunInfo
from omgim.translation.engines.ctranslate2_engine import CTranslate2Engine
from omgim.translation.engines.engine import Search
from omgim.translation.engines.generation_settings import GenerationSettings
from omgim.translation.engines.manifest import SHORTLIST_FILE, Manifest, export_permit, fingerprints
from omgim.translation.pipeline import Pipeline

log = logging.getLogger(__name__)

# An export that changes over half the translations is discarded if it also fails either of these.
_MOST_CHRF_LOST = 2.0
_LEAST_LIKENESS = 50.0  # chrF against the translations of generate()
# Training prefers float32 if int8 loses more chrF than this, and too few translations stay the same.
_UNNOTICED_CHRF = 0.5
LEAST_IDENTICAL = 0.7
_LARGEST_MERGED_UNASKED = 150_000_000  # parameters


@dataclass(frozen=True)
class Sample:
    """Sentences to check an export on, with their translations by `generate()`, made without retries."""

    sources: Sequence[str]
    references: Sequence[str] | None
    generated: Sequence[str]
    search: Search


@dataclass(frozen=True)
class Agreement:
    sentences: int
    identical: int
    likeness: float  # the chrF of the export's translations, taking those of generate() as the references
    chrf: tuple[float, float] | None  # of generate() and of the export, where there are references

    @property
    def is_close(self) -> bool:
        """Rounding to 8 bits changes a word in many sentences, so those that differ are judged by their scores."""
        scores_alike = self._lost <= _MOST_CHRF_LOST and self.likeness >= _LEAST_LIKENESS
        return 2 * self.identical >= self.sentences or scores_alike

    @property
    def costs_quality(self) -> bool:
        """Whether the loss is too large to impose on a user who did not ask for the export."""
        return self._lost > _UNNOTICED_CHRF and self.identical < LEAST_IDENTICAL * self.sentences

    @property
    def _lost(self) -> float:
        return self.chrf[0] - self.chrf[1] if self.chrf else 0.0

    def __str__(self) -> str:
        same = f"{self.identical:,} of {self.sentences:,} translations are the same as generate()'s"
        if self.chrf is None:
            return f"{same}; chrF {self.likeness:.1f} against them"
        return f"{same}; chrF {self.chrf[0]:.1f} with generate(), {self.chrf[1]:.1f} with the export"


def export_model(
    model: Any,
    tokenizer: Any,
    folder: Path,
    info: RunInfo,
    sample: Sample,
    quantization: str = "int8",
    shortlist: str | None = None,
) -> Agreement:
    """Export the model that is saved in `folder`. Without a new shortlist, an earlier export's is carried over."""
    spec = model_spec(model, tokenizer)
    spec.validate()
    spec.optimize()
    if quantization == "int8":
        round_to_int8(spec)
    manifest = Manifest(fingerprints(folder), quantization, tokenizer.pad_token_id, position_limit(model))
    if family_of(model).tags_both_sides:
        tag = model.generation_config.forced_bos_token_id
        manifest = replace(manifest, languages=[info.source_lang, info.target_lang], target_tag=tag)
    shortlist = shortlist or _earlier_shortlist(folder / EXPORT_FOLDER, manifest)
    with whole_folder(folder / EXPORT_FOLDER, export_permit(folder / EXPORT_FOLDER)) as export:
        spec.save(str(export))
        tokenizer.save_pretrained(export)  # as loaded: T5's class rewrites what its own files say
        if shortlist:
            (export / SHORTLIST_FILE).write_bytes(shortlist.encode())
        manifest.save(export)
        engine = CTranslate2Engine(export, manifest, info, settings=GenerationSettings.load(folder))
        agreement = _compare(engine, info, sample)
        if not agreement.is_close:
            remedy = (
                "Try `omgim export --quantization float32`, or translate" if quantization == "int8" else "Translate"
            )
            raise OmgimError(f"the export was not kept: only {agreement}. {remedy} with the model as it is.")
    return agreement


def export_if_harmless(model: Any, tokenizer: Any, folder: Path, info: RunInfo, sample: Sample, shortlist: str) -> None:
    """The export at the end of training. It is int8, unless that costs quality."""
    if is_adapter := hasattr(model, "peft_config"):
        if model.num_parameters() > _LARGEST_MERGED_UNASKED:
            log.info("Not exported, as that takes several copies of so large a model. `omgim export` does it.")
            return
        model = copy.deepcopy(model).merge_and_unload()
    agreement = export_model(model, tokenizer, folder, info, sample, shortlist=shortlist)
    if agreement.costs_quality and is_adapter:  # a float32 export would be many times the adapter's size
        shutil.rmtree(folder / EXPORT_FOLDER)
        log.info(f"Not exported, as int8 costs quality: {agreement}. Try `omgim export --quantization float32`.")
        return
    if agreement.costs_quality:
        agreement = export_model(model, tokenizer, folder, info, sample, "float32", shortlist)
    log.info(f"Exported for the fast engine: {agreement}.")


def _earlier_shortlist(export: Path, manifest: Manifest) -> str | None:
    """The previous export's shortlist, if the tokenizer is the same. Only a training run can learn a new one."""
    earlier, path = Manifest.load(export), export / SHORTLIST_FILE
    if earlier and earlier.made_from.get("tokenizer") == manifest.made_from["tokenizer"] and path.is_file():
        return path.read_text(encoding="utf-8", errors="ignore") if earlier.is_whole(path) else None
    return None


def _compare(engine: CTranslate2Engine, info: RunInfo, sample: Sample) -> Agreement:
    pipeline = Pipeline(engine, info.source_lang, info.target_lang, retry=False, conventions=info.conventions)
    exported = [result.translation for result in pipeline.translate(sample.sources, sample.search)]
    identical = sum(ours == theirs for ours, theirs in zip(exported, sample.generated, strict=True))
    references = sample.references
    scores = (chrf(sample.generated, references), chrf(exported, references)) if references else None
    return Agreement(len(exported), identical, chrf(exported, sample.generated), scores)
