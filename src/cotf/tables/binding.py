"""The tables of the motif scan, co-binding, site grammar and the choice of candidates."""

from cotf.tables import GENE, PAIR, TF, Column, Table

PEAK = Column("peak", str, "The peak, named as in the links, or else `chrom:start-end`.")
_MOTIF = Column("motif", str, "The motif's id.")
_SPAN = (
    Column("chrom", str, "The chromosome, spelled as in the links."),
    Column("start", int, "The first base, counted from 0."),
    Column("end", int, "One past the last base."),
)

PEAKS = Table(
    "peaks.tsv",
    "linked peak",
    (
        PEAK,
        *_SPAN,
        Column("length", int, "Bases scanned: those on the chromosome that are A, C, G or T."),
        Column("gc", float, "Share of those that are C or G."),
        Column("cpg", float, "CG dinucleotides per base."),
        Column("region", str, "`promoter` or `enhancer`; empty without `--gtf`."),
    ),
    ("chrom", "start", "end"),
)

LINKS = Table(
    "links.tsv",
    "link from a peak to a gene",
    (
        PEAK,
        Column("gene", str, "The gene, spelled as in the links."),
        Column("score", float, "The link's score, if the links have one."),
    ),
    ("gene", "peak"),
)

MOTIFS = Table(
    "motifs.tsv",
    "motif and TF that binds it",
    (
        _MOTIF,
        Column("name", str, "The motif's name."),
        TF,
        Column("family", str, "The TF's family; empty if unknown."),
        Column("dimer", bool, "The motif is that of several TFs bound together."),
    ),
    ("motif", "tf"),
)

SITES = Table(
    "sites.tsv",
    "match of a motif in a peak",
    (
        PEAK,
        _MOTIF,
        *_SPAN,
        Column("strand", str, "`+` or `-`."),
        Column("score", float, "Natural log odds of the match against the background."),
    ),
    ("peak", "start", "motif", "strand"),
)

COBINDING = Table(
    "cobinding.tsv",
    "tested TF pair; one for each co-binding pair of motif families comes first",
    (
        *PAIR,
        Column("n_peaks", int, "Peaks with sites of both: non-overlapping, unless by `paper`."),
        Column("n_apart", int, "The same outside repeats, if no sites of the two overlap."),
        Column("expected", float, "The number expected if the two bound independently."),
        Column("echo", float, "Further peaks that a stronger pair of look-alike TFs accounts for."),
        Column("p", float, "For `n_apart` over `expected` + `echo`; by `paper`, for `n_peaks`."),
        Column("q", float, "False discovery rate over all rows."),
        Column("leads", bool, "The best row of a pair of motif families, among those of q < 0.1."),
        Column("same_sites_as", str, "The leading row whose two TFs match the same sites."),
    ),
    ("-leads", "p", "tf_a", "tf_b"),
)

SPACINGS_TRIED = 100  # from 0
ORIENTATIONS = (">>", "><", "<>", "<<")
_ARRANGEMENT = (
    Column("spacing", int, "Bases between the two sites."),
    Column(
        "orientation",
        str,
        "Where the two motifs point, read with that of `tf_a` first: `>>`, `><`, `<>` or `<<`.",
    ),
)

GRAMMAR = Table(
    "grammar.tsv",
    "examined TF pair, at its most preferred arrangement",
    (
        *PAIR,
        Column("motif_a", str, "The motif of `tf_a`; empty if the two have no sites close by."),
        Column("motif_b", str, "The motif of `tf_b`."),
        *_ARRANGEMENT,
        Column("palindromes", str, "`a`, `b` or `ab`: whose sites match on both strands."),
        Column("n_peaks", int, "Peaks with this arrangement that count as evidence."),
        Column("n_discounted", int, "Further ones: repeats, or the sites of a stronger pair."),
        Column(
            "same_sites_as", str, "A pair with as many peaks or more, on mostly the same sites."
        ),
        Column("expected", float, "Peaks expected with it, given those in its band of spacings."),
        Column("p", float, "Against no preferred spacing, allowing for all that were tried."),
        Column("q", float, "False discovery rate over the rows with enough sites to test."),
    ),
    ("p", "-n_peaks", "tf_a", "tf_b"),
)

PAIRS_WITH_SPACINGS = 50
SPACINGS = Table(
    "spacings.tsv",
    f"arrangement of the motifs of one of the first {PAIRS_WITH_SPACINGS} pairs of `grammar.tsv`",
    (*PAIR, *_ARRANGEMENT, Column("n_peaks", int, "Peaks with it, discounted ones included.")),
    ("tf_a", "tf_b", "orientation", "spacing"),
)

CANDIDATES = Table(
    "candidates.tsv",
    "gene and candidate pair",
    (
        GENE,
        *PAIR,
        Column("n_peaks", int, "The gene's linked peaks that hold the pair."),
        Column("source", str, "The first that holds of `sites`, `dimer` (motif) and `named`."),
    ),
    ("gene", "tf_a", "tf_b"),
)

DECOY_PAIRS = Table(
    "decoy_pairs.tsv",
    "gene and pair with a TF that has no site in the gene's peaks",
    (GENE, *PAIR),
    ("gene", "tf_a", "tf_b"),
)
