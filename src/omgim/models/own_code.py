"""A `scratch` model's copy of its code, which its owner may have edited. torch is imported only to run that code."""

import hashlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from omgim.errors import InputError, first_line

CODE_FILE = "modeling_scratch.py"
INSTALLED_CODE = Path(__file__).with_name("scratch") / CODE_FILE
# The fingerprint of the code that `export.specs` knows how to convert.
_EXPORTABLE = "b2428fce1450adee"


def code_fingerprint(path: Path) -> str:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def edited_code(folder: Path, trusted: bool) -> Path | None:
    """The folder's code, if it differs from omgim's. Running it needs consent, and ignoring it would be wrong."""
    path = folder / CODE_FILE
    if not path.is_file() or code_fingerprint(path) == code_fingerprint(INSTALLED_CODE):
        return None
    if not trusted:
        raise InputError(
            f"{path} differs from omgim's own copy, so this model needs its own code. Read the file; "
            "--trust_remote_code runs it, on the transformers backend. It cannot be exported."
        )
    return path


def is_exportable(model: Any) -> bool:
    return code_fingerprint(Path(sys.modules[type(model).__module__].__file__ or "")) == _EXPORTABLE


def import_code(path: Path) -> Any:
    """Imports the file under a unique name, and registers its classes so that the code is saved with the weights."""
    if path.name != CODE_FILE or not path.is_file():
        raise InputError(f"{path}: expected a file named {CODE_FILE}. Copy omgim's from {INSTALLED_CODE}.")
    spec: Any = importlib.util.spec_from_file_location(f"edited_{code_fingerprint(path)}.{path.stem}", path)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))  # a loader would leave a __pycache__ there
        module.ScratchConfig.register_for_auto_class()
        module.ScratchForTranslation.register_for_auto_class("AutoModelForSeq2SeqLM")
    except Exception as error:
        raise InputError(
            f"{path} cannot be run ({first_line(error)}). Correct it, and keep the names of its two main classes."
        ) from None
    return module
