"""The tables of the test across regions."""

from cotf.tables import PAIR, Column, Table

_GROUP = Column("group", str, "A cell type, condition, sample or cluster.")
_PEAK = Column("peak", str, "The peak, named as in its file.")
_GENE = Column("gene", str, "A gene that is linked to the peak; empty if there is none.")
_SPAN = (
    Column("chrom", str, "The peak's chromosome."),
    Column("start", int, "Start of its known DNA, 0-based."),
    Column("end", int, "End of its known DNA."),
)
_ACTS_IN = Column("group", str, "Where the pair acts most.")

DRIVERS = Table(
    "drivers.tsv",
    "motif family and group",
    (
        Column("tf", str, "The family's likeliest TF, by expression where that is given."),
        Column("family", str, "All TFs whose motifs match the same sites, likeliest first."),
        _GROUP,
        Column("effect", float, "What a strong site adds there, above its mean over the groups."),
        Column("effect_error", float, "Standard error of `effect`."),
        Column("p", float, "Against no effect, given the other active families."),
        Column("q", float, "False discovery rate over all motifs and groups."),
        Column("called", bool, "`q` is below the FDR."),
        Column("motif", str, "The motif that stands for the family."),
        Column("n_regions", int, "Regions with a site."),
        Column("rna_correlation", float, "Of the RNA of `tf` with `effect`, across the groups."),
        Column("rank", int, "The row's place: calls first, those in `--cell-type` ahead."),
    ),
    ("rank",),
)

REGION_PAIRS = Table(
    "region_pairs.tsv",
    "tested pair of families",
    (
        *PAIR,
        Column("family_a", str, "All TFs that the sites of `tf_a` may belong to."),
        Column("family_b", str, "The same for `tf_b`."),
        _ACTS_IN,
        Column("n_regions", int, "Regions with both sites; for a call, arranged as it found them."),
        Column("effect", float, "What the two sites add to their own effects; above 0 is synergy."),
        Column("effect_error", float, "Standard error of `effect`."),
        Column("effect_a", float, "The effect of a site of `tf_a` alone in that group."),
        Column("effect_b", float, "The same for `tf_b`."),
        Column("p", float, "Against independence, with all contrasts and groups counted."),
        Column("q", float, "False discovery rate over all rows."),
        Column(
            "kind",
            str,
            "`synergy`, `redundancy`, `antagonism` or `homotypic` (two sites of one family); "
            "`none` above the FDR.",
        ),
        Column("evidence", str, "Which of `joint`, `near`, `spacing`, `half-site` carry a call."),
        Column("spacing", str, "The arrangement that responds, such as `CTG N8 WGATAA`."),
        Column("called", bool, "`q` is below the FDR."),
        Column("rna_effect", float, "The same term in the linked genes' RNA; above 0 it follows."),
        Column("rna_p", float, "One-sided, against RNA that follows only the single sites."),
        Column("rna_q", float, "False discovery rate over the called pairs."),
        Column("rank", int, "The row's place: calls in `--cell-type` first, then by `p`."),
    ),
    ("rank",),
)

PAIR_RESPONSES = Table(
    "pair_responses.tsv",
    "called region pair and group",
    (
        *PAIR,
        _GROUP,
        Column("neither", float, "Mean response of the regions with a site of neither TF."),
        Column("only_a", float, "Of those with a site of `tf_a` alone."),
        Column("only_b", float, "Of those with a site of `tf_b` alone."),
        Column("both", float, "Of the pair's targets."),
        Column("expected", float, "What independent TFs would give those targets."),
        Column("both_error", float, "Standard error of `both`."),
    ),
    ("tf_a", "tf_b", "group"),
)

TARGETS = Table(
    "targets.tsv",
    "called region pair and region, with each linked gene",
    (
        *PAIR,
        _ACTS_IN,
        _PEAK,
        _GENE,
        Column("score", float, "The sites' strength times the region's response in that group."),
        Column("chrom", str, "The sites' chromosome."),
        *(
            column
            for side in "ab"
            for column in (
                Column(f"start_{side}", int, f"Start of the core of the site of `tf_{side}`."),
                Column(f"end_{side}", int, "Its end; both are 0-based."),
                Column(f"strand_{side}", str, "Its strand, `+` or `-`."),
            )
        ),
    ),
    ("tf_a", "tf_b", "-score", "peak", "gene"),
)

TESTED_REGIONS = Table(
    "tested_regions.tsv",
    "peak of the test across regions, with each linked gene",
    (
        _PEAK,
        *_SPAN,
        _GENE,
        Column("gc", float, "Share of G and C in its DNA."),
        Column("level", float, "Mean log2 openness over the groups; without ATAC, the gene's RNA."),
    ),
    ("chrom", "start", "end", "peak", "gene"),
)

REGION_TFS = Table(
    "region_tfs.tsv",
    "TF of the motifs, in the test across regions",
    (
        Column("tf", str, "The TF, spelled as in the expression file if that has it."),
        Column("gene_id", str, "Its id in that file, if any."),
        Column("named_as", str, "The `tf` of its family in `drivers.tsv`."),
        Column("rna", float, "Its RNA per million, in the group that has most."),
    ),
    ("tf",),
)

CLUSTERS = Table(
    "clusters.tsv",
    "cell, if the cells had no types and cotf grouped them",
    (Column("cell", str, "The cell's name."), _GROUP),
    ("group", "cell"),
)

TABLES = (DRIVERS, REGION_PAIRS, PAIR_RESPONSES, TARGETS, TESTED_REGIONS, REGION_TFS, CLUSTERS)
