"""The folder that `cotf scan` writes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cotf.errors import InputError
from cotf.io.arrays import read_arrays, write_arrays
from cotf.io.names import match_names
from cotf.io.results import read_result, write_blocks, write_table
from cotf.tables.binding import LINKS, MOTIFS, PEAKS, SITES

# Later steps read the sites from here: millions of rows of text take seconds and gigabytes.
ARRAYS_FILE = "sites.safetensors"
DNA_FILE = "scanned_peaks.fa"
MOST_SITES = 50_000_000
_KIND = ("motif sites", 1)
_CODED, _PLAIN = ("peak", "motif"), ("start", "end")


@dataclass(frozen=True)
class Scan:
    """Four tables with the columns that `tables.binding` declares."""

    peaks: pd.DataFrame  # in the table's order
    links: pd.DataFrame
    motifs: pd.DataFrame
    sites: pd.DataFrame  # in the table's order


def check_sites_fit(n_bases: int, n_motifs: int, p: float) -> None:
    """Refuse a scan whose chance matches alone, on both strands, would be too many to hold."""
    if (expected := round(2 * p * n_bases * n_motifs)) > MOST_SITES:
        raise InputError(
            f"{n_motifs:,} motifs would match {n_bases:,} bases at some {expected:,} sites, and "
            f"the limit is {MOST_SITES:,}. Lower --motif-p, or give fewer peaks or motifs."
        )


def write_scan(scan: Scan, folder: Path) -> None:
    write_table(PEAKS, scan.peaks, folder)
    write_table(LINKS, scan.links, folder)
    write_table(MOTIFS, scan.motifs, folder)
    sites = scan.sites
    write_blocks(SITES, [sites], folder)
    coded = {name: pd.Categorical(sites[name]) for name in _CODED}
    arrays = {name: sites[name].to_numpy() for name in _PLAIN}
    arrays |= {name: coded[name].codes for name in _CODED}
    labels = {name: coded[name].categories.tolist() for name in _CODED}
    write_arrays(folder / ARRAYS_FILE, *_KIND, arrays, **labels)


def read_scan(folder: Path, genes: pd.DataFrame) -> Scan:
    """The scan, with genes and TFs spelled as in the `GENES` table where that has them.

    Its sites have only the columns peak, motif, start and end.
    """
    links, motifs = read_result(LINKS, folder), read_result(MOTIFS, folder)
    links["gene"] = _respelled(links["gene"], genes)
    motifs["tf"] = _respelled(motifs["tf"], genes)
    arrays, labels = read_arrays(folder / ARRAYS_FILE, *_KIND)
    sites = {name: pd.Categorical.from_codes(arrays[name], labels[name]) for name in _CODED}
    return Scan(
        read_result(PEAKS, folder),
        links.drop_duplicates(["peak", "gene"]),
        motifs.drop_duplicates(["motif", "tf"]),
        pd.DataFrame(sites | {name: arrays[name] for name in _PLAIN}, copy=False),
    )


def write_peak_dna(peaks: pd.DataFrame, folder: Path) -> None:
    """A FASTA file with one line of bases for each peak, in the order of the `PEAKS` table."""
    rows = peaks[["chrom", "start", "end", "sequence"]].itertuples(index=False)
    with (folder / DNA_FILE).open("w", encoding="utf-8") as stream:
        stream.writelines(">{}:{}-{}\n{}\n".format(*row) for row in rows)


def read_peak_dna(folder: Path) -> list[str]:
    path, peaks = folder / DNA_FILE, read_result(PEAKS, folder, ["start", "end"])
    sequences = path.read_text("utf-8", "replace").split("\n")[1::2] if path.is_file() else []
    if list(map(len, sequences)) != (peaks["end"] - peaks["start"]).tolist():
        cure = "Run `cotf scan` again into a new folder, and give that as --scanned."
        raise InputError(f"is missing, or is not the DNA of the peaks. {cure}", path)
    return sequences


def gene_spellings(names: Iterable[str], genes: pd.DataFrame) -> dict[str, str]:
    return match_names(names, genes["gene"], gene_ids(genes))


def gene_ids(genes: pd.DataFrame) -> dict[str, str]:
    return dict(zip(genes["gene_id"], genes["gene"], strict=True))


def _respelled(names: pd.Series, genes: pd.DataFrame) -> pd.Series:
    """Names that the expression file lacks still get one spelling: Arnt and ARNT are one TF."""
    distinct = sorted(set(names), reverse=True)
    matched = gene_spellings(distinct, genes)
    first = {name.upper(): name for name in distinct if name not in matched}
    return names.map({name: matched.get(name) or first[name.upper()] for name in distinct})
