"""Groups for cells that have no labels: k-means on the leading components."""

import numpy as np
import pandas as pd
from scipy import sparse

from cotf import journal
from cotf.io.cells import empty_droplets
from cotf.io.counts import with_values
from cotf.regions.pooling import Assay
from cotf.statistics import generator, within_groups

# Splitting a type does no harm, since the groups are only a basis for the response.
_CLUSTERS, _LEAST_CELLS = 12, 30
_COMPONENTS = 20
_CELLS_FITTED, _FEATURES = 5_000, 50_000  # enough for types of 1%, in under a gigabyte
_FOLLOWS_DEPTH = 0.75  # a component that correlates so with depth is left out, as in ArchR


def cluster_cells(assay: Assay, seed: int) -> np.ndarray:
    """Each cell's cluster, the largest first; "" for one that is left out or has no values."""
    from sklearn.cluster import KMeans  # slow to import, and most cells have labels
    from sklearn.utils.extmath import randomized_svd

    key = generator(seed, "cells").random(len(assay.features))[
        np.argsort(np.argsort(assay.features))
    ]
    hashes, depth, totals = *np.zeros((2, len(assay.cells))), np.zeros(len(key))
    for rows, values in assay.blocks():
        hashes[rows], depth[rows] = np.round(values @ key, 6) % 1, abs(values).sum(axis=1)
        totals += abs(values).sum(axis=0)
    donors = assay.cells["donor"].to_numpy(str)
    usable = np.flatnonzero((depth > 0) & (donors != ""))
    empty = empty_droplets(depth[usable], donors[usable], np.zeros(len(usable), bool))
    journal.drop("barcodes", "empty droplets", assay.cells.index[usable[empty]])
    usable = usable[~empty]
    usable = usable[np.argsort(hashes[usable], kind="stable")]  # so that row order changes nothing
    columns = np.lexsort((key, -totals))[: min(_FEATURES, np.count_nonzero(totals))]
    names = np.full(len(depth), "", object)
    if (n_clusters := min(_CLUSTERS, len(usable) // _LEAST_CELLS, len(columns))) < 2:
        return names

    def scaled(rows: np.ndarray, values: sparse.csr_array) -> sparse.csr_array:
        """The log of each value over what the cell's depth and the feature's total predict."""
        values = values[:, columns]
        expected = depth[rows].repeat(np.diff(values.indptr)) * totals[columns][values.indices]
        ratio = values.data * totals.sum() / expected
        return with_values(values, (np.sign(ratio) * np.log1p(np.abs(ratio))).astype(np.float32))

    fitted, every = np.sort(usable[:_CELLS_FITTED]), np.arange(len(depth))
    picked = (
        (every[rows], values, np.isin(every[rows], fitted)) for rows, values in assay.blocks()
    )
    sample = sparse.vstack(
        [scaled(rows[at], values[at]) for rows, values, at in picked], format="csr"
    )
    sample = sample[fitted.searchsorted(usable[:_CELLS_FITTED])]
    axes = randomized_svd(sample, min(_COMPONENTS + 1, *sample.shape), random_state=seed % 2**32)[
        2
    ].T
    points = np.vstack([scaled(every[rows], values) @ axes for rows, values in assay.blocks()])[
        usable
    ]
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
    points = within_groups(points, donors[usable])
    log_depth = np.log(depth[usable]) - np.log(depth[usable]).mean()
    bound = _FOLLOWS_DEPTH * np.linalg.norm(log_depth) * np.linalg.norm(points, axis=0)
    points *= np.abs(log_depth @ points) <= bound + 1e-9
    cluster = pd.Series(KMeans(n_clusters, n_init=3, random_state=seed % 2**32).fit_predict(points))
    place = cluster.value_counts().rank(method="first", ascending=False).astype(int)
    names[usable] = cluster.map(place).map("cluster {:02}".format)
    return names
