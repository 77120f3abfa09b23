"""The test across regions, on objects in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from cotf import journal
from cotf.io.motif_formats import Motif
from cotf.parallel import cores
from cotf.regions.drivers import find_drivers
from cotf.regions.linear import Regression, centred
from cotf.regions.naming import Library
from cotf.regions.null import fit_null, weigh_sites
from cotf.regions.pairs import call_pairs, describe_terms
from cotf.regions.response import Pooled
from cotf.regions.scores import score_terms
from cotf.regions.selection import select_motifs
from cotf.regions.study import NotTestable, Study
from cotf.regions.targets import RnaCheck, listed_couples, mean_responses, target_sites
from cotf.regions.terms import find_couples, pair_terms
from cotf.regions.words import word_terms
from cotf.settings.regions import RegionSettings
from cotf.statistics import q_values
from cotf.tables import Table
from cotf.tables.regions import (
    DRIVERS,
    PAIR_RESPONSES,
    REGION_PAIRS,
    REGION_TFS,
    TARGETS,
    TESTED_REGIONS,
)

_TABLES = (DRIVERS, REGION_PAIRS, PAIR_RESPONSES, TARGETS, TESTED_REGIONS, REGION_TFS)


def find_region_pairs(
    peaks: pd.DataFrame,
    links: pd.DataFrame,
    atac: Pooled | None,
    rna: Pooled | None,
    motifs: Sequence[Motif],
    binders: pd.DataFrame,
    settings: RegionSettings,
    first: Sequence[str] = (),
) -> dict[Table, pd.DataFrame]:
    """The drivers of the differences between groups, the pairs that cooperate, and their targets.

    peaks       peak, chrom, start, end and upper-case sequence
    links       peak and gene; it may have no rows if there is `atac`
    atac, rna   the openness of the peaks and the expression, by group; one may be None
    motifs, binders   as `cotf.io.motifs.read_motifs` gives them
    first       groups whose results come first

    Data that cannot be tested give tables without rows, and the journal's `not_tested` says why.
    """
    tables = {table: table.empty() for table in _TABLES}
    with threadpool_limits(cores(settings.threads)):
        try:
            study = Study.of(peaks, links, atac, rna)
            analysis = _Analysis(study, Library.of(motifs, binders, rna), settings)
            tables |= {TESTED_REGIONS: study.table(), REGION_TFS: analysis.tfs()}
            tables[DRIVERS] = analysis.ranked_drivers(first)
            tables |= analysis.pairs(first)
        except NotTestable as reason:
            journal.note(not_tested=str(reason))
    return {table: rows[table.names] for table, rows in tables.items()}


@dataclass
class _Analysis:
    study: Study
    library: Library
    settings: RegionSettings

    def __post_init__(self) -> None:
        regions, response, library = self.study.regions, self.study.response, self.library
        grades = regions.grades(library.matrices, self.settings.threads)
        choice = library.alike, ~library.composite, self.settings.paired_families
        self.selected = select_motifs(grades, response.levels, regions.covariates, *choice)
        if not self.selected.paired:
            raise NotTestable("No motif has sites in enough regions. Check the motifs and genome.")
        self.drivers = find_drivers(grades, regions.covariates, response, self.selected, library)
        journal.note(motifs=len(library.motifs), families=len(self.selected.leaders))

    @cached_property
    def families(self) -> pd.DataFrame:
        """A row for each paired motif."""
        rows = self.drivers.drop_duplicates("number", ignore_index=True)[
            : len(self.selected.paired)
        ]
        return rows.assign(active=rows.index < self.selected.n_active)

    def ranked_drivers(self, first: Sequence[str]) -> pd.DataFrame:
        drivers = self.drivers.assign(called=self.drivers["q"] < self.settings.fdr)
        z = drivers["effect"] / drivers["effect_error"]
        order = np.lexsort((-z, ~drivers["called"], ~drivers["group"].isin(first)))
        return drivers.iloc[order].assign(rank=np.arange(len(order)) + 1)

    def tfs(self) -> pd.DataFrame:
        named = self.drivers.drop_duplicates("number")
        members = named.assign(member=named["family"].str.split(",")).explode("member")
        own_first = pd.concat([members.query("member == tf"), members])
        tfs = pd.Series(sorted({tf for tfs in self.library.tfs for tf in tfs}))
        ids = {gene: it for it, gene in (self.study.rna.ids if self.study.rna else {}).items()}
        about = {
            "gene_id": tfs.map(ids),
            "named_as": tfs.map(own_first.drop_duplicates("member").set_index("member")["tf"]),
            "rna": tfs.map(np.exp2(self.library.rna.max(axis=1).astype(float)) - 1),
        }
        return pd.DataFrame({"tf": tfs, **about}).fillna({"gene_id": "", "named_as": ""})

    def pairs(self, first: Sequence[str]) -> dict[Table, pd.DataFrame]:
        self._fit()
        response, values = self.study.response, self.study.regions.members @ self.terms.values
        changes = (it - response.levels for it in response.without_each_donor())
        self.scores = score_terms(self.null, sparse.csc_array(values), self.terms.about, changes)
        named = self.families, response.groups, self.library
        singles = self.null.singles[: len(self.families)]
        terms = describe_terms(self.terms.about, self.scores, singles, *named)
        pairs = call_pairs(terms, self.families, self.library, self.settings.fdr)
        journal.note(active_families=self.selected.n_active, curve_spread=self.scores.curve_spread)
        journal.note(pairs=len(pairs), called=int(pairs["called"].sum()))
        pairs, tables = self._with_targets(pairs)
        order = np.lexsort((pairs["log_p"], ~(pairs["called"] & pairs["group"].isin(first))))
        pairs = pairs.iloc[order].assign(rank=np.arange(len(order)) + 1)
        return tables | {REGION_PAIRS: self._with_rna(pairs)}

    def _fit(self) -> None:
        """The null, and the terms to test against it."""
        regions, levels, selected = self.study.regions, self.study.response.levels, self.selected
        matrices = [self.library.matrices[it] for it in selected.paired + selected.refining]
        sites = regions.sites(matrices, self.settings.threads)
        sites["weight"] = weigh_sites(regions, sites, len(matrices), levels)
        self.null = null = fit_null(regions, sites, len(matrices), levels)
        self.sites = sites = sites[sites["motif"] < len(selected.paired)].reset_index(drop=True)
        residuals = regions.members.T @ Regression(null.columns).residuals(null.outcomes[:, 0])
        groups = null.components.contrasts(np.eye(levels.shape[1]))
        couples = find_couples(sites)
        terms = pair_terms(regions, sites, couples, len(selected.paired), residuals @ groups.T)
        if not (n_pairs := len(terms.about.drop_duplicates(["a", "b"]))):
            raise NotTestable(
                "No two motifs share enough regions to test a pair. Give more regions."
            )
        active = (
            matrices[: selected.n_active],
            null.components.whiten(null.singles[: selected.n_active]),
        )
        self.terms = terms + word_terms(regions, sites, *active, residuals, groups, n_pairs)
        self.couples = listed_couples(sites, couples)

    def _with_targets(self, pairs: pd.DataFrame) -> tuple[pd.DataFrame, dict[Table, pd.DataFrame]]:
        study, levels = self.study, centred(self.study.response.levels)
        levels -= levels.mean(axis=0)
        regions_of = (study.regions.members > 0).T.tocsr()
        rows_of = self.couples.groupby(["motif_a", "motif_b"]).indices
        peak = self.couples["peak"].to_numpy()
        counts, targets, responses = [], [], []
        for pair in pairs.itertuples():
            rows = rows_of.get((pair.a, pair.b), np.empty(0, int))
            if pair.contrast == "joint" and not pair.called:  # most pairs, and only to be counted
                counts.append(len(np.unique(regions_of[peak[rows]].indices)))
                continue
            found = target_sites(pair, study.regions, self.sites, self.couples.iloc[rows])
            both = (
                np.bincount(regions_of[found["peak"].to_numpy()].indices, minlength=len(levels)) > 0
            )
            counts.append(both.sum())
            if pair.called:
                names = {"tf_a": pair.tf_a, "tf_b": pair.tf_b}
                sign = np.sign(pair.effect) * pair.direction
                response = sign * levels[:, study.response.groups.index(pair.group)]
                targets.append(study.placed(found, response).assign(**names, group=pair.group))
                present = self.null.present[:, [pair.a, pair.b]] * [1, pair.b >= 0]
                present = present[:, ::-1] if pair.swapped else present
                means = mean_responses(both, present, levels, self.scores.residuals)
                responses.append(means.assign(**names, group=study.response.groups))
        tables = {TARGETS: targets, PAIR_RESPONSES: responses}
        filled = {
            table: pd.concat(parts, ignore_index=True) for table, parts in tables.items() if parts
        }
        return pairs.assign(n_regions=counts), filled

    def _with_rna(self, pairs: pd.DataFrame) -> pd.DataFrame:
        pairs = pairs.assign(rna_effect=np.nan, rna_p=np.nan)
        if pairs["called"].any() and (genes := self.study.linked_rna()):
            regions = self.study.regions
            singles = self.null.present[:, : len(self.families)]
            columns = np.column_stack([np.ones(len(singles)), regions.modifiers, singles])
            check = RnaCheck(*genes, self.study.response.groups, columns)
            for term in pairs.index[pairs["called"]]:
                followed = check.follows(self.terms.values[:, [term]], self.scores.profile[term])
                pairs.loc[term, ["rna_effect", "rna_p"]] = followed
        return pairs.assign(rna_q=q_values(pairs["rna_p"]))
