"""The tables of `cotf safeguard`. A cell that lists several names joins them with `|`."""

from cotf.tables import TF, Column, Table

_CELL_TYPE = Column("cell_type", str, "The cell type; its place, from 1, if the input names none.")
_LINEAGE = Column("lineage", str, "The lineage, as the user's list names it.")
_Q = Column("q", float, "False discovery rate of `p` over all rows.")

SAFEGUARD = Table(
    "safeguard.tsv",
    "TF",
    (
        TF,
        Column("frequency", float, "Share of the subsamples whose cover holds the TF."),
        Column("degree", int, "Cell types that it is linked to."),
        Column("rank", int, "By `frequency`, then `degree`, then name."),
        Column("safeguard", bool, "Among the first `--n-safeguards`, and recurs beyond chance."),
    ),
    ("rank",),
)

COVERS = Table(
    "covers.tsv",
    "subsample",
    (
        Column("subsample", int, "The subsample, from 1."),
        Column("size", int, "TFs in its cover."),
        Column("proven", bool, "No smaller cover exists. If false, none was found."),
        Column("tfs", str, "The cover."),
        Column("left_out", str, "The cell types that the subsample leaves out."),
    ),
    ("subsample",),
)

CELL_TYPE_LINKS = Table(
    "cell_type_links.tsv",
    "cell type and TF linked to it",
    (
        _CELL_TYPE,
        TF,
        Column("rank", int, "The TF's place among those linked to the cell type."),
        Column("score", float, "Its specificity; for `--ranks`, minus the rank given."),
    ),
    ("cell_type", "rank", "tf"),
)

CELL_TYPE_GROUPS = Table(
    "cell_type_groups.tsv",
    "cell type with a link",
    (
        _CELL_TYPE,
        Column("group", int, "Its cluster by links to safeguard TFs, from the largest down."),
        Column("signature", str, "The safeguards linked to more of this group than of any other."),
        Column("safeguards", str, "The safeguards linked to the cell type."),
    ),
    ("group", "cell_type"),
)

CONSENSUS = Table(
    "consensus.tsv",
    "TF in the stable set or in a cover near it",
    (
        TF,
        Column("stable", bool, "In the set that lies nearest to all the covers."),
        Column("frequency", float, "Its frequency when ties between covers favour that set."),
    ),
    ("-stable", "-frequency", "tf"),
)

PANEL_ENRICHMENT = Table(
    "panel_enrichment.tsv",
    "test of the panel",
    (
        Column("among", str, "`safeguards`, `partners` (and safeguards) or `interactions`."),
        Column("observed", int, "Members of the panel there, or interactions with them."),
        Column("expected", float, "For a random set of as many TFs or proteins."),
        Column("fold_change", float, "`observed` over `expected`."),
        Column("p", float, "Hypergeometric, for at least as many."),
        Column("expected_matched", float, "For random TFs of the safeguards' degrees."),
        Column("p_matched", float, "The share of such sets that give at least as many."),
    ),
    ("-among",),
)

MARKER_CORRELATIONS = Table(
    "marker_correlations.tsv",
    "safeguard TF and lineage",
    (
        TF,
        _LINEAGE,
        Column("n_markers", int, "The lineage's markers that vary, other than the TF."),
        Column("correlation", float, "Mean Pearson correlation with them across cell types."),
        Column("p_t", float, "The paper's t test, one-sided. It ignores that markers co-vary."),
        Column("p", float, "For so low a mean when the TF's levels are shuffled."),
        _Q,
    ),
    ("tf", "lineage"),
)

LINEAGE_FOLD_CHANGES = Table(
    "lineage_fold_changes.tsv",
    "lineage and safeguard TF",
    (
        _LINEAGE,
        TF,
        Column("n_cell_types", int, "Cell types in the lineage."),
        Column("n_linked", int, "Those linked to the TF."),
        Column("fold_change", float, "Their share, over the TF's share of all cell types."),
        Column("p", float, "Hypergeometric, for at least as many."),
        _Q,
    ),
    ("lineage", "-fold_change", "tf"),
)

SPECIES_OVERLAP = Table(
    "species_overlap.tsv",
    "comparison",
    (
        Column("n_shared_tfs", int, "TFs with a counterpart in the other species' file."),
        Column("n_safeguards", int, "Safeguard TFs here."),
        Column("n_other_safeguards", int, "Safeguard TFs there."),
        Column("observed", int, "TFs that are safeguards in both."),
        Column("expected", float, "If each species drew its safeguards at random."),
        Column("p", float, "Exact, for at least as many under that null."),
        Column("tfs", str, "The TFs that are safeguards in both."),
    ),
    ("p",),
)

TABLES = (
    *(SAFEGUARD, COVERS, CELL_TYPE_LINKS, CELL_TYPE_GROUPS, CONSENSUS),
    *(PANEL_ENRICHMENT, MARKER_CORRELATIONS, LINEAGE_FOLD_CHANGES, SPECIES_OVERLAP),
)
