"""The calls of both tests as one list of edges, from a pair to a gene."""

import pandas as pd

from cotf.data import PAIR, ROW
from cotf.tables.network import NETWORK


def region_edges(pairs: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    """The genes of each called pair's regions that respond in its direction, with its figures."""
    responding = targets[(targets["gene"] != "") & (targets["score"] > 0)]
    edges = responding.groupby(ROW, as_index=False).agg(
        n_peaks=("peak", "nunique"), score=("score", "max")
    )
    return edges.merge(pairs[[*PAIR, "group", "effect", "q", "kind"]], on=PAIR)


def join_edges(cells: pd.DataFrame, regions: pd.DataFrame) -> pd.DataFrame:
    """The rows of `NETWORK`. An edge of both tests has the gene's own figures, from the cells."""
    own = regions[[*ROW, "group", "score"]]
    cells = cells.drop(columns=own.columns.difference(ROW), errors="ignore").merge(own, how="left")
    parts = [
        cells.assign(test=cells["score"].notna().map({True: "both", False: "cells"})),
        regions.assign(test="regions"),
    ]
    edges = pd.concat([part for part in parts if len(part)] or [NETWORK.empty()])
    edges = edges.drop_duplicates(ROW, ignore_index=True).reindex(columns=NETWORK.names)
    return edges.astype({"group": object})
