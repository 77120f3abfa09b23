"""The data that the page's widgets read (`web/run.js`), cut to a size that a browser opens at once.

However large the run, the page knows of every pair whether it was a candidate.
"""

from typing import Any

import numpy as np
import pandas as pd

from cotf.data import PAIR, ROW
from cotf.report.digest import RUNNERS_UP, surest_first
from cotf.report.evidence import gather_evidence
from cotf.report.packing import packed_pairs, packed_table, short
from cotf.report.results import MOST_OPENED, Results
from cotf.report.site_maps import SiteMaps
from cotf.validation.examined import listed

# Together these keep the page under 10 MB.
MOST_PAIRS, MOST_TARGETS, MOST_PICTURES = 25_000, 12_000, 2_000
MOST_PEAKS, MOST_SITES = 3, 8  # of one picture, and of one TF in a peak

SCRIPTS = ("run", "charts", "verdicts", "pair", "untested", "pairs", "network")

_OPENED_ANYWAY, _PICTURED_IN_FULL = 1_000, 40  # the best pairs, called or not
_PAIR_COLUMNS = (
    *("a", "b", "verdict", "n_genes", "n_targets", "p", "q", "shapley", "sign", "n_signed"),
    *("support", "cobinding_q", "spacing_q", "spacing", "orientation", "eqtl_q", "chip_q"),
    *("replicated", "gate", "evidence", "carried_by", "cells_q", "n_called", "rna_q"),
)
_REGION_COLUMNS = (
    *(*PAIR, "verdict", "carried_by", "p", "q", "n_targets", "sign"),
    *("support", "rna_q", "eqtl_q", "chip_q"),
)
_TARGET_COLUMNS = (
    *("pair", "gene", "called", "kind", "source", "n_peaks", "effect", "effect_error", "p", "q"),
    *("shapley", "shapley_cv", "shapley_percentile", "picture"),
)


def page_data(results: Results) -> dict[str, Any]:
    tfs, pairs = results.tfs, _listed_pairs(results)
    targets = _listed_targets(results, pairs)
    evidence = gather_evidence(results, targets)
    pairs["evidence"] = [evidence.get(pair) for pair in zip(pairs.tf_a, pairs.tf_b, strict=True)]
    pairs["evidence"] = pairs.evidence.where(pairs.index.isin(targets.pair), None)
    targets["picture"] = _pictures(results, targets, evidence)
    if results.by_paper:
        targets["kind"] = "top"
    return {
        "paper": results.by_paper,
        "fdr": results.fdr,
        "unit": results.unit,
        "n_calls": len(results.calls),
        "tfs": tfs.tolist(),
        "modelled": results.models.gene.tolist(),
        "unmodelled": _unmodelled(results),
        "left_out": _left_out(results),
        "aliases": _aliases(results),
        "siteless": _siteless(results),
        "candidates": packed_pairs(tfs, results.pairs),
        "cobound": packed_pairs(tfs, results.cobinding[results.cobinding.q < results.fdr]),
        "both_tests": results.both_tests,
        "pairs": packed_table(pairs, _PAIR_COLUMNS),
        "region_verdicts": packed_table(_region_verdicts(results), _REGION_COLUMNS),
        "targets": packed_table(targets, _TARGET_COLUMNS),
    }


def _listed_pairs(results: Results) -> pd.DataFrame:
    """The best pairs, in order. `claim` numbers them by their claim to room on the page."""
    pairs = results.verdicts
    asked = listed(pairs, results.key_pairs, PAIR) | results.digest.is_named(pairs)
    wanted = asked | (pairs.verdict != "unproven")
    claims = pairs.assign(opened=wanted | (pairs.index < _OPENED_ANYWAY), wanted=wanted)
    claims = claims.sort_values("wanted", ascending=False, kind="stable").head(MOST_PAIRS)
    kept = claims.assign(claim=range(len(claims))).sort_index(ignore_index=True)
    return kept.assign(
        a=results.tfs.get_indexer(kept.tf_a),
        b=results.tfs.get_indexer(kept.tf_b),
        n_signed=(kept.sign_consistency * kept.n_called).round(),
    )


def _region_verdicts(results: Results) -> pd.DataFrame:
    """On the pairs that cooperate across regions and were no candidates across cells."""
    verdicts = results.all_verdicts
    return verdicts[(verdicts.carried_by == "regions") & (verdicts.n_genes == 0)]


def _listed_targets(results: Results, pairs: pd.DataFrame) -> pd.DataFrame:
    """The calls and a few runners-up of the opened pairs. `pictured` marks those to draw."""
    opened = pairs.loc[pairs.opened & (pairs.claim < MOST_OPENED), PAIR].reset_index(names="pair")
    rows = pd.concat([results.digest.calls, results.digest.runners_up])
    rows = surest_first(rows.merge(opened))
    rows["turn"] = rows.groupby("pair").cumcount()
    rows = rows[rows.called | (rows.turn < RUNNERS_UP)]
    # Room goes to calls and to each pair's best target, and more of it to the better pairs.
    claim = pairs.claim.to_numpy()[rows.pair]
    rows = rows.assign(spare=~rows.called & (rows.turn > 0), cost=(claim + 1) * (rows.turn + 1))
    rows["pictured"] = ~rows.spare | (claim < _PICTURED_IN_FULL)
    rows = rows.sort_values(["spare", "cost"], kind="stable").head(MOST_TARGETS)
    rows["pictured"] &= rows.pictured.cumsum() <= MOST_PICTURES
    return rows.sort_values(["pair", "turn"])


def _pictures(results: Results, targets: pd.DataFrame, evidence: dict) -> pd.Series:
    rows = targets.loc[targets.pictured, ROW]
    maps, pictures = SiteMaps(results.scan, rows), []
    for row in rows.itertuples(index=False, name=None):
        surface, peaks = results.responses.surface(*row), maps.of(*row)
        picture = {
            "groups": [surface.groups_a, surface.groups_b],
            "cells": surface.cells.tolist(),
            "rates": _rounded(surface.rates),
            "corners": _rounded(surface.corners),
            "peaks": [
                peak._replace(sites_a=peak.sites_a[:MOST_SITES], sites_b=peak.sites_b[:MOST_SITES])
                for peak in peaks[:MOST_PEAKS]
            ],
            "more_peaks": len(peaks[MOST_PEAKS:]),
            "evidence": evidence.get(row, []),
        }
        pictures.append(picture)
    return pd.Series(pictures, rows.index, object)


def _left_out(results: Results) -> dict[str, list[str]]:
    """Every other name that the run knows, by the reason that it is not among the TFs."""
    scan, tfs = results.scan, set(results.tfs)
    with_motif, measured = set(scan.motifs.tf), set(results.genes.gene)
    return {
        "no_motif": sorted(measured - with_motif - tfs),
        "absent": sorted(with_motif - measured),
        "weak": sorted((with_motif & measured) - tfs),
    }


def _unmodelled(results: Results) -> list[str]:
    """The genes that have links, and yet no model."""
    return sorted(set(results.scan.links.gene) - set(results.models.gene))


def _aliases(results: Results) -> list[list[str]]:
    """(id, name) of the genes: a file that is named by id has the symbols as ids."""
    genes = results.genes
    return genes.loc[genes.gene_id != "", ["gene_id", "gene"]].to_numpy().tolist()


def _siteless(results: Results) -> list[int]:
    scan = results.scan
    peaks = scan.links.peak[scan.links.gene.isin(results.models.gene)]
    found = scan.sites.motif[scan.sites.peak.isin(peaks)].unique()
    bound = scan.motifs.tf[scan.motifs.motif.isin(found)]
    return np.flatnonzero(~results.tfs.isin(bound)).tolist()


def _rounded(rates: np.ndarray) -> list[list[object]]:
    return [[short(rate) for rate in row] for row in rates.tolist()]
