"""The table of which target positions each one sees, by token or by word."""

from itertools import accumulate, pairwise
from typing import Any

from omgim.errors import InputError
from omgim.inspection.leaks import dependencies, leaks
from omgim.inspection.subject import Subject


def measure_mask(subject: Subject, text: str, by_token: bool = False) -> dict[str, Any]:
    """`text` is what the decoder reads. A word sees another if any of its tokens depends on any of the other's."""
    # Every supported tokenizer starts a new piece at a space, so these are the pieces of the whole sentence.
    spelled = [(word, ids) for word in text.split() if (ids := subject.word_ids(word))]
    if not spelled:
        raise InputError("the text gives this model no tokens. Give a sentence.")
    read = subject.fitting([subject.start_token, *(token for _, ids in spelled for token in ids)], "the text")
    # The mask does not depend on the source, so the shortest one will do.
    sees = dependencies(subject.model, subject.source_ids(""), read)
    pieces, found = subject.pieces(read), leaks(sees)
    shared = {"leaks": bool(found), "leaking_token_pairs": len(found)}
    if by_token:
        return {"tokens": pieces, "sees": sees, "unit": "token"} | shared
    places = [range(*ends) for ends in pairwise(accumulate((len(ids) for _, ids in spelled), initial=1))]
    return {
        "tokens": [word for word, _ in spelled],
        "sees": [[any(sees[i][j] for i in query for j in key) for key in places] for query in places],
        "unit": "word",
        "pieces": [[pieces[i] for i in place] for place in places],
    } | shared
