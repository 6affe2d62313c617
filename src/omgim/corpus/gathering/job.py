"""One run of `omgim gather`, from a list of sources to a corpus with its record."""

import logging
import os
from collections.abc import Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from omgim.corpus import provenance
from omgim.corpus.gathering.archives import File, read_files
from omgim.corpus.gathering.catalogs import CatalogReader
from omgim.corpus.gathering.downloads import Apt, Archive, Downloader, Pip, SourceError
from omgim.corpus.gathering.entries import Entries
from omgim.corpus.gathering.installed import find_installed
from omgim.corpus.gathering.locales import Locale, parse_locale
from omgim.corpus.gathering.mirror import Mirror
from omgim.corpus.gathering.report import GatherReport
from omgim.corpus.gathering.source_list import LANGUAGE_SLOT, DebianPackage, SourceList, Wheel
from omgim.corpus.report import counted
from omgim.corpus.writing import check_outputs, write_pairs
from omgim.errors import InputError, OmgimError
from omgim.formats.options import ReadOptions
from omgim.storage.files import whole_file
from omgim.storage.ownership import OVERWRITE_REMEDY, Permit
from omgim.storage.run_info import CorpusSource
from omgim.text.languages import primary_language

log = logging.getLogger(__name__)

_NO_TRANSLATIONS = "no translations in this language"
_FEW_PAIRS = 20_000


def gather(
    sources: SourceList,
    options: ReadOptions,
    output: Path,
    cache: Path,
    mirror: str | None,
    refresh: bool,
    overwrite: bool,
) -> GatherReport:
    into_english = primary_language(options.target_lang) == "en"
    flag, tag = ("--source_lang", options.source_lang) if into_english else ("--target_lang", options.target_lang)
    locale = _other_locale(options, flag, tag)
    _check_output(output, overwrite)
    gathering = _Gathering(locale, GatherReport(str(output)))
    report = gathering.report

    # apt's packages may be from another release than the mirror's, so they are cached apart.
    debian = (
        Apt(cache / "debian", refresh) if mirror is None else Mirror(mirror, sources.suite, cache / "mirror", refresh)
    )
    pip = Pip(cache / "wheels", refresh)
    packages = [*((entry, debian) for entry in sources.debian), *((entry, pip) for entry in sources.wheels)]
    with closing(debian), tqdm(packages, unit="package", leave=False, disable=None) as bar:
        for number, (entry, downloader) in enumerate(bar, 1):
            name = entry.package[0].replace(LANGUAGE_SLOT, tag.lower())
            bar.set_description_str(name)
            if bar.disable:  # in a log, print a line instead of a bar
                log.info(f"[{number}/{len(packages)}] {name}")
            try:
                gathering.add_package(entry, downloader)
            except SourceError as error:
                report.skipped_sources[name] = str(error)
    for found in find_installed(sources.installed, gathering.reader.wants):
        files = ((PurePosixPath(file.as_posix()), file.read_bytes()) for file in found.files)
        gathering.add(found.name, found.version, found.licence, files)

    pairs = [(pair[1], pair[0]) if into_english else pair for pair in gathering.entries.pairs]
    report.pairs, report.distinct_sources = len(pairs), len({source for source, _ in pairs})
    report.downloaded_bytes = debian.downloaded_bytes + pip.downloaded_bytes
    _check_size(report, locale, tag)
    with whole_file(output, lambda _: _check_output(output, overwrite)) as stream:
        write_pairs(pairs, options, stream)
    provenance.write_sources(output.resolve(), report.sources)
    return report


class _Gathering:
    def __init__(self, locale: Locale, report: GatherReport) -> None:
        self.locale = locale
        self.report = report
        self.reader = CatalogReader(locale, report.skipped)
        self.entries = Entries(report.skipped)

    def add_package(self, entry: DebianPackage | Wheel, downloader: Downloader) -> None:
        archives = self._fetch(entry, downloader)
        self.report.package_bytes += sum(archive.path.stat().st_size for archive in archives)
        files = chain.from_iterable(read_files(archive.path, self.reader.wants) for archive in archives)
        if not self.add(" + ".join(archive.name for archive in archives), archives[0].version, entry.licence, files):
            raise SourceError(_NO_TRANSLATIONS)

    def add(self, name: str, version: str, licence: str, files: Iterable[File]) -> bool:
        """Returns whether the files had any pairs, new or not."""
        pairs = self.reader.pairs(name, files)
        if kept := self.entries.add(pairs):
            self.report.sources.append(CorpusSource(name=name, version=version, licence=licence, pairs=kept))
        return bool(pairs)

    def _fetch(self, entry: DebianPackage | Wheel, downloader: Downloader) -> list[Archive]:
        spellings = self.locale.package_spellings()
        names = [name.replace(LANGUAGE_SLOT, spelling) for name in entry.package for spelling in spellings]
        wanted = [list(dict.fromkeys(names))]
        if isinstance(entry, DebianPackage) and entry.english:
            wanted.append([entry.english])
        # Both packages must be the same version, since a key's text can change. If the cache's differ, fetch them
        # again.
        for again in (False, True):
            archives = [downloader.fetch(names, again) for names in wanted]
            if archives[0].version == archives[-1].version:
                return archives
        raise SourceError(f"its version differs from that of {archives[-1].name}")


def _other_locale(options: ReadOptions, flag: str, tag: str) -> Locale:
    if [primary_language(lang) for lang in options.languages].count("en") != 1:
        raise InputError(
            "software is translated from English, so exactly one of --source_lang and --target_lang must be en."
        )
    if not (locale := parse_locale(tag.lower())):
        raise InputError(f"{flag} {tag} is not a known language. Give a code such as ko, de, pt-BR or zh-TW.")
    return locale


def _check_output(output: Path, overwrite: bool) -> None:
    """Runs before any download, so that a mistake is not discovered minutes later."""
    check_outputs([output], [])
    if not output.suffix or (output.exists() and not output.is_file()):
        raise InputError(f"{output}: the corpus is a JSON Lines file with a record beside it. Name it NAME.jsonl.")
    Permit(OVERWRITE_REMEDY, provenance.is_as_gathered, overwrite=overwrite).check(output.resolve())
    record = provenance.record_path(output.resolve())
    Permit("Move it away, or choose another name.", provenance.is_record).check(record)
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{output}: {folder} is not a folder that you can write to. Choose another place.")


def _check_size(report: GatherReport, locale: Locale, tag: str) -> None:
    is_variant = parse_locale(locale.language) != locale
    hint = f" Variants are kept apart, and {locale.language} may have more than {tag}." if is_variant else ""
    if not report.pairs:
        failed = set(report.skipped_sources.values()) - {_NO_TRANSLATIONS}
        message = f"found no translations in {tag}, and wrote nothing. Check the language and the sources.{hint}"
        raise (OmgimError if failed else InputError)("\n".join([message, *report.skipped_source_lines()]))
    if report.pairs < _FEW_PAIRS:
        log.warning(f"{counted(report.pairs, 'pair')} make a small background; add other corpora to it.{hint}")
