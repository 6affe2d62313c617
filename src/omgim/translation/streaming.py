"""Turning an engine's stream of sentences into a stream of whole texts.

The engine sorts sentences by length, so those of one text arrive at different times.
"""

from collections.abc import Iterator, Mapping, Sequence

from omgim.translation.engines.engine import Hypothesis, Search, StreamingEngine

# The engine is idle while the last part is finished, but smaller parts would make smaller batches of retries.
_TEXTS_IN_A_PART = 128


def complete_texts(
    engine: StreamingEngine, texts: Sequence[Sequence[str]], search: Search
) -> Iterator[tuple[list[int], Mapping[str, list[Hypothesis]]]]:
    """Each text is a list of sources. Yields the indexes of texts that are complete, and the hypotheses by source.

    Every text comes once, and a repeated source is searched once. The parts do not depend on timing.
    """
    texts_with: dict[str, list[int]] = {}
    for index, own in enumerate(texts):
        for source in own:
            texts_with.setdefault(source, []).append(index)
    sources, missing = list(texts_with), [len(own) for own in texts]
    complete = [index for index, count in enumerate(missing) if count == 0]
    answers: dict[str, list[Hypothesis]] = {}
    for batch in engine.stream(sources, search):
        for number, hypotheses in batch.items():
            answers[sources[number]] = hypotheses
            for index in texts_with[sources[number]]:
                missing[index] -= 1
                if missing[index] == 0:
                    complete.append(index)
        if len(complete) >= _TEXTS_IN_A_PART:
            yield sorted(complete), answers
            complete = []
    if complete:
        yield sorted(complete), answers
