"""The tables of the validations. The examined rows are the calls, or with none the best rows."""

from cotf.tables import GENE, PAIR, TF, Column, Table
from cotf.tables.binding import PEAK

_ROW = ("gene", "tf_a", "tf_b")
_Q = Column("q", float, "False discovery rate over all rows.")
_EXAMINED = Column("examined", bool, "The pair is called; with no call, it is a top candidate.")
_TEST = Column("test", str, "`regions` or `cells`: the test whose calls these are.")
_Q_OF_TEST = Column("q", float, "False discovery rate over the pairs of its test.")
_LEADING_TEST = Column(
    "test", str, "Whose peaks these are: `regions` if the pair is called there, or else `cells`."
)


def _comparison(file: str, of: str) -> Table:
    columns = (
        Column("group", str, "What is compared with the rest."),
        Column("outcome", str, "What is counted."),
        Column("n", int, "Size of the group."),
        Column("observed", int, "Those of the group with the outcome."),
        Column("expected", float, "The number among as many comparable ones."),
        Column("p", float, "Against no more than among comparable ones."),
    )
    return Table(
        file, f"comparison of some {of} with others like them", columns, ("group", "outcome")
    )


EQTL_HITS = Table(
    "eqtl_hits.tsv",
    "significant variant in a linked peak, for each of its eGenes and each gene of the peak",
    (
        Column("variant", str, "The variant, spelled as in its file."),
        PEAK,
        Column("gene", str, "The gene to which the peak is linked; empty for a region with none."),
        Column("egene", str, "The gene whose expression the variant changes."),
        Column("same_gene", bool, "The two are one; empty if the eGene's id has no known name."),
        Column("chrom", str, "The chromosome, spelled as in the links."),
        Column("position", int, "The variant's position, counted from 1."),
        Column("site_tfs", str, "TFs with a site over that base: expressed, or of a region call."),
        Column("examined", bool, "The peak holds a called (or else top) pair of this gene."),
        Column("in_pair_site", bool, "The variant lies in a site of a TF of such a pair."),
    ),
    ("chrom", "position", "variant", "peak", "gene", "egene"),
)
EQTL_TESTS = _comparison("eqtl_tests.tsv", "peaks")

EQTL_PAIRS = Table(
    "eqtl_pairs.tsv",
    "called (or else top) pair that some peak of its genes holds",
    (
        *PAIR,
        Column("n_peaks", int, "Peaks of those genes with sites of both TFs."),
        Column("n_eqtl", int, "Those that hold an eQTL of their gene."),
        Column("expected", float, "The number among as many comparable peaks."),
        Column("p", float, "Against no more than among such peaks."),
        _Q_OF_TEST,
        _LEADING_TEST,
    ),
    ("p", "tf_a", "tf_b"),
)

LIFTED_PEAKS = Table(
    "lifted_peaks.tsv",
    "linked peak, and tested region if a region pair is called or no other test ran",
    (
        PEAK,
        Column("chrom", str, "The chromosome in the other assembly; empty unless lifted."),
        Column("start", int, "The first aligned base, counted from 0."),
        Column("end", int, "One past the last aligned base."),
        Column(
            "status",
            str,
            "`lifted`, `deleted`, `partially deleted`, `split`, `duplicated` or `no chain` "
            "(for its chromosome).",
        ),
        Column("strand", str, "`-` if the other assembly runs the other way."),
        Column("match", float, "The largest share of its bases that one chain aligns."),
    ),
    ("peak",),
)

CHIP = Table(
    "chip.tsv",
    "candidate pair with ChIP-seq data on both TFs",
    (
        *PAIR,
        Column("n_peaks", int, "Linked peaks with sites of both TFs."),
        Column("n_bound", int, "Those under a ChIP-seq peak of each."),
        Column("expected", float, "The number among as many peaks of like openness and make-up."),
        Column("p", float, "Against no more than among such peaks."),
        _Q_OF_TEST,
        _EXAMINED,
        _LEADING_TEST,
        Column(
            "factors_a", str, "The factors that stand for `tf_a`: across regions, its family's."
        ),
        Column("factors_b", str, "The same for `tf_b`."),
    ),
    ("p", "tf_a", "tf_b"),
)
CHIP_TESTS = _comparison("chip_tests.tsv", "pairs")

CHIP_DENSITY = Table(
    "chip_density.tsv",
    "cell of a heat map of one TF's reads around its partner's ChIP-seq peaks",
    (
        Column("reads", str, "The TF whose bigWig is read."),
        Column("around", str, "The TF on whose peaks the map is centred."),
        Column("row", int, "Group of those peaks, from the most reads to the fewest."),
        Column("offset", int, "Bases from the peaks' centres to the middle of the bin."),
        Column("density", float, "Mean signal."),
    ),
    ("reads", "around", "row", "offset"),
)

GATES = Table(
    "gates.tsv",
    "gene and called or top pair",
    (
        GENE,
        *PAIR,
        Column("gate", str, "Such as `AND` or `A AND NOT B`; `none` if several gates stand."),
        Column("outputs", str, "The gene's state at A, B = 00, 01, 10, 11; `?` if tied or unseen."),
        Column("score", float, "Loregic's consistency score, from 1/16 to 1."),
        Column("gain", float, "Share of samples that it gets right, less the best one-TF gate's."),
        Column("p", float, "Against no gain within cell state; by `paper`, any shuffle."),
        _Q,
        Column("called", bool, "The pair is called on the gene in `interactions.tsv`."),
    ),
    _ROW,
)

TFS = Table(
    "tfs.tsv",
    "TF in a candidate pair",
    (
        TF,
        Column("family", str, "Its family; empty if unknown."),
        Column("category", str, "`key`, `specific` (to the cell type) or `other`."),
        Column("n_partners", int, "TFs with which it forms a candidate pair."),
        Column("n_targets", int, "Genes for which it is in a candidate pair."),
        Column("n_peaks", int, "Peaks of the modelled genes in which it has a site."),
        Column("n_called_partners", int, "TFs with which it is called."),
        Column("n_called_targets", int, "Genes on which it is called."),
        Column("correlation", float, "Its mean Pearson correlation with its `n_targets` genes."),
    ),
    ("tf",),
)

TF_TESTS = Table(
    "tf_tests.tsv",
    "comparison of two groups of pairs or TFs",
    (
        Column("measure", str, "What is compared."),
        Column("group", str, "One group."),
        Column("against", str, "The other."),
        Column("n", int, "Size of the first."),
        Column("n_against", int, "Size of the second."),
        Column("mean", float, "Mean of the first."),
        Column("mean_against", float, "Mean of the second."),
        Column("p", float, "Two-sided, from relabelling TFs of like expression."),
        Column("p_paper", float, "The paper's two-sided t-test, which is not calibrated."),
    ),
    ("measure", "group", "against"),
)

TARGET_SETS = Table(
    "target_sets.tsv",
    "group of targets and gene set that share a gene",
    (
        Column("targets", str, "`all` examined targets, or those of a pair, as `A + B`."),
        Column("gene_set", str, "The set's name."),
        Column("n_targets", int, "Genes in the group."),
        Column("n_set", int, "Modelled genes in the set."),
        Column("n_both", int, "Genes in both."),
        Column("expected", float, "The number expected among as many modelled genes."),
        Column("p", float, "Hypergeometric, or within levels of expression if that is larger."),
        Column("q", float, "False discovery rate over all groups and sets of its test."),
        _TEST,
    ),
    ("p", "targets", "gene_set", "test"),
)

KNOWN_CANDIDATES = Table(
    "known_candidates.tsv",
    "candidate pair that is on the list of known pairs",
    (
        *PAIR,
        _EXAMINED,
        _TEST,
        Column(
            "known_as", str, "The listed pairs; across regions, of any members of its families."
        ),
    ),
    ("-examined", "tf_a", "tf_b"),
)
KNOWN_TESTS = _comparison("known_tests.tsv", "pairs")

OTHER_MODELS = Table(
    "other_models.tsv",
    "modelled gene, predicted in another data set by its saved nets",
    (
        GENE,
        Column("r2", float, "Share of its variance explained; empty if it is not expressed there."),
        Column("nrmse", float, "Root mean squared error over its range."),
        Column("n_missing", int, "TFs that its nets read and the other data set lacks."),
    ),
    ("gene",),
)

REPLICATION = Table(
    "replication.tsv",
    "called (or else top) gene and pair, scored anew in another data set",
    (
        GENE,
        *PAIR,
        Column("shapley", float, "As in `interactions.tsv`."),
        Column("other_shapley", float, "From nets trained on the other data set."),
        Column("effect", float, "As in `interactions.tsv`."),
        Column("other_effect", float, "The same in the other data set."),
        Column("p", float, "There, against no cooperation in the direction first found."),
        _Q,
        Column("replicated", bool, "`q` is below the FDR; by `paper`, called again."),
    ),
    _ROW,
)

ABLATION = Table(
    "ablation.tsv",
    "modelled gene with a candidate pair",
    (
        GENE,
        Column("n_tfs", int, "Real TFs, and as many stand-ins."),
        Column("n_other_genes", int, "Stand-ins that are not TFs."),
        Column("r2", float, "Held-out R² from the real TFs."),
        Column("r2_random", float, "The same from the stand-ins."),
        Column("nrmse", float, "Held-out NRMSE from the real TFs."),
        Column("nrmse_random", float, "The same from the stand-ins."),
    ),
    ("gene",),
)

UMAP = Table(
    "umap.tsv",
    "cell",
    (
        Column("cell", str, "The cell's name."),
        Column("cell_type", str, "Its type; empty if unknown."),
        Column("x", float, "First UMAP coordinate."),
        Column("y", float, "Second UMAP coordinate."),
    ),
    ("cell",),
)

FROM_REGIONS: dict[str, type[str] | type[int] | type[float]] = {
    "family_a": str,
    "family_b": str,
    "group": str,
    "n_regions": int,
    "region_effect": float,
    "evidence": str,
    "region_spacing": str,
    "rna_q": float,
}

VERDICTS = Table(
    "verdicts.tsv",
    "pair of either test, with all the evidence on it",
    (
        *PAIR,
        Column(
            "verdict",
            str,
            "`cooperates` if `q` is below the FDR, and `corroborated` if it also has `support`; "
            "by `paper`, `top score` if it has a target; else `unproven`.",
        ),
        Column("p", float, "As in its test's table; if both tested the pair, twice the smaller."),
        Column(
            "q",
            float,
            "False discovery rate over all rows. If one test ran, that test's `q`; if both did, "
            "each gets half of the rate, so this is twice the smaller of `regions_q` and "
            "`cells_q`. No other evidence changes it.",
        ),
        Column("shapley", float, "As in `pairs.tsv`."),
        Column("n_genes", int, "Genes for which the pair is a candidate across cells."),
        Column("n_targets", int, "Its genes in `network.tsv`."),
        Column(
            "sign",
            str,
            "Of most targets' `effect` across cells: `positive`, `negative`; `mixed` if tied. "
            "Without such a target, that of a call across regions.",
        ),
        Column("sign_consistency", float, "Share of the targets with that sign, from 0.5 to 1."),
        Column("kind", str, "The commonest `kind` of those calls."),
        Column("support", str, "The independent evidence that passes, separated by commas."),
        Column("cobinding_q", float, "Its `q` in `cobinding.tsv`; empty if not tested."),
        Column("spacing_q", float, "Its `q` in `grammar.tsv`; empty if not tested."),
        Column("spacing", int, "Bases between its sites, if that `q` is below the FDR."),
        Column("orientation", str, "Their orientation, likewise."),
        Column("eqtl_q", float, "Its `q` in `eqtl_pairs.tsv`; empty if not tested."),
        Column("chip_q", float, "Its `q` in `chip.tsv`; empty if not tested."),
        Column(
            "replicated", float, "Share of its scored rows of `replication.tsv` that replicate."
        ),
        Column("gate", str, "Its commonest gate below the FDR, or `none`; empty if not tested."),
        Column("targets", str, "The genes on which it is called, surest first, with commas."),
        Column("carried_by", str, "`regions`, `cells` or `both`; empty if it is `unproven`."),
        Column("regions_q", float, "Its `q` in `region_pairs.tsv`; empty if not tested."),
        Column("cells_q", float, "Its `q` in `pairs.tsv`; empty if not tested."),
        *(
            Column(name, kind, f"`{name.removeprefix('region_')}` of `region_pairs.tsv`.")
            for name, kind in FROM_REGIONS.items()
        ),
    ),
    ("q", "p", "-n_targets", "-shapley", "tf_a", "tf_b"),
)

OF_EITHER_TEST = (
    *(VERDICTS, TARGET_SETS, KNOWN_CANDIDATES, KNOWN_TESTS, TFS, TF_TESTS),
    *(EQTL_HITS, EQTL_TESTS, EQTL_PAIRS, LIFTED_PEAKS, CHIP, CHIP_TESTS, CHIP_DENSITY),
)
TABLES = (*OF_EITHER_TEST, GATES, OTHER_MODELS, REPLICATION, ABLATION, UMAP)
