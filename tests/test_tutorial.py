"""The guide, run as it stands, and the pages that must keep up with the code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import cotf

ROOT = Path(__file__).parents[1]


def blocks(language):
    page = (ROOT / "docs" / "guide.md").read_text("utf-8")
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE))


def test_tutorial_runs_and_finds_what_was_planted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    subprocess.run(["bash", "-e", "-c", blocks("bash")], check=True)
    exec(blocks("python"), made := {})
    assert len(made["found"]) >= 0.7 * max(len(made["truth"]), len(made["calls"]))
    assert len(made["recovered"]) >= 0.75 * max(len(made["planted"]), len(made["pairs"]))
    assert len(made["targets"]) > 0
    assert len(made["again"]) > 0
    assert made["cells"].obsm["pair_activity"].notna().all(axis=None)
    assert (tmp_path / "evidence.png").exists()


def test_every_function_is_in_the_manual():
    page = (ROOT / "docs/reference/python.md").read_text("utf-8")
    listed = re.findall(r"^\| `(\w+)\(", page, re.MULTILINE)
    assert sorted(listed) == sorted([*cotf.tl.__all__, *cotf.get.__all__, *cotf.pl.__all__])


def test_citation_gives_the_version_of_the_package():
    assert f"\nversion: {cotf.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
