"""Parquet files, read a batch at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.formats.limits import check_unpacked_size
from omgim.formats.options import ReadOptions
from omgim.formats.tables.table import Table, table_of_records


def read_tables(path: Path, options: ReadOptions) -> Iterator[Table]:
    yield table_of_records(str(path), "Parquet", enumerate(_records(path), 1))


def _records(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_unpacked_size(str(path), path.stat().st_size, sum(group.total_byte_size for group in groups))
            for batch in file.iter_batches(batch_size=2048, use_threads=False):
                yield from batch.to_pylist(maps_as_pydicts="lossy")
        except (pa.ArrowException, OSError, UnicodeDecodeError):
            raise InputError(f"{path}: not a readable Parquet file; it may be cut short. Export it again.") from None
