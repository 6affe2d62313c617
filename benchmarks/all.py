"""Every figure of docs/benchmarks.md, one part after the other. It takes about two hours; run nothing else meanwhile.

CORPORA has the folders multi30k, pydocs, projects/godot and projects/jellyfin, with the files that are named below.
BACKGROUND is what `omgim gather --target_lang ko` writes. Finished runs are kept, so a stopped benchmark goes on.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from common import ROOT

# Each part's script and its arguments. A later part may need the model of an earlier one.
_GODOT = "background.py --background {background} --project {godot}/editor-4.2.ko.po {godot}"
_MULTI30K = "training.py {multi30k} --target_lang de"
_PYDOCS_MODEL = "{runs}/pydocs/omgim-600s"
PARTS = {
    "training": _MULTI30K + " --runs stock omgim --output_dir {runs}/multi30k --picture {runs}/minutes.png",
    "pydocs": "training.py {pydocs} --runs omgim --minutes 10 --output_dir {runs}/pydocs",
    "projects": _GODOT + " --project {jellyfin} {jellyfin} --bf16 false --output_dir {runs}/projects",
    "training-bf16": _MULTI30K + " --runs omgim --minutes 1.5 --bf16 --output_dir {runs}/bf16",
    "projects-bf16": _GODOT + " --bf16 true --output_dir {runs}/bf16",
    "adapting": "adapting.py {multi30k} --max_minutes 5 --output_dir {runs}/adapting",
    "synthetic": "synthetic.py {multi30k} --output_dir {runs}/synthetic",
    "speed": "engines.py --model {runs}/multi30k/omgim-600s --test {multi30k}/test2016 --parts command start",
    "retrieval": "retrieval.py --model {runs}/projects/godot --test {godot}/test.tsv",
    "spans": "spans.py --test {pydocs}/test.tsv --model " + _PYDOCS_MODEL,
    "quality": "quality.py --case {runs}/projects/godot {godot}/test.tsv --case {runs}/projects/jellyfin "
    "{jellyfin}/test.tsv --case {runs}/pydocs/omgim-600s {pydocs}/test.tsv",
    "revising": "updating.py stale --stale {pydocs}/stale.tsv --model " + _PYDOCS_MODEL,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("background", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--output_dir", type=Path, default=Path("runs/benchmarks"))
    job = parser.parse_args()
    job.output_dir.mkdir(parents=True, exist_ok=True)
    folders = ("multi30k", "pydocs", "projects/godot", "projects/jellyfin")
    paths = {Path(name).name: job.corpora / name for name in folders}
    paths |= {"background": job.background, "runs": job.output_dir}
    for name in job.parts:
        if not (table := job.output_dir / f"{name}.md").exists():
            script, *arguments = (word.format_map(paths) for word in PARTS[name].split())
            command = [sys.executable, ROOT / "benchmarks" / script, *arguments]
            table.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        print(f"## {name}\n\n{table.read_text(encoding='utf-8')}", flush=True)


if __name__ == "__main__":
    main()
