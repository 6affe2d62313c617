"""Writing pairs as JSON Lines in the Hub's convention."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from omgim.corpus.reading import Pair, TextPair
from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.storage.files import json_line
from omgim.storage.ownership import Permit


def write_pairs(pairs: Iterable[Pair | TextPair], options: ReadOptions, stream: IO[bytes]) -> None:
    languages = options.languages
    source, target = ("source", "target") if languages[0] == languages[1] else languages
    for pair in pairs:
        stream.write(json_line({"translation": {source: pair[0], target: pair[1]}}).encode())


def holds_written_pairs(path: Path) -> bool:
    """Whether every line is a pair, spelled as omgim spells it."""
    try:
        with path.open("rb") as lines:
            return all(json_line({"translation": json.loads(line)["translation"]}).encode() == line for line in lines)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    permit = Permit("", inputs=inputs)
    for output in outputs:
        if permit.is_input(output.resolve().parent):
            raise InputError(f"{output}: is inside a folder that is read as a corpus. Write it elsewhere.")
        permit.refuse_input(output)
        if [other.resolve() for other in outputs].count(output.resolve()) > 1:
            raise InputError(f"{output}: this command would write that file twice. Choose another name.")
        if output.is_dir():
            raise InputError(f"{output}: is a folder. Name a file, such as {output / 'pairs.jsonl'}.")
        if output.suffix.lower() not in (".jsonl", ".ndjson", ".json", ""):
            raise InputError(f"{output}: the pairs are written as JSON Lines. End the name in .jsonl.")
