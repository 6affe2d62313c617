"""The child process of `translation.engines.export_cache`, which exports a downloaded model into a scratch folder.

Its arguments are the model's folder, the scratch folder and the two languages. Its last line of output is the result.
"""

import sys
from contextlib import suppress
from pathlib import Path

from omgim.errors import OmgimError
from omgim.export.converting import LEAST_IDENTICAL
from omgim.export.saved import exporter, stock_sentences
from omgim.models.prompting import describe_model
from omgim.storage.files import link_or_copy

_SENTENCES = 64  # few, as the user is waiting for a translation


def convert(folder: Path, scratch: Path, source_lang: str, target_lang: str) -> str:
    for path in filter(Path.is_file, folder.iterdir()):  # an export is made beside its model
        link_or_copy(path, scratch / path.name)
    info = describe_model(folder, source_lang, target_lang)
    export = exporter(folder, info, stock_sentences(info.source_lang, _SENTENCES), None)
    # The user did not ask for this export, and without references no score can show that int8 does no harm.
    with suppress(OmgimError):
        agreement = export(scratch, "int8")
        if agreement.identical >= LEAST_IDENTICAL * agreement.sentences:
            return str(agreement)
    return str(export(scratch, "float32"))


if __name__ == "__main__":
    try:
        print(convert(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:]))
    except OmgimError as error:
        sys.exit(str(error).partition(". ")[0])  # without its remedy, which is for `omgim export`
