"""One progress bar for a download from the Hub, and none for what is cached already."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from huggingface_hub.utils import are_progress_bars_disabled
from tqdm import tqdm


@contextmanager
def download_progress(name: str) -> Iterator[type[tqdm]]:
    """The `tqdm_class` for `snapshot_download`, which by default draws three bars, even for cached files."""
    # The command line turns off the libraries' bars, and sets this variable to show that the user did not.
    wanted = not are_progress_bars_disabled() or "OMGIM_DOWNLOAD_PROGRESS" in os.environ
    shown: list[tqdm] = []

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            shows = wanted and options.get("unit") == "B" and not shown
            own = {"desc": f"Downloading {name}", "bar_format": None, "leave": False, "disable": not shows}
            super().__init__(*arguments, **options | own)
            if shows:
                shown.append(self)

        def display(self, *arguments: Any, **options: Any) -> Any:
            return bool(self.total) and super().display(*arguments, **options)

        def set_description_str(self, desc: str | None = None, refresh: bool | None = True) -> None:
            self.refresh()

    try:
        yield Bar
    finally:
        for bar in shown:
            bar.close()
