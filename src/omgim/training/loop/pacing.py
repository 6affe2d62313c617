"""Sharing a time limit between updates, validations, tests and the closing work, at the pace that a run finds."""

import logging
import math
import time

from omgim.errors import InputError
from omgim.evaluation.calibration import FEWEST_PAIRS
from omgim.export.saved import CHECKED_SENTENCES
from omgim.training.deadline import crowding
from omgim.training.loop.sampling import FEWEST_SENTENCES
from omgim.training.loop.schedule import Budget
from omgim.training.phases import Phase
from omgim.training.planning import update_seconds, validation_seconds
from omgim.training.run import TrainingRun

log = logging.getLogger(__name__)

# Shares of the time limit.
_ONE_VALIDATION = 0.07
_ALL_VALIDATIONS = 0.15
_TESTS = 0.08  # twice for an adapted model: before and after training
_CALIBRATION = 0.08  # with retrieval
_EXTRAS = 0.3  # the export, the quality estimate, averaging and the scores with a beam

FEWEST_UPDATES = 20
_FEWEST_USEFUL_UPDATES = 100
_FEWEST_CALIBRATED = FEWEST_PAIRS + 10  # some pairs have no words to translate
_MARGIN = 1.3  # on work that cannot be cut short
_WITHOUT_CACHE = 4  # times as slow
_WITH_RETRIEVAL = 12  # what fitting the trust and a beam cost, in greedy translations
_SECONDS_BETWEEN_PROBES = 15
_NEXT_PHASE_SECONDS = 25  # of one core: to start, to make a useful number of updates, and to end


class Pacing:
    """Without a time limit, there is time for everything. `sentence_seconds` is the cost of one greedy translation."""

    def __init__(self, run: TrainingRun, budget: Budget) -> None:
        self.run, self.plan, self.budget = run, run.plan, budget
        self._parameters, self._limit = run.model.num_parameters(), 60 * (run.plan.max_minutes or math.inf)
        self._at_start, self._trained = budget.left, run.model.num_parameters(only_trainable=True)
        self._cost = run.workload, run.machine, self._parameters
        self._crowding, self._probed_at = crowding() if run.plan.max_minutes else 1.0, time.monotonic()
        slowness = self._crowding * (1 if run.plan.causal_mask else _WITHOUT_CACHE)
        self.sentence_seconds = slowness * validation_seconds(1, *self._cost)
        self.valid_size = self._fitting(min(run.plan.max_eval_samples, run.workload.valid_pairs), _ONE_VALIDATION)
        self._tests = {name: len(pairs) for name, pairs in run.data.held_out.items() if name != "valid"}
        self._calibrated = len(run.calibration_pairs())
        if run.data.stored:
            affordable = self._fitting(self._calibrated, _CALIBRATION / _WITH_RETRIEVAL)
            self._calibrated = min(self._calibrated, max(affordable, _FEWEST_CALIBRATED))
        self.tested: dict[str, int] = {}  # how many of each test set the base model has translated

    def probe(self) -> None:
        """Other programs come and go, and what counts is the pace near the end."""
        if self.budget.done > 0.5 and time.monotonic() - self._probed_at > _SECONDS_BETWEEN_PROBES:
            self._crowding, self._probed_at = (self._crowding + crowding()) / 2, time.monotonic()

    @property
    def validation_allowance(self) -> float:
        return _ONE_VALIDATION * self._limit

    def test_allowance(self, name: str) -> float:
        return math.inf if self._is_whole(name) else _TESTS * self._limit / len(self._tests)

    def last_test_allowance(self, name: str, later: list[str]) -> float:
        """All that is left, but for the test sets that come `later`."""
        if self._is_whole(name):
            return math.inf
        return self._left - sum(self._test_seconds(other) for other in later)

    def _is_whole(self, name: str) -> bool:
        return name == "test" and self.plan.do_predict  # the predictions' file has a line for every row

    def has_time_to_validate(self, validations: int) -> bool:
        """Beside the last validation. Otherwise the time is better spent on updates."""
        return (
            self.budget.left >= 3 * self._validation and validations * self._validation < _ALL_VALIDATIONS * self._limit
        )

    @property
    def reserve(self) -> float:
        """Seconds for all the work after the last update."""
        extras, most = 0.0, min(_EXTRAS * self._limit, (self._at_start - self._before - self._essentials) / 2)
        for seconds in (
            self._export,
            self._calibration(self._calibrated),
            self._validation,
            self._valid_with_beam,
            self._tests_with_retrieval,
        ):
            extras += seconds if extras + seconds <= most else 0
        return self._essentials + extras

    def note_tests_done(self) -> None:
        self._tests = {}

    def has_time_to_average(self) -> bool:
        return self._spare >= self._validation + self._export + self._calibration(_FEWEST_CALIBRATED)

    def has_time_to_export(self) -> bool:
        return self._spare >= self._export

    def pairs_to_calibrate_on(self, wanted: int, is_exported: bool) -> int:
        """0 if there is no time for enough."""
        fitting = self._spare / self._calibration(1, is_exported)
        return int(min(wanted, fitting)) if fitting >= min(wanted, _FEWEST_CALIBRATED) else 0

    def has_time_for_a_beam(self, is_exported: bool) -> bool:
        """On the validation pairs, and on the fewest of each test set."""
        tested = sum(size if self._is_whole(name) else FEWEST_SENTENCES for name, size in self._tests.items())
        return self._left >= (self.valid_size + tested) * self.sentence_seconds * self._beam(is_exported)

    @property
    def last_seconds(self) -> float:
        """For a test set with retrieval, once all else is done. 0 unless the fewest sentences fit."""
        is_enough = self._left >= FEWEST_SENTENCES * _WITH_RETRIEVAL * self.sentence_seconds
        return self._left / max(len(self._tests), 1) if is_enough else 0

    def refuse_too_little_time(self) -> None:
        """Before anything is translated. Only a warning where some training fits, but too little to learn from."""
        if not self.plan.max_minutes:
            return
        one_update = self._crowding * update_seconds(self.plan, *self._cost)
        fixed, most = self.budget.used + self._before + self._essentials, self.run.step_limit or math.inf
        updates = ((self.budget.seconds or 0) - fixed - (self.reserve - self._essentials)) / one_update
        if updates >= min(_FEWEST_USEFUL_UPDATES, most):
            return
        minutes = self.run.deadline.minutes or self.plan.max_minutes
        # Under a longer limit the samples grow, and the extras and a next phase take their shares.
        needed = (fixed + min(_FEWEST_USEFUL_UPDATES, most) * one_update) / 60 / (1 - _EXTRAS - _ONE_VALIDATION)
        needed = max(math.ceil(needed), math.floor(minutes) + 1)
        busy = ", which other programs are keeping busy" if self._crowding > 1.5 else ""
        message = (
            f"--max_minutes {minutes:g} leaves time for {f'about {int(updates):,}' if updates >= 2 else 'hardly any'} "
            f"updates on this machine{busy}. That is too few to learn from. Give it --max_minutes {needed} or more, "
            f"or use a smaller model{' or --max_predict_samples' if self.plan.do_predict else ''}."
        )
        if updates < min(FEWEST_UPDATES, most) and self.run.deadline.may_refuse:
            raise InputError(message)
        log.warning(message)

    @property
    def _left(self) -> float:
        """Seconds until the run has to be saved."""
        return self.budget.left + self.budget.reserve - self._saving

    @property
    def _spare(self) -> float:
        return self._left - sum(map(self._test_seconds, self._tests))

    @property
    def _before(self) -> float:
        """The base model's translations."""
        return self._validation + sum(map(self._test_seconds, self._tests)) if self.run.is_compared_with_base else 0

    @property
    def _essentials(self) -> float:
        return self._saving + _MARGIN * (self._validation + sum(map(self._test_seconds, self._tests)))

    @property
    def _saving(self) -> float:
        """Seconds to write, score and exit. A general model also ends early where the next phase would lack time."""
        seconds = self._crowding * (2 + self._trained / 10e6)
        if self.run.data.stored:  # the last sample with retrieval can overshoot, and its index takes time to free
            seconds += self._crowding * 2
        if self.run.phase is Phase.GENERAL and self.run.deadline.minutes:
            next_phase = self._crowding * (_NEXT_PHASE_SECONDS + len(self.run.data.train) / 8000)
            seconds += max(0, next_phase - (60 * self.run.deadline.minutes - self._limit))
        return seconds

    @property
    def _validation(self) -> float:
        return self.valid_size * self.sentence_seconds

    @property
    def _export(self) -> float:
        writing = self._crowding * (1 + self._parameters / 5e6 + self.run.workload.pairs / 40_000)
        checking = 0.5 * min(self.valid_size, CHECKED_SENTENCES) * self.sentence_seconds
        return writing + checking if self.plan.export else 0

    def _calibration(self, pairs: int, is_exported: bool | None = None) -> float:
        if not self.run.gets_quality_estimate:
            return 0
        is_exported = self.plan.export if is_exported is None else is_exported
        retrieving = _WITH_RETRIEVAL if self.run.data.stored else 0
        return pairs * self.sentence_seconds * (retrieving + (self._beam(True) if is_exported else _MARGIN))

    @property
    def _valid_with_beam(self) -> float:
        return self._validation * self._beam(self.plan.export) if self.run.is_scored_with_beam else 0

    @property
    def _tests_with_retrieval(self) -> float:
        sizes = (self._fitting(size, _CALIBRATION / _WITH_RETRIEVAL) for size in self._tests.values())
        return sum(sizes) * _WITH_RETRIEVAL * self.sentence_seconds if self.run.data.stored else 0

    @staticmethod
    def _beam(is_exported: bool) -> float:
        """What a beam of four costs, with second tries, in greedy translations through `generate()`."""
        return 1.4 if is_exported else 8

    def _test_seconds(self, name: str) -> float:
        rate = self._beam(self.plan.export) if self.run.is_scored_with_beam else 1
        size = self._tests[name]
        fitting = size if self._is_whole(name) else self._fitting(size, _TESTS / len(self._tests) / rate)
        return self.tested.get(name, fitting) * rate * self.sentence_seconds

    def _fitting(self, size: int, share: float) -> int:
        return int(min(size, max(FEWEST_SENTENCES, share * self._limit / self.sentence_seconds)))
