"""The names of what is known about a candidate token. `datastore.py` works them out, and `trust.py` weighs them.

A change to any of them needs new shared weights, from benchmarks/trust.py.
"""

ORIGINS = ("approved", "project", "background")

# Of a key and the pair that it is from. They are 0 for a token that the model proposes.
KEY_FEATURES = (
    *("is_key", "last", "context", "behind", "history1", "history2", "history3", "same_word", "done_word"),
    *("approved", "project", "recall", "precision", "bigrams", "same"),
    *("shared_word", "foreign_word", "expected", "copied_there", "inside", "particle", "rank"),
)
# All 0 for a model without a lexicon.
LEXICON_FEATURES = (
    *("has_lexicon", "covers", "explains", "explains_attended", "uncovered", "most_uncovered"),
    *("says_again", "after_new_term"),
)
TOKEN_FEATURES = (
    *("probability", "log_probability", "votes", "best_key", "count", "written", "ends", "copied", "fresh", "tie"),
    *(f"{kind}_{origin}" for kind in ("usual", "aligned") for origin in ORIGINS),
    *("follows", "follows_own"),
    *("copies_start", "copies_on", "copies_middle", "breaks_off", "copies_known", "repeats", "is_stray"),
    *LEXICON_FEATURES,
)
# The same for all the candidates of a hypothesis.
STEP_FEATURES = (
    *("confidence", "nearest", "first", "left", "most_left", "unmet", "most_unmet", "rarity", "length", "words"),
    *("surprise", "word_goes_on", "own_word_goes_on"),
    *(f"known_{origin}" for origin in ORIGINS),
)
FEATURES = (*KEY_FEATURES, *TOKEN_FEATURES, *STEP_FEATURES)
