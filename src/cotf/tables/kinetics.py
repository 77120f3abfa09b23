"""The tables of LogicTRN. Rates are per unit of the time points, on the linear scale."""

from cotf.tables import GENE, Column, Table

_LOGIC = (
    Column("logic", str, "`single`, `and`, `or`, `not`, or `none` if no TF explains the gene."),
    Column("tf_a", str, "The TF that sorts first; in a `not`, the activator."),
    Column("tf_b", str, "The other TF; in a `not`, the repressor."),
)
_CONFIDENCE = Column("confidence", float, "The probability of this logic; by `paper`, a score.")
_VERDICT = Column(
    "verdict",
    str,
    "`clear` (confidence 0.8 or more), `ambiguous`, `unexplained`, `unbound` (no TF with a "
    "course binds it) or `uninformative` (the gene has no course).",
)
_STAGE = Column("stage", str, "The window of `--stages`.")
_Q = Column("q", float, "False discovery rate over all rows.")
_PARAMETERS = {
    "decay": "Share of the mRNA that decays in a unit of time",
    "strength": "The rate that full occupancy would give without saturation",
    "strength_b": "The same for `tf_b` of an `or`",
    "max_rate": "The maximal rate of transcription",
    "delay": "Time from a change of occupancy to the change of rate",
}

LOGICS = Table(
    "logics.tsv",
    "gene, with its best logic",
    (
        GENE,
        *_LOGIC,
        _CONFIDENCE,
        _VERDICT,
        Column("alternatives", str, "The next logics, until 95% of the confidence is held."),
        Column("n_tfs", int, "The TFs that bind the gene and were tried."),
        Column("closest", str, "The best logic that has a TF, even if `none` is likelier."),
        Column("r2", float, "Share of the variance that its curve explains."),
        *(
            column
            for name, meaning in _PARAMETERS.items()
            for column in (
                Column(name, float, f"{meaning}; empty if undetermined."),
                Column(f"{name}_low", float, "The lower end of its 95% interval."),
                Column(f"{name}_high", float, "The upper end."),
            )
        ),
        Column("undetermined", str, "The parameters that the data do not fix."),
    ),
    ("gene",),
)

CONFIDENCES = Table(
    "confidences.tsv",
    "gene and logic with at least `--min-confidence`",
    (GENE, *_LOGIC, _CONFIDENCE),
    ("gene", "-confidence", "logic", "tf_a", "tf_b"),
)

CURVES = Table(
    "curves.tsv",
    "fitted gene and sample",
    (
        GENE,
        Column("time", float, "The sample's time."),
        Column("observed", float, "Its value, on the linear scale."),
        Column("fitted", float, "The curve of the gene's `closest` logic."),
    ),
    ("gene", "time"),
)

KNOCK_OUTS = Table(
    "knock_outs.tsv",
    "gene and simulated knock-out of a TF of its clear logic",
    (
        GENE,
        Column("knocked_out", str, "The TF, or the TFs of `--knock-out`, gone from the start."),
        Column("mean_ratio", float, "The gene's mean level without them, over that with them."),
        Column("final_ratio", float, "The same at the last time point."),
    ),
    ("gene", "knocked_out"),
)

STAGE_LOGICS = Table(
    "stage_logics.tsv",
    "stage and gene, with its best logic in that window",
    (_STAGE, GENE, *_LOGIC, _CONFIDENCE, _VERDICT),
    ("stage", "gene"),
)

BY_GENE = (LOGICS, CONFIDENCES, CURVES, KNOCK_OUTS, STAGE_LOGICS)

_EDGE = (
    Column("source", str, "A TF, or a logic of two."),
    Column("interaction", str, "`activates` or `represses`."),
    Column("target", str, "A logic of two TFs, or a gene."),
    Column("source_type", str, "`tf`, `and`, `or` or `not`."),
    Column("target_type", str, "`and`, `or`, `not`, `tf` or `gene`."),
    Column("confidence", float, "The gene's confidence; into a logic, the best of its genes'."),
)

LOGIC_NETWORK = Table(
    "logic_network.tsv", "edge of a clear logic, for Cytoscape", _EDGE, ("source", "target")
)

STAGE_NETWORKS = Table(
    "stage_networks.tsv", "stage and edge", (_STAGE, *_EDGE), ("stage", "source", "target")
)

LOGIC_ENRICHMENT = Table(
    "logic_enrichment.tsv",
    "gene set and logic with a target in it",
    (
        Column("gene_set", str, "The set's name."),
        *_LOGIC,
        Column("n_targets", int, "Genes of which this is the clear logic."),
        Column("n_set", int, "Fitted genes in the set."),
        Column("n_both", int, "Genes in both."),
        Column("expected", float, "The number expected by chance."),
        Column("p", float, "Hypergeometric, one-sided, among the fitted genes."),
        Column("q", float, "False discovery rate over all sets and logics."),
    ),
    ("p", "gene_set", "logic", "tf_a", "tf_b"),
)

KNOCK_DOWN_ANOVA = Table(
    "knock_down_anova.tsv",
    "knocked-down TF and two logics that it forms with one partner",
    (
        Column("knocked_down", str, "The TF."),
        Column("logic_1", str, "One logic."),
        Column("logic_2", str, "The other."),
        Column("n_1", int, "Measured targets of the first."),
        Column("n_2", int, "Those of the second."),
        Column("change_1", float, "Mean change of the first's targets."),
        Column("change_2", float, "That of the second's."),
        Column("f", float, "The F statistic of a one-way ANOVA."),
        Column("p", float, "Against equal mean changes."),
        _Q,
    ),
    ("p", "knocked_down", "logic_1", "logic_2"),
)

TABLES = (*BY_GENE, LOGIC_NETWORK, STAGE_NETWORKS, LOGIC_ENRICHMENT, KNOCK_DOWN_ANOVA)
