"""Uploading checkpoints while training goes on."""

import logging
import shutil
import threading
from pathlib import Path

from omgim.errors import first_line
from omgim.hub.contents import is_pushed_name
from omgim.hub.last_checkpoint import LAST_CHECKPOINT, is_resume_name, resume_files
from omgim.hub.push import model_and_card
from omgim.hub.repository import Repository
from omgim.storage.files import link_or_copy

log = logging.getLogger(__name__)


class CheckpointUploader:
    """One upload runs at a time, and only the newest checkpoint waits for its turn. No failure leaves this class.

    `scratch` is a folder on the run's disk. With `resumable`, `last-checkpoint/` goes up too.
    """

    def __init__(self, repository: Repository, scratch: Path, resumable: bool) -> None:
        self._repository, self._scratch, self._resumable = repository, scratch, resumable
        self._lock = threading.Lock()
        self._waiting: tuple[Path, Path] | None = None  # our own links to a checkpoint, and its run's folder
        self._worker: threading.Thread | None = None

    def submit(self, checkpoint: Path) -> None:
        """Takes a sealed checkpoint, which may be deleted as soon as this returns."""
        held = self._scratch / checkpoint.name
        try:
            shutil.copytree(checkpoint, held, copy_function=link_or_copy)
        except OSError as error:
            _warn(checkpoint, error)
            return
        with self._lock:
            superseded, self._waiting = self._waiting, (held, checkpoint.parent)
            if self._worker is None:
                self._worker = threading.Thread(target=self._work, name="checkpoint-upload", daemon=True)
                self._worker.start()
        if superseded:
            shutil.rmtree(superseded[0], ignore_errors=True)

    def wait(self) -> None:
        """Call this before the run's plan is removed, and before the finished model is pushed."""
        if worker := self._worker:
            log.info("Waiting for the last checkpoint's upload")
            worker.join()

    def _work(self) -> None:
        while True:
            with self._lock:
                job, self._waiting = self._waiting, None
                if job is None:
                    self._worker = None
                    return
            try:
                self._upload(*job)
            except Exception as error:  # a failed upload must not stop the training
                _warn(job[0], error)
            finally:
                shutil.rmtree(job[0], ignore_errors=True)

    def _upload(self, checkpoint: Path, run_folder: Path) -> None:
        files = model_and_card(checkpoint, self._repository)
        if self._resumable:
            files |= {f"{LAST_CHECKPOINT}/{name}": own for name, own in resume_files(checkpoint, run_folder).items()}
        self._repository.commit(
            files,
            lambda name: is_pushed_name(name) or (self._resumable and is_resume_name(name)),
            f"Training in progress, {checkpoint.name}",
        )
        log.info(f"Uploaded {checkpoint.name} to {self._repository.id}")


def _warn(checkpoint: Path, error: Exception) -> None:
    log.warning(f"{checkpoint.name} was not uploaded: {first_line(error).rstrip('.')}. Training goes on.")
