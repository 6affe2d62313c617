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
from omgim.documents.drafter import BatchDrafter, Tally
from omgim.documents.drafts import Draft
from omgim.documents.jobs import Failed, plan_jobs, translate_documents
from omgim.documents.lines import translate_blocks
from omgim.documents.notes import doubts
from omgim.documents.outputs import Outputs
from omgim.errors import InputError
from omgim.formats.line_stream import line_blocks
from omgim.formats.messages.keyed import NoMessagesError
from omgim.formats.options import ReadOptions
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.memory.exact import load_memory
from omgim.storage.files import check_output, json_line, whole_file
from omgim.storage.ownership import OVERWRITE_REMEDY, Permit
from omgim.storage.run_info import EXPORT_FOLDER, MODEL_FILES
from omgim.text.locale_names import locale_in_path

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger(__name__)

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


def _other_inputs(arguments: argparse.Namespace) -> list[Path]:
    """What is read besides the text."""
    model = Path(arguments.model).expanduser()
    paths = [model / name for name in (*MODEL_FILES, EXPORT_FOLDER)]
    if corpora := [*(arguments.memory or ()), *arguments.glossary]:
        from omgim.corpus.sources import paths_read
        from omgim.models.prompting import stated_languages

        source, target = stated_languages(model)
        paths += paths_read(corpora, read_options(arguments, source or "en", target or "ko"))
    return paths


def _settings(arguments: argparse.Namespace) -> str:
    """A stopped job's work counts only for the same ones."""
    names = ("model", "revision", "source_lang", "target_lang", "glossary", "memory", "protect", "min_quality")
    return repr(([getattr(arguments, name) for name in names], search_options(arguments)))


def _as_line(argument: str) -> str:
    try:
        argument.encode("utf-8")
    except UnicodeEncodeError:
        raise InputError("an argument is not valid UTF-8. Give the text on standard input, with --encoding.") from None
    if Path(argument).suffix.lower() in DOCUMENT_FORMATS and os.access(argument, os.R_OK):
        log.warning(f"translating the name {argument}. To translate that file, write --input {argument}.")
    return argument.replace("\r\n", " ").replace("\n", " ").replace("\r", " ")


def _translate_files(arguments: argparse.Namespace) -> int:
    jobs, unreadable = plan_jobs(arguments.input, arguments.output)
    folder, inputs = arguments.output if arguments.input.is_dir() else None, _other_inputs(arguments)
    outputs = Outputs(jobs, arguments.overwrite, inputs, folder, _settings(arguments))
    if done := len(jobs) - len(outputs.remaining):
        log.info(f"Going on with a stopped job: {done:,} of {len(jobs):,} files are done, and stay as they are.")
    for error in unreadable:
        log.warning(f"passed over {error}")
    drafter, tally, failures, written = _open_drafter(arguments), Tally(), len(unreadable), 0
    options = _input_options(arguments, drafter.source_lang, drafter.target_lang)
    with _progress_bar(" texts") as progress:
        for result in translate_documents(outputs, drafter, options, partial(_show, progress)):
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
    from omgim.documents.updating.job import open_files, update_files
    from omgim.documents.updating.journal import Journal
    from omgim.documents.updating.planning import plan_updates

    jobs, drafter, tally = plan_updates(arguments.input, arguments.output), _open_drafter(arguments), Tally()
    options = _input_options(arguments, drafter.source_lang, drafter.target_lang)
    files = open_files(jobs, options, arguments.input.is_dir())
    journal = Journal(arguments.output.resolve(), drafter.ask, _settings(arguments))
    drafter.ask = journal.translate
    with _progress_bar(" texts") as progress:
        results = [result for result in update_files(files, drafter, partial(_show, progress)) if result[1]]
    journal.discard()
    for file, changes in results:
        drafts = [(change.line, change.draft) for change in changes if change.draft]
        for _, draft in drafts:
            tally.add(draft)
        if arguments.json:
            _write(sys.stdout.buffer, _document_records(file.source, drafts))
    if results:
        _report_documents(arguments, len(results), tally)
    else:
        log.info(f"{arguments.output} is up to date.")
    return 0


def _check(arguments: argparse.Namespace) -> int:
    from omgim.documents.updating.job import check_files, open_files
    from omgim.documents.updating.planning import plan_updates

    jobs, languages = plan_updates(arguments.input, arguments.output), _languages_without_engine(arguments)
    files = open_files(jobs, _input_options(arguments, *languages), arguments.input.is_dir())
    reasons: Counter[str] = Counter()
    for file, changes in check_files(files, languages):
        reasons.update(change.reason for change in changes)
        records = ({"file": str(file.output), "status": c.reason, "name": c.name, "line": c.line} for c in changes)
        lines = (
            f"{file.output}: {c.reason}: {' '.join(c.name.split())[:200]} ({file.source}, line {c.line})"
            for c in changes
        )
        _write(sys.stdout.buffer, [json_line(r).rstrip("\n") for r in records] if arguments.json else list(lines))
    counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    log.info(f"{arguments.output}: {counts}. --update drafts them." if counts else f"{arguments.output} is up to date.")
    return 1 if reasons else 0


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


def _open_drafter(arguments: argparse.Namespace) -> BatchDrafter:
    translator = open_translator(arguments)
    if arguments.min_quality and not translator.has_estimate:
        raise InputError(
            f"{arguments.model} has no quality estimate, which --min_quality needs. Fit one with "
            f"`omgim calibrate --model {shlex.quote(arguments.model)} --valid CORPUS`."
        )
    languages = translator.source_lang, translator.target_lang
    memory = load_memory(arguments.memory or (), read_options(arguments, *languages))
    translate = partial(translator.translate_detailed, n_best=arguments.n_best, **search_options(arguments))
    return BatchDrafter(translate, *languages, memory, arguments.min_quality, translator.patterns)


def _write(output: IO[bytes], lines: list[str]) -> None:
    output.write("".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace"))
    output.flush()


def _write_with_marks(output: IO[bytes], drafts: list[Draft]) -> None:
    for draft in drafts:
        _write(output, [_row(draft)])
        if draft.flags or draft.origin == "withheld":
            log.info(f"  ^ {'; '.join(['untranslated'] * (draft.origin == 'withheld') + doubts(draft))}")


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


def _show(progress: "tqdm", done: int, total: int) -> None:
    progress.total = total
    progress.update(done - progress.n)


def _report_documents(arguments: argparse.Namespace, files: int, tally: Tally) -> None:
    counts = [f"{tally.origins[origin]:,} {words}" for origin, words in _ORIGINS.items() if tally.origins[origin]]
    place = f"Wrote {files:,} file{'s' * (files != 1)} to {arguments.output}" if arguments.output else arguments.input
    log.info(f"{place}: {', '.join(counts) or 'nothing to translate'}.")
    _report_flags(tally)


def _report_flags(tally: Tally) -> None:
    if tally.flagged:
        counts = ", ".join(f"{count:,} {flag}" for flag, count in tally.flags.most_common())
        log.info(f"{tally.flagged:,} flagged for a closer look ({counts}). --json shows which.")
