"""Results in the shapes that other Python tools take. `tl.export` writes the same to files."""

from typing import Any

import networkx as nx
import pandas as pd
from anndata import AnnData

from cotf.api.arguments import as_files
from cotf.api.results import Results
from cotf.cli.export import read_activity, read_bed
from cotf.cli.sources import Sources
from cotf.exports.graph import as_graph, cooperation_graph

__all__ = ["graph", "pair_activity", "sites"]


def graph(results: Results) -> nx.DiGraph:
    """The network of a run or of `logictrn`: TFs point to their pairs, and those to their genes."""
    if results.analysis == "logictrn":
        return as_graph(results.logic_network)
    return cooperation_graph(results.network, _sources(results).genes)


def sites(results: Results, *, called: bool = True) -> pd.DataFrame:
    """The six BED columns of the sites behind the calls, or of all sites of the run's TFs."""
    return read_bed(_sources(results), called)


def pair_activity(results: Results, expression: Any, *, labels: Any = None) -> AnnData:
    """Cells of the run's type by called pairs: the mean signed z-score of each pair's targets."""
    with as_files({"expression": expression, "labels": labels}) as files:
        prepared = results.of_cells().folder / "prepared"
        calls = results.network.query("test != 'regions'")
        return read_activity(files["expression"], files.get("labels"), prepared, calls)


def _sources(results: Results) -> Sources:
    folder = results.folder
    return Sources.of(None, folder, scanned=folder / "scan", prepared=folder / "prepared")
