"""`cotf candidates`."""

from pathlib import Path
from typing import Annotated

from cotf.cli.options import Outdir, Prepared, Scanned, file_option
from cotf.settings.binding import CandidateSettings

Cobinding = Annotated[Path, file_option("Folder written by `cotf cobind`.")]
Pairs = Annotated[Path | None, file_option("Table of tf_a and tf_b: pairs to test at every gene.")]


def candidates(
    scanned: Scanned,
    prepared: Prepared,
    cobinding: Cobinding,
    outdir: Outdir,
    settings: CandidateSettings,
    pairs: Pairs = None,
) -> None:
    """List the TF pairs to score at each gene, in chunks of genes."""
    from cotf.binding.candidates import make_chunks
    from cotf.binding.chunking import Workload
    from cotf.io.chunks import write_chunk
    from cotf.io.folder import step
    from cotf.io.pairs import read_pairs
    from cotf.io.results import read_result
    from cotf.io.scanned import read_scan
    from cotf.io.slices import Slicer
    from cotf.tables.binding import COBINDING
    from cotf.tables.expression import GENES

    with step("candidates", outdir, settings, {"pairs": pairs}) as folder:
        genes = read_result(GENES, prepared, ["gene", "gene_id", "tf", "target"])
        scan = read_scan(scanned, genes)
        named = read_pairs(pairs, genes, scan.motifs["tf"]) if pairs else []
        slicer = Slicer(prepared)
        slicer.write(sorted(genes["gene"][genes["tf"]]), folder / "tf_slice")
        n_cells = len(slicer.cells.batch) if slicer.cells else 0
        workload = Workload(len(slicer.samples.names), n_cells)
        cobound = read_result(COBINDING, cobinding, ["tf_a", "tf_b", "q"])
        chunks = make_chunks(scan, genes, cobound, named, settings, workload)
        for number, chunk in enumerate(chunks, 1):
            write_chunk(chunk, place := folder / "chunks" / f"{number:04}")
            slicer.write(chunk.genes, place)
