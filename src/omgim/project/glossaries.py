"""Working out which of a project's languages each glossary or memory is for."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations

from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.project.languages import Language, languages_of
from omgim.text.glossary import Glossary
from omgim.text.languages import primary_language, script_share
from omgim.translation.glossaries import glossary_entries
from omgim.units.pairs import Pair
from omgim.units.project_file import ProjectFile


def glossaries_of(project: ProjectFile, languages: Sequence[Language]) -> dict[str, Glossary]:
    """The glossary for each language tag. A shared table's language can be told only by trying all of the project's."""
    if not project.glossary:
        return {language.tag: Glossary(()) for language in languages}
    everyone = {one.tag: one for one in (*(languages_of(project) if project.target_langs else ()), *languages)}
    terms: dict[tuple[str, str], list[Pair]] = {}
    for name in dict.fromkeys(name for language in languages for name in language.glossary):
        readers = [language for language in everyone.values() if name in language.glossary]
        found = pairs_by_language(name, partial(glossary_entries, name), [language.options for language in readers])
        terms |= {(name, readers[number].tag): pairs for number, pairs in found.items()}
    return {
        language.tag: Glossary(pair for name in language.glossary for pair in terms.get((name, language.tag), ()))
        for language in languages
    }


def pairs_by_language(
    name: str, read: Callable[[ReadOptions], Iterable[Pair]], options: Sequence[ReadOptions]
) -> dict[int, list[Pair]]:
    """The file's pairs for each index in `options` that it fits. It is an error if it fits none."""
    found, errors = {}, []
    for number, own in enumerate(options):
        try:
            found[number] = list(read(own))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    fits = {number: _script_fit(pairs, options[number].target_lang) for number, pairs in found.items()}
    found = {number: pairs for number, pairs in found.items() if 2 * fits[number] >= max(fits.values())}
    for one, other in combinations(found, 2):
        is_other_language = primary_language(options[one].target_lang) != primary_language(options[other].target_lang)
        if is_other_language and found[one] == found[other] and any(b not in ("", a) for a, b in found[one]):
            raise InputError(
                f"{name}: it could be for {' to '.join(options[one].languages)} or for "
                f"{' to '.join(options[other].languages)}. Name its languages in a header row."
            )
    return found


def _script_fit(pairs: list[Pair], language: str) -> float:
    """A table without a header can be read as any language, but its script may show which one it is."""
    share = script_share(" ".join(target for source, target in pairs[:100] if target != source), language)
    return 1 if share is None else share
