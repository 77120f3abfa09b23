"""`cotf demo`: simulate, run, and compare the calls with the truth."""

from cotf.cli.options import Outdir, with_settings
from cotf.cli.run import run
from cotf.cli.simulate import simulate
from cotf.settings import ErrorRate, Seeded, Threaded
from cotf.settings.simulation import SimulationSettings
from cotf.tables.cooperation import INTERACTIONS
from cotf.tables.regions import REGION_PAIRS
from cotf.tables.simulation import REGION_TRUTH, TRUTH


def demo(outdir: Outdir, seeded: Seeded, threaded: Threaded) -> None:
    """Simulate a small data set in which known pairs cooperate, and see how many cotf finds."""
    from cotf.cli.progress import stage
    from cotf.io.results import read_result
    from cotf.simulation.files import BATCH_COLUMN, MULTIOME_FILES
    from cotf.simulation.truth import compare_with_truth

    inputs = outdir / "inputs"
    with stage("Simulating the inputs"):
        simulate(inputs, _small_study(seeded.seed))
    files = {option: inputs / file for option, file in MULTIOME_FILES.items()}
    settings = {"batch_column": BATCH_COLUMN, "seed": seeded.seed, "threads": threaded.threads}
    with_settings(run)(outdir=outdir, **files, **settings)
    calls = read_result(REGION_PAIRS, outdir).query("called")
    by_regions = compare_with_truth(calls, read_result(REGION_TRUTH, inputs), "group")
    calls = read_result(INTERACTIONS, outdir).query("called")
    by_cells = compare_with_truth(calls, read_result(TRUTH, inputs))
    print(f"\nAgainst the truth, at a false discovery rate of {ErrorRate().fdr:.0%}:")
    print(f"Across regions ({inputs / REGION_TRUTH.file}):\n  {by_regions.told('pairs')}")
    print(f"Across cells ({inputs / TRUTH.file}):\n  {by_cells.told('interactions')}")


def _small_study(seed: int) -> SimulationSettings:
    return SimulationSettings(
        seed=seed,
        n_tfs=40,
        n_targets=30,
        peaks_per_gene=6,
        tfs_per_peak=6,
        own_pairs=1,
        shared_pairs=2,
        shared_targets=8,
        tf_targets=8,
        n_batches=2,
    )
