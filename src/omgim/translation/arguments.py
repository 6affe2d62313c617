"""Giving a translated format string its original fields back, so that each `%s` or `{}` keeps its argument."""

from dataclasses import replace
from typing import TYPE_CHECKING

from omgim.text.arguments import Arguments
from omgim.translation.quality import flags

if TYPE_CHECKING:
    from omgim.translation.pipeline import Translation


def with_arguments(result: "Translation", source: str, arguments: Arguments | None, language: str) -> "Translation":
    """`result` is the translation of the source with numbered fields."""
    if not arguments:
        return result
    text, is_right = arguments.fitted(result.translation, language, arguments.take_numbers)
    others = arguments.fitted_alternatives(result.alternatives, language, arguments.take_numbers)
    raised = result.flags if is_right else (*result.flags, flags.BAD_SYNTAX)
    return replace(result, source=source, translation=text, alternatives=others, flags=raised)
