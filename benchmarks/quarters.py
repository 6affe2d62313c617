"""Divides a project's pairs into train.tsv, valid.tsv and a held-out quarter, test.tsv, by a hash of the source."""

import argparse
from pathlib import Path
from zlib import crc32

from omgim.corpus.reading import iter_all_pairs
from omgim.corpus.report import Report
from omgim.formats.options import ReadOptions

SPLITS = ("test",) * 5 + ("valid",) * 3 + ("train",) * 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="a project's two files, or any other corpus")
    parser.add_argument("--output_dir", type=Path, required=True)
    parser.add_argument("--source_lang", default="en")
    parser.add_argument("--target_lang", default="ko")
    job = parser.parse_args()
    rows = {split: [f"{job.source_lang}\t{job.target_lang}"] for split in SPLITS}
    pairs = iter_all_pairs(job.corpora, ReadOptions(job.source_lang, job.target_lang), Report())
    for source, target in {" ".join(pair.source.split()): " ".join(pair.target.split()) for pair in pairs}.items():
        if source and target and source != target:
            rows[SPLITS[crc32(source.casefold().encode()) % len(SPLITS)]].append(f"{source}\t{target}")
    job.output_dir.mkdir(parents=True)
    for split, lines in rows.items():
        (job.output_dir / f"{split}.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
