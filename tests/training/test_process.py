import os
import subprocess
import sys
from pathlib import Path

import pytest

from omgim.cores import usable_cores

REPORT = """
import os
from omgim.training.process import tune_process
tune_process()
print(os.environ["OMP_NUM_THREADS"])
"""


@pytest.mark.parametrize(
    ("flags", "asked", "threads"),
    [([], None, usable_cores()), (["--num_cpu_threads_per_process", "1"], None, 1), ([], "7", 7)],
)
def test_under_accelerate_all_cores_are_used_unless_the_user_set_a_count(tmp_path, flags, asked, threads):
    (tmp_path / "report.py").write_text(REPORT)
    environment = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
    command = [
        Path(sys.executable).with_name("accelerate"),
        "launch",
        "--num_processes",
        "1",
        *flags,
        tmp_path / "report.py",
    ]
    result = subprocess.run(
        command, env=environment | ({"OMP_NUM_THREADS": asked} if asked else {}), capture_output=True
    )
    assert int(result.stdout) == threads
