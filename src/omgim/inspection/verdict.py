"""What the measurements of the gap amount to, in plain words. The thresholds are rules of thumb."""

from typing import Any

_LOWEST_USEFUL_ACCURACY = 0.4
_WIDE_GAP = 10  # chrF points


def verdict(measured: dict[str, Any]) -> dict[str, str]:
    accuracy, own, helped = (measured[key] for key in ("teacher_forced_accuracy", "chrf", "teacher_forced_chrf"))
    both = f"chrF {helped:.1f} given the right answer so far, {own:.1f} on its own"
    if measured["leaks"]:
        finding = "leak"
        words = (
            f"The decoder leaks: in training each position sees the token it must predict, so its {accuracy:.1%} "
            f"accuracy means nothing. In generation that token is not there yet: chrF {own:.1f}. "
            "Train again with the causal mask on."
        )
    elif accuracy < _LOWEST_USEFUL_ACCURACY:
        finding = "weak"
        words = (
            f"The model is weak even with help: given the right answer so far, it gets {accuracy:.0%} of next tokens "
            "right. It needs more training, or data more like these sentences."
        )
    elif helped - own >= _WIDE_GAP:
        finding = "wide"
        words = f"The gap is wide: {both}. Its mistakes spread, so judge it by what it generates and not by its loss."
    else:
        finding = "narrow"
        words = f"The gap is narrow: {both}. Reading its own tokens costs this model little."
    return {"finding": finding, "verdict": words}
