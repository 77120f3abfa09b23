"""What the validations say about single pairs and single targets, as headed sentences."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from cotf.data import PAIR, ROW
from cotf.errors import examples
from cotf.report.page import count, shown
from cotf.report.steps import Steps
from cotf.tables import validation as tables

Key = tuple[str, ...]  # (tf_a, tf_b), or (gene, tf_a, tf_b)
Remarks = Iterator[tuple[Key, str]]


def gather_evidence(results: Steps, rows: pd.DataFrame) -> dict[Key, list[tuple[str, str]]]:
    """For the `rows` of gene, tf_a and tf_b, and for their pairs."""
    rows, evidence = rows[ROW], defaultdict(list)
    for heading, remarks in _SOURCES.items():
        for key, text in remarks(results, rows):
            evidence[key].append((heading, text))
    return evidence


def _chip(results: Steps, rows: pd.DataFrame) -> Remarks:
    for row in results.validation("chip", tables.CHIP).itertuples():
        text = (
            f"Both are bound in {row.n_bound:,} of {count(row.n_peaks, 'peak')} with their sites, "
            f"against {row.expected:.1f} expected (q = {shown(row.q)})."
        )
        yield (row.tf_a, row.tf_b), text


def _eqtl_peaks(results: Steps, rows: pd.DataFrame) -> Remarks:
    for row in results.validation("eqtl", tables.EQTL_PAIRS).itertuples():
        text = (
            f"{row.n_eqtl:,} of its {count(row.n_peaks, 'peak')} at these genes hold an eQTL of "
            f"their gene, against {row.expected:.1f} expected (q = {shown(row.q)})."
        )
        yield (row.tf_a, row.tf_b), text


def _known(results: Steps, rows: pd.DataFrame) -> Remarks:
    for row in results.validation("summarise", tables.KNOWN_CANDIDATES).itertuples():
        renamed = row.test == "regions" and row.known_as != f"{row.tf_a}+{row.tf_b}"
        under = f", as {examples(row.known_as.split(','))}" if renamed else ""
        yield (row.tf_a, row.tf_b), f"The pair is on the list of --known-pairs{under}."


def _gene_sets(results: Steps, rows: pd.DataFrame) -> Remarks:
    sets = results.validation("summarise", tables.TARGET_SETS)
    names = sets[sets.q < results.fdr].groupby("targets").gene_set.unique()
    for a, b in rows[PAIR].drop_duplicates().itertuples(index=False):
        if (group := f"{a} + {b}") in names.index:
            yield (a, b), f"Its targets are rich in {examples(names[group], 3)}."


def _gates(results: Steps, rows: pd.DataFrame) -> Remarks:
    gates = results.validation("gates", tables.GATES).merge(rows)
    for row in gates[(gates.gate != "none") & (gates.q < results.fdr)].itertuples():
        names = {"A": row.tf_a, "B": row.tf_b}
        gate = " ".join(names.get(word, word) for word in row.gate.split())
        yield (row.gene, row.tf_a, row.tf_b), f"{gate} (q = {shown(row.q)})."


def _eqtls(results: Steps, rows: pd.DataFrame) -> Remarks:
    hits = results.validation("eqtl", tables.EQTL_HITS)
    variants = defaultdict(set)
    for row in hits[hits.same_gene.eq(True)].merge(rows).itertuples():
        if {row.tf_a, row.tf_b} & set(row.site_tfs.split(",")):
            variants[row.gene, row.tf_a, row.tf_b].add(row.variant)
    for key, names in variants.items():
        yield (
            key,
            f"In a site of one of the two, and changing this gene: {examples(sorted(names))}.",
        )


def _replication(results: Steps, rows: pd.DataFrame) -> Remarks:
    scored = results.validation("replicate", tables.REPLICATION).dropna(subset="other_shapley")
    for row in scored.merge(rows).itertuples():
        there = f"effect {shown(row.other_effect)}, q = {shown(row.q)}"
        there = f"Shapley score {shown(row.other_shapley)}" if results.by_paper else there
        verdict = "Replicated" if row.replicated else "Not replicated"
        yield (row.gene, row.tf_a, row.tf_b), f"{verdict} ({there})."


_SOURCES = {
    "ChIP-seq": _chip,
    "eQTLs": _eqtl_peaks,
    "Known": _known,
    "Gene sets": _gene_sets,
    "Logic gate": _gates,
    "eQTL": _eqtls,
    "Other data": _replication,
}
