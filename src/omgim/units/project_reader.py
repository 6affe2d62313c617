"""Reading `omgim.yaml`. It may come from someone else's repository, so every path in it is checked."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml

from omgim.errors import InputError, did_you_mean
from omgim.formats.document import Document
from omgim.formats.options import ReadOptions
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.text.language_tags import closeness, parse_tag
from omgim.units.ignoring import Ignore
from omgim.units.lang_paths import LANG, LangPath
from omgim.units.nearest import did_you_mean_path, nearest_path
from omgim.units.project_file import DEFAULT_MODEL, FAILING, Entry, ProjectFile, Status, is_inside, statuses
from omgim.units.store import PROJECT_FILE

_KEYS = ("source_lang", "target_langs", "files", "ignore", "model", "background", "glossary", "fail_on")
_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_@][A-Za-z0-9]{2,8}){0,4}")
_MAX_BYTES = 2**20
_EXAMPLE = f'{{source: locales/en.json, target: "locales/{LANG}.json"}}'


def read_project_file(path: Path) -> ProjectFile:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: larger than 1 MB. Name folders in it, instead of each file.")
    return parse_project_file(path, path.read_bytes())


def parse_project_file(path: Path, content: bytes) -> ProjectFile:
    return _Reader(path).read(content)


class _Reader:
    """All values are read as strings, because YAML would read `no`, the code for Norwegian, as false."""

    def __init__(self, path: Path) -> None:
        self._path, self._root = path, path.parent
        self._new_targets: list[tuple[yaml.Node, Entry]] = []

    def read(self, content: bytes) -> ProjectFile:
        given = self._mapping(top := self._parse(content), _KEYS)
        for key, example in (("source_lang", "en"), ("files", f"[{_EXAMPLE}]")):
            if key not in given or not given[key].value:
                raise self._error(top, f"it lacks {key}. Add a line such as `{key}: {example}`.")
        source_lang = self._lang(given["source_lang"])
        listed = self._target_langs(given.get("target_langs"), source_lang)
        entries = [self._entry(node, listed) for node in _items(given["files"])]
        self._refuse_slips(entries)
        return ProjectFile(
            self._path,
            source_lang,
            listed or _languages_with_files(entries, source_lang),
            bool(listed),
            entries,
            Ignore(self._root, list(map(self._text, _items(given.get("ignore"))))),
            self._pattern(given["model"]) if "model" in given else DEFAULT_MODEL,
            list(map(self._pattern, _items(given.get("background")))),  # not checked, as it is seldom committed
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
        """Keys with an empty value are left out."""
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, f"expected {_EXAMPLE if 'target' in keys else 'one `key: value` on each line'}.")
        found: dict[str, yaml.Node] = {}
        for key, value in node.value:
            if (name := self._text(key).replace("-", "_")) not in keys:
                hint = did_you_mean(name.lower(), keys) or f" Choose from {', '.join(keys)}."
                raise self._error(key, f"{key.value} is not a known key.{hint}")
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
            raise self._error(
                node, f"expected one name. Put it in quotes if it contains {LANG}, and write paths with /."
            )
        return node.value

    def _lang(self, node: yaml.Node) -> str:
        if not _TAG.fullmatch(lang := self._text(node)):
            raise self._error(node, f"{lang} is not a language code. Write a code like pt-BR, or a list like [ko, ja].")
        return lang

    def _target_langs(self, node: yaml.Node | None, source_lang: str) -> list[str]:
        found: list[str] = []
        for item in _items(node):
            lang = self._lang(item)
            if twin := next((own for own in found if closeness(own, lang) == 3), None):
                raise self._error(item, f"{twin} and {lang} are the same language. Keep one.")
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
            raise self._error(node, f"{odd[0]} is not a known variable. Did you mean {LANG}?")
        return posixpath.normpath(text)

    def _glossary(self, node: yaml.Node) -> str:
        pattern = self._pattern(node)
        paths = LangPath.anywhere(self._root, pattern)
        if not any(paths.spelled(spelling).exists() for spelling in (*paths.spellings, "")):
            raise self._error(node, f"{pattern}: no such file.{did_you_mean_path(self._root, pattern)}")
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
            raise self._error(source_node, f"{source}: no such file or folder.{did_you_mean_path(self._root, source)}")
        holds_all_languages = source == target and format and format.is_bilingual and format.is_keyed
        if source == target and not (format and format.is_bilingual):
            raise self._error(node, f"this file needs both a source and a target, as in {_EXAMPLE}.")
        if LANG not in target and not holds_all_languages:
            raise self._error(target_node, f"{target} lacks {LANG}. Write that where the path names the language.")
        if source != target and LANG in source:
            raise self._error(
                source_node, f"the source is one path for all languages. Replace its {LANG} with the source's language."
            )
        if not format and not path.is_dir():
            raise self._error(target_node, f"{target} must end in one of {', '.join(DOCUMENT_FORMATS)}.")
        if (
            path.is_file()
            and format
            and format.module != getattr(DOCUMENT_FORMATS.get(path.suffix.lower()), "module", "")
        ):
            meant = Path(target).with_suffix(path.suffix).as_posix()
            raise self._error(target_node, f"{target} is not in its source's format. Did you mean {meant}?")
        entry = Entry(None if source == target else path, LangPath(self._root, target, listed))
        if LANG in target and not any(_spellings(entry)):
            if not entry.source:
                hint = did_you_mean_path(self._root, target)
                raise self._error(target_node, f"{target}: no language has such a catalog.{hint}")
            self._new_targets.append((target_node, entry))
        return entry

    def _refuse_slips(self, entries: Sequence[Entry]) -> None:
        """A target that exists for no language may be new. It is a typo if a very similar, unlisted path has files."""
        for node, entry in self._new_targets:
            meant = nearest_path(self._root, entry.target.pattern, likeness=0.85)
            is_unlisted = meant and meant not in (other.target.pattern for other in entries)
            if meant and is_unlisted and any(_spellings(Entry(entry.source, LangPath(self._root, meant)))):
                raise self._error(node, f"{entry.target.pattern}: no language has such a file. Did you mean {meant}?")


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    """A single value counts as a list of one."""
    if node is None:
        return []
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def _languages_with_files(entries: Sequence[Entry], source_lang: str) -> list[str]:
    found: list[str] = []
    for entry in entries:
        langs, known = dict.fromkeys(str(parse_tag(spelling)) for spelling in _spellings(entry)), [source_lang, *found]
        # ko in one entry and ko-KR in another are one language. But de and de-DE in the same entry are two.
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
