"""The quality estimate that goes up with a model: one that needs none of the files that stay at home."""

import logging
import shlex
from dataclasses import replace
from pathlib import Path

from omgim.errors import InputError
from omgim.evaluation.calibration import FEWEST_PAIRS, MOST_PAIRS, calibrate
from omgim.evaluation.scoring import read_test_set, spread
from omgim.formats.options import ReadOptions
from omgim.hub import allowed
from omgim.storage.run_info import VALID_FILE, RunInfo
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import Search
from omgim.translation.quality.estimate import Estimate
from omgim.translation.sidecars import Sidecars

log = logging.getLogger(__name__)


def public_estimate(folder: Path) -> Estimate | None:
    if not (estimate := Estimate.read(folder)):
        return None
    if public := estimate.with_only(allowed.FEATURES.keys()) or _fitted_now(folder):
        return public
    log.warning(
        "the quality estimate is left out, as it needs files that are not uploaded. To add one, run `omgim calibrate "
        f"--model {shlex.quote(str(folder))} --valid CORPUS` with {FEWEST_PAIRS} or more pairs, and push again."
    )
    return None


def _fitted_now(folder: Path) -> Estimate | None:
    """The first release fitted none for a model without its sidecars, but it kept the validation pairs."""
    if not (info := RunInfo.load(folder)) or not (folder / VALID_FILE).is_file():
        return None
    log.info(f"Fitting a quality estimate for the upload, on {folder / VALID_FILE}")
    try:
        pairs = read_test_set(str(folder / VALID_FILE), ReadOptions(info.source_lang, info.target_lang))
        engine = open_engine(folder, info, "auto", None, shortlist=False)
    except InputError as error:  # such as a model with code of its own, which a push does not run
        log.warning(str(error))
        return None
    fitted = calibrate(engine, Sidecars(), replace(info, conventions=None), spread(pairs, MOST_PAIRS), Search())
    return fitted[0] if fitted else None
