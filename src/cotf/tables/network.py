"""The tables of the network step."""

from cotf.tables import TF, Column, Table
from cotf.tables.cooperation import INTERACTIONS, PAIRS

CELL_EDGE = ("gene", "tf_a", "tf_b", "n_peaks", "shapley", "effect", "q", "kind")

NETWORK = Table(
    "network.tsv",
    "called pair and target gene",
    (
        *(column for column in INTERACTIONS.columns if column.name in CELL_EDGE),
        Column(
            "test",
            str,
            "`cells`, `regions` or `both`. With `regions`, `effect`, `q` and `kind` are the "
            "pair's, as in `region_pairs.tsv`: its genes are not tested one by one.",
        ),
        Column("group", str, "Across regions: where the pair acts most."),
        Column("score", float, "Across regions: the gene's best `score` in `targets.tsv`."),
    ),
    ("tf_a", "tf_b", "gene"),
)

KEY_PAIRS = Table(
    "key_pairs.tsv",
    "key TF, with its top pair",
    (
        Column("tf", str, "The key TF: one of `--key-tfs`, or else any TF in a call."),
        *PAIRS.columns,
        Column("targets", str, "The genes on which the pair is called, separated by commas."),
        Column(
            "test",
            str,
            "`cells`; or `regions`, where the key TF may be any member of a family, `p` and `q` "
            "are those of `region_pairs.tsv`, and both counts are of its targets.",
        ),
    ),
    ("tf",),
)

HIERARCHY = Table(
    "hierarchy.tsv",
    "TF that regulates another TF in a call, or is regulated in one",
    (
        TF,
        Column("in_degree", int, "Distinct TFs in the pairs that are called on it."),
        Column("out_degree", int, "Distinct TFs among the genes on which its pairs are called."),
        Column("height", float, "(out − in) / (out + in), from −1 to 1."),
        Column("level", str, "`top` above a height of 0.33, `bottom` below −0.33, else `middle`."),
        Column("n_targets", int, "Distinct genes, TFs or not, on which its pairs are called."),
        Column("modelled", bool, "It was modelled as a target. If not, `in_degree` can only be 0."),
    ),
    ("-height", "-out_degree", "tf"),
)
