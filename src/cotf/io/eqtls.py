"""Significant eQTLs from GTEx, the eQTL Catalogue or a plain table, read block by block."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.delimited import column_positions, open_text, read_columns, sheet_names
from cotf.io.genome import read_bases
from cotf.io.genome_line import GenomeLine
from cotf.io.peaks import head_rows, no_shared_chromosome
from cotf.io.rows import PARQUET, signature

_GENE = {
    "gene": (
        *("egene", "gene id", "phenotype id", "molecular trait id", "ensembl id", "ensg"),
        *("gene name", "gene symbol", "symbol"),
    )
}
_OPTIONAL = {
    "name": ("gene name", "gene symbol", "symbol"),
    "variant": ("variant id", "snp", "snp id", "esnp", "rsid", "id"),
    "chrom": ("chr", "chromosome", "snp chr", "variant chr", "seqnames"),
    "position": ("pos", "variant pos", "snp pos", "bp", "base pair location"),
    "q": ("qval", "q value", "fdr", "padj", "p adj", "adjusted p"),
    "p": ("pvalue", "pval", "pval nominal"),
    # Corrected by permutation for the gene's many variants, as FastQTL, QTLtools and tensorQTL do.
    "gene_p": ("p beta", "pval beta", "adj beta pval", "bpval", "p perm", "pval perm", "ppval"),
    "selected": ("pval nominal threshold", "cs id"),  # GTEx's significant pairs; credible sets
}
_NUMBERS = ("position", "q", "p", "gene_p")
_PLACE = r"^(?P<chrom>.+)[_:-](?P<position>\d+)(?:[_:-][^\d_:-][^_:-]*){0,3}$"
_ALLELES = re.compile(r"[_:-]\d+[_:-]([ACGT])[_:/>-]([ACGT])(?:_\w+)?$")
_SMALL_FILE, _BLOCK = 2**20, 2**22  # bytes
_SAMPLED = 3000
_RIGHT = 0.95  # of variants have the genome's base as an allele; on a wrong assembly, half do


@dataclass(frozen=True)
class Eqtls:
    """`place` is a position on the `GenomeLine` of the linked peaks."""

    hits: pd.DataFrame  # variant, gene, place: the significant rows that lie in a peak
    significant: pd.DataFrame  # gene (categorical), place: all those on the peaks' chromosomes
    names: dict[str, str]  # the symbol of each gene, where the file has both


def read_eqtls(path: Path, peaks: pd.DataFrame, fdr: float, genome: Path | None = None) -> Eqtls:
    """Rows count by their q-value, else by Benjamini-Hochberg on their p-value, else all do.

    Where a row has both its own and its gene's p-value, the larger counts.
    """
    sieve = _Sieve(GenomeLine(peaks), fdr, path)
    for block in _blocks(path):
        sieve.add(block)
    if not sieve.line.has_any(sieve.chromosomes):
        raise no_shared_chromosome(sorted(sieve.chromosomes), peaks["chrom"].unique(), path)
    _check_assembly(sieve, genome)
    p = np.concatenate([part["p"] for part in sieve.possible])
    threshold = _threshold(p, sieve.n_tests, fdr)
    journal.note(rows=sieve.n_rows, significant_rows=np.sum(p <= threshold))
    passing = (pc.field("p") <= threshold) & (pc.field("place") >= 0)
    hits, significant = (
        pa.concat_tables(parts).filter(passing).drop_columns("p").to_pandas()
        for parts in (sieve.inside, sieve.possible)
    )
    return Eqtls(hits.drop_duplicates(), significant, sieve.names)


@dataclass
class _Sieve:
    """What is kept of the blocks. Which rows are significant is known only after the last."""

    line: GenomeLine
    fdr: float
    path: Path
    possible: list[pa.Table] = field(default_factory=list)  # the rows that may be significant
    inside: list[pa.Table] = field(default_factory=list)  # those of them in a peak, in full
    sampled: list[pa.Table] = field(default_factory=list)
    chromosomes: set[str] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)
    n_rows: int = 0
    n_tests: int = 0
    n_inside: int = 0  # significant or not

    def add(self, block: pa.Table) -> None:
        chrom, position = _places(block, self.path)
        place, p = self.line.place(chrom, position - 1), _p_values(block, self.fdr, self.path)
        inside, possible = self.line.covered(place), p <= self.fdr
        variants = block["variant"] if "variant" in block.column_names else _spelled(block)
        rows = pa.table({"variant": variants, "gene": block["gene"], "place": place, "p": p})
        brief = pa.table({"gene": block["gene"].dictionary_encode(), "place": place, "p": p})
        self.possible.append(brief.filter(possible))
        self.inside.append(rows.filter(inside & possible))
        self.sampled = [_sample(pa.concat_tables([*self.sampled, rows]))]
        self.chromosomes.update(chrom.categories)
        self.n_rows += len(p)
        self.n_tests += int(np.sum(~np.isnan(p)))
        self.n_inside += int(inside.sum())
        if "name" in block.column_names:
            named = block.group_by(["gene", "name"]).aggregate([]).to_pydict()
            self.names.update(zip(named["gene"], named["name"], strict=True))


def _blocks(path: Path) -> Iterable[pa.Table]:
    """A small file may be saved in any way. A large one is as a program wrote it, and streams."""
    if signature(path) == PARQUET:
        return _parquet(path)
    if path.stat().st_size > _SMALL_FILE and not sheet_names(path):
        return _stream(path)
    table = read_columns(path, _GENE, _OPTIONAL)
    numbers = {name: table.numbers(name, allow_missing=True) for name in _NUMBERS if name in table}
    return [pa.Table.from_pandas(table.text.assign(**numbers), preserve_index=False)]


def _positions(headings: list[str], path: Path, place: str | None = None) -> dict[str, int]:
    positions = column_positions(headings, _GENE | _OPTIONAL)
    if "gene" not in positions:
        message = f"no column is called 'gene'; found {examples(headings, 12)}."
        raise InputError(f"{message} Give a header that names gene.", path, place)
    return positions


def _type(column: str) -> pa.DataType:
    return pa.float64() if column in _NUMBERS else pa.string()


def _parquet(path: Path) -> Iterator[pa.Table]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            headings = file.schema_arrow.names
            columns = {name: headings[at] for name, at in _positions(headings, path).items()}
            if not file.metadata.num_rows:
                raise InputError("has no rows. Give a table with rows.", path)
            for batch in file.iter_batches(columns=list(columns.values())):
                parts = {
                    name: batch[heading].cast(_type(name)) for name, heading in columns.items()
                }
                yield pa.table(
                    {
                        name: it if name in _NUMBERS else it.fill_null("")
                        for name, it in parts.items()
                    }
                )
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot be read ({error}). Give a whole file.", path) from error


def _stream(path: Path) -> Iterator[pa.Table]:
    head = head_rows(path)
    header = next((row for row in head if column_positions(row.fields, _GENE)), head[0])
    positions = _positions(header.fields, path, f"line {header.line}")
    columns = {f"f{at}": name for name, at in positions.items()}
    types = {key: _type(name) for key, name in columns.items()}
    with open_text(path) as stream:
        text = next(islice(stream, header.line - 1, None))
        stream.seek(0)
        try:
            for batch in pyarrow.csv.open_csv(
                stream.buffer,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    skip_rows=header.line,
                    autogenerate_column_names=True,
                    block_size=_BLOCK,
                ),
                pyarrow.csv.ParseOptions(delimiter=next(filter(text.__contains__, "\t;,"), " ")),
                pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(columns)),
            ):
                yield pa.table(batch.columns, list(columns.values()))
        except pa.ArrowException as error:
            cure = "Give one header, as many fields in each row, and numbers written as 0.001."
            raise InputError(f"cannot be read ({error}). {cure}", path) from error


def _places(block: pa.Table, path: Path) -> tuple[pd.Categorical, np.ndarray]:
    """Each row's chromosome and 1-based position, from their columns or from the variant's id."""
    if {"chrom", "position"} <= set(block.column_names):
        chrom, position = block["chrom"], block["position"]
    elif "variant" in block.column_names:
        chrom, position = pc.extract_regex(block["variant"], _PLACE).flatten()
    else:
        message = "has no variants. Give a column variant, or columns chrom and position."
        raise InputError(message, path)
    position = position.cast(pa.float64()).to_numpy()
    if not (sound := (position >= 1) & (position < GenomeLine.LONGEST) & (position % 1 == 0)).all():
        row = block.slice(int(sound.argmin()), 1).to_pylist()[0]
        raise InputError(
            f"the variant {row.get('variant', '')!r} of {row['gene']} has no position. Write it as "
            "chr1_64764_C_T, or give columns chrom and position (counted from 1).",
            path,
        )
    return chrom.dictionary_encode().to_pandas().array, position.astype(np.int64)


def _p_values(block: pa.Table, fdr: float, path: Path) -> np.ndarray:
    """What Benjamini-Hochberg ranks. A row that the file itself calls significant gets 0."""
    p_columns = sorted({"p", "gene_p"} & set(block.column_names))
    for column in sorted({*p_columns, "q"} & set(block.column_names)):
        if len(wrong := block[column].filter(np.abs(block[column].to_numpy() - 0.5) > 0.5)):
            message = (
                f"{wrong[0]} is no {column[-1]}-value. Give numbers from 0 to 1, not logarithms."
            )
            raise InputError(message, path)
    if "q" in block.column_names:
        return np.where(block["q"].to_numpy() <= fdr, 0, np.nan)
    if p_columns and "selected" not in block.column_names:
        return np.max([block[column].to_numpy() for column in p_columns], axis=0)
    return np.zeros(len(block))


def _threshold(small_p: np.ndarray, n_tests: int, fdr: float) -> float:
    """The largest significant p, from all those that are at most `fdr`."""
    ordered = np.sort(small_p)
    return ordered[ordered * n_tests <= fdr * np.arange(1, len(ordered) + 1)].max(initial=-1)


def _spelled(block: pa.Table) -> pa.ChunkedArray:
    position = block["position"].cast(pa.int64()).cast(pa.string())
    return pc.binary_join_element_wise(block["chrom"], position, ":")


def _sample(block: pa.Table) -> pa.Table:
    """Rows of distinct places, picked by a hash of the place so that row order does not count."""
    place = block["place"].to_numpy()
    usable = np.flatnonzero(place >= 0)
    _, first = np.unique(pd.util.hash_array(place[usable]), return_index=True)
    return block.take(usable[first[:_SAMPLED]])


def _check_assembly(sieve: _Sieve, genome: Path | None) -> None:
    """Refuse alleles that are not the genome's, and an empty result that may be due to that."""
    sampled, path = sieve.sampled[0].to_pandas(), sieve.path
    alleles = sampled["variant"].str.extract(_ALLELES).dropna()
    n_read = n_right = 0
    if genome and alleles[0].nunique() > 2:  # made-up ids give every variant the same alleles
        bases = read_bases(genome, sieve.line.locate(sampled["place"][alleles.index]))
        n_read, n_right = (
            bases.isin(list("ACGT")).sum(),
            alleles.eq(bases, axis=0).any(axis=1).sum(),
        )
    journal.note(alleles_checked=n_read, alleles_in_genome=n_right)
    odds = n_right * np.log10(2 * _RIGHT) + (n_read - n_right) * np.log10(2 * (1 - _RIGHT))
    cure = "Give eQTLs on the assembly of the links; --chain does not apply to them."
    if odds < -3:
        message = f"the genome has neither allele of {n_read - n_right:,} of {n_read:,} variants."
        raise InputError(f"is on another assembly: {message} {cure}", path)
    if odds < 1 and not sieve.n_inside:
        message = "has no variant in a linked peak, and no alleles that confirm its assembly."
        raise InputError(f"{message} {cure}", path)
