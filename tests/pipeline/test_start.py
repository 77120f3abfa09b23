"""What Nextflow checks before any task. The .nf.test files of workflows/ hold many more cases."""

import pytest

from cotf.io.folder import step
from cotf.settings import Settings
from tests.pipeline.driver import ROOT, Nextflow


@pytest.fixture
def nextflow(tmp_path):
    return Nextflow(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--cell-type", "B"], "is not a parameter. Did you mean --cell_type?"),
        (["--seed", "1.5"], "--seed is '1.5'. Give a whole number."),
        (["--knock_out", "A", "--knock_out=B"], "--knock_out is given more than once."),
        (["--expression", ROOT / "README.md"], "Give --genome."),
    ],
)
def test_a_bad_parameter_stops_the_run(nextflow, arguments, message):
    assert message in nextflow.refusal("-profile", "test", *arguments)


def test_files_of_the_user_are_not_replaced_but_a_follow_up_is(nextflow, tmp_path):
    mine = [tmp_path / name for name in ("chip.json", "chip.tsv", "pairs.tsv")]
    for path in mine:
        path.write_text("mine")
    with step("triples", tmp_path, Settings()) as folder:
        (folder / "triples.tsv").touch()
    message = nextflow.refusal("-profile", "test", "--outdir", ".")
    assert "chip.tsv, " in message
    assert "pairs.tsv would be replaced" in message
    assert {path.read_text() for path in mine} == {"mine"}


def test_a_stub_run_reaches_every_step_and_publishes_nothing(nextflow, tmp_path):
    finished = nextflow.run("-profile", "test", "-stub-run")
    assert finished.processes().count("TRAIN_CHUNKS") == 2
    assert "COLLECT" in finished.processes()
    assert not (tmp_path / "results").exists()


def test_lint_is_clean(nextflow):
    sources = ["main.nf", "nextflow.config", "conf", "modules", "workflows"]
    finished = nextflow("lint", *(ROOT / source for source in sources))
    assert finished.status == 0, finished.output
    assert "warning" not in finished.output.lower()


@pytest.mark.parametrize(
    ("profiles", "lines"),
    [
        ("slurm,apptainer,gpu", ["process.executor = 'slurm'", "apptainer.enabled = true"]),
        ("awsbatch", ["process.executor = 'awsbatch'", "aws.batch.maxSpotAttempts = 5"]),
        ("googlebatch", ["process.executor = 'google-batch'", "google.batch.maxSpotAttempts = 5"]),
    ],
)
def test_profiles_resolve(nextflow, profiles, lines):
    resolved = nextflow("config", "-flat", "-profile", profiles, ROOT).output
    assert set(lines) <= set(resolved.splitlines())
    assert "process.'withLabel:scattered'.array = 100" in resolved
    assert "process.'withLabel:medium'.memory" in resolved
