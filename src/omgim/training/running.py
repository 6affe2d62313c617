"""Taking a prepared run from its first update, or its last checkpoint, to its results."""

import logging
from collections.abc import Sequence

from transformers import TrainerCallback

from omgim.errors import OmgimError
from omgim.training.arguments import trainer_arguments
from omgim.training.distributed import on_main_process
from omgim.training.folder.results import Outcome, conclude
from omgim.training.loop.pacing import FEWEST_UPDATES
from omgim.training.loop.progress import announcement, progress_bar
from omgim.training.loop.trainer import Trainer
from omgim.training.run import TrainingRun

log = logging.getLogger(__name__)


def run_to_end(run: TrainingRun, callbacks: Sequence[TrainerCallback]) -> tuple[Outcome | None, float]:
    """Also the seconds that are left of the run's time limit."""
    trainer = Trainer(run, trainer_arguments(run.plan), callbacks)
    _update(trainer)
    outcome = conclude(run, trainer.callback)
    trainer.accelerator.wait_for_everyone()
    budget = trainer.callback.budget
    return outcome, 0 if budget.seconds is None else budget.seconds - budget.used


def _update(trainer: Trainer) -> None:
    run, callback = trainer.run, trainer.callback
    if not run.checkpoint:
        on_main_process(callback.pacing.refuse_too_little_time)
    if run.checkpoint:
        callback.resume(run.checkpoint)
        log.info(f"Resuming from step {callback.record.step}")
    elif run.is_compared_with_base:
        callback.translate_before()
    elif run.plan.eval_on_start:
        callback.validate(0)
    log.info(announcement(run, callback.budget))
    if callback.budget.done < 1:
        with callback.saving_when_interrupted(), progress_bar(trainer):
            trainer.train(resume_from_checkpoint=run.checkpoint and str(run.checkpoint))
    if callback.uploader:
        callback.uploader.wait()
    if callback.interrupted:
        raise OmgimError(f"stopped at step {callback.record.step}, which is saved. Run the same command to go on.")
    if not callback.record.validations or callback.record.validations[-1][0] < callback.record.step:
        trainer.evaluate()  # a user's callback has stopped the run
    if callback.budget.done >= 1 and callback.record.step < min(FEWEST_UPDATES, run.step_limit or FEWEST_UPDATES):
        log.warning(
            f"the time ran out after step {callback.record.step}, too soon to learn. Give a larger --max_minutes."
        )
