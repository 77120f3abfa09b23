"""The test across regions, on objects in memory."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cotf import journal
from cotf.io.motif_formats import Motif
from cotf.parallel import using_threads
from cotf.regions.drivers import find_drivers, list_tfs
from cotf.regions.naming import Library
from cotf.regions.pairs import call_pairs, describe_terms
from cotf.regions.response import Pooled
from cotf.regions.rna import check_rna
from cotf.regions.search import search_pairs
from cotf.regions.selection import Selected, select_motifs
from cotf.regions.study import NotTestable, Study
from cotf.regions.targets import find_targets
from cotf.settings.regions import RegionSettings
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
    with using_threads(settings.threads):
        try:
            study, library = Study.of(peaks, links, atac, rna), Library.of(motifs, binders, rna)
            selected, drivers = _drivers(study, library, settings)
            tables[TESTED_REGIONS] = study.table()
            tables[REGION_TFS] = list_tfs(drivers, library, rna.ids if rna else {})
            tables[DRIVERS] = _ranked(drivers, -drivers["effect"] / drivers["effect_error"], first)
            families = drivers.drop_duplicates("number", ignore_index=True)[: len(selected.paired)]
            families = families.assign(active=families.index < selected.n_active)
            search = search_pairs(study, library, selected, settings.threads)
            terms = describe_terms(search, families, study.response.groups, library)
            pairs = call_pairs(terms, families, library, settings.fdr)
            journal.note(pairs=len(pairs), called=int(pairs["called"].sum()))
            journal.note(curve_spread=search.scores.curve_spread)
            pairs["n_regions"], found = find_targets(pairs, study, search)
            pairs = pairs.join(check_rna(pairs, study, search))
            tables |= found | {REGION_PAIRS: _ranked(pairs, pairs["log_p"], first)}
        except NotTestable as reason:
            journal.note(not_tested=str(reason))
    return {table: rows[table.names] for table, rows in tables.items()}


def _drivers(
    study: Study, library: Library, settings: RegionSettings
) -> tuple[Selected, pd.DataFrame]:
    grades, covariates = (
        study.regions.grades(library.matrices, settings.threads),
        study.regions.covariates,
    )
    choice = library.alike, ~library.composite, settings.paired_families
    selected = select_motifs(grades, study.response.levels, covariates, *choice)
    if not selected.paired:
        raise NotTestable("No motif has sites in enough regions. Check the motifs and the genome.")
    journal.note(motifs=len(library.motifs), families=len(selected.leaders))
    journal.note(active_families=selected.n_active)
    drivers = find_drivers(grades, covariates, study.response, selected, library)
    return selected, drivers.assign(called=drivers["q"] < settings.fdr)


def _ranked(rows: pd.DataFrame, key: pd.Series, first: Sequence[str]) -> pd.DataFrame:
    """Calls in the `first` groups, the other calls, and the rest; each by the key."""
    order = np.lexsort((key, ~rows["called"], ~(rows["called"] & rows["group"].isin(first))))
    return rows.iloc[order].assign(rank=np.arange(len(order)) + 1)
