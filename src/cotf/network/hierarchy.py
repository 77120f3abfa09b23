"""The TF hierarchy of coTF-reg: height = (out - in) / (out + in)."""

import numpy as np
import pandas as pd

from cotf.network.pairs import by_member

LEVEL_HEIGHT = 0.33


def place_tfs(calls: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """Place the TFs that regulate one another. A call is an edge from each of its TFs to its gene.

    Only edges between TFs count, each once. Targets that are not TFs far outnumber those that
    are, and would put every regulator at the top.
    """
    edges = by_member(calls)[["tf", "gene"]].drop_duplicates()
    between = edges[edges.isin(set(genes.gene[genes.tf])).all(axis=1)]  # a half-site is no TF
    degrees = {"in_degree": between.gene.value_counts(), "out_degree": between.tf.value_counts()}
    tfs = pd.DataFrame(degrees).fillna(0).astype(int).rename_axis("tf")
    height = (tfs.out_degree - tfs.in_degree) / (tfs.out_degree + tfs.in_degree)
    return tfs.assign(
        height=height,
        level=np.select(
            [height > LEVEL_HEIGHT, height < -LEVEL_HEIGHT], ["top", "bottom"], "middle"
        ),
        n_targets=edges.tf.value_counts().reindex(tfs.index, fill_value=0),
        modelled=tfs.index.isin(genes.gene[genes.target]),
    ).reset_index()
