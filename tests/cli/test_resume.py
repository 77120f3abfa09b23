"""Real commands that are killed, run out of space, or meet another in their folder."""

import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cotf.io.lock import locked
from cotf.settings import flag
from cotf.simulation.files import INPUT_FILES


def run_line(inputs, *more):
    files = [part for name, file in INPUT_FILES.items() for part in (flag(name), inputs / file)]
    return ["run", *files, "--batch-column", "batch", *more]


def files_in(folder, pattern="[!.]*.*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


def running_in_session(session):
    listed = subprocess.run(["ps", "-o", "stat=", "-s", str(session)], capture_output=True)
    return [state for state in listed.stdout.split() if not state.startswith(b"Z")]


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_killed_run_leaves_no_worker_and_resumes_to_the_same_tables(cotf, demo, tmp_path, capsys):
    outdir = shutil.copytree(demo, tmp_path / "results")
    inputs = demo / "inputs"
    line = run_line(inputs, "--atac", inputs / "atac.h5ad", "--chunk-size", "5", "--outdir", outdir)
    program = Path(sys.executable).with_name("cotf")
    with subprocess.Popen([program, *line, "--threads", "2"], start_new_session=True) as run:
        done = ".cotf-work-*/scores/*/test.json"
        wait_until(lambda: run.poll() is not None or any(outdir.glob(done)), 600)
        run.kill()
    wait_until(lambda: not running_in_session(run.pid), 60)
    assert files_in(outdir) == files_in(demo)

    [work] = outdir.glob(".cotf-work-*")
    records = [work / "scan/scan.json", *work.glob("models/*/train.json")]
    assert 2 <= len(records) < 7
    written = {path.relative_to(work): path.stat().st_mtime_ns for path in records}
    assert cotf(*line, "--threads", 1) == 0
    assert "Resuming" in capsys.readouterr().err
    assert {name: (outdir / name).stat().st_mtime_ns for name in written} == written
    assert files_in(outdir, "*.tsv") == files_in(demo, "*.tsv")
    assert [path.name for path in outdir.glob("**/.*") if "inputs" not in path.parts] == [
        ".cotf-run.json"
    ]


@pytest.mark.parametrize("command", ["run", "simulate"])
def test_write_that_the_system_refuses_is_one_message(demo, tmp_path, command):
    """A limit on the size of files fails a write as a full disk does."""
    folder = demo if command == "run" else demo / "inputs"
    outdir = shutil.copytree(folder, tmp_path / "results")
    line = run_line(demo / "inputs", "--threads", "1") if command == "run" else ["simulate"]
    ran = subprocess.run(
        [Path(sys.executable).with_name("cotf"), *line, "--outdir", outdir],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    [message] = ran.stderr.splitlines()
    assert ran.returncode == 2
    assert message.startswith(f"cotf: {outdir}: the disk is full")
    assert files_in(outdir) == files_in(folder)


@pytest.mark.parametrize("command", ["run", "safeguard", "logictrn"])
def test_folder_in_use_is_refused_before_any_work(cotf, demo, tmp_path, capsys, command):
    unread = demo / "inputs" / "genome.fa"
    line = run_line(demo / "inputs") if command == "run" else [command, "--expression", unread]
    with locked(tmp_path):
        assert cotf(*line, "--outdir", tmp_path) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert "is in use by another cotf command" in message
    assert not any(tmp_path.iterdir())
