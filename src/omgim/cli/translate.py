"""`omgim translate`: arguments, standard input, files and folders."""

import argparse
import logging
import os
import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import (
    add_model_flags,
    add_protection_flags,
    add_search_flags,
    open_translator,
    search_options,
)
from omgim.cli.parsing import positive_int, share
from omgim.drafting.drafter import Drafter, Tally, asking
from omgim.drafting.drafts import Draft
from omgim.drafting.lines import translate_blocks
from omgim.errors import InputError
from omgim.formats.catalogs.notes import remarks
from omgim.formats.line_stream import line_blocks
from omgim.formats.options import ReadOptions
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.formats.unit import UNCONFIRMED, NoMessagesError
from omgim.memory.exact import load_memory
from omgim.storage.files import check_output, json_line, whole_file
from omgim.storage.ownership import OVERWRITE_REMEDY, Permit
from omgim.storage.run_info import EXPORT_FOLDER, MODEL_FILES
from omgim.text.code_samples import is_code
from omgim.text.locale_names import locale_in_path

if TYPE_CHECKING:
    from tqdm import tqdm

    from omgim.project.check import Finding
    from omgim.units.opening import TranslatedFile

log = logging.getLogger(__name__)

_USUAL_SHARE_OF_COPIES = 0.05  # names and the like; Rails projects often copy in whatever is still untranslated
_ORIGINS = {
    "model": "translated",
    "revised": "revised",
    "memory": "from the memory",
    "kept": "left alone as code",
    "withheld": "left untranslated for their quality",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="what to translate (default: standard input)")
    parser.add_argument("--input", type=Path, help="a document, a catalog or a file of messages, or a folder of them")
    parser.add_argument("--output", type=Path, help="the file or folder to write (default: standard output)")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist at --output")
    parser.add_argument("--update", action="store_true", help="draft only what is missing or stale at --output")
    parser.add_argument("--check", action="store_true", help="list what --update would draft; exit 1 if there is any")
    parser.add_argument("--memory", action="append", metavar="CORPUS", help="human translations to reuse; repeatable")
    add_protection_flags(parser)
    parser.add_argument("--n_best", type=positive_int, default=1, metavar="N", help="give the N best, tab-separated")
    parser.add_argument("--min_quality", type=share, default=0, metavar="Q", help="leave drafts under Q untranslated")
    parser.add_argument("--json", action="store_true", help="print each text's source, translation, quality and flags")
    add_model_flags(parser)
    add_search_flags(parser)
    add_read_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    is_update = arguments.update or arguments.check
    if not arguments.input:
        if is_update:
            raise InputError("--update and --check work on files. Give the source with --input.")
        return _translate_lines(arguments)
    if arguments.texts:
        raise InputError("give either texts or --input, not both. For several files, give --input their folder.")
    if arguments.n_best > 1:
        raise InputError("a document has room for one translation. Leave out --n_best, or use standard input.")
    if is_update and arguments.overwrite:
        raise InputError("--update keeps what people wrote, and --overwrite replaces it. Give one of the two.")
    return _check(arguments) if arguments.check else _update(arguments) if is_update else _translate_files(arguments)


def _translate_lines(arguments: argparse.Namespace) -> int:
    writing: AbstractContextManager[IO[bytes]] = nullcontext(sys.stdout.buffer)
    if arguments.output:
        inputs = [*_other_inputs(arguments), None if arguments.texts else "/dev/stdin"]
        permit = Permit(OVERWRITE_REMEDY, inputs=inputs, overwrite=arguments.overwrite)
        check_output(arguments.output, permit)
        writing = whole_file(arguments.output, lambda _: check_output(arguments.output, permit))
    blocks: Iterable[list[str]] = [[_as_line(text) for text in arguments.texts]]
    drafter, tally = _open_drafter(arguments), Tally()
    if not arguments.texts:
        options = read_options(arguments, drafter.source_lang, drafter.target_lang)
        blocks = line_blocks(cast(BufferedIOBase, sys.stdin.buffer), "standard input", options)
    is_typed = not arguments.texts and sys.stdin.isatty()
    if is_typed:
        log.info("Type a sentence and press Enter. Ctrl-D ends.")
    is_watched = is_typed or (sys.stdout.isatty() and not arguments.output)
    progress = None
    with writing as output:
        for drafts in translate_blocks(blocks, drafter):
            if is_watched and not arguments.json:
                _write_with_marks(output, drafts)
            else:
                _write(output, [_record(draft) if arguments.json else _row(draft) for draft in drafts])
            for draft in drafts:
                tally.add(draft)
            if progress is not None:
                progress.update(len(drafts))
            elif not is_watched and not arguments.texts:
                progress = _progress_bar(" lines", initial=len(drafts))
    if progress is not None:
        progress.close()
    if withheld := tally.origins["withheld"]:
        log.info(f"{withheld:,} {_ORIGINS['withheld']}.")
    _report_flags(tally)
    return 0


def _other_inputs(arguments: argparse.Namespace, model: Path | None = None) -> list[Path]:
    """What is read besides the text."""
    model = model or Path(arguments.model).expanduser()
    paths = [model / name for name in (*MODEL_FILES, EXPORT_FOLDER)]
    if corpora := [*(arguments.memory or ()), *arguments.glossary]:
        from omgim.corpus.sources import paths_read
        from omgim.models.prompting import stated_languages

        source, target = stated_languages(model)
        paths += paths_read(corpora, read_options(arguments, source or "en", target or "ko"))
    return paths


def _settings(arguments: argparse.Namespace) -> str:
    """A stopped job's work counts only for the same ones, and for the same model, glossary and memory files."""
    from omgim.models.locating import locate

    paths = _other_inputs(arguments, Path(locate(arguments.model, arguments.revision)))
    files = sorted(file for path in paths for file in (path, *path.rglob("*")))
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    names = ("model", "revision", "source_lang", "target_lang", "glossary", "memory", "protect", "min_quality")
    return repr(([getattr(arguments, name) for name in names], search_options(arguments), stamps))


def _as_line(argument: str) -> str:
    try:
        argument.encode("utf-8")
    except UnicodeEncodeError:
        raise InputError("an argument is not valid UTF-8. Give the text on standard input, with --encoding.") from None
    if Path(argument).suffix.lower() in DOCUMENT_FORMATS and os.access(argument, os.R_OK):
        log.warning(f"translating the name {argument}. To translate that file, write --input {argument}.")
    return argument.replace("\r\n", " ").replace("\n", " ").replace("\r", " ")


def _translate_files(arguments: argparse.Namespace) -> int:
    from omgim.project.outputs import Outputs
    from omgim.project.planning import plan_jobs
    from omgim.project.translate import Failed, translate_files

    jobs, unreadable = plan_jobs(arguments.input, arguments.output)
    folder, inputs = arguments.output if arguments.input.is_dir() else None, _other_inputs(arguments)
    outputs = Outputs(jobs, arguments.overwrite, inputs, folder, partial(_settings, arguments))
    if done := len(jobs) - len(outputs.remaining):
        log.info(f"Going on with a stopped job: {done:,} of {len(jobs):,} files are done, and stay as they are.")
    for error in unreadable:
        log.warning(f"passed over {error}")
    drafter, tally, failures, written = _open_drafter(arguments), Tally(), len(unreadable), 0
    options = _input_options(arguments, drafter.source_lang, drafter.target_lang)
    with _progress_bar(" texts") as progress:
        for result in translate_files(outputs, arguments.output, drafter, options, progress.update):
            if isinstance(result, Failed):
                if not arguments.input.is_dir():
                    raise result.error
                if not isinstance(result.error, NoMessagesError):
                    log.warning(f"passed over {result.error}")
                    failures += 1
                continue
            written += 1
            for _, draft in result.drafts:
                tally.add(draft)
            if arguments.json:
                _write(sys.stdout.buffer, _document_records(result.job.source, result.drafts))
            elif not result.job.output:
                sys.stdout.buffer.write(result.content)
    _report_documents(arguments, written, tally)
    if failures:
        total = f"{len(jobs) + len(unreadable):,} files{' and folders' * bool(unreadable)}"
        raise InputError(f"{failures:,} of {total} could not be translated. They are named above.")
    outputs.all_done()
    return 0


def _update(arguments: argparse.Namespace) -> int:
    from omgim.project.files import Files
    from omgim.project.planning import plan_updates
    from omgim.project.update import update

    plan_updates(arguments.input, arguments.output)  # refuses what it can before a model is loaded
    drafter, tally, written = _open_drafter(arguments), Tally(), 0
    files = Files(arguments.input, arguments.output, _input_options(arguments, *drafter.languages))
    with _progress_bar(" texts") as progress:
        results = update(files, drafter, _settings(arguments), on_progress=progress.update)
    for filled, file in results:
        is_written = filled.file.on_disk[file.path] != file.on_disk[file.path]
        drafts = [(line, draft) for line, draft in filled.drafts if is_written or draft.origin == "withheld"]
        written += is_written
        for _, draft in drafts:
            tally.add(draft)
        if arguments.json:
            _write(sys.stdout.buffer, _document_records(file.source_path, drafts))
        if gone := sum(
            u.state == "obsolete" and u.id in filled.changed and u.syntax.kind != "code" for u in filled.units
        ):
            log.info(f"{file.path}: texts that have left the source ({gone:,}) are moved into the record.")
        _report_what_waits(file)
    if written or tally.origins:
        _report_documents(arguments, written, tally)
    else:
        log.info(f"{arguments.output}: nothing is missing or stale.")
    return 0


def _report_what_waits(file: "TranslatedFile") -> None:
    from omgim.corpus.report import some_of

    if names := [unit.label[:60] for unit in file.units if UNCONFIRMED in unit.flags]:
        log.warning(f"{file.path}: these may not match their source, and wait for review: {some_of(names)}")
    if names := [unit.label[:60] for unit in file.units if unit.state == "obsolete"]:
        log.info(f"{file.path}: these have no source any more, and can be removed: {some_of(names)}")
    texts = [unit for unit in file.units if unit.state == "approved" and unit.syntax.kind == "message"]
    copies = sum(
        unit.sources == unit.targets and " " in unit.sources[0] and not is_code(unit.sources[0]) for unit in texts
    )
    if copies > _USUAL_SHARE_OF_COPIES * len(texts):
        log.info(f"{file.path}: texts that are the same as their source ({copies:,}) stay. Empty one to get a draft.")


def _check(arguments: argparse.Namespace) -> int:
    from omgim.project.check import FAILING, check
    from omgim.project.files import Files
    from omgim.project.planning import plan_updates

    plan_updates(arguments.input, arguments.output)
    options = _input_options(arguments, *_languages_without_engine(arguments))
    found = list(check(Files(arguments.input, arguments.output, options)))
    shown = found if arguments.json else [finding for finding in found if finding.status != "draft"]
    _write(sys.stdout.buffer, list(map(_finding_record if arguments.json else _finding_line, shown)))
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(one.status for one in found).items())
    log.info(f"{arguments.output}: {counts}." if counts else f"{arguments.output} is up to date.")
    return int(any(finding.status in FAILING for finding in found))


def _finding_record(finding: "Finding") -> str:
    place = {"file": str(finding.path), "name": finding.unit.label, "line": finding.line, "lang": finding.lang}
    return json_line(place | {"status": finding.status, "message": finding.message}).removesuffix("\n")


def _finding_line(finding: "Finding") -> str:
    head = f"{finding.path}: {finding.status}: {' '.join(finding.unit.label.split())[:200]}"
    if finding.is_in_source:
        return f"{head} ({finding.source_path}, line {finding.line})"
    return f"{head} (line {finding.line}). {' '.join(finding.message.split())}"


def _languages_without_engine(arguments: argparse.Namespace) -> tuple[str, str]:
    """The flags', or else those of a model at hand, or else those in the paths. CI seldom has the model."""
    from omgim.models.prompting import stated_languages

    source, target = stated_languages(Path(arguments.model))
    source = arguments.source_lang or source or locale_in_path(arguments.input.absolute()) or "en"
    target = arguments.target_lang or target or locale_in_path(arguments.output.absolute()) or "ko"
    return ("en" if source == target else source), target  # a catalog is named after its target alone


def _input_options(arguments: argparse.Namespace, source_lang: str, target_lang: str) -> ReadOptions:
    """The flags for tables describe a memory or a glossary, and never the input."""
    return ReadOptions(source_lang, target_lang, encoding=arguments.encoding)


def _open_drafter(arguments: argparse.Namespace) -> Drafter:
    translator = open_translator(arguments)
    if arguments.min_quality and not translator.has_estimate:
        raise InputError(
            f"{arguments.model} has no quality estimate, which --min_quality needs. Fit one with "
            f"`omgim calibrate --model {shlex.quote(arguments.model)} --valid CORPUS`."
        )
    languages = translator.source_lang, translator.target_lang
    memory = load_memory(arguments.memory or (), read_options(arguments, *languages))
    translate = partial(translator.translate_detailed, n_best=arguments.n_best, **search_options(arguments))
    return Drafter(asking(translate), *languages, memory, arguments.min_quality, translator.patterns)


def _write(output: IO[bytes], lines: list[str]) -> None:
    output.write("".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace"))
    output.flush()


def _write_with_marks(output: IO[bytes], drafts: list[Draft]) -> None:
    for draft in drafts:
        _write(output, [_row(draft)])
        if draft.flags or draft.origin == "withheld":
            said = ["untranslated"] * (draft.origin == "withheld") + remarks(draft.quality, draft.named_flags)
            log.info(f"  ^ {'; '.join(said)}")


def _row(draft: Draft) -> str:
    if len(draft.alternatives) < 2:
        return draft.text
    return "\t".join(text.strip().replace("\t", " ") for text, _ in draft.alternatives)


def _record(draft: Draft, **place: Any) -> str:
    record = {
        "source": draft.source.removesuffix("\r"),
        "translation": draft.text.removesuffix("\r"),
        "score": draft.score or 0.0,
        "quality": draft.quality,
        "flags": draft.flags,
        "missing_words": draft.missing_words,
        "unknown_words": draft.unknown_words,
        "origin": draft.origin,
    }
    if len(draft.alternatives) > 1:
        record["alternatives"] = [
            {"translation": text.removesuffix("\r"), "score": score} for text, score in draft.alternatives
        ]
    return json_line(record | place).removesuffix("\n")


def _document_records(source: Path, drafts: list[tuple[int, Draft]]) -> list[str]:
    return [_record(draft, file=str(source), line=line) for line, draft in drafts]


def _progress_bar(unit: str, initial: int = 0) -> "tqdm":
    """It appears only once a job has proved long, and seldom in a log file."""
    from tqdm import tqdm

    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(
        desc="translating", unit=unit, initial=initial, delay=max(interval, 1), mininterval=interval, miniters=0
    )


def _report_documents(arguments: argparse.Namespace, files: int, tally: Tally) -> None:
    counts = [f"{tally.origins[origin]:,} {words}" for origin, words in _ORIGINS.items() if tally.origins[origin]]
    place = f"Wrote {files:,} file{'s' * (files != 1)} to {arguments.output}" if arguments.output else arguments.input
    log.info(f"{place}: {', '.join(counts) or 'nothing to translate'}.")
    _report_flags(tally)


def _report_flags(tally: Tally) -> None:
    if tally.flagged:
        counts = ", ".join(f"{count:,} {flag}" for flag, count in tally.flags.most_common())
        log.info(f"{tally.flagged:,} flagged for a closer look ({counts}). --json shows which.")
