"""The DNA of peaks, from an assembly or from a FASTA file of the regions' own DNA."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.genome_formats import chromosomes, has_index
from cotf.io.names import chromosome_key
from cotf.io.peaks import no_shared_chromosome

# Stray peaks on scaffolds are usual. More than this share of them mean another assembly.
MOST_MISPLACED = 0.2
_FEW = 2  # faulty peaks, which may be slips in the table and say nothing of the assembly
_QUICK_BYTES = 200_000_000
_BASE = re.compile("[ACGT]")
_NO_CHROMOSOME = "on a chromosome that the genome lacks"
_PAST_END = "past the chromosome's end"


def read_sequences(path: Path, peaks: pd.DataFrame) -> pd.DataFrame:
    """The peaks that have DNA, clipped to the part that is known, with an upper-case `sequence`."""
    found, names = _fetch(path, peaks)
    if (found["fault"] == _NO_CHROMOSOME).all():
        raise no_shared_chromosome(names, peaks["chrom"].unique(), path)
    found = found.set_axis(peaks.index)
    usable = found["fault"] == ""
    _require_one_assembly(peaks["peak"], found["fault"], path)
    for why, faulty in peaks["peak"][~usable].groupby(found["fault"][~usable].to_numpy()):
        journal.drop("peaks", why, faulty)
    start, end = found["start"], found["start"] + found["sequence"].str.len()
    clipped = usable & ((start > peaks["start"]) | (end < peaks["end"]))
    journal.drop("ends of peaks", "clipped to the DNA that the genome has", peaks["peak"][clipped])
    return peaks.assign(start=start, end=end, sequence=found["sequence"])[usable]


def read_bases(path: Path, places: pd.DataFrame) -> pd.Series:
    """The upper-case base at each chrom and start; empty where the genome has none."""
    if places.empty:
        return pd.Series("", places.index)
    found, _ = _fetch(path, places.assign(end=places["start"] + 1))
    return found["sequence"].set_axis(places.index)


def is_quick_to_read(path: Path) -> bool:
    return has_index(path) or path.stat().st_size < _QUICK_BYTES


def _fetch(path: Path, spans: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Each span's known `start` and `sequence`, or its `fault`; and the genome's chromosomes."""
    keys = {name: chromosome_key(name) for name in spans["chrom"].unique()}
    wanted = spans.groupby(spans["chrom"].map(keys).to_numpy()).indices
    starts, ends = spans["start"].tolist(), spans["end"].tolist()
    rows, names = [(start, "", _NO_CHROMOSOME) for start in starts], []
    with _reading(path):
        for chromosome in chromosomes(path, set(wanted)):
            names.append(chromosome.name)
            absent = "in none of the file's regions" if chromosome.length is None else _PAST_END
            for at in wanted.pop(chromosome_key(chromosome.name), ()):
                start, bases = chromosome.fetch(starts[at], ends[at])
                bases = bases.upper()
                fault = "" if _BASE.search(bases) else "all N in the genome" if bases else absent
                rows[at] = start, bases, fault
    return pd.DataFrame(rows, columns=["start", "sequence", "fault"]), names


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cure = "Give a whole FASTA or 2bit file, and delete any index that is not its own."
        raise InputError(f"cannot be read ({error}). {cure}", path) from error


def _require_one_assembly(peaks: pd.Series, faults: pd.Series, path: Path) -> None:
    """On its own assembly no peak lies past a chromosome's end, so a few of those are proof."""
    counts = faults[faults != ""].value_counts().sort_index()
    lost, overshoots = counts.sum(), counts.get(_PAST_END, 0) > _FEW
    if overshoots or lost == len(peaks) or lost > max(_FEW, MOST_MISPLACED * len(peaks)):
        why = _PAST_END if overshoots else counts.idxmax()
        raise InputError(
            f"has no DNA for {lost:,} of the {len(peaks):,} peaks: "
            f"{examples(peaks[faults == why], 3)}, {why}. Give the assembly on which the "
            "peaks were called, or choose some of them with --peaks.",
            path,
        )
