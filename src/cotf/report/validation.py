"""The sections of the report that the validations add, one for each step that ran."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from cotf.report import validation_figures as figures
from cotf.report.page import Block, Listing, Plot, Section, count, shown
from cotf.report.steps import Steps
from cotf.tables import Table
from cotf.tables import validation as tables

_LISTED = 10


@dataclass(frozen=True)
class _Step(Steps):
    name: str

    def read(self, table: Table) -> pd.DataFrame:
        return self.validation(self.name, table)

    @property
    def facts(self) -> Mapping[str, Any]:
        return self.record["facts"][self.name]

    @property
    def with_cells(self) -> bool:
        return "call" in self.folders

    @property
    def examined(self) -> str:
        rows = self.facts["examined_rows"]
        if not self.with_cells:
            return f"This examines the {count(rows, 'called pair')}."
        by_regions = self.record["facts"].get("region_tests", {}).get("called")
        across = " across cells" if by_regions else ""
        if self.facts["examined"] == "called":
            return f"This examines the {count(rows, 'call')}{across}."
        return f"Nothing is called{across}, so this examines the {count(rows, 'top candidate')}."


def sections(steps: Steps) -> list[Section]:
    return [
        Section(title, blocks(_Step(steps.record, steps.folders, name)))
        for name, (title, blocks) in _SECTIONS.items()
        if name in steps.folders
    ]


def _eqtl(step: _Step) -> list[Block]:
    hits, rows = step.read(tables.EQTL_HITS), step.facts["significant_rows"]
    own = hits[hits.same_gene.eq(True)]
    told = (
        f"Of {count(rows, 'significant eQTL')}, {count(hits.variant.nunique(), 'variant')} fall in "
        f"{count(hits.peak.nunique(), 'linked peak')}. Of these variants, "
        f"{own.variant.nunique():,} change a gene that their peak is linked to, and "
        f"{hits.variant[hits.site_tfs != ''].nunique():,} lie in the site of an expressed TF."
    )
    if hits.same_gene.isna().any():
        told += " Some eGenes are known only by an id. Give --gtf to match them to the targets."
    telling = hits.assign(own=hits.same_gene.eq(True)).sort_values(
        ["in_pair_site", "examined", "own"], ascending=False, kind="stable"
    )
    columns = ["variant", "gene", "egene", "same_gene", "examined", "in_pair_site"]
    return [
        told,
        f"{step.examined} Peaks are compared with others of like size and make-up that have as "
        "many eQTLs nearby.",
        Listing(
            step.read(tables.EQTL_TESTS),
            "eqtl_tests.tsv. These p-values are not corrected for the number of rows, so one "
            "that is only just below 0.05 is weak evidence.",
        ),
        Listing(telling[columns], "The most telling rows of eqtl_hits.tsv.", _LISTED),
    ]


def _liftover(step: _Step) -> list[Block]:
    return [f"The linked peaks, by their status in lifted_peaks.tsv: {shown(step.facts['peaks'])}."]


def _chip(step: _Step) -> list[Block]:
    pairs, density = step.read(tables.CHIP), step.read(tables.CHIP_DENSITY)
    if pairs.empty:
        return [f"No {'candidate' if step.with_cells else 'called'} pair has data on both TFs."]
    enriched, tests = (pairs.q < step.fdr).sum(), step.read(tables.CHIP_TESTS)
    how = "bound by both more often than other peaks that are as open"
    reading = (
        f"Their peaks with sites of both TFs are {how}. That confirms the sites. It does not show "
        "that one TF helps the other to bind."
        if enriched
        else f"So these data do not show that peaks with sites of both TFs are {how}."
    )
    blocks: list[Block] = [
        f"Of {count(len(pairs), 'pair')} with data on both TFs, {enriched or 'none'} "
        f"{'are' if enriched > 1 else 'is'} co-enriched at a false discovery rate of "
        f"{step.fdr * 100:g}%. {reading}",
        *([f"{step.examined} {_against_others(tests, 'co-enriched')}"] if len(tests) else []),
        Listing(pairs[pairs.examined].drop(columns="examined"), "The examined pairs.", _LISTED),
        Listing(pairs, "The top of chip.tsv", folded=True),
    ]
    if len(density):
        caption = "One TF's reads around its partner's ChIP-seq peaks, the strongest on top."
        blocks.append(Plot(partial(figures.draw_density, density=density), caption, (9, 3.4)))
    return blocks


def _against_others(tests: pd.DataFrame, what: str) -> str:
    test = tests.iloc[0]
    if not test.n:
        return "None of their pairs could be checked."
    return (
        f"Of {count(test.n, 'pair')} that could be checked, {test.observed:,} are {what}, against "
        f"{test.expected:.1f} among as many comparable candidates (p = {shown(test.p)})."
    )


def _gates(step: _Step) -> list[Block]:
    gates = step.read(tables.GATES)
    significant = gates[gates.q < step.fdr]
    test = (
        "fit better than with the gene shuffled over all samples; three genes that share a "
        "cell type pass that as an AND"
        if step.by_paper
        else "beat the best one-TF gate within cell state"
    )
    told = (
        f"Of {count(len(gates), 'called or top pair')} on a gene, {(gates.gate != 'none').sum():,} "
        f"match one gate. At a false discovery rate of {step.fdr * 100:g}%, {len(significant):,} "
        f"{test}{'. ' if significant.empty else ': '}"
    )
    if len(significant):
        told += f"{shown(significant.gate.value_counts().to_dict())}."
    best = gates[gates.p < 1].sort_values(["p", "gain"], ascending=[True, False], kind="stable")
    return [
        "A gate reads a gene as on or off, given two TFs that are on or off. Gates reuse the "
        "expression data, so they describe a pair and are no independent evidence for it.",
        told,
        Listing(best.drop(columns="outputs"), "The top of gates.tsv", folded=True),
    ]


def _summaries(step: _Step) -> list[Block]:
    return [*_tfs(step), *_gene_sets(step), *_known_pairs(step)]


def _tfs(step: _Step) -> list[Block]:
    tfs, tests = step.read(tables.TFS), step.read(tables.TF_TESTS)
    if tfs.empty:
        return ["No TF is in a candidate pair."] if step.with_cells else []
    counts = ["n_partners", "n_targets", "n_peaks"]
    partners, targets, peaks = tfs[counts].median()
    families = tfs[tfs.family != ""].groupby("family")
    by_family = families[counts].median().assign(tfs=families.size())
    blocks: list[Block] = [
        f"Among the candidates, the median of {count(len(tfs), 'TF')} has {partners:.0f} partners, "
        f"{targets:.0f} targets and sites in {peaks:.0f} peaks. The modelled genes' peaks: "
        f"{shown(step.facts['peaks'])}.",
        Plot(
            partial(figures.draw_tfs, tfs=tfs), "Each TF, by its category, from tfs.tsv.", (9, 2.6)
        ),
        Listing(by_family.nlargest(25, "tfs").reset_index(), "Medians by family", folded=True),
    ]
    if len(tests):
        told = "p allows for expression and for TFs that pairs share; the paper's t-test does not."
        blocks.append(Listing(tests, f"tf_tests.tsv. {told}"))
    return blocks


def _gene_sets(step: _Step) -> list[Block]:
    if "gene_sets" not in step.record["inputs"]:
        return []
    sets = step.read(tables.TARGET_SETS)
    return [
        f"Gene sets. {step.examined} Against the other tested genes, the targets are rich in "
        f"{count(sets.gene_set[sets.q < step.fdr].nunique(), 'set')} at a false discovery rate of "
        f"{step.fdr * 100:g}%.",
        Listing(sets, "The top of target_sets.tsv.", _LISTED),
    ]


def _known_pairs(step: _Step) -> list[Block]:
    if "known_pairs" not in step.record["inputs"]:
        return []
    known, tests = step.read(tables.KNOWN_CANDIDATES), step.read(tables.KNOWN_TESTS)
    of_regions = tests.group.str.contains("region")
    leads = {"Of the calls across regions, by family.": tests[of_regions]}
    leads |= {step.examined: tests[~of_regions]} if step.with_cells else {}
    return [
        *(
            f"Known pairs. {lead} {_against_others(own, 'known')}"
            for lead, own in leads.items()
            if len(own)
        ),
        Listing(known[known.examined].drop(columns="examined"), "The known ones", folded=True),
    ]


def _replication(step: _Step) -> list[Block]:
    models, rows = step.read(tables.OTHER_MODELS), step.read(tables.REPLICATION)
    scored = rows.dropna(subset="other_shapley")
    agreement = {
        name: step.facts.get(f"{key}_correlation")
        for key, name in (("shapley", "Shapley scores"), ("effect", "effects"))
    }
    return [
        f"In {step.record['inputs']['other_expression']['file']}, the saved nets predict "
        f"{models.r2.count():,} of {count(len(models), 'gene')} with a median R² of "
        f"{shown(models.r2.median())} and NRMSE of {shown(models.nrmse.median())}. Held at their "
        f"mean, as absent or hardly expressed: {count(step.facts['missing_tfs'], 'TF')}.",
        f"{step.examined} Of the {len(scored):,} that could be scored anew, "
        f"{scored.replicated.sum():,} replicate. Spearman correlation between the data sets, over "
        f"all candidates of their genes: {shown(agreement)}.",
        Listing(scored.sort_values("p", kind="stable"), "The top of replication.tsv.", _LISTED),
    ]


def _ablation(step: _Step) -> list[Block]:
    genes = step.read(tables.ABLATION)
    how = (
        "The trained nets were fed other TFs, as in the paper. Any net fails that, so it does not "
        "show that the real TFs are special."
        if step.by_paper
        else "Nets were trained on each gene's candidate TFs, and again on as many others of like "
        "expression."
    )
    return [
        f"{how} The real TFs predict {count(step.facts['better'], 'gene')} better and "
        f"{step.facts['worse']:,} worse (sign test, p = {shown(step.facts['p'])}). Median held-out "
        f"R²: {shown(genes.r2.median())} against {shown(genes.r2_random.median())}.",
        Plot(partial(figures.draw_ablation, genes=genes), "Each gene of ablation.tsv.", (4, 3.4)),
    ]


def _umap(step: _Step) -> list[Block]:
    cells = step.read(tables.UMAP)
    return [
        Plot(
            partial(figures.draw_umap, cells=cells), f"UMAP of {count(len(cells), 'cell')}.", (6, 4)
        )
    ]


_SECTIONS: dict[str, tuple[str, Callable[[_Step], list[Block]]]] = {
    "eqtl": ("eQTLs", _eqtl),
    "liftover": ("Liftover", _liftover),
    "chip": ("ChIP-seq", _chip),
    "replicate": ("Another data set", _replication),
    "ablate": ("Ablation", _ablation),
    "gates": ("Logic gates", _gates),
    "summarise": ("TFs and targets", _summaries),
    "umap": ("Cells", _umap),
}
STEPS = tuple(_SECTIONS)
