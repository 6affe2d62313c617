"""The model that translates text in one language, for as long as its share of the job's time lasts."""

import math
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from tqdm import tqdm

from omgim.corpus.reading import TextPair
from omgim.errors import InputError, OmgimError
from omgim.models.locating import hub_id, locate
from omgim.models.prompting import describe_model
from omgim.settings.config import TrainConfig
from omgim.training.phases import job_fingerprint
from omgim.training.synthetic.answers import Answer
from omgim.training.synthetic.batches import by_length, one_by_one
from omgim.translation.chat.client import DEFAULT_TIMEOUT, Client
from omgim.translation.engines.manifest import fingerprints
from omgim.translation.translator import Translator

REVERSE_MODEL = "the reverse model"
_LEAST_TIMEOUT = 10  # seconds
_PUBLIC_NAME = re.compile(r"\w[\w.-]*/[\w.:-]+(?<!\.gguf)(?<!\.bin)")  # like a Hub id, and unlike a file's path


@dataclass(frozen=True)
class Teacher:
    name: str  # for the model card, so never a path or an address
    model: str
    fingerprint: str  # of all that its translations depend on
    languages: tuple[str, str]
    num_beams: int
    config: TrainConfig
    base_url: str | None = None

    @classmethod
    def named(cls, config: TrainConfig, languages: tuple[str, str]) -> "Teacher":
        """Refuses a --teacher that cannot translate between these languages, before any time is spent."""
        model, num_beams = config.teacher or "", config.teacher_num_beams or 1
        if config.teacher_base_url is not None:
            with _naming_training_flags():
                Client(config.teacher_base_url, model)  # it checks the address and the key
            is_path = not _PUBLIC_NAME.fullmatch(model) or Path(model).exists()
            # Not the address: a server often comes back on another port.
            fingerprint = job_fingerprint(model, languages, config.protect)
            name = PureWindowsPath(model).name if is_path else model
            return cls(name, model, fingerprint, languages, num_beams, config, config.teacher_base_url)
        try:
            folder = locate(model)
            describe_model(folder, *languages)
        except InputError as error:
            raise InputError(f"--teacher has to translate {languages[0]} to {languages[1]}, but {error}") from None
        fingerprint = job_fingerprint(fingerprints(folder), languages, config.protect, num_beams)
        return cls(hub_id(folder) or folder.resolve().name, model, fingerprint, languages, num_beams, config)

    @classmethod
    def reverse_model(cls, folder: Path, languages: tuple[str, str], config: TrainConfig) -> "Teacher":
        """One that the job has trained. It is small, so a beam costs little."""
        num_beams = config.teacher_num_beams or 4
        fingerprint = job_fingerprint(fingerprints(folder), languages, config.protect, num_beams)
        is_trusted = config.trust_remote_code or bool(config.modeling_file)
        own = config.model_copy(update={"trust_remote_code": is_trusted, "teacher": None})
        return cls(REVERSE_MODEL, str(folder), fingerprint, languages, num_beams, own)

    def translate(
        self, texts: Sequence[str], examples: Sequence[TextPair], until: float
    ) -> Iterator[dict[str, Answer]]:
        """Batch by batch, until all is translated or the clock passes `until`. A chat model is shown `examples`."""
        translator = self._open(until)
        if self.base_url:
            translator.set_approved(examples)
        interval = 0.3 if sys.stderr.isatty() else 15
        batches = one_by_one if self.base_url else by_length
        with tqdm(total=len(texts), unit=" sentences", mininterval=interval, disable=self.config.disable_tqdm) as bar:
            for batch in batches(texts, until):
                with _naming_training_flags():
                    results = translator.translate_detailed(batch, num_beams=self.num_beams)
                yield {text: Answer(own.translation, own.flags) for text, own in zip(batch, results, strict=True)}
                bar.update(len(batch))

    def _open(self, until: float) -> Translator:
        config, seconds = self.config, until - time.time()
        return Translator.from_pretrained(
            self.model,
            source_lang=self.languages[0],
            target_lang=self.languages[1],
            device="cpu" if config.use_cpu else None,
            protect=config.protect or True,
            trust_remote_code=config.trust_remote_code,
            base_url=self.base_url,
            timeout=math.ceil(min(max(seconds, _LEAST_TIMEOUT), DEFAULT_TIMEOUT)),
        )


@contextmanager
def _naming_training_flags() -> Iterator[None]:
    """The chat client's messages name the flags of `omgim translate`."""
    try:
        yield
    except OmgimError as error:
        message = str(error).replace("--base_url", "--teacher_base_url").replace("--model", "--teacher")
        raise type(error)(message.replace(", or raise --timeout", "")) from None
