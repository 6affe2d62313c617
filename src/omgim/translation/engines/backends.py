"""Choosing and opening the engine for a model folder."""

import logging
import re
from pathlib import Path

from omgim.errors import InputError, first_line
from omgim.models.locating import find_base, hub_id, is_adapter
from omgim.models.own_code import edited_code
from omgim.storage.run_info import EXPORT_FOLDER, RunInfo
from omgim.text.language_tags import is_same_language
from omgim.translation.engines.engine import Engine, Search
from omgim.translation.engines.generation_settings import GenerationSettings
from omgim.translation.engines.manifest import SHORTLIST_FILE, Manifest, fingerprints

log = logging.getLogger(__name__)

BACKENDS = ("auto", "transformers", "ctranslate2")
EngineChoice = tuple[str, str | None, bool, bool]  # the last four arguments of `open_engine`
_DEVICE = re.compile(r"(cpu|cuda)(?::(\d+))?")


class _UnusableExportError(Exception):
    """The message is the reason. `is_news` is False where the user needs no warning about it."""

    def __init__(self, reason: str, remedy: str | None = None, is_news: bool = True) -> None:
        super().__init__(reason)
        self.remedy, self.is_news = remedy, is_news


def open_engine(
    folder: Path, info: RunInfo, backend: str, device: str | None, shortlist: bool, trust_remote_code: bool = False
) -> Engine:
    if backend not in BACKENDS:
        raise InputError(f"there is no backend {backend!r}. Choose from {', '.join(BACKENDS)}.")
    if backend == "transformers" and shortlist:
        raise InputError("only the ctranslate2 backend has a shortlist. Remove --shortlist or --backend.")
    settings = GenerationSettings.load(folder)
    insists = backend == "ctranslate2" or shortlist
    is_scratch_adapter = is_adapter(folder) and info.settings.get("architecture") == "scratch"
    if edited_code(_base_at_hand(folder) if is_scratch_adapter else folder, trust_remote_code and not insists):
        backend = "transformers"
    if insists or (backend == "auto" and ((folder / EXPORT_FOLDER).exists() or hub_id(folder))):
        try:
            return _open_export(folder, info, settings, device, shortlist, insists)
        except _UnusableExportError as reason:
            name, remedy = hub_id(folder) or folder, reason.remedy or f"Run `omgim export --model {folder}`"
            if insists:
                raise InputError(f"{name}: {reason}. {remedy}.") from None
            if reason.is_news:
                log.warning(f"{name}: {reason}, so the slower transformers backend is used. {remedy}.")
    from omgim.models.loading import choose_device, load_for, naming_damage
    from omgim.translation.engines.transformers_engine import TransformersEngine

    chosen = choose_device(device)
    model, tokenizer = load_for(folder, info, trust_remote_code)
    model = model.to(chosen)
    with naming_damage(folder, "model's settings"):
        return _tried(TransformersEngine(model, tokenizer, info.source_prefix, info.knows_masks))


def _tried(engine: Engine) -> Engine:
    """Generates one token, because bad settings and missing GPU libraries fail only then."""
    engine.generate(["a"], Search(num_beams=1, max_new_tokens=1))
    return engine


def _base_at_hand(adapter: Path) -> Path:
    """The adapter's base model, or the adapter itself if that is gone. An exported adapter does not need its base."""
    try:
        return find_base(adapter)
    except InputError:
        return adapter


def _open_export(
    folder: Path, info: RunInfo, settings: GenerationSettings, device: str | None, shortlist: bool, insists: bool
) -> Engine:
    if not (places := _places_to_try(device)):
        raise _UnusableExportError(f"the ctranslate2 backend has no device {device}", "Use cpu", is_news=False)
    export, remedy = folder / EXPORT_FOLDER, None
    try:
        manifest = _current_manifest(folder, info)
    except _UnusableExportError:
        if not hub_id(folder):
            raise
        export, manifest = _converted(folder, info, insists)
        remedy = f"Delete {export} to have it made again"
    if damaged := manifest.damaged_file(export):
        raise _UnusableExportError(f"its export cannot be loaded, as {damaged} is damaged", remedy)
    if shortlist and not (export / SHORTLIST_FILE).is_file():
        if not hub_id(folder):
            raise InputError(f"{folder} has no shortlist; only a training run can learn one. Remove --shortlist.")
        log.warning(f"{hub_id(folder)} translates without a shortlist, since none is uploaded.")
        shortlist = False
    from omgim.translation.engines.ctranslate2_engine import CTranslate2Engine

    gpu_failure = None
    for place in places:
        try:
            engine = _tried(CTranslate2Engine(export, manifest, info, place, shortlist, settings))
        except Exception as error:  # the tokenizers library raises plain exceptions
            if place[0] == "cpu":
                raise _UnusableExportError(f"its export cannot be loaded ({first_line(error)})", remedy) from None
            gpu_failure = f"CTranslate2 cannot use the GPU ({first_line(error)})"
        else:
            if gpu_failure:
                log.warning(f"{gpu_failure}, so it runs on the CPU. Mend that, or give --device cpu.")
            return engine
    raise _UnusableExportError(str(gpu_failure), "Use cpu as the --device, or mend that")


def _converted(snapshot: Path, info: RunInfo, insists: bool) -> tuple[Path, Manifest]:
    from omgim.translation.engines.export_cache import ConversionError, cached_export

    try:
        return cached_export(snapshot, info, retry=insists)
    except ConversionError as error:
        remedy = "Use --backend transformers" if insists else "To try again, add --backend ctranslate2"
        raise _UnusableExportError(f"it could not be converted ({error})", remedy, error.is_news) from None


def _current_manifest(folder: Path, info: RunInfo) -> Manifest:
    if not (folder / EXPORT_FOLDER).exists():
        raise _UnusableExportError("it has not been exported for the ctranslate2 backend")
    manifest = Manifest.load(folder / EXPORT_FOLDER)
    if manifest is None:
        raise _UnusableExportError("its export is damaged, or was not made by this version of omgim")
    if changed := [part for part, now in fingerprints(folder).items() if manifest.made_from.get(part) != now]:
        raise _UnusableExportError(f"its export is stale, as the {' and '.join(changed)} changed")
    asked = info.source_lang, info.target_lang
    if manifest.languages and not all(map(is_same_language, manifest.languages, asked)):
        remedy = f"Run `omgim export --model {folder} --source_lang {asked[0]} --target_lang {asked[1]}`"
        raise _UnusableExportError(f"it was exported for {' to '.join(manifest.languages)}", remedy)
    return manifest


def _places_to_try(device: str | None) -> list[tuple[str, int]]:
    if device in (None, "auto"):
        from ctranslate2 import get_cuda_device_count

        return [("cuda", 0), ("cpu", 0)] if get_cuda_device_count() else [("cpu", 0)]
    named = _DEVICE.fullmatch(str(device))
    return [(named[1], int(named[2] or 0) if named[1] == "cuda" else 0)] if named else []
