"""The tables of the predicted knock-outs and over-expression."""

from cotf.tables import GENE, PAIR, Column, Table

_TREATED = (
    Column("knocked_out", str, "The TFs that are knocked out, separated by commas."),
    Column("over_expressed", str, "The TFs that are over-expressed."),
)
_RANGE = (
    Column("support", float, "Share of the perturbed samples that lie within the data's range."),
    Column("outside", bool, "`support` is below a half, so the prediction extrapolates."),
    Column("look_alikes", str, "Correlated TFs that the nets may have taken for these."),
)

PERTURBATIONS = Table(
    "perturbations.tsv",
    "perturbation and target gene",
    (
        *_TREATED,
        Column("n_tfs", int, "TFs that are perturbed."),
        GENE,
        Column("change", float, "Predicted change in the gene's mean log-normalised level."),
        Column("spread", float, "Its standard deviation across the gene's nets."),
        Column("sum_of_singles", float, "The sum of the changes from each TF alone."),
        Column("interaction", float, "`change` − `sum_of_singles`."),
        Column("interaction_spread", float, "Its standard deviation across the nets."),
        Column("q", float, "For two TFs that are a candidate: their `q` in `interactions.tsv`."),
        Column("called", bool, "The two TFs are called to cooperate on the gene."),
        Column("sites", bool, "Each TF is in a candidate pair of the gene: it may bind there."),
        *_RANGE,
    ),
    ("-n_tfs", "knocked_out", "over_expressed", "gene"),
)

EXPERIMENTS = Table(
    "experiments.tsv",
    "called pair, with its most telling experiment",
    (
        Column("rank", int, "By `score`, from the highest."),
        *PAIR,
        *_TREATED,
        Column("score", float, "Sum over `targets` of the size of `interaction` less its spread."),
        Column("n_called", int, "Genes on which the pair is called."),
        Column("q", float, "The pair's `q` in `pairs.tsv`."),
        Column("targets", str, "Its called genes, the most telling first."),
        *_RANGE,
    ),
    ("rank",),
)
