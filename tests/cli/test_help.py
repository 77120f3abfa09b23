"""The help is short, and what it leaves out still works."""

import json
import re

import pytest
import typer

from cotf.cli.app import build

COMMANDS = typer.main.get_command(build()).commands


@pytest.fixture
def help_of(cotf, capsys, monkeypatch):
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 100)
    monkeypatch.setattr("typer.rich_utils.FORCE_TERMINAL", False)

    def shown(*command):
        assert cotf(*command, "--help") == 0
        return capsys.readouterr().out

    return shown


def options_in(text):
    return re.findall(r"^│ [* ]{0,3}(--[\w-]+)", text, re.MULTILINE)


def test_help_shows_few_commands_and_says_where_the_rest_are(help_of):
    text = help_of()
    shown = set(re.findall(r"^│ (\w[\w-]*)", text, re.MULTILINE))
    assert {"run", "regions", "demo"} <= shown < set(COMMANDS)
    assert len(shown) <= 14
    assert "docs/reference/commands.md" in text


@pytest.mark.parametrize("command", ["run", "regions", "compare", "check"])
def test_help_of_an_analysis_fits_two_screens(help_of, command):
    text = help_of(command)
    assert {"--genome", "--cell-type", "--fdr"} <= set(options_in(text))
    assert len(options_in(text)) <= 40
    assert len(text.splitlines()) <= 2 * 43
    assert "docs/reference/settings.md" in text


def test_step_shows_the_settings_that_run_hides(help_of):
    assert "--motif-p" not in options_in(help_of("run"))
    assert "--motif-p" in options_in(help_of("scan"))


def test_hidden_command_and_option_still_work(cotf, demo, tmp_path, capsys):
    links, genome = demo / "inputs/links.tsv", demo / "inputs/genome.fa"
    files = ["--links", links, "--genome", genome, "--motifs", demo / "inputs/motifs.jaspar"]
    assert COMMANDS["scan"].hidden
    assert cotf("scan", *files, "--motif-p", 1e-5, "--threads", 1, "--outdir", tmp_path) == 0
    assert json.loads((tmp_path / "scan.json").read_text())["settings"]["motif_p"] == 1e-5

    files += ["--expression", demo / "inputs/expression.h5ad"]
    assert cotf("check", *files, "--tests", "cells", "--metacells", 77) == 0
    assert re.search(r"\b77\s+samples", capsys.readouterr().out)
