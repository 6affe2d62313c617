"""Optional files beside a model's weights that rerank its drafts and estimate their quality."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from omgim.alignment.lexicon import Lexicon
from omgim.alignment.seen import SeenWords
from omgim.storage.run_info import QUALITY_FILE, RunInfo
from omgim.translation.engines.engine import Engine
from omgim.translation.pipeline import Chosen, Translation
from omgim.translation.quality.estimate import Estimate, calibration_folder
from omgim.translation.quality.evidence import FeatureExtractor
from omgim.translation.reranking import Reranker


@dataclass(frozen=True)
class Sidecars:
    lexicon: Lexicon | None = None
    seen: SeenWords | None = None
    estimate: Estimate | None = None

    @classmethod
    def load(cls, folder: Path, info: RunInfo) -> "Sidecars":
        own = calibration_folder(folder, info)
        fitted = own if (own / QUALITY_FILE).is_file() else folder
        lexicon, seen = Lexicon.load(fitted) or Lexicon.load(folder), SeenWords.load(fitted) or SeenWords.load(folder)
        return cls(lexicon, seen, Estimate.load(fitted, info))

    def save(self, folder: Path) -> None:
        for sidecar in (self.lexicon, self.seen, self.estimate):
            if sidecar:
                sidecar.save(folder)

    def lesser(self) -> list["Sidecars"]:
        """The smaller sets of sidecars that the model may be used with, largest first. The estimate is fitted for each.

        The last is always the empty set, because an upload leaves out every sidecar that is derived from the corpus.
        """
        return [Sidecars()] if replace(self, estimate=None) != Sidecars() else []

    def around(self, engine: Engine) -> Engine:
        return Reranker(engine, self.lexicon) if self.lexicon or self.estimate else engine


class QualityEstimator:
    def __init__(self, engine: Engine, sidecars: Sidecars) -> None:
        self._features, self.estimate = FeatureExtractor(engine, sidecars.lexicon, sidecars.seen), sidecars.estimate

    def __call__(self, traces: Sequence[tuple[Translation, Chosen]]) -> list[Translation]:
        found = self._features.extract(traces)
        return [self.estimate.judged(one) if self.estimate else one.translation for one in found]
