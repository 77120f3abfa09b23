"""What the steps of a run would leave, at any size and with awkward names, without running them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cotf import journal
from cotf.cli.network import network
from cotf.cooperation.pairs import PairSums
from cotf.data import PAIR, Cells, Samples
from cotf.io.folder import step
from cotf.io.prepared import write_cells, write_samples
from cotf.io.results import write_blocks, write_table
from cotf.io.scanned import Scan, write_scan
from cotf.settings.binding import ScanSettings
from cotf.settings.cooperation import CallSettings
from cotf.settings.expression import PrepareSettings
from cotf.settings.network import NetworkSettings
from cotf.tables.binding import COBINDING, LINKS, MOTIFS, PEAKS, SITES
from cotf.tables.cooperation import DECOYS, INTERACTIONS, PAIRS
from cotf.tables.expression import GENES
from cotf.tables.nets import MODELS

TFS = ("$x$", "</script>", "<b>A", "=1+1", "NKX2-2")
TARGETS = (*TFS[2:], "MARCH1", "__proto__", "<!--", r"$\frac{$", *(f"G{n}" for n in range(66)))
# Two kept TFs that are in no pair, and a name for each way of not being kept.
APART, SITELESS, WEAK, ABSENT, NO_MOTIF = "APART", "SITELESS", "WEAK", "ABSENT", "ACTB"
_GENES_A_BLOCK, _DECOYS_A_GENE, _DISTINCT_CELLS = 100, 300, 1000


def filled(table, frame):
    blanks = {column.name: column.kind() for column in table.columns if column.name not in frame}
    return frame.assign(**blanks)


@dataclass(frozen=True)
class Finished:
    """In a peak, TF number n has a site from base 10 n to 10 n + 8, if it has one."""

    n_calls: int = 0
    method: str = "cotf"
    n_rows: int | None = None
    decoy_calls: int = 0
    tfs: tuple[str, ...] = TFS
    targets: tuple[str, ...] = TARGETS
    n_cells: int = 400
    peaks_per_gene: int = 1
    bound_share: float = 1  # of the TFs, in each peak

    def write(self, folder):
        self.write_inputs(folder)
        self.write_calls(folder)
        network(folder, NetworkSettings(), folder, folder)
        return folder

    def write_inputs(self, folder):
        with step("scan", folder, ScanSettings()) as written:
            write_scan(self._scan(), written)
        (cells := folder / "cells.h5ad").touch()
        preparing = PrepareSettings(method=self.method)
        with step("prepare", folder, preparing, {"expression": cells}) as written:
            self._prepare(written)

    def write_calls(self, folder):
        with step("call", folder, CallSettings(method=self.method)) as written:
            sums, decoys = PairSums(sorted(self.tfs)), []
            write_blocks(INTERACTIONS, self._blocks(sums, decoys), written)
            pairs = self._pairs(sums)
            decoys = pd.concat(decoys, ignore_index=True)
            decoys["called"] = decoys.index < self.decoy_calls
            models = pd.DataFrame({"gene": self.targets})
            models["r2"] = np.linspace(-0.1, 0.9, len(models))
            for table, frame in {PAIRS: pairs, DECOYS: decoys, MODELS: models}.items():
                write_table(table, filled(table, frame), written)
        with step("cobind", folder, CallSettings(method=self.method)) as written:
            write_table(COBINDING, filled(COBINDING, pairs.assign(q=0.01)), written)

    def _scan(self):
        start = 20_000 * np.arange(len(self.targets) * self.peaks_per_gene)
        peaks = pd.DataFrame({"chrom": "chr1", "start": start, "end": start + 10_000})
        peaks["peak"] = [f"chr1:{at}-{at + 10_000}" for at in start]
        motifs = [*self.tfs, APART]
        chance = np.random.default_rng(0).random((len(peaks), len(motifs)), np.float32)
        peak, motif = np.nonzero(chance < self.bound_share)
        sites = {
            "peak": pd.Categorical(peaks.peak).take(peak),
            "motif": pd.Categorical(motifs).take(motif),
            "start": start[peak] + 10 * motif,
            "end": start[peak] + 10 * motif + 8,
        }
        names = [*motifs, SITELESS, WEAK, ABSENT]
        return Scan(
            filled(PEAKS, peaks),
            filled(LINKS, peaks.assign(gene=np.repeat(self.targets, self.peaks_per_gene))),
            filled(MOTIFS, pd.DataFrame({"motif": names, "tf": names})),
            filled(SITES, pd.DataFrame(sites).assign(chrom="chr1", strand="+")),
        )

    def _prepare(self, folder):
        tfs = sorted([*self.tfs, APART, SITELESS])
        kept, size = sorted({*tfs, *self.targets}), self.n_cells
        genes = pd.DataFrame({"gene": [*kept, WEAK, NO_MOTIF]})
        genes = genes.assign(tf=genes.gene.isin(tfs), target=genes.gene.isin(self.targets))
        genes["gene_id"] = [f"ENSG{number:011}" for number in genes.index]
        write_table(GENES, filled(GENES, genes), folder)
        counts = np.random.default_rng(0).poisson(3, (min(size, _DISTINCT_CELLS), len(kept)))
        counts = np.resize(counts.astype(np.float32), (size, len(kept)))
        batch, half = np.zeros(size, int), np.zeros(len(kept), int)
        state = np.zeros((1, size, 0)), np.zeros((1, len(tfs), 0))
        write_cells(Cells(counts, kept, tfs, batch, half, np.ones((1, size)), *state), folder)
        write_samples(Samples(np.log1p(counts), list(map(str, range(size))), kept), folder)
        journal.note(cells=size, samples=size, pooled=False)

    def _blocks(self, sums, decoys):
        """The rows in order, with calls spread evenly. It fills `sums` and `decoys` on the way."""
        random, genes, told = np.random.default_rng(0), sorted(self.targets), 0
        for first in range(0, len(genes), _GENES_A_BLOCK):
            some = genes[first : first + _GENES_A_BLOCK]
            rows = self._candidates(some, random)
            due = self.n_calls * (first + len(some)) // len(genes) - told
            rows = self._scored(rows, random.permutation(len(rows)) < due, random)
            told += rows.called.sum()
            sums.add(sums.numbers(rows), n_called=rows.called, shapley=rows.shapley)
            decoys.append(rows.head(_DECOYS_A_GENE * len(some)).eval("p = effect"))
            yield filled(INTERACTIONS, rows)

    def _candidates(self, genes, random):
        every = len(self._every_pair) * len(genes)
        size = every if self.n_rows is None else self.n_rows * len(genes) // len(self.targets)
        drawn = np.sort(random.choice(every, size, replace=False))
        gene, pair = np.divmod(drawn, len(self._every_pair))
        rows = self._every_pair.iloc[pair].assign(gene=np.array(genes, object)[gene])
        return rows[(rows.gene != rows.tf_a) & (rows.gene != rows.tf_b)]

    def _scored(self, rows, called, random):
        chance = random.uniform(size=len(rows))
        tested = np.nan if self.method == "paper" else chance
        kinds = np.array(["none", "synergy", "antagonism"], object)
        kind = kinds[called * random.integers(1, 3, len(rows))]
        p = np.where(called, 1e-9, 1) * tested
        rows = rows.assign(called=called, kind=kind, p=p, q=p, source="sites", n_peaks=1)
        rows = rows.assign(shapley=chance, shapley_cv=chance, shapley_percentile=100 * chance)
        return rows.assign(effect=tested, effect_error=tested / 2)

    def _pairs(self, sums):
        pairs = sums.table().eval("shapley = shapley / n_genes")
        chance = np.nan if self.method == "paper" else 1 - pairs.shapley
        pairs["p"] = np.where(pairs.n_called > 0, 1e-9, 1) * chance
        return pairs.assign(q=pairs.p.mask(pairs.p.notna() & (pairs.n_called == 0), 1))

    @cached_property
    def _every_pair(self):
        tfs = np.array(sorted(self.tfs), object)
        return pd.DataFrame(tfs[np.column_stack(np.triu_indices(len(tfs), 1))], columns=PAIR)
