"""Tell from their names what the features of an expression file are: genes, peaks or neither."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from cotf import journal
from cotf.io.delimited import header_key
from cotf.io.names import match_names
from cotf.io.peaks import PEAK_NAME

_SYMBOL_COLUMNS = ("featurename", "genesymbols", "genesymbol", "symbol", "genename", "genenames")
_ID_COLUMNS = ("geneids", "geneid", "ensemblid", "ensemblgeneid", "featureid")
# Ensembl, FlyBase, WormBase, Arabidopsis, rice, maize and yeast
_STABLE_ID = (
    r"(ENS[A-Z]*|FBgn|WBGene|AT[1-5CM]G|(LOC_)?Os\d\dg|Zm\d{5}[a-z]+)\d+.*|Y[A-P][LR]\d{3}[WC].*"
)
_IDENTIFIER = _STABLE_ID + r"|\d+"
_LEAST_PEAKS = 0.2  # share of the features, if they have no types
_SHORTEST_PEAK = 20


class Likeness(NamedTuple):
    """Of one side of a table to its genes. The first field in which the sides differ decides."""

    known_genes: int
    stable_ids: int
    minus_known_cells: int
    has_labels: bool  # the headings of the cells' labels stand beside the genes
    length: int


def name_features(described: pd.DataFrame) -> pd.DataFrame:
    """Each gene's symbol and id, from a table that is indexed by one or the other."""
    text = described.reset_index(drop=True).astype("string").fillna("").rename(columns=header_key)
    text = text.loc[:, ~text.columns.duplicated()]
    index = pd.Series(described.index.astype("string")).fillna("").str.strip()

    def first(columns: tuple[str, ...], otherwise: pd.Series) -> pd.Series:
        return next((text[name].str.strip() for name in columns if name in text), otherwise)

    genes, ids = index, first(_ID_COLUMNS, index.str.slice(0, 0))
    if index.str.fullmatch(_IDENTIFIER).mean() > 0.5:
        symbols = first(
            (*_SYMBOL_COLUMNS, "gene", "name", "index", "features", "description"), index
        )
        # CELLxGENE's schema 5.3 appends the id to most symbols.
        symbols = pd.Series(
            [name.removesuffix(f"_{it}") for name, it in zip(symbols, index, strict=True)]
        )
        genes = symbols.mask(symbols == "", index)
        ids = ids.mask(ids == "", index)
    is_peak = _are_peaks(index)
    if "featuretypes" in text and (is_gene := text["featuretypes"] == "Gene Expression").any():
        is_peak &= ~is_gene
        journal.drop("features", "not gene expression", set(genes[~is_gene & ~is_peak]))
        genes = genes.where(is_gene, "")
    elif is_peak.mean() < _LEAST_PEAKS:
        is_peak[:] = False
    names = {"gene": genes.mask(is_peak, ""), "gene_id": ids, "peak": index.where(is_peak, "")}
    return pd.DataFrame(names, dtype=object)


def _are_peaks(names: pd.Series) -> pd.Series:
    """A name such as RP11-34-1 has the form of a peak, but not its length."""
    span = names.astype(object).str.extract(PEAK_NAME)
    start, end = (span[at].astype(str).str.replace(",", "").astype(float) for at in (1, 2))
    return end - start >= _SHORTEST_PEAK


def gene_likeness(
    features: pd.DataFrame, genes: Collection[str], cells: Collection[str], has_labels: bool
) -> Likeness:
    """`genes` and `cells` are names that other files give."""
    ids = dict(zip(features["gene_id"], features["gene"], strict=True))
    return Likeness(
        len(match_names(genes, features["gene"], ids)),
        features["gene_id"].str.fullmatch(_STABLE_ID).sum(),
        -len(match_names(cells, features["gene"])),
        has_labels,
        len(features),
    )
