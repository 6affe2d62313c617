"""The chance that a draft is usable: a logistic regression on its evidence, kept as plain JSON."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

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
    doubtful_below: float  # a draft whose quality is below this is flagged

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.weights.keys() != self.means.keys():
            raise ValueError("each weight needs its mean")
        return self

    def chance(self, features: Mapping[str, float]) -> float:
        """The probability that the draft is usable. A missing feature counts as its mean."""
        odds = sum(self.weights[name] * (features.get(name, mean) - mean) for name, mean in self.means.items())
        return (1 + math.tanh((self.intercept + odds) / 2)) / 2


class Fit(BaseModel):
    """The regressions for one set of sidecars, and how they did in cross-validation."""

    greedy: Regression
    beam: Regression | None = None  # None if it was fitted on greedy drafts
    quality_auc: float | None = None
    kept: Sequence[Mapping[str, object]] = []  # the rows of `Scores`


class Estimate(Fit):
    """The fit with all the model's sidecars, and `lesser` fits for when some sidecars are missing."""

    languages: tuple[str, str]
    pairs: int  # the number of pairs that it was fitted on
    lesser: list[Fit] = []  # each needs fewer sidecars than the one before
    format_version: int = FORMAT_VERSION

    def judged(self, evidence: Evidence) -> Translation:
        """The translation with its quality, and with the flags that follow from that."""
        translation, features = evidence.translation, evidence.features
        if flags.BAD_SYNTAX in translation.flags:
            return replace(translation, quality=0.0)
        if not features:
            # There was nothing to translate, or nothing but a word that the model does not know.
            return replace(translation, quality=float(flags.UNTRANSLATED not in translation.flags))
        fit = self._fit_for(features.keys()) or self  # the first release has no lesser fit
        regression = fit.beam if fit.beam and "agreement" in features else fit.greedy
        quality = round(regression.chance(features), 3)
        return evidence.rated(quality, quality < regression.doubtful_below)

    def with_only(self, features: Set[str]) -> "Estimate | None":
        """The estimate that needs only these features, or None if no such one was fitted."""
        if not (fit := self._fit_for(features)):
            return None
        return self.model_copy(update={name: getattr(fit, name) for name in Fit.model_fields} | {"lesser": []})

    def _fit_for(self, features: Set[str]) -> Fit | None:
        return next((fit for fit in (self, *self.lesser) if fit.greedy.weights.keys() <= features), None)

    def save(self, folder: Path) -> None:
        write_json(folder / QUALITY_FILE, self.model_dump())

    @classmethod
    def read(cls, folder: Path) -> "Estimate | None":
        if not (path := folder / QUALITY_FILE).is_file():
            return None
        try:
            return cls.model_validate(read_versioned(path))
        except ValidationError:
            raise InputError(f"{path} is damaged. Delete it, and fit it again with `omgim calibrate`.") from None

    @classmethod
    def load(cls, folder: Path, info: RunInfo) -> "Estimate | None":
        """None unless there is one for these languages."""
        estimate = cls.read(folder)
        return estimate if estimate and estimate.languages == (info.source_lang, info.target_lang) else None


def calibration_folder(folder: Path, info: RunInfo) -> Path:
    """Where `omgim calibrate` writes. A downloaded model is never changed, so its estimate goes into the cache."""
    return cache_entry(folder, info) if hub_id(folder) else folder
