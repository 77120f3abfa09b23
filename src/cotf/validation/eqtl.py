"""eQTLs in the linked peaks, and whether the peaks of some pairs hold more than others do."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from cotf.data import PAIR
from cotf.io.eqtls import Eqtls
from cotf.io.genome_line import GenomeLine, places_within
from cotf.io.names import match_names
from cotf.io.scanned import gene_ids
from cotf.network.pairs import by_member
from cotf.statistics import q_values
from cotf.tables.validation import EQTL_PAIRS, EQTL_TESTS
from cotf.validation.examined import listed
from cotf.validation.matching import matched_strata, stratified_excess
from cotf.validation.peaks import Peaks

_FLANKS = (5_000, 50_000)  # bases on each side; variants in LD crowd at both scales
_ENSEMBL_ID = re.compile(r"ENS[A-Z]*G\d{11}")
_OWN = "holds an eQTL of its gene"


class Outcome(NamedTuple):
    """An entry for each peak of the modelled genes."""

    has: np.ndarray
    strata: np.ndarray


@dataclass(frozen=True)
class Egenes:
    spelling: dict[str, str]  # ours, of each eGene of the file; failing that, a symbol or its id
    with_id: set[str]  # the genes that would have been recognised by their Ensembl id

    def same(self, gene: pd.Series, egene: pd.Series) -> pd.Series:
        """Missing without a gene, or where an eGene is a bare id and the gene's is not known."""
        bare = [name for name in egene.unique() if _ENSEMBL_ID.match(name)]
        unknown = (gene == "") | (egene.isin(bare) & ~gene.isin(self.with_id))
        return (gene == egene).astype("boolean").mask(unknown)


def name_egenes(
    eqtls: Eqtls, peaks: Peaks, genes: pd.DataFrame, symbols: Mapping[str, str]
) -> Egenes:
    """An eGene's id, its symbol in the file and that in the GTF are all tried: symbols change."""
    given = list(eqtls.significant["gene"].unique())
    in_gtf = {gene: symbols[found] for gene, found in match_names(given, symbols).items()}
    aliases = {
        gene: [name for name in (gene, eqtls.names.get(gene), in_gtf.get(gene)) if name]
        for gene in given
    }
    linked, ids = set(peaks.links["gene"]) - {""}, gene_ids(genes)
    every = {name for names in aliases.values() for name in names}
    spelling = match_names(every, linked.union(genes["gene"]), ids)
    named = {}
    for gene, names in aliases.items():
        ours = [spelling[name] for name in names if name in spelling]
        named[gene] = max(ours, key=linked.__contains__, default=names[-1])
    with_id = {gene for name, gene in ids.items() if _ENSEMBL_ID.match(name)}
    with_id |= {*match_names(linked, symbols.values()), *filter(_ENSEMBL_ID.match, linked)}
    return Egenes(named, with_id)


def map_hits(eqtls: Eqtls, egenes: Egenes, peaks: Peaks, examined: pd.DataFrame) -> pd.DataFrame:
    """The columns of `EQTL_HITS`."""
    line = GenomeLine(peaks.table)
    number, row = places_within(line.starts, line.ends, eqtls.hits["place"].to_numpy())
    hits = eqtls.hits.iloc[row].assign(number=number)
    hits["egene"] = hits.pop("gene").map(egenes.spelling)
    hits = hits.drop_duplicates().merge(peaks.links, on="number")
    sites = _sites_over(hits["place"].unique(), peaks, line)
    site_tfs = sites.sort_values("tf").groupby(["number", "place"])["tf"].agg(",".join)
    held = by_member(peaks.holding(examined))[["number", "gene", "tf"]].drop_duplicates()
    located = line.locate(hits["place"])
    return hits.join(site_tfs.rename("site_tfs"), on=["number", "place"]).assign(
        same_gene=egenes.same(hits["gene"], hits["egene"]),
        chrom=located["chrom"],
        position=located["start"] + 1,
        examined=listed(hits, held, ["number", "gene"]),
        in_pair_site=listed(hits, held.merge(sites), ["number", "gene", "place"]),
    )


def match_peaks(
    eqtls: Eqtls, egenes: Egenes, hits: pd.DataFrame, peaks: Peaks
) -> dict[str, Outcome]:
    """Which of the modelled genes' peaks hold an eQTL, and which are comparable in that.

    Comparable peaks have a like size and make-up, and as many eQTLs nearby and for their genes:
    linkage disequilibrium clusters variants, and a well-expressed gene has more eQTLs and calls.
    """
    line, own = GenomeLine(peaks.table), hits[hits["same_gene"].fillna(False)]
    places = np.sort(eqtls.significant["place"])
    places = places[np.diff(places, prepend=-1) > 0]  # np.unique takes seconds for millions
    inside = _between(places, line.starts, line.ends)
    nearby = [_between(places, line.starts - far, line.ends + far) - inside for far in _FLANKS]
    rows_of = eqtls.significant["gene"].value_counts()
    of_gene = rows_of.groupby(egenes.spelling.get, observed=True).sum()
    of_links = peaks.links["gene"].map(of_gene).fillna(0)
    own_inside = own.drop_duplicates(["number", "gene", "place"])["number"]
    elsewhere = np.bincount(peaks.links["number"], of_links, len(inside))
    elsewhere -= np.bincount(own_inside, minlength=len(inside))
    around = np.column_stack([*nearby, elsewhere.clip(min=0)])
    confounders = np.hstack([peaks.traits, np.log1p(around), around > 0])[peaks.modelled]
    outcomes = {"holds an eQTL": peaks.marked(hits)[peaks.modelled]}
    if hits["same_gene"].notna().any():
        outcomes[_OWN] = peaks.marked(own)[peaks.modelled]
    return {what: Outcome(has, matched_strata(has, confounders)) for what, has in outcomes.items()}


def compare_peaks(
    outcomes: Mapping[str, Outcome], peaks: Peaks, groups: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """The columns of `EQTL_TESTS`, for groups of the modelled genes' peaks."""
    rows = [
        (name, what, *stratified_excess(group[peaks.modelled], *outcome))
        for name, group in groups.items()
        for what, outcome in outcomes.items()
    ]
    return pd.DataFrame(rows, columns=EQTL_TESTS.names)


def compare_each_pair(
    outcomes: Mapping[str, Outcome], peaks: Peaks, held: pd.DataFrame
) -> pd.DataFrame:
    """The columns of `EQTL_PAIRS`, from the peaks that hold the pairs.

    The binomial tail at the peaks' mean chance is wider than the exact one, and takes no time.
    """
    if _OWN not in outcomes:
        return pd.DataFrame(columns=EQTL_PAIRS.names)
    has, strata = outcomes[_OWN]
    own = pd.DataFrame({"n_peaks": 1, "n_eqtl": has}, np.flatnonzero(peaks.modelled))
    own["expected"] = own["n_eqtl"].groupby(strata).transform("mean")
    held = held[[*PAIR, "number"]].drop_duplicates().join(own, on="number")
    pairs = held.groupby(PAIR, as_index=False)[list(own)].sum()
    p = bdtrc(pairs["n_eqtl"] - 1, pairs["n_peaks"], pairs["expected"] / pairs["n_peaks"])
    return pairs.assign(p=p, q=q_values(p))


def join_hits(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One row for a hit in a peak of both tests, with what either knows of it."""
    filled = [part for part in parts if len(part)]
    if len(filled) < 2:
        return (filled or parts)[0]
    hits = pd.concat(filled, ignore_index=True)
    each = hits.groupby(key := ["variant", "position", "peak", "gene", "egene"])
    flags, listed_tfs = ["examined", "in_pair_site"], each["site_tfs"].transform(_every_tf)
    hits[flags] = each[flags].transform("any")
    return hits.assign(site_tfs=listed_tfs).drop_duplicates(key, keep="last")


def _every_tf(lists: pd.Series) -> str:
    return ",".join(sorted({tf for tfs in lists.dropna() for tf in tfs.split(",")}))


class KeyPeaks:
    """Marks the peaks that hold a candidate pair with a key TF, from one block after another."""

    def __init__(self, peaks: Peaks, key_tfs: Collection[str]) -> None:
        self._peaks, self._key_tfs = peaks, key_tfs
        self.marked = np.zeros(len(peaks.table), bool)

    def add(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns the rows, so that one reading serves others too."""
        if self._key_tfs:
            with_key = rows["tf_a"].isin(self._key_tfs) | rows["tf_b"].isin(self._key_tfs)
            self.marked |= self._peaks.marked(self._peaks.holding(rows[with_key]))
        return rows


def _sites_over(places: np.ndarray, peaks: Peaks, line: GenomeLine) -> pd.DataFrame:
    """The peak's number, the place and the TF of each site that covers one of the places."""
    number = peaks.sites.peak
    origin = (line.starts - peaks.table["start"].to_numpy())[number]
    site, at = places_within(origin + peaks.sites.start, origin + peaks.sites.end, places)
    found = {"number": number[site], "place": places[at], "tf": peaks.tfs[peaks.sites.tf[site]]}
    return pd.DataFrame(found).drop_duplicates()


def _between(places: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return places.searchsorted(ends) - places.searchsorted(starts)
