"""Keeping a language's drafts out of a file that is named for another language, or for another variant of it."""

from pathlib import Path

from omgim.errors import InputError
from omgim.formats.unit import NoMessagesError
from omgim.text.language_tags import closeness, serves
from omgim.text.languages import english_name, primary_language
from omgim.text.locale_names import locale_in_folder, locale_in_name, locale_in_path


def check_output_language(source: Path, output: Path, languages: tuple[str, str], is_strict: bool = True) -> None:
    """Checks the names, which are all that shows an empty file's language.

    Unless `is_strict`, only variants of the two languages count, so that `to.txt` is not taken for Tongan.
    """
    source, output, language = source.absolute(), output.absolute(), languages[1]
    for own, place in zip((source, *source.parents), (output, *output.parents), strict=False):
        tag = locale_in_path(Path(place.name)) if place == output else _folder_locale(place)
        if not tag or own.name == place.name or (place not in (output, output.parent) and not _folder_locale(own)):
            continue
        is_variant = primary_language(tag) in map(primary_language, languages)
        if serves(tag, languages[0]) and serves(locale_in_path(own) or tag, language) and not serves(tag, language):
            raise InputError(f"{place.name} is named for the source, and {own.name} for its translation. Swap the two.")
        if not serves(tag, language) and (is_strict or is_variant):
            raise InputError(
                f"{output.name if place == output else place.name}: by its name it holds {_described(tag)}, but the "
                f"translation is into {_described(language)}. Check --output, --model and --target_lang."
            )
        if serves(tag, language) and (better := _closer(place, tag, language)):
            raise InputError(
                f"{place.name} is for {tag}, and {better.name} beside it is for {language}. Give that as --output."
            )
        if is_variant:
            return


def check_catalog_language(path: Path, language: str) -> None:
    """Checks the name of a catalog that is updated in place. Many state no language inside, or only `pt` or `zh`."""
    folder = path.parent.parent if path.parent.name == "LC_MESSAGES" else path.parent
    for place, tag in ((path, locale_in_path(Path(path.name))), (folder, _folder_locale(folder))):
        is_variant = tag and primary_language(tag) == primary_language(language)
        if tag and ((is_variant and not serves(tag, language)) or _closer(place, tag, language)):
            raise NoMessagesError(
                f"{path}: by its name it is for {tag}, not {language}. Use a model for that language."
            )


def _folder_locale(folder: Path) -> str | None:
    return named.locale if (named := locale_in_folder(folder.name)) else None


def _closer(place: Path, tag: str, language: str) -> Path | None:
    """A sibling file or folder with the same name, except for a tag that suits the language better."""
    if (fit := closeness(tag, language)) > 1 or not place.parent.is_dir():
        return None
    own = locale_in_folder(place.name) or locale_in_name(place.stem)
    for other in sorted(place.parent.iterdir()):
        named = locale_in_folder(other.name) or locale_in_name(other.stem)
        if (
            own
            and named
            and (named.rest, other.suffix) == (own.rest, place.suffix)
            and closeness(named.locale, language) > fit
        ):
            return other
    return None


def _described(tag: str) -> str:
    return english_name(tag) if tag.isalpha() else f"{english_name(tag)} ({tag})"
