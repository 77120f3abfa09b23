"""Whole runs at ten times the cells, the peaks and the genes; and the tasks of the pipeline."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

from benchmarks.atlas import write_atlas
from benchmarks.commands import Cost, cotf, simulated_inputs
from cotf.binding.chunking import Workload
from cotf.io.chunks import read_chunk
from cotf.io.results import read_result
from cotf.io.slices import Slicer
from cotf.settings.simulation import SimulationSettings
from cotf.simulation.files import BATCH_COLUMN
from cotf.simulation.truth import compare_with_truth
from cotf.tables.cooperation import PAIRS
from cotf.tables.network import NETWORK
from cotf.tables.simulation import TRUTH

GENOME = SimulationSettings(
    n_cells=1000, n_tfs=500, n_targets=5000, peaks_per_gene=20, tfs_per_peak=14, seed=11
)
ATLAS_CELLS, CLOUD_CELLS, WORKERS, DOLLARS_A_CORE_HOUR = 500_000, 1_400_000, 100, 0.05
SCATTER = "Modelling the chunks of genes"
Row = dict[str, object]


@dataclass
class Runs:
    """Makes each run in `scratch`, and keeps what it cost."""

    scratch: Path

    def rows(self) -> Iterator[Row]:
        yield self._atlas(ATLAS_CELLS // 10)
        yield self._atlas(ATLAS_CELLS, tenth=self.last)
        self.atlas = self.last
        tenth = replace(GENOME, n_targets=GENOME.n_targets // 10)
        yield self._genome(replace(tenth, peaks_per_gene=GENOME.peaks_per_gene // 10))
        yield self._genome(tenth, tenth=self.last)
        yield self._genome(GENOME, tenth=self.last)
        self.genome = self.last

    def _atlas(self, cells: int, tenth: Cost | None = None) -> Row:
        inputs = write_atlas(self.scratch / "inputs", cells) | {"batch_column": BATCH_COLUMN}
        return self._run(f"{cells:,} cells, 30,000 genes, 40 targets", inputs, tenth)

    def _genome(self, size: SimulationSettings, tenth: Cost | None = None) -> Row:
        peaks = size.n_targets * size.peaks_per_gene
        told = f"{peaks:,} peaks, {size.n_targets:,} targets, {size.n_tfs} TFs"
        return self._run(told, simulated_inputs(size, self.scratch / "inputs"), tenth)

    def _run(self, told: str, inputs: Row, tenth: Cost | None) -> Row:
        results = self.scratch / "results"
        self.last = cost = cotf("run", **inputs, outdir=results, device="cpu", tests="cells")
        truth = read_result(TRUTH, self.scratch / "inputs")
        calls = compare_with_truth(read_result(NETWORK, results), truth)
        row = {
            "data": told,
            "candidates": f"{read_result(PAIRS, results)['n_genes'].sum():,}",
            "`cotf run`": f"{cost.seconds:,.0f} s",
            "× the row above": f"{cost.seconds / tenth.seconds:.1f}" if tenth else "",
            "memory": f"{cost.gigabytes:.1f} GB",
            "found": f"{calls.rightly_signed:,} of {calls.planted:,}",
            "false": f"{calls.false:,} of {calls.called:,}",
        }
        for folder in results, self.scratch / "inputs":
            shutil.rmtree(folder)
        return row


@dataclass(frozen=True)
class Task:
    name: str
    candidates: float  # a gene
    start_up: float
    per_gene: float
    genes: int  # of each such task in a genome-wide run

    @property
    def seconds(self) -> float:
        return self.start_up + self.genes * self.per_gene


def time_tasks(scratch: Path, cells: int, timed_genes: int) -> list[Task]:
    """The two scattered tasks on one core, for one gene and for several, with `GENOME`'s TFs."""
    size = replace(GENOME, n_cells=cells, n_targets=timed_genes + 1, tf_counts=1)
    inputs, work = simulated_inputs(size, scratch / "inputs"), scratch / f"{cells} cells"
    folders = {"scanned": work / "scan", "prepared": work / "prepared"}
    cotf(
        "scan", outdir=work / "scan", **{key: inputs[key] for key in ("links", "genome", "motifs")}
    )
    cotf(
        "prepare", outdir=work / "prepared", expression=inputs["expression"], scanned=work / "scan"
    )
    cotf("cobind", outdir=work, **folders)
    cotf("candidates", outdir=work, cobinding=work, chunk_size=timed_genes, **folders)
    several, one = sorted((work / "chunks").iterdir())
    tfs, candidates = Slicer(work / "tf_slice"), len(read_chunk(several).candidates) / timed_genes
    workload = Workload(len(tfs.samples.names), len(tfs.cells.batch))
    each_gene = GENOME.n_tfs, candidates
    genes = workload.chunk_size(GENOME.n_targets, *each_gene)
    together = workload.chunks_for_nets(
        GENOME.n_targets, ceil(GENOME.n_targets / genes), *each_gene
    )
    common = {"prepared": work / "tf_slice", "outdir": work / "out", "threads": 1}
    nets = [cotf("train-chunks", it, device="cpu", **common).seconds for it in (one, several)]
    test = [cotf("test", chunk=it, **common).seconds for it in (one, several)]

    def task(name: str, short: float, long: float, genes: int) -> Task:
        per_gene = (long - short) / (timed_genes - 1)
        return Task(name, candidates, short - per_gene, per_gene, genes)

    return [task("train-chunks", *nets, genes * together), task("test", *test, genes)]


def task_rows(tasks: dict[int, list[Task]]) -> Iterator[Row]:
    for cells, both in tasks.items():
        for task in both:
            yield {
                "cells": f"{cells:,}",
                "candidates a gene": f"{task.candidates:,.0f}",
                "task": f"`{task.name}`",
                "a gene": f"{task.per_gene:.2f} s",
                "genes a task": task.genes,
                "a task": f"{task.seconds:,.0f} s",
                "start-up": f"{task.start_up:.1f} s, {task.start_up / task.seconds:.0%}",
            }


def estimate(runs: Runs, tasks: list[Task]) -> Iterator[Row]:
    """The pipeline on `CLOUD_CELLS`, genome-wide. Only reading the cells grows past 50,000."""
    counts = [ceil(GENOME.n_targets / task.genes) for task in tasks]
    scattered = sum(count * task.seconds for count, task in zip(counts, tasks, strict=True))
    serial = {
        "reading the cells": _unscattered(runs.atlas) * CLOUD_CELLS / ATLAS_CELLS,
        "the other single tasks": _unscattered(runs.genome),
    }
    parts = {name: (seconds, 2 * seconds) for name, seconds in serial.items()}
    longest = max(scattered / WORKERS, *(task.seconds for task in tasks))
    parts[f"{sum(counts)} scattered tasks"] = longest, scattered
    parts["all"] = tuple(map(sum, zip(*parts.values(), strict=True)))
    for name, (seconds, core_seconds) in parts.items():
        yield {
            "estimate": name,
            "minutes": f"{seconds / 60:.0f}",
            "core hours": f"{core_seconds / 3600:.1f}",
            "cost": f"${core_seconds / 3600 * DOLLARS_A_CORE_HOUR:.2f}",
        }


def _unscattered(cost: Cost) -> float:
    return cost.seconds - cost.stages[SCATTER]
