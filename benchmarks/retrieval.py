"""What retrieval gives a Korean model, and what it costs: each part with it, and with --no_retrieval."""

import argparse
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from common import OMGIM, measure, table_head

from omgim import Translator
from omgim.evaluation.scores import chrf
from omgim.evaluation.scoring import read_test_set
from omgim.formats.options import ReadOptions

# Model-written. Each word gets a translation that software seldom uses for it.
TERMS = {
    **{"playlist": "플레이리스트", "folder": "꾸러미", "library": "보관함", "channel": "방송국", "layer": "겹"},
    **{"project": "과제", "bookmark": "갈피표", "template": "본보기", "workspace": "일터", "podcast": "소리방송"},
}
USUAL = "재생 ?목록|폴더|라이브러리|채널|레이어|프로젝트|북마크|책갈피|템플릿|서식|작업 ?공간|워크스페이스|팟캐스트"
TEACHING = {"Add to {}": "{}에 추가", "Delete {}": "{} 삭제", "The {} has no items.": "{}에 항목이 없습니다."}
OTHERS = ("Create a new {}", "Show all {}s", "{} name", "Could not load the {}.", "Share this {} with other users?")


def terms(model: str, retrieval: bool) -> str:
    """Cleanly is once, with no usual translation beside it, and without the particle that the teaching pairs have."""
    translator, used, clean = Translator.from_pretrained(model, retrieval=retrieval), 0, 0
    for word, term in TERMS.items():
        translator.set_approved((source.format(word), target.format(term)) for source, target in TEACHING.items())
        for draft in translator.translate([text.format(word).capitalize() for text in OTHERS]):
            used += term in draft
            clean += draft.count(term) == 1 and not re.search(f"{term}에|{USUAL}", draft)
    return f"{used} of {len(TERMS) * len(OTHERS)}, {clean} cleanly"


def keeps_english(source: str, draft: str, reference: str) -> bool:
    """A word of the source, or a piece of one, that the translator did not keep."""
    return any(
        word in source.lower() and word not in reference.lower() for word in re.findall("[a-z]{2,}", draft.lower())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--test", required=True)
    job = parser.parse_args()
    sources, references = map(list, zip(*read_test_set(job.test, ReadOptions("en", "ko")), strict=True))
    columns = ["", "chrF", "keep English", "use a taught term", "one line, s", "strings/s", "peak GB"]
    print(table_head(columns))
    with TemporaryDirectory() as scratch:
        lines, log = Path(scratch, "lines.txt"), Path(scratch, "log")
        lines.write_text("".join(" ".join(source.split()) + "\n" for source in sources), encoding="utf-8")
        for flags in ([], ["--no_retrieval"]):
            command = [*OMGIM, "translate", "--model", job.model, *flags]
            one = measure([*command, sources[0]], log)
            whole = measure(["sh", "-c", 'exec "$@" < "$0"', lines, *command, "--json"], log)
            rows = (line for line in log.read_text(encoding="utf-8").splitlines() if line.startswith("{"))
            drafts = [json.loads(row)["translation"] for row in rows]
            english = sum(map(keeps_english, sources, drafts, references))
            cells = [" ".join(flags) or "default", f"{chrf(drafts, references):.1f}", f"{english} of {len(sources)}"]
            cells += [terms(job.model, not flags), f"{one.seconds:.1f}"]
            cells += [f"{len(sources) / (whole.seconds - one.seconds):.0f}", f"{whole.peak_gb:.2f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
