"""Open a genome, chromosome by chromosome: FASTA (plain, gzip or bgzip) or 2bit.

A FASTA file may hold only some regions, each named after its place as `bedtools getfasta` or
`samtools faidx` names it. The regions of one chromosome are then read as that chromosome.
"""

import gzip
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import py2bit
import pysam

from cotf.errors import InputError
from cotf.io.names import chromosome_key
from cotf.io.peaks import PEAK_NAME
from cotf.io.rows import open_text, signature

_TWO_BIT = bytes.fromhex("4327411a")
_COMPLEMENT = str.maketrans("ACGTacgt", "TGCAtgca")


class Chromosome(NamedTuple):
    name: str
    length: int | None  # None if the file has only regions of it
    fetch: Callable[[int, int], tuple[int, str]]  # the known part of a span: its start and bases


class _Record(NamedTuple):
    name: str
    length: int
    bases: Callable[[int, int], str]


def chromosomes(path: Path, wanted: Collection[str]) -> Iterator[Chromosome]:
    """Each is valid until the next. Regions are kept only on the `wanted` chromosome keys."""
    regions: dict[str, list[tuple[int, str]]] = defaultdict(list)
    spellings = {}
    for record in _records(path):
        place = PEAK_NAME.match(record.name.rpartition("::")[2])
        # A chromosome's own name may look like a place, as NC_000001.11 does.
        if not place or chromosome_key(record.name) in wanted:
            yield Chromosome(record.name, record.length, partial(_within, record))
        elif (key := chromosome_key(place[1])) in wanted:
            regions[key].append(_region(record, place, path))
            spellings[key] = place[1]
        else:
            spellings[key] = place[1] if ":" in record.name else record.name
    for key, name in spellings.items():
        yield Chromosome(name, None, _Regions(regions[key]).fetch)


def has_index(path: Path) -> bool:
    """Whether a span can be read without reading all that comes before it."""
    if signature(path) == _TWO_BIT:
        return True
    with open_text(path) as stream:
        if not stream.read(1000).lstrip().startswith(">"):
            raise InputError("does not start with '>'. Give the genome as FASTA or 2bit.", path)
        suffixes = (".fai", ".gzi") if isinstance(stream.buffer, gzip.GzipFile) else (".fai",)
    indexes = [path.with_name(path.name + suffix) for suffix in suffixes]
    return all(it.is_file() and it.stat().st_mtime >= path.stat().st_mtime for it in indexes)


def _within(record: _Record, start: int, end: int) -> tuple[int, str]:
    return start, record.bases(start, min(end, record.length)) if start < record.length else ""


def _region(record: _Record, place: re.Match[str], path: Path) -> tuple[int, str]:
    """Its 0-based start and forward strand. One base more than the span means a 1-based name."""
    start, end = (int(float(number.replace(",", ""))) for number in place.group(2, 3))
    if record.length - (end - start) not in (0, 1):
        raise InputError(
            f"has {record.length:,} bases, but its name spans {end - start:,}. "
            "Name each record after the place of its bases, or give the whole genome.",
            path,
            f"record {record.name}",
        )
    bases = _within(record, 0, record.length)[1]
    if record.name.endswith(("(-)", ":-")):
        bases = bases.translate(_COMPLEMENT)[::-1]
    return end - record.length, bases


class _Regions:
    """The regions of one chromosome, cut so that none overlaps another."""

    def __init__(self, regions: list[tuple[int, str]]) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.bases: list[str] = []
        for start, bases in sorted(regions):
            new = max(start, self.ends[-1]) if self.ends else start
            if new < start + len(bases):
                self.starts.append(new)
                self.ends.append(start + len(bases))
                self.bases.append(bases[new - start :])

    def fetch(self, start: int, end: int) -> tuple[int, str]:
        """From the first known base to the last, with N in the gaps between regions."""
        inside = range(bisect_right(self.ends, start), bisect_left(self.starts, end))
        first, known = max(start, self.starts[inside[0]]) if inside else start, ""
        for at in inside:
            offset = self.starts[at]
            known = known.ljust(offset - first, "N")
            known += self.bases[at][max(start - offset, 0) : end - offset]
        return first, known


def _records(path: Path) -> Iterator[_Record]:
    """Without a fresh index a FASTA is streamed, since building one writes beside the input."""
    read = _two_bit if signature(path) == _TWO_BIT else _indexed if has_index(path) else _streamed
    pysam.set_verbosity(0)  # htslib would print its own lines beside the one message
    return read(path)


def _two_bit(path: Path) -> Iterator[_Record]:
    with closing(py2bit.open(str(path))) as genome:
        for name, length in genome.chroms().items():
            yield _Record(name, length, partial(genome.sequence, name))


def _indexed(path: Path) -> Iterator[_Record]:
    with pysam.FastaFile(str(path)) as fasta:
        for name, length in zip(fasta.references, fasta.lengths, strict=True):
            yield _Record(name, length, partial(fasta.fetch, name))


def _streamed(path: Path) -> Iterator[_Record]:
    with pysam.FastxFile(str(path), persist=False) as records:
        for record in records:
            bases = (record.sequence or "").replace(" ", "").replace("\t", "")
            yield _Record(record.name or "", len(bases), partial(_slice, bases))


def _slice(sequence: str, start: int, end: int) -> str:
    return sequence[start:end]
