"""`cotf logictrn` from files to report, beside the paper's method as a loop of `LassoCV`.

python -m benchmarks.kinetics_speed [--genes 10000]

Both use one core. The loop is timed on some genes and scaled up, and reads and writes nothing.
"""

import argparse
import tempfile
import time
import warnings
from dataclasses import astuple
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.linear_model import LassoCV
from threadpoolctl import threadpool_limits

from benchmarks.commands import Cost, cotf
from benchmarks.markdown import print_table
from cotf.io.studies import Courses
from cotf.kinetics.genes import genes_of
from cotf.kinetics.planning import plan
from cotf.kinetics.taylor import difference_equation
from cotf.settings.kinetics import KineticsSettings
from cotf.simulation.courses import Design, simulate_courses, simulate_tables

N_TFS, LOOPED = 10, 40


def command_cost(n_genes: int) -> Cost:
    expression, binding, _ = simulate_tables(Design(n_genes=n_genes, n_tfs=N_TFS))
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.csv") for name in ("expression", "binding")}
        expression.to_csv(files["expression"])
        binding.to_csv(files["binding"], index=False)
        return cotf("logictrn", **files, outdir=Path(scratch, "out"), threads=1)


def loop_seconds_a_gene(courses: Courses) -> float:
    genes = genes_of(plan(courses, KineticsSettings(method="paper")))
    equations = [difference_equation(gene) for gene in islice(genes, LOOPED)]
    start = time.perf_counter()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for variables, levels, slopes in equations:
            LassoCV().fit(np.column_stack([variables, levels]), slopes)
    return (time.perf_counter() - start) / len(equations)


def main(n_genes: int) -> None:
    command_cost(10)  # compiles the kernels, which happens once for an installation
    ours, peak = astuple(command_cost(n_genes))[:2]
    loop = n_genes * loop_seconds_a_gene(simulate_courses(Design(n_tfs=N_TFS)).courses)
    rows = [
        {
            f"{n_genes:,} genes": name,
            "seconds": f"{seconds:,.0f}",
            "ms a gene": f"{1000 * seconds / n_genes:.1f}",
            "speed-up": f"{loop / seconds:.0f}x",
            "peak GB": memory,
        }
        for name, seconds, memory in (("`LassoCV` loop", loop, ""), ("cotf", ours, f"{peak:.2f}"))
    ]
    print_table(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=10_000)
    main(parser.parse_args().genes)
