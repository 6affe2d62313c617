"""`omgim translate`: arguments, standard input, files and folders."""

import argparse
import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from omgim.cli import drafting
from omgim.cli.chat_flags import add_chat_flags, with_only_model
from omgim.cli.check import add_fail_on_flag
from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import add_model_flags, add_protection_flags, add_search_flags
from omgim.cli.parsing import Once, positive_int
from omgim.drafting.drafts import Draft, Tally
from omgim.errors import InputError
from omgim.formats.catalogs.notes import remarks
from omgim.formats.line_stream import line_blocks
from omgim.formats.options import ReadOptions
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.formats.unit import NoMessagesError
from omgim.storage.files import check_output, whole_file
from omgim.storage.ownership import OVERWRITE_REMEDY, Permit
from omgim.text.locale_names import languages_of_paths

log = logging.getLogger(__name__)

# Translating makes many small objects and hardly any cycles, so Python's default of 700 only costs time.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000
# Cores idle between two calls of the model, so one call should take a full pipe buffer of sentences.
_LINES_PER_CALL = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="what to translate (default: standard input)")
    parser.add_argument("--input", type=Path, action=Once, help="a document or a file of messages, or a folder of them")
    parser.add_argument("--output", type=Path, action=Once, help="where to write (default: standard output)")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist at --output")
    parser.add_argument("--update", action="store_true", help="draft only what is missing or stale at --output")
    parser.add_argument("--check", action="store_true", help="check --output as `omgim check` does; needs no model")
    add_fail_on_flag(parser)
    drafting.add_draft_flags(parser)
    add_protection_flags(parser)
    parser.add_argument("--n_best", type=positive_int, default=1, metavar="N", help="give the N best, tab-separated")
    add_model_flags(parser)
    add_search_flags(parser)
    add_chat_flags(parser)
    add_read_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares the collections at exit
    arguments = with_only_model(arguments)
    is_update = arguments.update or arguments.check
    if arguments.fail_on and not arguments.check:
        raise InputError("--fail_on says what makes --check fail. Add --check.")
    if arguments.redraft and not arguments.update:
        raise InputError("--redraft is part of an update. Add --update.")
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
    from omgim.drafting.lines import translate_blocks

    writing: AbstractContextManager[IO[bytes]] = nullcontext(sys.stdout.buffer)
    if arguments.output:
        inputs = [*drafting.other_inputs(arguments), None if arguments.texts else "/dev/stdin"]
        permit = Permit(OVERWRITE_REMEDY, inputs=inputs, overwrite=arguments.overwrite)
        check_output(arguments.output, permit)
        writing = whole_file(arguments.output, lambda _: check_output(arguments.output, permit))
    blocks: Iterable[list[str]] = [[_as_line(text) for text in arguments.texts]]
    drafter, tally = drafting.open_drafter(arguments), Tally()
    drafter = replace(drafter, texts_per_call=drafter.texts_per_call or _LINES_PER_CALL)
    if not arguments.texts:
        options = read_options(arguments, drafter.source_lang, drafter.target_lang)
        blocks = line_blocks(cast(BufferedIOBase, sys.stdin.buffer), "standard input", options)
    is_typed = not arguments.texts and sys.stdin.isatty()
    if is_typed:
        log.info(
            f"Type a sentence and press Enter. {'Ctrl-Z and Enter' if sys.platform == 'win32' else 'Ctrl-D'} ends."
        )
    is_watched = is_typed or (sys.stdout.isatty() and not arguments.output)
    progress = None
    with drafting.keeping_answers(arguments, drafter) as drafter, writing as output:
        for drafts in translate_blocks(blocks, drafter):
            if is_watched and not arguments.json:
                _write_with_marks(output, drafts)
            else:
                drafting.write(
                    output, [drafting.json_record(draft) if arguments.json else _row(draft) for draft in drafts]
                )
            for draft in drafts:
                tally.add(draft)
            if progress is not None:
                progress.update(len(drafts))
            elif not is_watched and not arguments.texts:
                progress = drafting.progress_bar(" lines", initial=len(drafts))
    if progress is not None:
        progress.close()
    if withheld := tally.origins["withheld"]:
        log.info(f"{withheld:,} {drafting.ORIGINS['withheld']}.")
    drafting.report_flags(tally)
    return 0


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
    folder, inputs = arguments.output if arguments.input.is_dir() else None, drafting.other_inputs(arguments)
    outputs = Outputs(jobs, arguments.overwrite, inputs, folder, partial(drafting.settings_of, arguments))
    if done := len(jobs) - len(outputs.remaining):
        log.info(f"Going on with a stopped job: {done:,} of {len(jobs):,} files are done, and stay as they are.")
    for error in unreadable:
        log.warning(f"skipped {error}")
    drafter, tally, failures, written = drafting.open_drafter(arguments), Tally(), len(unreadable), 0
    options = _input_options(arguments, drafter.source_lang, drafter.target_lang)
    with drafting.keeping_answers(arguments, drafter) as drafter, drafting.progress_bar(" texts") as progress:
        for result in translate_files(outputs, arguments.output, drafter, options, progress.update):
            if isinstance(result, Failed):
                if not arguments.input.is_dir():
                    raise result.error
                if not isinstance(result.error, NoMessagesError):
                    log.warning(f"skipped {result.error}")
                    failures += 1
                continue
            written += 1
            drafting.note_drafts(arguments, result.job.source, result.drafts, tally, drafter.target_lang)
            if not arguments.json and not result.job.output:
                sys.stdout.buffer.write(result.content)
    drafting.report_written(arguments.output or arguments.input, written if arguments.output else None, tally)
    if failures:
        total = f"{len(jobs) + len(unreadable):,} {'files and folders' if unreadable else 'files'}"
        raise InputError(f"{failures:,} of {total} could not be translated. They are named above.")
    outputs.all_done()
    return 0


def _update(arguments: argparse.Namespace) -> int:
    from omgim.project.files import Files
    from omgim.project.planning import plan_updates

    jobs = plan_updates(arguments.input, arguments.output)  # refuses bad paths before a model is loaded
    drafter = drafting.open_drafter(arguments)
    options = _input_options(arguments, *drafter.languages)
    drafting.run_update(arguments, Files(arguments.input, arguments.output, options, jobs=jobs), drafter)
    return 0


def _check(arguments: argparse.Namespace) -> int:
    from omgim.project import reports
    from omgim.project.check import check
    from omgim.project.files import Files
    from omgim.translation.glossaries import load_glossary
    from omgim.units.project_file import FAILING, statuses

    failing = statuses(arguments.fail_on) if arguments.fail_on else FAILING
    languages = _languages_without_engine(arguments)
    glossary = load_glossary(arguments.glossary, read_options(arguments, *languages))
    files = Files(arguments.input, arguments.output, _input_options(arguments, *languages))
    result = check(files, arguments.protect, glossary)
    drafting.write(sys.stdout.buffer, (reports.as_json if arguments.json else reports.as_text)([result], failing))
    counts = reports.counted(result.counts)
    log.info(f"{arguments.output}: {counts}." if counts else f"{arguments.output} is up to date.")
    return int(result.fails(failing))


def _languages_without_engine(arguments: argparse.Namespace) -> tuple[str, str]:
    """The languages from the flags, or else from a local model, or else from the paths. CI seldom has the model."""
    from omgim.models.prompting import stated_languages

    source, target = stated_languages(Path(arguments.model))
    source, target = arguments.source_lang or source, arguments.target_lang or target
    return languages_of_paths(arguments.input, arguments.output, source, target)


def _input_options(arguments: argparse.Namespace, source_lang: str, target_lang: str) -> ReadOptions:
    """How to read --input. The flags for tables are left out, as they describe only a memory or a glossary."""
    return ReadOptions(source_lang, target_lang, encoding=arguments.encoding)


def _write_with_marks(output: IO[bytes], drafts: list[Draft]) -> None:
    for draft in drafts:
        drafting.write(output, [_row(draft)])
        if draft.flags or draft.origin == "withheld":
            said = remarks(draft.quality, draft.named_flags)
            if draft.origin == "withheld":
                said = ["untranslated", *said]
            log.info(f"  ^ {'; '.join(said)}")


def _row(draft: Draft) -> str:
    if len(draft.alternatives) < 2:
        return draft.text
    return "\t".join(text.strip().replace("\t", " ") for text, _ in draft.alternatives)
