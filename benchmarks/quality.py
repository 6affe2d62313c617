"""How well each model's quality estimate and its flags find the bad drafts of a test set."""

import argparse
from pathlib import Path

from common import evaluate, table_head


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", nargs=2, action="append", required=True, metavar=("MODEL", "TEST"))
    print(table_head(["test set", "AUC of `quality`", "bad drafts flagged", "others flagged", "calibration gap"]))
    for model, test in parser.parse_args().case:
        scores = evaluate(model, test)
        flagged = f"{scores['flagged']['bad']:.0%} | {scores['flagged']['others']:.0%}"
        print(f"| {Path(test).parent.name} | {scores['quality_auc']:.2f} | {flagged} | {scores['quality_gap']:.2f} |")


if __name__ == "__main__":
    main()
