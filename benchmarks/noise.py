"""What each analysis names in real data whose signal is shuffled out.

python -m benchmarks.noise --data FOLDER [--seeds 20] [--only link]
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from anndata import AnnData, read_h5ad
from scipy.sparse import csr_array

from benchmarks.cobinding import FDR, random_like
from benchmarks.markdown import print_table
from benchmarks.real_sets import real_sets
from cotf.cli.compare import compare
from cotf.cli.link import link
from cotf.cli.logictrn import logictrn
from cotf.cli.options import with_settings
from cotf.cli.run import run
from cotf.cli.safeguard import safeguard
from cotf.cli.scan import scan
from cotf.io.genome import read_sequences
from cotf.io.links import read_links
from cotf.statistics import generator

Counts = dict[str, int]


@dataclass
class Shuffle:
    """One shuffle of the public data sets. Each study writes its inputs and results to `folder`."""

    data: Path
    folder: Path
    seed: int
    n_genes: int = 60  # targets of `run` and `compare`

    def targets(self) -> Counts:
        """Each target's counts go to other cells, and each peak's DNA is drawn anew."""
        cells, links = self._marrow(), self._links()
        counts = cells.X.toarray()
        for gene in np.flatnonzero(cells.var_names.isin(links["gene"])):
            self._random.shuffle(counts[:, gene])
        cells.X = csr_array(counts)
        peaks = read_sequences(self._given["genome"], links.drop_duplicates("peak"))
        peaks["sequence"] = random_like(peaks["sequence"].tolist(), False, self._random)
        genome = self.folder / "peaks.fa"
        genome.write_text(
            "".join(
                f">{it.chrom}:{it.start}-{it.end}\n{it.sequence}\n" for it in peaks.itertuples()
            )
        )
        inputs = {"expression": self._saved(cells), "links": self._saved(links), "genome": genome}
        self._do(run, **inputs, batch_column="donor", triples=True, rank_experiments=True)
        report = (self.folder / "out" / "report.html").read_text()
        return {
            "calls": self._count("interactions", "called"),
            "pairs": self._count("pairs", f"q < {FDR}"),
            "verdicts": self._count("verdicts", "verdict != 'unproven'"),
            "numbers of cells needed": report.count("times the cells"),
            "experiments": self._count("experiments", "rank > 0"),
            "triples": self._count("triples", "called"),
            "gates": self._count("gates", f"q < {FDR} and gate != 'none'"),
            "co-binding pairs": self._count("cobinding", f"q < {FDR}"),
            "spacings": self._count("grammar", f"q < {FDR}"),
        }

    def conditions(self) -> Counts:
        """The donors are dealt into two conditions."""
        cells = self._marrow()
        donors = self._random.permutation(sorted(set(cells.obs["donor"])))
        cells.obs["condition"] = np.where(cells.obs["donor"].isin(donors[::2]), "A", "B")
        inputs = {"expression": self._saved(cells), "links": self._saved(self._links())}
        columns = {"condition_column": "condition", "donor_column": "donor"}
        self._do(compare, **inputs, genome=self._given["genome"], **columns)
        return {"differences": self._count("differences", "called")}

    def barcodes(self) -> Counts:
        """Each cell's RNA is paired with another's ATAC. A gene starts at its middle peak."""
        source = self.data / "regions" / "a549"
        rna, near = read_h5ad(source / "rna.h5ad"), read_links(source / "links.tsv.gz")
        rna.obs_names = self._random.permutation(rna.obs_names)
        starts = near.groupby(["chrom", "gene"])["start"].median().astype(int)
        (gtf := self.folder / "genes.gtf").write_text(
            "".join(
                f'{chrom}\t.\tgene\t{at}\t{at + 99}\t.\t+\t.\tgene_id "{gene}";\n'
                for (chrom, gene), at in starts.items()
            )
        )
        given = {"atac": source / "atac.h5ad", "genome": source / "peaks.fa.gz", "gtf": gtf}
        self._do(link, expression=self._saved(rna), **given)
        return {"links": self._count("peak_links", "p >= 0")}

    def pseudotime(self) -> Counts:
        cells, scanned = self._marrow(), self.folder / "scan"
        cells.obs["time"] = self._random.random(len(cells))
        self._do(scan, links=self._given["links"], genome=self._given["genome"], outdir=scanned)
        self._do(logictrn, expression=self._saved(cells), binding=scanned, pseudotime_column="time")
        return {"logics": self._count("logics", "logic != 'none'")}

    def hours(self) -> Counts:
        """The samples of the circadian example change places, with their genes and TFs."""
        source = self.data / "logictrn"
        sheets = pd.read_excel(
            source / "gene_expression.xlsx", None, index_col=0, engine="calamine"
        )
        levels = pd.concat(sheets.values())
        levels.columns = self._random.permutation(levels.columns)
        courses = self._saved(levels.reset_index())
        self._do(logictrn, expression=courses, binding=source / "occupancy_data.xlsx")
        return {"logics": self._count("logics", "logic != 'none'")}

    def labels(self) -> Counts:
        cells = self._marrow()
        cells.obs["cell_type"] = self._random.permutation(cells.obs["cell_type"])
        self._do(safeguard, expression=self._saved(cells), subsamples=100, proof_budget=0)
        return {"safeguards": self._count("safeguard", "safeguard")}

    def ranks(self) -> Counts:
        """Each cell type's TFs are put in a random order."""
        file = self.data / "safeguard" / "human_tf_ranks.xlsx"
        names = pd.read_excel(file, header=None, index_col=0, engine="calamine")
        ranked = pd.DataFrame(self._random.permuted(names, axis=0)).add_prefix("type ")
        quick = {"subsamples": 20, "search_steps": 3, "proof_budget": 0}
        self._do(safeguard, ranks=self._saved(ranked), **quick)
        return {"safeguards": self._count("safeguard", "safeguard")}

    @cached_property
    def _random(self) -> np.random.Generator:
        return generator(self.seed, "noise")

    @cached_property
    def _given(self) -> dict:
        return real_sets(self.data)["marrow"]

    def _marrow(self) -> AnnData:
        return read_h5ad(self._given["expression"])

    def _links(self) -> pd.DataFrame:
        """Those of the targets that are seen in most cells."""
        links, seen = read_links(self._given["links"]), (self._marrow().to_df() > 0).mean()
        genes = seen[seen.index.isin(links["gene"])].nlargest(self.n_genes).index
        return links[links["gene"].isin(genes)]

    def _saved(self, content: AnnData | pd.DataFrame) -> Path:
        if isinstance(content, AnnData):
            content.write_h5ad(path := self.folder / "cells.h5ad")
        else:
            content.to_csv(path := self.folder / "table.csv", index=False)
        return path

    def _do(self, command: Callable[..., None], **options: object) -> None:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            with_settings(command)(**{"outdir": self.folder / "out"} | options)

    def _count(self, table: str, which: str) -> int:
        return len(
            pd.read_table(self.folder / "out" / f"{table}.tsv", low_memory=False).query(which)
        )


STUDIES: dict[str, Callable[[Shuffle], Counts]] = {
    "`run`: targets and DNA": Shuffle.targets,
    "`compare`: conditions": Shuffle.conditions,
    "`link`: barcodes": Shuffle.barcodes,
    "`logictrn`: pseudotime": Shuffle.pseudotime,
    "`logictrn`: hours": Shuffle.hours,
    "`safeguard`: labels": Shuffle.labels,
    "`safeguard`: ranks": Shuffle.ranks,
}


def rows(data: Path, seeds: range, only: str) -> Iterator[dict[str, object]]:
    for name, study in STUDIES.items():
        found = []
        for seed in seeds if only in name else ():
            with TemporaryDirectory() as folder:
                found.append(study(Shuffle(data, Path(folder), seed)))
        for what, counts in pd.DataFrame(found).items():
            yield {
                "what is shuffled": name,
                "named": what,
                "shuffles with any": f"{(counts > 0).sum()} of {len(counts)}",
                "in all": counts.sum(),
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", default="", help="run the studies whose name holds this")
    given = parser.parse_args()
    print_table(rows(given.data, range(given.seeds), given.only))
