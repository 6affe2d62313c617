"""Runs that are killed, interrupted or split over processes. These start real processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import torch

from omgim import InputError
from omgim.storage.files import shipped
from omgim.storage.run_info import RunInfo, checkpoints, whole_checkpoints

TRAIN = Path(__file__).parents[2] / "train.py"
# Dies like `kill -9` when the third checkpoint has its weights but not yet its optimizer.
KILLED_WHILE_SAVING = """
import os, sys, torch
from omgim.cli.main import main
save = torch.save
torch.save = lambda what, path: os.kill(os.getpid(), 9) if "checkpoint-30" in str(path) else save(what, path)
main(["train", *sys.argv[1:]])
"""
# From its second checkpoint on, no file may grow past 50 kB, which is how a full disk looks to a writer.
DISK_FILLS_UP = """
import resource, sys
from omgim.cli.main import main
from omgim.training.folder.run_folder import RunFolder
seal = RunFolder.seal
RunFolder.seal = lambda *args: (seal(*args), resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
sys.exit(main(["train", *sys.argv[1:]]))
"""

# It waits 10 seconds for a silent peer. The second one, left to itself, would choose a smaller model.
MACHINE = """
import os, sys
from omgim.cli.main import main
from omgim.training import peers, run
peers.LONGEST_SILENCE, make_plan = 10, run.make_plan
if os.environ["RANK"] == "1":
    run.make_plan = lambda *args: make_plan(*args).model_copy(update={"ffn_dim": 32})
sys.exit(main(["train", *sys.argv[1:]]))
"""
ADDRESSES = ("10.0.0.1", "10.0.0.2")  # inside the test's own network namespaces

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")


@pytest.fixture(scope="module")
def settings(copy_settings):
    # Dropout, masks, accumulation and several epochs: all that a resume has to get right.
    varied = {"dropout": 0.1, "mask_share": 0.5, "gradient_accumulation_steps": 2}
    return copy_settings | varied | {"max_steps": 120, "eval_steps": 40, "save_steps": 10}


@pytest.fixture(scope="module")
def unbroken(settings, script, weights, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert script("train.py", *flags(settings | {"save_steps": None}, folder)).returncode == 0
    return weights(folder)


def flags(settings, folder):
    return [f"--{key}={value}" for key, value in (settings | {"output_dir": folder}).items() if value is not None]


def start(*command):
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def wait_for_checkpoint(process, folder, step):
    while not any(int(path.name.split("-")[1]) >= step for path in whole_checkpoints(folder)):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def last_step(folder):
    return whole_checkpoints(folder)[-1].name.split("-")[1]


def test_after_a_kill_mid_save_and_a_ctrl_c_the_weights_are_those_of_an_unbroken_run(
    settings, unbroken, script, train_here, weights, tmp_path
):
    killed = start(sys.executable, "-c", KILLED_WHILE_SAVING, *flags(settings, tmp_path))
    assert killed.wait(timeout=240) == -signal.SIGKILL
    assert (checkpoints(tmp_path)[-1].name, last_step(tmp_path)) == ("checkpoint-30", "20")

    with pytest.raises(InputError, match=r"--dropout was 0\.1"):
        train_here(**settings | {"dropout": 0.2}, output_dir=tmp_path)
    with pytest.raises(InputError, match="the train corpus changed"):
        train_here(**settings | {"train": settings["valid"]}, output_dir=tmp_path)

    interrupted = start(sys.executable, TRAIN, *flags(settings, tmp_path))
    wait_for_checkpoint(interrupted, tmp_path, 50)
    interrupted.send_signal(signal.SIGSTOP)
    with pytest.raises(InputError, match="another run is training"):
        train_here(**settings, output_dir=tmp_path)
    interrupted.send_signal(signal.SIGINT)
    interrupted.send_signal(signal.SIGCONT)
    messages = interrupted.communicate(timeout=240)[1]
    assert "Resuming from step 20" in messages
    assert f"stopped at step {(step := last_step(tmp_path))}, which is saved. Run the same command" in messages
    assert "Traceback" not in messages

    finished = script("train.py", *flags(settings, tmp_path))
    assert f"Resuming from step {step}" in finished.stderr
    torch.testing.assert_close(weights(tmp_path), unbroken, atol=0, rtol=0)
    assert [entry["step"] for entry in RunInfo.load(tmp_path).training["validations"]] == [40, 80, 120]


def test_a_full_disk_leaves_the_last_checkpoint_to_go_on_from(settings, unbroken, script, weights, tmp_path):
    failed = start(sys.executable, "-c", DISK_FILLS_UP, *flags(settings, tmp_path))
    messages = failed.communicate(timeout=240)[1]
    assert failed.returncode == 1
    assert "disk is full" in messages
    assert "Traceback" not in messages
    assert [path.name for path in checkpoints(tmp_path)] == ["checkpoint-10"]
    assert script("train.py", *flags(settings, tmp_path)).returncode == 0
    torch.testing.assert_close(weights(tmp_path), unbroken, atol=0, rtol=0)


def test_checkpoints_are_also_taken_by_time(settings, train_here, tmp_path):
    by_time = {"max_steps": 3, "save_steps": None, "save_minutes": 1e-9, "save_total_limit": 5}
    train_here(**settings | by_time, output_dir=tmp_path)
    assert [path.name for path in whole_checkpoints(tmp_path)] == ["checkpoint-1", "checkpoint-2", "checkpoint-3"]


def test_a_run_stopped_while_finishing_trains_no_further(settings, train_here, monkeypatch, tmp_path):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("omgim.training.folder.results.draw_curve", lambda *_: 1 / 0)
        train_here(**settings | {"max_steps": 3}, output_dir=tmp_path)
    assert train_here(**settings | {"max_steps": 3}, output_dir=tmp_path).info.training["steps"] == 3


def launch(config, *options):
    threads = ["--num_cpu_threads_per_process", "1"]  # whatever an earlier test left in the environment
    config = shipped(f"configs/accelerate/{config}.yaml")
    return [Path(sys.executable).with_name("accelerate"), "launch", "--config_file", config, *threads, *options]


def two_processes(settings, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    return start(*launch("cpu_processes", "--main_process_port", port), TRAIN, *flags(settings, folder))


def kill(launcher):
    with suppress(psutil.NoSuchProcess):
        for process in [*psutil.Process(launcher.pid).children(recursive=True), launcher]:
            os.kill(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def exact_settings(settings):
    # AdamW with a large epsilon and no clipping, so that a wrongly scaled gradient would show in the weights.
    exact = {"bf16": False, "optim": "adamw_torch", "adam_epsilon": 0.1, "max_grad_norm": 0, "learning_rate": 0.02}
    odd = {"max_eval_samples": 21, "generation_max_length": 8, "dropout": 0, "use_cpu": True}
    return settings | exact | odd | {"max_steps": 60, "eval_steps": 60, "gradient_accumulation_steps": 1}


@pytest.fixture(scope="module")
def on_one_machine(exact_settings, tmp_path_factory):
    """The folder of two processes that were killed and resumed, the step of that, and their messages."""
    killed = two_processes(exact_settings, folder := tmp_path_factory.mktemp("two"))
    wait_for_checkpoint(killed, folder, 30)
    kill(killed)
    killed.communicate(timeout=240)
    step, resumed = last_step(folder), two_processes(exact_settings, folder)
    messages = resumed.communicate(timeout=240)[1]
    assert resumed.returncode == 0, messages
    return folder, step, messages


def test_two_processes_resume_and_make_the_updates_of_one(
    exact_settings, on_one_machine, train_here, weights, tmp_path
):
    one = train_here(**exact_settings | {"batch_tokens": 512}, output_dir=tmp_path)
    folder, step, messages = on_one_machine
    assert messages.count(f"Resuming from step {step}") == 1
    assert "2 processes" in messages
    torch.testing.assert_close(weights(folder), weights(one.folder), atol=2e-4, rtol=1e-3)
    (theirs,), (ours,) = one.info.training["validations"], RunInfo.load(folder).training["validations"]
    assert ours == pytest.approx(theirs, abs=0.01)
    assert RunInfo.load(folder).scores["valid"]["sentences"] == 21


@pytest.fixture
def machines():
    """For each of two new network namespaces, the words that run a command in it. A veth pair joins them."""
    holders = []

    def ip(machine, words):
        subprocess.run([*machine, "ip", *words.split()], check=True, capture_output=True)

    try:
        try:
            for _ in range(2):  # a namespace lasts until its `cat` reads the end of its input
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
                holders.append(subprocess.Popen(["unshare", "--net", "sh", "-c", "echo made; exec cat"], **pipes))
                if not holders[-1].stdout.readline():
                    raise OSError("unshare was refused")
            made = [["nsenter", f"--net=/proc/{holder.pid}/ns/net"] for holder in holders]
            ip(made[0], f"link add wire type veth peer name wire netns {holders[1].pid}")
            for machine, address in zip(made, ADDRESSES, strict=True):
                for words in (f"address add {address}/24 dev wire", "link set wire up", "link set lo up"):
                    ip(machine, words)
        except (OSError, subprocess.CalledProcessError) as error:
            pytest.skip(f"network namespaces cannot be made here: {error}")
        yield made
    finally:
        for holder in holders:
            holder.communicate()


def test_two_machines_stop_when_the_cable_is_pulled_and_resume_to_the_weights_of_one(
    machines, exact_settings, on_one_machine, weights, tmp_path, request, monkeypatch
):
    monkeypatch.delenv("GLOO_SOCKET_IFNAME", raising=False)
    (script := tmp_path / "machine.py").write_text(MACHINE)
    arguments = flags(exact_settings, folder := tmp_path / "run")

    def start_both():
        first = launch("machines", "--quiet", "--machine_rank", "0")  # it knows itself as 127.0.0.1
        second = launch("machines", "--quiet", "--machine_rank", "1", "--main_process_ip", ADDRESSES[0])
        launchers = [
            start(*machines[0], *first, script, *arguments),
            start(*machines[1], *second, script, *arguments, "--max_grad_norm=0.01"),
        ]
        request.addfinalizer(lambda: [kill(launcher) for launcher in launchers if launcher.poll() is None])
        return launchers

    launchers = start_both()
    wait_for_checkpoint(launchers[0], folder, 20)
    subprocess.run([*machines[1], "ip", "link", "set", "wire", "down"], check=True)
    for launcher in launchers:
        messages = launcher.communicate(timeout=120)[1]
        assert launcher.returncode == 1
        assert f"stopped answering. The last whole checkpoint is {whole_checkpoints(folder)[-1]}." in messages
        assert "Traceback" not in messages

    subprocess.run([*machines[1], "ip", "link", "set", "wire", "up"], check=True)
    step, launchers = last_step(folder), start_both()
    messages = "".join(launcher.communicate(timeout=240)[1] for launcher in launchers)
    assert [launcher.returncode for launcher in launchers] == [0, 0], messages
    assert f"Resuming from step {step}" in messages
    assert "process 1 was given another --max_grad_norm" in messages
    torch.testing.assert_close(weights(folder), weights(on_one_machine[0]), atol=0, rtol=0)
