"""Suggesting the right path for a mistyped one."""

from difflib import get_close_matches
from pathlib import Path

from omgim.text.locale_names import locale_in_folder, locale_in_name
from omgim.units.lang_paths import LANG


def did_you_mean_path(root: Path, pattern: str) -> str:
    """A sentence to append to a message."""
    meant = nearest_path(root, pattern)
    return f" Did you mean {meant}?" if meant and meant != pattern else " Check the path."


def nearest_path(root: Path, pattern: str, likeness: float = 0.6) -> str | None:
    """The most similar path that exists. If the pattern has `{lang}`, it must exist for some language."""
    places, found = [root], Path()
    for part in Path(pattern).parts:
        names: dict[str, list[Path]] = {}
        for place in filter(Path.is_dir, places):
            for path in [place / part] if (place / part).exists() else place.glob("*"):
                if path == place / part:
                    name = part
                elif LANG in part:
                    name = _with_lang(path)
                else:
                    name = path.name
                names.setdefault(name, []).append(path)
        spelled = {name.lower(): name for name in names if (LANG in name) == (LANG in part)}
        if not (close := get_close_matches(part.lower(), spelled, n=1, cutoff=likeness)):
            return None
        places, found = names[spelled[close[0]]], found / spelled[close[0]]
    return found.as_posix()


def _with_lang(path: Path) -> str:
    if named := locale_in_folder(path.name):
        return f"values-{LANG}" if named.rest else path.name.replace(named.locale, LANG, 1)
    named = locale_in_name(path.stem, path.suffix)
    return path.stem.removesuffix(named.locale) + LANG + path.suffix if named else path.name
