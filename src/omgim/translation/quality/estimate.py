"""The chance that a draft is usable: a logistic regression on its evidence, kept as plain JSON."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from omgim.errors import InputError
from omgim.models.locating import hub_id
from omgim.storage.files import write_json
from omgim.storage.run_info import FORMAT_VERSION, QUALITY_FILE, RunInfo, read_versioned
from omgim.translation.engines.export_cache import cache_entry
from omgim.translation.pipeline import Translation
from omgim.translation.quality import flags
from omgim.translation.quality.evidence import Evidence


class Regression(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    intercept: float
    weights: dict[str, float]
    means: dict[str, float]
    doubtful_below: float  # a line under it is flagged

    def chance(self, features: Mapping[str, float]) -> float:
        """A feature that cannot be had, as when the lexicon is gone, counts as its mean."""
        odds = sum(self.weights[name] * (features.get(name, mean) - mean) for name, mean in self.means.items())
        return (1 + math.tanh((self.intercept + odds) / 2)) / 2


class Estimate(BaseModel):
    languages: tuple[str, str]
    pairs: int  # that it was fitted on
    greedy: Regression
    beam: Regression | None  # None if it was fitted on greedy drafts
    format_version: int = FORMAT_VERSION

    def judged(self, evidence: Evidence) -> Translation:
        translation, features = evidence.translation, evidence.features
        if not features:
            # There was nothing to translate, or nothing but a word that the model does not know.
            return replace(translation, quality=float(flags.UNTRANSLATED not in translation.flags))
        regression = self.beam if self.beam and "agreement" in features else self.greedy
        quality = round(regression.chance(features), 3)
        return evidence.rated(quality, quality < regression.doubtful_below)

    def save(self, folder: Path) -> None:
        write_json(folder / QUALITY_FILE, self.model_dump())

    @classmethod
    def load(cls, folder: Path, info: RunInfo) -> "Estimate | None":
        """None unless there is one for these languages."""
        if not (path := folder / QUALITY_FILE).is_file():
            return None
        try:
            estimate = cls.model_validate(read_versioned(path))
            if any(one and one.weights.keys() != one.means.keys() for one in (estimate.greedy, estimate.beam)):
                raise ValueError
        except (ValidationError, ValueError):
            raise InputError(f"{path} is damaged. Delete it, and fit it again with `omgim calibrate`.") from None
        return estimate if estimate.languages == (info.source_lang, info.target_lang) else None


def calibration_folder(folder: Path, info: RunInfo) -> Path:
    """Where `omgim calibrate` writes. A download is not ours to change, so its estimate lies beside its export."""
    return cache_entry(folder, info) if hub_id(folder) else folder
