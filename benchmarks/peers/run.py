"""The whole of `cotf run`, from files to report, beside two other ways to a network.

The paper's recipe in plain PyTorch scores only 1,000 pairs a gene. GRNBoost2 (Moerman et al. 2019)
ranks single TFs, and is given the run's cells, TFs and targets, normalised and in memory. Its
targets are spread over processes, as pySCENIC does it. Both are timed on some genes and scaled.

GRNBoost2 stops when its trees no longer improve the out-of-bag loss. Today's scikit-learn takes
that improvement between two different bags, and the noise stops it after a few dozen trees. So it
races twice: as installed, and with each tree judged on its own bag.
"""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from sklearn.ensemble import GradientBoostingRegressor

from benchmarks.commands import cotf, simulated_inputs
from benchmarks.peers import Race
from benchmarks.plain import time_gene
from benchmarks.real_sets import real_sets
from cotf.io.prepared import read_cells, read_samples
from cotf.io.results import read_result
from cotf.parallel import cores, map_in_processes
from cotf.settings.simulation import SimulationSettings
from cotf.tables.cooperation import PAIRS
from cotf.tables.expression import GENES

SMALL = SimulationSettings(n_cells=500, n_tfs=60, n_targets=40, peaks_per_gene=6, seed=7)
PAPER = SimulationSettings(n_cells=2004, n_tfs=206, n_targets=445, tfs_per_peak=13, seed=7)
PLAIN_GENES = 3

# Whether a tree is judged on its own bag, and the genes that are timed.
BOOSTERS = {"GRNBoost2 as installed": (False, 40), "GRNBoost2, trained in full": (True, 8)}


def races(data: Path | None) -> Iterator[Race]:
    with TemporaryDirectory() as scratch:
        for size in SMALL, PAPER:
            inputs, results = Path(scratch, "inputs"), Path(scratch, str(size.n_cells))
            seconds, told = _run(simulated_inputs(size, inputs), results)
            yield Race(f"whole run: {told}", "plain PyTorch", seconds, plain_seconds(results))
        yield from beside_boosting(f"expression to network: {told}", seconds, results)
        if data:
            seconds, told = _run(real_sets(data)["pbmc"], results := Path(scratch, "pbmc"))
            yield from beside_boosting(f"the same on sparse blood cells: {told}", seconds, results)


def plain_seconds(results: Path) -> float:
    torch.set_num_threads(cores(0))
    samples, (tfs, targets) = read_samples(results / "prepared"), _genes(results)
    timings = [time_gene(samples, gene, tfs).total for gene in targets[:PLAIN_GENES]]
    return np.mean(timings) * len(targets)


def beside_boosting(work: str, seconds: float, results: Path) -> Iterator[Race]:
    """The start of the workers counts once. The rest is scaled from the time inside them."""
    cells, (tfs, targets) = read_cells(results / "prepared"), _genes(results)
    relative = (cells.depth[0] / np.median(cells.depth[0])).astype(np.float32)[:, None]
    of_tfs, of_targets = (np.log1p(cells.only(it).counts / relative) for it in (tfs, targets))
    start = time.perf_counter()
    list(map_in_processes(_load_arboreto, range(cores(0)), 0))
    started = time.perf_counter() - start
    for peer, (own_bag, genes) in BOOSTERS.items():
        some = np.linspace(0, len(targets) - 1, genes).astype(int)
        jobs = [(np.not_equal(tfs, targets[gene]), of_targets[:, gene]) for gene in some]
        timed = map_in_processes(partial(_boost, of_tfs, own_bag), jobs, 0)
        each, trees = np.mean(list(timed), axis=0)
        quality = f"tested pairs, from DNA to report; single TFs, from {trees:.0f} trees a gene"
        yield Race(work, peer, seconds, started + each * len(targets) / cores(0), quality)


def _load_arboreto(_: int) -> None:
    import arboreto.core  # noqa: F401


def _boost(tfs: np.ndarray, own_bag: bool, job: tuple[np.ndarray, np.ndarray]) -> tuple[float, int]:
    """The seconds and the trees of `arboreto.core.fit_model`, on some of the TFs and a target."""
    from arboreto.core import DEMON_SEED, SGBM_KWARGS, EarlyStopMonitor

    (others, target), stops = job, EarlyStopMonitor()
    before = np.square(target - target.mean())

    def on_own_bag(tree: int, model: GradientBoostingRegressor, state: dict) -> bool:
        after = np.square(target - state["raw_predictions"][:, 0])
        model.oob_improvement_[tree] = (before - after)[~state["sample_mask"]].mean()
        before[:] = after
        return stops(tree, model, state)

    start = time.perf_counter()
    model = GradientBoostingRegressor(random_state=DEMON_SEED, **SGBM_KWARGS)
    model.fit(tfs[:, others], target, monitor=on_own_bag if own_bag else stops)
    return time.perf_counter() - start, len(model.estimators_)


def _run(inputs: dict[str, object], results: Path) -> tuple[float, str]:
    """The seconds, and the size of the work."""
    cost = cotf("run", **inputs, outdir=results, device="cpu", tests="cells")
    cells, (tfs, targets) = len(read_cells(results / "prepared").counts), _genes(results)
    candidates = read_result(PAIRS, results)["n_genes"].sum() / len(targets)
    size = f"{cells:,} cells, {len(tfs)} TFs, {len(targets)} genes of {candidates:,.0f} candidates"
    return cost.seconds, size


def _genes(results: Path) -> list[list[str]]:
    """The run's TFs and its targets."""
    genes = read_result(GENES, results / "prepared")
    return [list(genes["gene"][genes[role]]) for role in ("tf", "target")]
