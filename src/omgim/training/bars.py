"""Silencing the progress bars that the libraries draw."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def no_library_bars() -> Iterator[None]:
    """Hides the libraries' progress bars, and restores their settings afterwards."""
    import datasets
    from huggingface_hub import utils as hub
    from transformers.utils import logging as transformers

    with ExitStack() as stack:
        # transformers switches the Hub's bars along with its own, so the Hub's are put back last.
        hub_was_silent = hub.are_progress_bars_disabled()
        if "HF_HUB_DISABLE_PROGRESS_BARS" not in os.environ:
            stack.callback(hub.disable_progress_bars if hub_was_silent else hub.enable_progress_bars)
            hub.disable_progress_bars()
        if transformers.is_progress_bar_enabled():
            stack.callback(transformers.enable_progress_bar)
            transformers.disable_progress_bar()
        if not datasets.are_progress_bars_disabled():
            stack.callback(datasets.enable_progress_bars)
            datasets.disable_progress_bars()
        yield
