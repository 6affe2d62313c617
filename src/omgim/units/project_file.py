"""Finding and reading `omgim.yaml`. It may have come with a clone, so nothing that it names is taken on trust."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

import yaml

from omgim.errors import InputError, did_you_mean
from omgim.formats.document import Document
from omgim.formats.options import ReadOptions
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.text.language_tags import closeness, parse_tag
from omgim.units.ignoring import Ignore
from omgim.units.lang_paths import LANG, LangPath
from omgim.units.store import FOLDER, PROJECT_FILE

Status = Literal["missing", "stale", "broken", "flagged", "draft", "obsolete", "inconsistent"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILING: tuple[Status, ...] = ("missing", "stale", "broken", "flagged")
DEFAULT_MODEL = f"runs/{LANG}"

_KEYS = ("source_lang", "target_langs", "files", "ignore", "model", "background", "glossary", "fail_on")
_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_@][A-Za-z0-9]{2,8}){0,4}")
_RESERVED = {".git", ".hg", ".svn", FOLDER}  # a file that is written there may be run, or believed
_MAX_BYTES = 2**20
_EXAMPLE = f'{{source: locales/en.json, target: "locales/{LANG}.json"}}'


@dataclass(frozen=True)
class Entry:
    """A line of `files`. Without a source, the target is a catalog that holds its own."""

    source: Path | None
    target: LangPath

    def paths(self, lang: str) -> tuple[Path, Path] | None:
        """The source and the translation. None for a language that lacks its catalog."""
        target = self.target.of(lang)
        return (self.source or target, target) if self.source or target.exists() else None

    def is_translation(self, path: Path) -> bool:
        is_nested = self.source in path.parents and path.is_dir()
        return (
            path.exists() and path != self.source and (not is_nested or path in self.nested or not any(path.iterdir()))
        )

    @cached_property
    def nested(self) -> list[Path]:
        """The languages' folders that lie within the source's, as docs/ko does in docs. docs/io mirrors nothing."""
        found = []
        for spelling in self.target.spellings:
            if self.source and self.source in (folder := self.target.spelled(spelling)).parents:
                mirrors = [(self.source / path.relative_to(folder)).exists() for path in folder.rglob("*")]
                found += [folder] if spelling in self.target.listed or 2 * sum(mirrors) > len(mirrors) else []
        return found


@dataclass(frozen=True, eq=False)
class ProjectFile:
    """Its paths lead from the working directory."""

    path: Path
    source_lang: str
    target_langs: list[str]
    lists_langs: bool  # or else they are those that have files
    entries: Sequence[Entry]
    ignore: Ignore
    model: str  # as written, since it may be a Hub id
    background: Sequence[str]
    glossary: Sequence[str]
    fail_on: Sequence[Status]

    def skips(self, entry: Entry, source: Path, translation: Path) -> bool:
        is_translation = any(map(source.is_relative_to, entry.nested))
        return is_translation or self.ignore.has_file(source) or self.ignore.has_file(translation)

    def closest_lang(self, lang: str) -> str | None:
        """The project's name for a language: ko-KR for ko."""
        best = max((closeness(own, lang) for own in self.target_langs), default=0)
        found = [own for own in self.target_langs if closeness(own, lang) == best]
        return found[0] if best > 1 or (best and len(found) == 1 and lang.isalpha()) else None


def find_project_file() -> Path | None:
    """In the working directory or above it, within its repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / PROJECT_FILE).is_file():
            return Path(os.path.relpath(folder / PROJECT_FILE))
        if (folder / ".git").exists():
            break
    return None


def is_inside(path: Path, root: Path) -> bool:
    """Wherever links lead, and clear of the folders that git and omgim keep for themselves."""
    real, top = (Path(os.path.realpath(one)) for one in (path, root))
    return real.is_relative_to(top) and _RESERVED.isdisjoint(
        p.lower().rstrip(". ") for p in real.relative_to(top).parts
    )


def statuses(names: Iterable[str]) -> list[Status]:
    """Each name may be a list with commas. `none` is an empty one."""
    found = [name for text in names for name in text.replace(",", " ").split() if name != "none"]
    for name in found:
        if name not in STATUSES:
            raise InputError(f"{name} is no status.{did_you_mean(name, STATUSES)} Choose from {', '.join(STATUSES)}.")
    return [status for status in STATUSES if status in found]


def read_project_file(path: Path) -> ProjectFile:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: larger than 1 MB. Name folders in it, instead of each file.")
    return parse_project_file(path, path.read_bytes())


def parse_project_file(path: Path, content: bytes) -> ProjectFile:
    return _Reader(path).read(content)


class _Reader:
    """Values stay text, as YAML itself would read Norwegian's `no` as false."""

    def __init__(self, path: Path) -> None:
        self._path, self._root = path, path.parent

    def read(self, content: bytes) -> ProjectFile:
        given = self._mapping(top := self._parse(content), _KEYS)
        for key, example in (("source_lang", "en"), ("files", f"[{_EXAMPLE}]")):
            if key not in given or not given[key].value:
                raise self._error(top, f"it lacks {key}. Add a line such as `{key}: {example}`.")
        source_lang = self._lang(given["source_lang"])
        listed = self._target_langs(given.get("target_langs"), source_lang)
        entries = [self._entry(node, listed) for node in _items(given["files"])]
        return ProjectFile(
            self._path,
            source_lang,
            listed or _languages_with_files(entries, source_lang),
            bool(listed),
            entries,
            Ignore(self._root, list(map(self._text, _items(given.get("ignore"))))),
            self._pattern(given["model"]) if "model" in given else DEFAULT_MODEL,
            list(map(self._pattern, _items(given.get("background")))),  # which a checkout seldom has
            list(map(self._glossary, _items(given.get("glossary")))),
            self._statuses(given["fail_on"]) if "fail_on" in given else FAILING,
        )

    def _parse(self, content: bytes) -> yaml.Node:
        try:
            top = yaml.compose(content, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
                raise InputError(f"{self._path}: not a YAML file in UTF-8. Save it as one.") from None
            raise InputError(
                f"{self._path}, line {error.problem_mark.line + 1}: {error.problem}. "
                f"Indent with spaces, and put a value that holds {LANG} or * in quotes."
            ) from None
        if top is None:
            raise InputError(f"{self._path}: it is empty. Remove it, and run `omgim init`.")
        return top

    def _error(self, node: yaml.Node, problem: str) -> InputError:
        return InputError(f"{self._path}, line {node.start_mark.line + 1}: {problem}")

    def _mapping(self, node: yaml.Node, keys: Sequence[str]) -> dict[str, yaml.Node]:
        """Without the keys that are left empty."""
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, f"expected {_EXAMPLE if 'target' in keys else 'one `key: value` a line'}.")
        found: dict[str, yaml.Node] = {}
        for key, value in node.value:
            if (name := self._text(key).replace("-", "_")) not in keys:
                hint = did_you_mean(name.lower(), keys) or f" Choose from {', '.join(keys)}."
                raise self._error(key, f"{key.value} is no key here.{hint}")
            if name in found:
                raise self._error(key, f"{name} is set twice. Keep one.")
            found[name] = value
        return {name: value for name, value in found.items() if value.value not in ("", "~", "null")}

    def _text(self, node: yaml.Node) -> str:
        if (
            not isinstance(node, yaml.ScalarNode)
            or not node.value.strip()
            or re.search("[\0-\37\ud800-\udfff]", node.value)
        ):
            raise self._error(node, f"expected one name. Put one that holds {LANG} in quotes, and write paths with /.")
        return node.value

    def _lang(self, node: yaml.Node) -> str:
        if not _TAG.fullmatch(lang := self._text(node)):
            raise self._error(node, f"{lang} is no language code. Write one as pt-BR, and a list as [ko, ja].")
        return lang

    def _target_langs(self, node: yaml.Node | None, source_lang: str) -> list[str]:
        found: list[str] = []
        for item in _items(node):
            lang = self._lang(item)
            if twin := next((own for own in found if closeness(own, lang) == 3), None):
                raise self._error(item, f"{twin} and {lang} are one language. Keep one.")
            if closeness(lang, source_lang) > 1:
                raise self._error(item, f"{lang} is the source's language. Remove it from target_langs.")
            found.append(lang)
        return found

    def _statuses(self, node: yaml.Node) -> list[Status]:
        names = list(map(self._text, _items(node)))
        try:
            return statuses(names)
        except InputError as error:
            raise self._error(node, str(error)) from None

    def _pattern(self, node: yaml.Node) -> str:
        text = self._text(node).replace("\\", "/")
        if odd := re.search(r"%\w+%|\$?\{[^{}]*\}+", text.replace(LANG, "") if f"${LANG}" not in text else text):
            raise self._error(node, f"{odd[0]} stands for nothing. Did you mean {LANG}?")
        return posixpath.normpath(text)

    def _glossary(self, node: yaml.Node) -> str:
        pattern = self._pattern(node)
        if LANG not in pattern and not (self._root / os.path.expanduser(pattern)).exists():  # noqa: PTH111
            raise self._error(node, f"{pattern}: no such file.{nearest_path(self._root, pattern)}")
        return pattern

    def _own_pattern(self, node: yaml.Node) -> str:
        pattern = self._pattern(node)
        if not is_inside(self._root / pattern, self._root):
            raise self._error(node, f"{pattern} is not among the project's files. Name a path below {PROJECT_FILE}.")
        return os.path.relpath(pattern, self._root) if Path(pattern).is_absolute() else pattern

    def _entry(self, node: yaml.Node, listed: Sequence[str]) -> Entry:
        given = self._mapping(node, ("source", "target"))
        if not given:
            raise self._error(node, f"expected {_EXAMPLE}.")
        source_node, target_node = given.get("source") or given["target"], given.get("target") or given["source"]
        source, target = self._own_pattern(source_node), self._own_pattern(target_node)
        format, path = DOCUMENT_FORMATS.get(Path(target).suffix.lower()), self._root / source
        if LANG not in source and not path.exists():
            raise self._error(source_node, f"{source}: no such file or folder.{nearest_path(self._root, source)}")
        holds_all_languages = source == target and format and format.is_bilingual and format.is_keyed
        if source == target and not (format and format.is_bilingual):
            raise self._error(node, f"this file needs both a source and a target, as in {_EXAMPLE}.")
        if LANG not in target and not holds_all_languages:
            raise self._error(target_node, f"{target} lacks {LANG}. Write that where the path names the language.")
        if source != target and LANG in source:
            raise self._error(source_node, f"the source is one path for all languages. Spell out its {LANG}.")
        if not format and not path.is_dir():
            raise self._error(target_node, f"{target} must end in one of {', '.join(DOCUMENT_FORMATS)}.")
        targets = LangPath(self._root, target, listed)
        if LANG in target and not targets.spellings:
            self._refuse_a_slip(target_node, target, is_needed=source == target)
        return Entry(None if source == target else path, targets)

    def _refuse_a_slip(self, node: yaml.Node, target: str, is_needed: bool) -> None:
        """A target that no language has yet may be new. If a very similar one has languages, it is mistyped."""
        folder, slash, _ = target.partition(LANG)[0].rpartition("/")
        meant = _nearest(self._root, folder) if slash and not (self._root / folder).is_dir() else None
        if meant and LangPath(self._root, meant := meant + target.removeprefix(folder)).spellings:
            raise self._error(node, f"{target}: no language has such a file. Did you mean {meant}?")
        if is_needed:
            raise self._error(node, f"{target}: no language has such a catalog. Check it, or add a template as source.")


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    """One value is as good as a list of one."""
    return [] if node is None else node.value if isinstance(node, yaml.SequenceNode) else [node]


def nearest_path(root: Path, path: str) -> str:
    """A sentence to append to a message."""
    return f" Did you mean {meant}?" if (meant := _nearest(root, path)) else " Check the path."


def _nearest(root: Path, path: str) -> str | None:
    found = Path()
    for part in Path(path).parts:
        names = {one.name.lower(): one.name for one in (root / found).glob("*")} if (root / found).is_dir() else {}
        if not (root / found / part).exists():
            if not (close := get_close_matches(part.lower(), names, n=1)):
                return None
            part = names[close[0]]
        found /= part
    return found.as_posix()


def _languages_with_files(entries: Sequence[Entry], source_lang: str) -> list[str]:
    found: list[str] = []
    for entry in entries:
        langs, known = dict.fromkeys(str(parse_tag(spelling)) for spelling in _spellings(entry)), [source_lang, *found]
        # ko here is ko-KR there. But de and de-DE side by side are two files, and each needs its check.
        new = [lang for lang in langs if not any(closeness(lang, own) > 1 for own in known)]
        twins = [lang for lang in langs if any(1 < closeness(lang, own) < 3 and own in langs for own in found)]
        found += [lang for lang in langs if lang in new or (lang in twins and lang not in found)]
    return sorted(found)


def _spellings(entry: Entry) -> Iterable[str]:
    target = entry.target
    if LANG in target.pattern:
        return (one for one in target.spellings if entry.is_translation(target.spelled(one)))
    catalog = Document.read(target.spelled(""), ReadOptions("en", "en"))
    strings = catalog.format.parser.parse(catalog.text, catalog.name).root.children["strings"].children.values()
    return sorted({tag for one in strings if (texts := one.children.get("localizations")) for tag in texts.children})
