"""Bounds on what is read: far above real files, and low enough to refuse a damaged or hostile one quickly."""

from omgim.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
MAX_TEXT_CHARACTERS = 100_000  # one side of one pair
MAX_COLUMNS = 1_000
MAX_NESTING = 100
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_MESSAGES_BYTES = 10 * 2**20  # for a keyed file, whose many short texts take far more memory than disk space
MAX_JSON_BYTES = 256 * 2**20  # a JSON document is parsed whole, unlike JSON Lines

# For comparison, text compresses about 4 times, and repetitive XML about 50 times.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 64 * 2**20


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed):
        raise InputError(
            f"{name}: unpacks to over {MAX_PACKING_RATIO} times its size, which real text does not. "
            "If you trust the file, unpack it or save it as plain text first."
        )


def nested_too_deeply(place: str) -> InputError:
    return InputError(f"{place}: nested more than {MAX_NESTING} levels deep. Export the file again in a flat form.")
