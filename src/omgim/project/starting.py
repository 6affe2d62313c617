"""Writing a project's first `omgim.yaml`."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from omgim.errors import InputError
from omgim.project.discovery import Found, discover
from omgim.storage.files import check_output, whole_file
from omgim.storage.ownership import Permit
from omgim.text.language_tags import closeness
from omgim.units.project_file import DEFAULT_MODEL, ProjectFile
from omgim.units.project_reader import parse_project_file
from omgim.units.store import PROJECT_FILE


def start_project(
    root: Path, source_lang: str, new_langs: Sequence[str] = (), overwrite: bool = False
) -> tuple[ProjectFile, list[Found]]:
    path, permit = root / PROJECT_FILE, Permit("Edit it, or add --overwrite to start afresh.", overwrite=overwrite)
    check_output(path, permit)
    found, ignored = discover(root, source_lang)
    if not found:
        raise InputError(
            f"found no files to translate, such as locales/{source_lang}.json or docs/{source_lang}/. Run it at the "
            f"top of the project, or give --source_lang if the sources are not in {source_lang}."
        )
    project = parse_project_file(path, (text := _text(source_lang, (), found, ignored)).encode())
    seen = {lang for one in found for lang in one.langs}
    has_all = any(one.source == one.target for one in found)
    # A folder such as docs/io may only look like a language's.
    langs = [lang for lang in project.target_langs if has_all or any(closeness(lang, one) > 1 for one in seen)]
    for lang in new_langs:
        if not any(closeness(lang, one) > 1 for one in langs):
            langs.append(lang)
    if langs != list(project.target_langs):
        project = parse_project_file(path, (text := _text(source_lang, langs, found, ignored)).encode())
    with whole_file(path, lambda _: check_output(path, permit)) as stream:
        stream.write(text.encode())
    return project, found


def _text(source_lang: str, langs: Sequence[str], found: Sequence[Found], ignored: Sequence[str]) -> str:
    lines = [f"source_lang: {_quoted(source_lang)}"]
    listed = f"target_langs: [{', '.join(map(_quoted, langs))}]"
    lines += [listed if langs else "# target_langs: [ko, ja]  # default: those that have files", "files:"]
    for one in found:
        source = f"source: {_quoted(one.source)}, " if one.source else ""
        lines.append(f"  - {{{source}target: {_quoted(one.target)}}}")
    lines.append(
        f"ignore: [{', '.join(map(_quoted, ignored))}]" if ignored else '# ignore: ["keys.*", "**/legal/*.md"]'
    )
    lines += [f"# model: {_quoted(DEFAULT_MODEL)}", '# background: "software.{lang}.jsonl"', "# glossary: terms.tsv"]
    return "".join(f"{line}\n" for line in lines)


def _quoted(value: str) -> str:
    """Other tools would read a bare `no` as false."""
    return value if re.fullmatch(r"\w[\w./-]*", value) and value != "no" else json.dumps(value, ensure_ascii=False)
