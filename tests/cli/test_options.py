import json
from dataclasses import dataclass, fields

import pytest
import typer
from typer.testing import CliRunner

from cotf.api.arguments import invoke
from cotf.cli.options import Command, Outdir, with_settings
from cotf.errors import InputError
from cotf.settings import ErrorRate, setting
from cotf.settings.perturbation import PerturbSettings
from tools.pipeline import describe


@dataclass(frozen=True, kw_only=True)
class Chosen(ErrorRate):
    kinds: list[str] | None = setting(None, "Cell types.")
    tfs: str | None = setting(None, "TFs.", commas=True)
    draw: bool = setting(False, "A switch.")


def parse(*words):
    seen = []

    def command(settings: Chosen):
        seen.append(settings)

    app = typer.Typer()
    app.command(cls=Command)(with_settings(command))
    CliRunner().invoke(app, words, catch_exceptions=False)
    return seen[0]


def test_a_repeated_list_keeps_each_name_once_and_whole():
    chosen = parse("--kinds", "T, naive", "--kinds=B", "--kinds", "B")
    assert chosen.kinds == ["T, naive", "B"]
    assert parse("--tfs", "A,B", "--tfs", "C").tfs == "A,B,C"
    assert parse() == Chosen(kinds=None, tfs=None)


def test_a_text_is_a_list_of_one():
    assert Chosen(kinds="T, naive").kinds == ["T, naive"]
    assert PerturbSettings(knock_out=["A", "B"]) == PerturbSettings(knock_out="A,B")
    assert {describe(field)["type"] for field in fields(Chosen)[1:3]} == {"string"}


@pytest.mark.parametrize(
    ("given", "kinds"), [("T, naive", ["T, naive"]), (7, ["7"]), (("a,b", 2), ["a,b", "2"])]
)
def test_python_gives_one_name_or_several(tmp_path, given, kinds):
    seen = []

    def command(outdir: Outdir, settings: Chosen):
        seen.append(settings.kinds)

    invoke(command, tmp_path, kinds=given)
    assert seen == [kinds]


@pytest.mark.parametrize("words", [("--fdr", "0.1", "--fdr=0.2"), ("--draw", "--no-draw")])
def test_two_values_for_one_option_are_refused(words):
    with pytest.raises(InputError, match=f"{words[0]} is given as .* Give it once"):
        parse(*words)


def test_the_same_value_twice_is_taken():
    assert parse("--fdr", "0.2", "--fdr=0.2", "--draw", "--draw") == Chosen(fdr=0.2, draw=True)


def test_two_files_for_one_option_are_refused(cotf, tmp_path, capsys):
    assert cotf("scan", "--links", "a.tsv", "--links", "b.tsv", "--outdir", tmp_path) == 2
    assert "--links is given as 'a.tsv' and as 'b.tsv'" in capsys.readouterr().err


def test_repeated_tfs_are_all_used(cotf, demo, tmp_path):
    both = "--knock-out", "TF01", "--knock-out", "TF02", "--threads", 1
    assert cotf("perturb", demo, *both, "--outdir", tmp_path) == 0
    assert "TF01,TF02" in (tmp_path / "perturbations.tsv").read_text()
    folders = "--calls", demo, "--prepared", demo / "prepared", "--outdir", tmp_path
    assert cotf("network", *folders, "--key-tfs", "TF01", "--key-tfs", "TF02") == 0
    assert json.loads((tmp_path / "network.json").read_text())["settings"]["key_tfs"] == "TF01,TF02"
