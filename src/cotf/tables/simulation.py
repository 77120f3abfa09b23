"""The tables that `cotf simulate` writes beside its inputs."""

from cotf.tables import GENE, PAIR, Column, Table

TRUTH = Table(
    "truth.tsv",
    "gene and pair that was planted to cooperate on it",
    (
        GENE,
        *PAIR,
        Column(
            "logic",
            str,
            "`and`, `or`, `not` (one represses), or `triple` (two of a three-way AND).",
        ),
        Column("sign", int, "The sign that `effect` should have."),
    ),
    ("gene", "tf_a", "tf_b"),
)

REGION_TRUTH = Table(
    "region_truth.tsv",
    "pair that was planted to cooperate across the ATAC peaks",
    (
        *PAIR,
        Column("group", str, "The cell type in which it acts."),
        Column("arrangement", str, "`joint` (both sites, anywhere), `near`, or a fixed `spacing`."),
        Column("n_regions", int, "Peaks whose sites are so arranged."),
        Column("sign", int, "The sign that `effect` should have."),
    ),
    ("tf_a", "tf_b"),
)
