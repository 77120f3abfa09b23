"""The table that `cotf link` writes."""

from cotf.tables import GENE, Column, Table

PEAK_LINKS = Table(
    "peak_links.tsv",
    "link that cotf made, if `--links` is not given",
    (
        Column("peak", str, "The peak."),
        GENE,
        Column("distance", int, "Bases between the peak and the gene's start."),
        Column(
            "score", float, "Their correlation, less that of matched peaks; empty if by distance."
        ),
        Column("z", float, "The score in standard deviations of the matched peaks."),
        Column("p", float, "The two-sided p-value of that, checked against distant peaks."),
        Column("q", float, "False discovery rate over all tested pairs."),
    ),
    ("gene", "distance", "peak"),
)
