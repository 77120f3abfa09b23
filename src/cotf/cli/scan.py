"""`cotf scan`."""

from pathlib import Path
from typing import Annotated

from cotf.cli.options import Outdir, file_option
from cotf.settings.binding import ScanSettings

LINKS_HELP = "Peak-to-gene links: a table, BED, Signac, ArchR, SCENIC+, Cell Ranger ARC or Cicero."
Links = Annotated[Path, file_option(LINKS_HELP)]
Genome = Annotated[
    Path, file_option("The genome as FASTA or 2bit, or a FASTA of regions named chrom:start-end.")
]
Motifs = Annotated[
    Path | None,
    file_option("Motifs in place of JASPAR 2022 CORE vertebrates: JASPAR, MEME, HOMER, TRANSFAC."),
]
ExtraMotifs = Annotated[Path | None, file_option("Motifs to add to the others.")]
MotifTfs = Annotated[Path | None, file_option("Table of motif, tf and optionally family.")]
Gtf = Annotated[
    Path | None, file_option("GTF or GFF3: promoters, gene starts, and symbols of ids.")
]
Peaks = Annotated[
    Path | None, file_option("BED file: keep the links in these peaks; or the peaks to link.")
]


def scan(
    links: Links,
    genome: Genome,
    outdir: Outdir,
    settings: ScanSettings,
    motifs: Motifs = None,
    extra_motifs: ExtraMotifs = None,
    motif_tfs: MotifTfs = None,
    gtf: Gtf = None,
    peaks: Peaks = None,
) -> None:
    """Find the sites of TF motifs in the linked peaks."""
    from cotf.binding.scanning import scan_peaks
    from cotf.io.annotation import read_transcripts
    from cotf.io.folder import step
    from cotf.io.genome import read_sequences
    from cotf.io.links import count_bases, read_links
    from cotf.io.motifs import read_motifs
    from cotf.io.scanned import check_sites_fit, write_peak_dna, write_scan

    inputs = {"links": links, "genome": genome, "gtf": gtf, "peaks": peaks}
    inputs |= {"motifs": motifs, "extra_motifs": extra_motifs, "motif_tfs": motif_tfs}
    with step("scan", outdir, settings, inputs) as folder:
        linked = read_links(links, peaks, settings.min_link_score, gtf)
        matrices, binders = read_motifs(motifs, extra_motifs, motif_tfs, settings.motif_taxon)
        check_sites_fit(count_bases(linked), len(matrices), settings.motif_p)
        transcripts = read_transcripts(gtf, linked["chrom"].unique()) if gtf else None
        sequences = read_sequences(genome, linked.drop_duplicates("peak"))
        scanned = scan_peaks(sequences, linked, matrices, binders, transcripts, settings)
        write_scan(scanned, folder)
        write_peak_dna(scanned.peaks, folder)
