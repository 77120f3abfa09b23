"""Networks as graphs, in which a pair of TFs is a node of its own."""

import networkx as nx
import pandas as pd

from cotf.data import PAIR
from cotf.network.hierarchy import place_tfs
from cotf.network.pairs import by_member, pair_names


def cooperation_graph(calls: pd.DataFrame, genes: pd.DataFrame) -> nx.DiGraph:
    """An edge from each TF to its pairs, and one from a pair to each gene on which it is called."""
    pairs = calls.assign(pair=pair_names(calls), interaction=calls["kind"])
    tfs, members = genes["gene"][genes["tf"]], by_member(pairs).drop_duplicates(["tf", "pair"])
    members, is_tf = members[members["tf"].isin(tfs)], pairs["gene"].isin(tfs)
    into_pairs = pd.DataFrame({"source": members["tf"], "target": members["pair"]}).assign(
        interaction="member", source_type="tf", target_type="pair"
    )
    into_genes = pairs.rename(columns={"pair": "source", "gene": "target"}).assign(
        source_type="pair", target_type=is_tf.map({True: "tf", False: "gene"})
    )
    graph = as_graph(into_pairs, into_genes.drop(columns=[*PAIR, "kind"]))
    places = place_tfs(calls, genes).set_index("tf")[["height", "level"]]
    nx.set_node_attributes(graph, places.to_dict("index"))
    return graph


def as_graph(*edge_tables: pd.DataFrame) -> nx.DiGraph:
    """Of `source`, `target`, the `_type` of each, and further columns that describe the edge."""
    graph = nx.DiGraph()
    for edge in (row for edges in edge_tables for row in edges.to_dict("records")):
        ends = [edge.pop("source"), edge.pop("target")]
        for name, end in zip(ends, ("source", "target"), strict=True):
            graph.add_node(name, name=name, type=edge.pop(f"{end}_type"))
        graph.add_edge(*ends, **{key: value for key, value in edge.items() if _given(value)})
    return graph


def _given(value: object) -> bool:
    return pd.notna(value) and value != ""
