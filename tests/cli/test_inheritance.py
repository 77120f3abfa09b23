"""A follow-up takes the settings of the run that it reads."""

import json
import shutil

import pytest

from cotf.api import tl
from cotf.api.results import load
from cotf.cli.options import with_settings
from cotf.io.folder import step
from cotf.io.results import read_result
from cotf.settings import Seeded
from cotf.settings.cooperation import CallSettings, CountTestSettings
from cotf.settings.perturbation import PerturbSettings
from cotf.settings.triples import TripleSettings
from cotf.settings.validation import GateSettings, LiftoverSettings
from cotf.tables.cooperation import PAIRS
from cotf.tables.validation import VERDICTS


def record_run(folder, **settings):
    record = {"versions": {"cotf": "0.1.0"}, "settings": settings}
    (folder / "run.json").write_text(json.dumps(record))


def received(name, group, folder, **options):
    """The settings with which a command of this name would work."""
    seen = []

    def command(folders: list, settings: group):
        seen.append(settings)

    command.__name__ = name
    with_settings(command)(folders=[folder], **options)
    return seen[0]


def test_verdicts_keep_the_rate_of_the_run_unless_one_is_given(cotf, demo, tmp_path):
    run = shutil.copytree(demo, tmp_path / "run")
    (run / "region_pairs.tsv").unlink()  # with one test, the verdicts have that test's q
    q = read_result(PAIRS, run)["q"]
    strict = q[q.between(1e-30, 0.1)].median()
    record = json.loads((run / "run.json").read_text())
    record["settings"]["fdr"] = strict
    (run / "run.json").write_text(json.dumps(record))
    assert (q < strict).sum() < (q < 0.1).sum()
    for options, rate in ((), strict), (("--fdr", 0.1), 0.1):
        assert cotf("verdict", run, *options, "--outdir", tmp_path) == 0
        assert (read_result(VERDICTS, tmp_path)["verdict"] != "unproven").sum() == (q < rate).sum()
    verdicts = tl.verdict(load(run)).verdicts
    assert (verdicts["verdict"] != "unproven").sum() == (q < strict).sum()


def test_another_method_brings_its_own_presets(tmp_path):
    record_run(tmp_path, method="paper", seed=3, gate_permutations=100)
    assert received("gates", GateSettings, tmp_path) == GateSettings(method="paper", seed=3)
    assert received("gates", GateSettings, tmp_path, method="cotf") == GateSettings(seed=3)


def test_the_machine_and_the_experiment_are_not_inherited(tmp_path):
    record_run(tmp_path, device="cuda", knock_out="A", over_expression_fold=2.0, seed=[0, 1])
    found = received("perturb", PerturbSettings, tmp_path, over_express="B")
    assert found == PerturbSettings(over_express="B", over_expression_fold=2.0)


def test_a_runs_inner_folder_leads_to_its_settings(tmp_path):
    record_run(tmp_path, min_match=0.5)
    (tmp_path / "scan").mkdir()
    assert received("liftover", LiftoverSettings, tmp_path / "scan").min_match == 0.5


def test_the_calls_pass_on_the_settings_of_their_chunks(tmp_path):
    def call(folders: list, settings: CallSettings):
        with step("call", tmp_path / "out", settings):
            pass

    for name, settings in ("train", Seeded(seed=7)), ("test", CountTestSettings(most_ambient=0.4)):
        with step(name, tmp_path / "scored", settings):
            pass
    with_settings(call)(folders=[tmp_path / "scored"], fdr=0.01)
    with step("triples", tmp_path / "out", TripleSettings(fdr=0.5)):
        pass
    found = received("triples", TripleSettings, tmp_path / "out")
    assert found == TripleSettings(most_ambient=0.4, fdr=0.01)
    assert received("gates", GateSettings, tmp_path / "out").seed == 7


@pytest.mark.parametrize("text", ['{"settings": {"seed": 5}}', "[1]", "notes"])
def test_someone_elses_json_is_no_record(tmp_path, text):
    (tmp_path / "run.json").write_text(text)
    assert received("umap", Seeded, tmp_path).seed == 0
