"""Opening a model so that it draws on its stored pairs, and on any that it is given."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from omgim.alignment.lexicon import Lexicon
from omgim.memory.library import Library
from omgim.memory.stored import StoredPairs
from omgim.models.families import BY_MODEL_TYPE
from omgim.models.locating import is_adapter, model_config
from omgim.storage.run_info import EXPORT_FOLDER, RunInfo, read_json_object
from omgim.text.conventions import Conventions
from omgim.text.masking import mask_pair
from omgim.translation.engines.backends import EngineChoice, open_engine
from omgim.translation.engines.engine import Engine
from omgim.translation.engines.generation_settings import GenerationSettings
from omgim.translation.retrieval.engine import RetrievingEngine
from omgim.translation.retrieval.network import Network
from omgim.translation.retrieval.trust import shared_trust


def open_retrieving(
    folder: Path,
    info: RunInfo,
    choice: EngineChoice,
    stored: StoredPairs | None,
    lexicon: Lexicon | None,
    memory: Iterable[Sequence] = (),
) -> RetrievingEngine:
    library = Library(stored.shelves() if stored else (), memory)
    backend, _, shortlist, _ = choice
    # A general model has no export, and the transformers engine would take longer to start than to translate.
    is_spared = library and backend == "auto" and not shortlist and not (folder / EXPORT_FOLDER).exists()
    plain = None if is_spared and _runs_in_numpy(folder, choice) else open_engine(folder, info, *choice)
    find_spans = Conventions.from_stored(info.conventions).find_spans
    return RetrievingEngine(
        partial(_open_network, folder.absolute(), info, choice, plain),
        library,
        shared_trust().with_offsets(stored.offsets if stored else {}),
        GenerationSettings.load(folder),
        partial(mask_pair, target_lang=info.target_lang, find_spans=find_spans) if info.knows_masks else None,
        plain,
        lexicon,
    )


def _runs_in_numpy(folder: Path, choice: EngineChoice) -> bool:
    backend, device, _, _ = choice
    if is_adapter(folder) or backend == "transformers" or device not in (None, "auto", "cpu"):
        return False
    config = model_config(folder)
    family = BY_MODEL_TYPE.get(config.get("model_type", ""))
    if family is None or not family.runs_in_numpy:
        return False
    ours = {"activation_function": "relu", "scale_embedding": True}
    if not ours.items() <= config.items() or GenerationSettings.load(folder).prefix:
        return False
    tokenizer = folder / "tokenizer_config.json"
    return tokenizer.is_file() and bool(read_json_object(tokenizer).get("split_special_tokens"))  # as omgim's own does


def _open_network(folder: Path, info: RunInfo, choice: EngineChoice, plain: Engine | None) -> Network:
    if _runs_in_numpy(folder, choice):
        from omgim.translation.retrieval.pegasus import PegasusNetwork

        with suppress(Exception):  # transformers either knows how to read these files, or names what is damaged
            return PegasusNetwork(folder, info.source_prefix)
    from omgim.translation.engines.transformers_engine import TransformersEngine
    from omgim.translation.retrieval.transformers_network import TransformersNetwork

    if not isinstance(plain, TransformersEngine):
        plain = open_engine(folder, info, "transformers", choice[1], False, choice[3])
    assert isinstance(plain, TransformersEngine)
    return TransformersNetwork(plain)
