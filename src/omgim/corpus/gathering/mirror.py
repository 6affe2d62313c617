"""Getting packages from a Debian archive without apt.

The Release file has the hash of the index, and the index has the hash of each package.
"""

import hashlib
import io
import re
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from omgim.corpus.gathering.archives import DAMAGE, DECOMPRESSORS
from omgim.corpus.gathering.downloads import CHOOSING_A_MIRROR, Downloader, NotListedError, SourceError
from omgim.corpus.gathering.transfers import NotFoundError, RemoteFile, Site
from omgim.errors import InputError, OmgimError, first_line
from omgim.storage.files import whole_file

# Debian 12's Release file has 0.15 MB, its index 50 MB unpacked, and the largest package of the list 31 MB.
MAX_RELEASE_BYTES = 4 * 2**20
MAX_INDEX_BYTES = 128 * 2**20
MAX_DOWNLOAD_BYTES = 2**30
MAX_FAILURES_IN_A_ROW = 3

# Catalogs are the same on every architecture, and this index also lists the architecture-independent packages.
_INDEXES = [f"main/binary-amd64/Packages{suffix}" for suffix in (".xz", ".gz", "")]
_HASHED_FILE = re.compile(r"^ +([0-9a-fA-F]{64}) +([0-9]{1,18}) +(\S+)\s*?$", re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):(.*)", re.MULTILINE)
_FORMS = {
    "Version": r"[A-Za-z0-9.+~:-]{1,64}",
    "Filename": r"(?!(?:.*/)?\.\./)[\w.+~%-][\w.+~%:/-]{0,500}",  # must stay inside the archive's folder
    "Size": r"[0-9]{1,18}",
    "SHA256": r"[0-9a-fA-F]{64}",
}


class Mirror(Downloader):
    suffix = ".deb"

    def __init__(self, address: str, suite: str, cache: Path, refresh: bool) -> None:
        super().__init__(cache / suite, refresh)
        self.site = Site(address)
        self.suite = suite
        self._failures = 0

    def close(self) -> None:
        self.site.close()

    def _download(self, name: str, folder: Path) -> None:
        version, file = self._look_up(name)
        try:
            with (folder / f"{name}_{quote(version)}_all.deb").open("w+b") as stream:
                self.site.download(file, stream)
        except SourceError as error:
            self._failures += 1
            if self._failures < MAX_FAILURES_IN_A_ROW:
                raise
            raise OmgimError(
                f"{self.site.address} failed for {self._failures} packages in a row, last for {name}: {error}. "
                "Try later or choose another mirror; what was downloaded is kept."
            ) from None
        self._failures = 0

    def _look_up(self, name: str) -> tuple[str, RemoteFile]:
        # Debian lists the newest of a package's versions last. Searching is far quicker than parsing every entry.
        index = self._index
        if (place := index.rfind(f"\nPackage: {name}\n".encode())) < 0:
            raise NotListedError(f"the mirror lists no such package in {self.suite}")
        entry = index[index.rfind(b"\n\n", 0, place + 1) : index.find(b"\n\n", place)].decode(errors="replace")
        fields = {key: value.strip() for key, value in _FIELD.findall(entry)}
        for key, form in _FORMS.items():
            if not re.fullmatch(form, fields.get(key, "")):
                raise SourceError(f"its entry in the mirror's index has no valid {key}")
        if int(fields["Size"]) > MAX_DOWNLOAD_BYTES:
            raise SourceError(f"it is larger than the limit of {MAX_DOWNLOAD_BYTES // 2**20:,} MB")
        return fields["Version"], RemoteFile(fields["Filename"], int(fields["Size"]), fields["SHA256"].lower())

    @cached_property
    def _index(self) -> bytes:
        """The package index, with an empty line before and after every entry."""
        files = self._listed_indexes()
        for file in files:
            try:
                return b"\n\n%b\n\n" % _unpack(file, self._index_file(file))
            except SourceError as error:
                # A Release file also lists forms of the index that are not served.
                if not isinstance(error, NotFoundError) or file is files[-1]:
                    raise self._unusable(file.path, error) from None
        raise InputError(
            f"{self.site.address}/dists/{self.suite}/Release lists no SHA-256 hash for {_INDEXES[-1]}, "
            f"so this is not a Debian archive. {CHOOSING_A_MIRROR}"
        )

    def _listed_indexes(self) -> list[RemoteFile]:
        folder, release = f"dists/{self.suite}", io.BytesIO()
        try:
            self.site.download(RemoteFile(f"{folder}/Release", MAX_RELEASE_BYTES), release)
        except NotFoundError:
            raise InputError(
                f"{self.site.address} has no {folder}/Release. Give the folder that holds dists/ and pool/, of a "
                f"mirror that carries {self.suite}. {CHOOSING_A_MIRROR}"
            ) from None
        except SourceError as error:
            raise self._unusable(f"{folder}/Release", error) from None
        listed = {
            path: RemoteFile(f"{folder}/{path}", int(size), sha256.lower())
            for sha256, size, path in _HASHED_FILE.findall(release.getvalue().decode(errors="replace"))
        }
        return [listed[path] for path in _INDEXES if path in listed]

    def _index_file(self, file: RemoteFile) -> bytes:
        if file.size > MAX_INDEX_BYTES:
            raise _oversized()
        kept = self.cache / PurePosixPath(file.path).name
        if kept.is_file() and hashlib.sha256(data := kept.read_bytes()).hexdigest() == file.sha256:
            return data
        self.site.download(file, received := io.BytesIO())
        self.downloaded_bytes += file.size
        with whole_file(kept) as stream:
            stream.write(received.getvalue())
        return received.getvalue()

    def _unusable(self, path: str, error: SourceError) -> OmgimError:
        return OmgimError(f"{self.site.address}/{path} cannot be used: {error}. Try later, or choose another mirror.")


def _unpack(file: RemoteFile, data: bytes) -> bytes:
    try:
        with DECOMPRESSORS[PurePosixPath(file.path).suffix](io.BytesIO(data)) as stream:
            index = stream.read(MAX_INDEX_BYTES + 1)
    except DAMAGE as error:
        raise SourceError(f"it cannot be unpacked ({first_line(error)})") from None
    if len(index) > MAX_INDEX_BYTES:
        raise _oversized()
    return index


def _oversized() -> SourceError:
    return SourceError(f"the index is larger than the limit of {MAX_INDEX_BYTES // 2**20} MB")
