"""Link a peak to a gene if they correlate otherwise than the gene does with peaks like it.

The idea is that of SHARE-seq (Ma et al. 2020) and of Signac's LinkPeaks (Stuart et al. 2021).
All pairs here share one pool of background peaks, so a block of genes needs one matrix product.
Sparse counts and cell types give z a heavier tail than the normal, and a false discovery rate
rests on that tail. So it is measured on decoys: peaks of the pool that lie far from the gene.
"""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.special import ndtri, stdtr
from threadpoolctl import threadpool_limits

from cotf import journal
from cotf.expression.normalise import log_normalise
from cotf.expression.specificity import specific_columns
from cotf.io.multiome import LEAST_CELLS, Paired, require_background
from cotf.linking.tails import Tails
from cotf.settings.linking import LinkSettings
from cotf.statistics import generator, q_values

LEAST_CORRELATION = 0.05  # as in Signac, for `--method paper`
MATCHED_PEAKS = 200  # likewise
_POOL = 3000
_DECOYS = 1000  # for each gene: some twenty times the peaks within its reach
# A pair's weight halves at this distance, and then falls as its inverse, like chromatin contacts.
_NEAR = 50_000
_GENES_IN_BLOCK = 128
_TINY = 1e-12


def link_by_correlation(
    paired: Paired, pairs: pd.DataFrame, settings: LinkSettings
) -> pd.DataFrame:
    """The pairs that pass the test, in peaks that are more accessible in the chosen cells."""
    if settings.specific_peaks and len(paired.others):
        specific = specific_columns(paired.atac, paired.chosen, paired.others)
        general = paired.peaks["peak"][~specific]
        journal.drop("peaks", "not more accessible in the cell type", general)
        pairs = pairs[~pairs["peak"].isin(general)]
    tested = score_pairs(paired, pairs, settings.seed)
    passed = (tested["q"] <= settings.link_fdr) & (tested["p"] < settings.link_p)
    if settings.method == "paper":
        passed &= tested["score"].abs() >= LEAST_CORRELATION
    journal.note(paired_cells=len(paired.depth), pairs_tested=len(tested))
    return tested[passed]


def score_pairs(paired: Paired, pairs: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The pairs whose peak is seen in enough cells, with their `score`, `z`, `p` and `q`."""
    open_in = np.bincount(paired.atac.indices, minlength=len(paired.peaks))
    seen = open_in >= LEAST_CELLS
    journal.drop("peaks", f"open in fewer than {LEAST_CELLS} cells", paired.peaks["peak"][~seen])
    require_background(seen.sum(), paired.path)
    pool = generator(seed, "background").permutation(np.flatnonzero(seen))[:_POOL]
    pairs = pairs[pairs["peak"].isin(paired.peaks["peak"][seen])]
    pairs = pairs.sort_values(["chrom", "position", "gene", "peak"], ignore_index=True)
    peak = pd.Index(paired.peaks["peak"]).get_indexer(pairs["peak"])
    gene = pd.Index(paired.genes).get_indexer(pairs["gene"])
    detected = np.bincount(paired.rna.indices, minlength=len(paired.genes)) / len(paired.depth)
    score, z = np.empty((2, len(pairs)))
    tails = Tails()
    with threadpool_limits(1):
        correlations, traits = _Correlations(paired), _traits(paired)
        for chrom, rows in pairs.groupby("chrom").indices.items():
            elsewhere = pool[paired.peaks["chrom"].to_numpy()[pool] != chrom]
            # With one chromosome, the few peaks of the pool that act on a gene only cost power.
            others = elsewhere if len(elsewhere) >= MATCHED_PEAKS else pool
            background = _Background(traits, others)
            decoys = others[:_DECOYS]
            block_of = pd.factorize(gene[rows])[0] // _GENES_IN_BLOCK
            for block in np.split(rows, np.flatnonzero(np.diff(block_of)) + 1):
                peaks, row = np.unique(peak[block], return_inverse=True)
                genes, column = np.unique(gene[block], return_inverse=True)
                own, null = np.split(correlations(np.r_[peaks, others], genes), [len(peaks)])
                mean, deviation = background.expect(null, peaks, row, column)
                score[block] = own[row, column] - mean
                z[block] = score[block] / np.maximum(deviation, _TINY)
                far = np.ones((len(decoys) + 1, len(genes)), bool)
                far[pd.Index(decoys).get_indexer(peak[block]), column] = False
                expected = np.outer(open_in[decoys], detected[genes])
                tails.add(background.decoy_z(null)[far[:-1]], expected[far[:-1]])
    together = open_in[peak] * detected[gene]
    p = np.maximum(2 * stdtr(min(MATCHED_PEAKS, len(pool)) - 1, -abs(z)), tails.p(z, together))
    return pairs.assign(score=score, z=z, p=p, q=q_values(p, 1 / (_NEAR + pairs["distance"])))


class _Correlations:
    """Of a peak's counts with a gene's log-normalised counts, given batch and both depths."""

    def __init__(self, paired: Paired) -> None:
        depths = np.log([paired.depth, paired.atac_depth]).T
        batches = paired.batch[:, None] == np.unique(paired.batch)
        sizes = paired.atac_depth / paired.atac_depth.mean()
        terms = np.c_[_quadratic(depths - depths.mean(axis=0)), batches, batches * sizes[:, None]]
        self.basis = orth(terms).astype(np.float32)
        self.genes = csr_array(log_normalise(paired.rna, paired.depth).T)
        self.peaks = csr_array(paired.atac.T)
        # A peak's residuals would be dense. Beside a gene's residuals, only their norm counts.
        explained = np.square(self.peaks @ self.basis, dtype=float).sum(axis=1)
        squares = self.peaks.power(2).sum(axis=1, dtype=float)
        self.norms = np.sqrt(np.maximum(squares - explained, 1e-6 * squares + _TINY))

    def __call__(self, peaks: np.ndarray, genes: np.ndarray) -> np.ndarray:
        levels = np.ascontiguousarray(self.genes[genes].toarray().T)
        levels -= self.basis @ (self.basis.T @ levels)
        levels /= np.maximum(np.linalg.norm(levels, axis=0), _TINY)
        return self.peaks[peaks] @ levels / self.norms[peaks, None]


class _Background:
    """What a peak's correlation with a gene would be if it did not act on it.

    The nearest peaks of a pool match an extreme peak poorly, so a regression on the traits comes
    first, and they give the mean and the spread of what it leaves.
    """

    def __init__(self, traits: np.ndarray, pool: np.ndarray) -> None:
        self.traits, self.tree = traits, KDTree(traits[pool])
        self.terms = _quadratic(traits[pool])
        self.solve = np.linalg.pinv(self.terms)
        size, n_terms = self.terms.shape
        self.widening = np.sqrt((size + n_terms) / (size - n_terms))
        self.matched = matched = min(MATCHED_PEAKS, size - 1)
        # Each decoy's matched peaks, without itself, as a matrix that takes their mean.
        nearest = self.tree.query(traits[pool[:_DECOYS]], matched + 1)[1]
        is_own = nearest == np.arange(len(nearest))[:, None]
        nearest = np.take_along_axis(nearest, is_own.argsort(kind="stable"), 1)[:, :-1].ravel()
        entries = np.full(len(nearest), 1 / matched, np.float32), nearest
        starts = np.arange(0, len(nearest) + 1, matched)
        self.mean_of_matched = csr_array((*entries, starts), (len(starts) - 1, size))

    def expect(
        self, null: np.ndarray, peaks: np.ndarray, row: np.ndarray, column: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For the pairs (`peaks[row]`, `column`), from the pool's correlations with the genes."""
        traits, slopes = self.traits[peaks], self.solve @ null
        nearest = self.tree.query(traits, self.matched)[1]
        left = (null - self.terms @ slopes)[nearest[row], column[:, None]]
        mean = (_quadratic(traits) @ slopes)[row, column] + left.mean(axis=1)
        return mean, left.std(axis=1, ddof=1) * self.widening

    def decoy_z(self, null: np.ndarray) -> np.ndarray:
        """(decoys, genes): the pool's first peaks, scored as `expect` scores any."""
        left = (null - self.terms @ (self.solve @ null)).astype(np.float32)
        mean, square = self.mean_of_matched @ left, self.mean_of_matched @ left**2
        variance = (square - mean**2) * self.matched / (self.matched - 1)
        return (left[: len(mean)] - mean) / np.sqrt(variance.clip(_TINY))


def _traits(paired: Paired) -> np.ndarray:
    """(peaks, 3): GC content, total count and length, as normal scores."""
    peaks, totals = paired.peaks, paired.atac.sum(axis=0, dtype=float)
    traits = pd.DataFrame({"gc": peaks["gc"], "count": totals, "length": peaks.end - peaks.start})
    return ndtri(traits.rank().to_numpy() / (len(peaks) + 1))


def _quadratic(values: np.ndarray) -> np.ndarray:
    """A constant, the columns, and their squares and products."""
    columns = [np.ones(len(values)), *values.T]
    return np.column_stack([a * b for a, b in combinations_with_replacement(columns, 2)])
