"""Read time courses, and join them to the binding or the occupancy of TFs."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.delimited import Matrix, header_key, read_matrix, sheet_names
from cotf.io.names import excel_dates, match_names
from cotf.io.signals import read_signals
from cotf.io.studies import LEAST_TIMES, Courses
from cotf.io.times import parse_times
from cotf.settings.kinetics import CourseSettings

# The cost of a fit grows with the square of the samples.
MOST_SAMPLES = 400
_ROUNDING = 0.01
_TF_SHEET = re.compile(r"(?<![a-z])tfs?(?![a-z])", re.I)


def read_courses(
    expression: Path, binding: Path | None, occupancy: Path | None, settings: CourseSettings
) -> Courses:
    source = binding or occupancy
    if not source or (binding and occupancy):
        raise InputError("Give either --binding or --occupancy.")
    if occupancy:
        genes = _read_expression(expression, settings, ())[0]
        courses = _from_occupancy(genes, occupancy, settings.max_regulators)
        joins = not courses.edges.empty
    else:
        signals = read_signals(source)
        genes, tfs = _read_expression(expression, settings, set(signals["gene"]))
        signals["tf"] = _respelled(signals["tf"], tfs.index, "TFs", source)
        signals["gene"] = _respelled(signals["gene"], genes.index, "genes", source)
        # A TF's row is there to give its level. It is a target only if something binds it.
        regulators_only = set(signals["tf"]) - set(signals["gene"]) if tfs is genes else set()
        targets = genes[~genes.index.isin(regulators_only)]
        courses = from_signals(targets, tfs, signals, settings.max_regulators, source.is_dir())
        named = signals["tf"].isin(tfs.index) & signals["gene"].isin(targets.index)
        joins = (signals["signal"][named] > 0).any()
    if not joins:
        message = f"binds no gene of {expression.name} by a TF with a level there. Check the names."
        raise InputError(message, source)
    journal.note(
        genes=len(courses.genes),
        tfs=courses.edges["tf"].nunique(),
        time_points=len(np.unique(courses.times)),
        samples=len(courses.times),
    )
    return courses


def from_signals(
    genes: pd.DataFrame,
    tfs: pd.DataFrame,
    signals: pd.DataFrame,
    most: int,
    are_sites: bool = False,
) -> Courses:
    """Join two tables of names by times to the `tf`, `gene` and `signal` of each peak.

    As in the authors' program, an affinity is a TF's summed signal at a gene, divided by the
    standard deviation of all such sums.
    """
    sums = signals.sort_values("signal").groupby(["gene", "tf"], as_index=False)["signal"].sum()
    sums = sums[sums["signal"] > 0]
    spread, mean = sums["signal"].std(), sums["signal"].mean()
    sums = sums.assign(affinity=sums["signal"] / (spread if spread > 1e-9 * mean else mean))
    regulators = tfs[tfs.index.isin(sums["tf"])].sort_index()
    # `A NOT B` and `A OR B` are the curve of `A` where B is absent, and would take its confidence.
    absent = (regulators.fillna(0) == 0).all(axis=1)
    journal.drop("TFs", "never expressed, or without a course", regulators.index[absent])
    regulators = regulators[~absent]
    edges = sums[sums["tf"].isin(regulators.index) & sums["gene"].isin(genes.index)]
    edges = edges.assign(profile=regulators.index.get_indexer(edges["tf"]))
    edges["merit"] = edges["affinity"]
    if are_sites:
        edges["merit"] = _rarity(sums)[edges.index] * edges["tf"].map(_change(regulators))
    return _courses(genes, edges, regulators, most, given_occupancy=False)


def _rarity(sites: pd.DataFrame) -> pd.Series:
    """Minus the log of the share of genes in which the TF holds as large a part of all sites.

    A raw count favours the motifs that match everywhere, such as those of runs of A.
    """
    part = sites["signal"] / sites.groupby("gene")["signal"].transform("sum")
    as_large = part.groupby(sites["tf"]).rank(method="max", ascending=False)
    return -np.log(as_large / (sites["gene"].nunique() + 1))


def _change(levels: pd.DataFrame) -> pd.Series:
    """How far each TF moves, as a rank from 0 to 1. The root evens out the noise of counts."""
    return levels.clip(lower=0).pow(0.5).std(axis=1).rank(pct=True)


def _from_occupancy(genes: pd.DataFrame, path: Path, most: int) -> Courses:
    """A row for each TF and gene, or with no column of genes a row for each TF."""
    matrix = read_matrix(path)
    profiles = _by_time(matrix, path).reset_index(drop=True)
    _check_cover(profiles, genes, path)
    outside = ((profiles < 0) | (profiles > 1)).any(axis=1) | profiles.isna().all(axis=1)
    if outside.any():
        place = f"line {matrix.lines[outside.argmax()]}"
        raise InputError("is no occupancy. Give values from 0 to 1.", path, place)
    named = matrix.annotations.rename(columns=header_key).filter(["tf", "gene"]).to_dict("list")
    edges = pd.DataFrame({"gene" if "tf" in named else "tf": matrix.rows} | named)
    edges = edges.assign(profile=edges.index, affinity=profiles.mean(axis=1))
    if "gene" not in edges:
        edges = edges.merge(pd.DataFrame({"gene": genes.index}), how="cross")
    edges["gene"] = _respelled(edges["gene"], genes.index, "genes", path)
    edges["tf"] = edges["tf"].replace(match_names(edges["tf"].unique(), genes.index))
    if (again := edges.duplicated(["gene", "tf"])).any():
        place = f"line {matrix.lines[edges['profile'][again].iloc[0]]}"
        raise InputError("repeats a TF. Give a row for each `tf` and `gene`.", path, place)
    edges = edges[edges["gene"].isin(genes.index) & (edges["affinity"] > 0)].eval(
        "merit = affinity"
    )
    return _courses(genes, edges, profiles, most, given_occupancy=True)


def _courses(
    genes: pd.DataFrame,
    edges: pd.DataFrame,
    profiles: pd.DataFrame,
    most: int,
    given_occupancy: bool,
) -> Courses:
    ranked = edges.sort_values(["merit", "tf"], ascending=[False, True])
    strong = ranked.groupby("gene").cumcount() < most
    weak = ranked["tf"][~strong] + " at " + ranked["gene"][~strong]
    journal.drop("TFs of a gene", "weaker than its --max-regulators strongest", weak)
    kept = ranked[strong].sort_values(["gene", "tf"], ignore_index=True)
    genes = genes.sort_index()
    return Courses(
        genes.columns.to_numpy(float),
        genes.index.tolist(),
        np.ascontiguousarray(genes),
        kept[["gene", "tf", "profile", "affinity"]],
        np.ascontiguousarray(profiles),
        profiles.columns.to_numpy(float),
        given_occupancy,
    )


def _respelled(names: pd.Series, known: pd.Index, what: str, path: Path) -> pd.Series:
    """Names as the expression file spells them. Those that it lacks stay as they are."""
    distinct = names.unique()
    matched = match_names(distinct, known)
    if not matched:
        raise InputError(
            f"has the {what} {examples(distinct)}, but the expression file has {examples(known)}. "
            "Give both the same kind of name, and the TFs rows of their own.",
            path,
        )
    dates = set(excel_dates(distinct)) - matched.keys()
    journal.drop(f"{what} of {path.name}", "made dates by a spreadsheet", dates)
    absent = set(distinct) - matched.keys() - dates
    journal.drop(f"{what} of {path.name}", "not in the expression file", absent)
    return names.map(matched).fillna(names)


def _read_expression(
    path: Path, settings: CourseSettings, known: Collection[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes and the TFs by times. They are one table unless a workbook has a sheet of TFs."""
    if settings.pseudotime_column:
        from cotf.io.pseudotime import read_pseudotime  # needs the readers of single cells

        genes = read_pseudotime(path, settings.pseudotime_column, settings.time_bins, known)
        return genes, genes
    if path.is_dir() or path.suffix.lower() in (".h5ad", ".h5"):
        raise InputError("holds single cells. Name their time by --pseudotime-column.", path)
    sheets = sheet_names(path)
    of_tfs = [sheet for sheet in sheets if _TF_SHEET.search(sheet)]
    others = [sheet for sheet in sheets if sheet not in of_tfs]
    if not (of_tfs and others):
        genes = _read_sheet(path, None)
        return genes, genes
    of_genes = next((sheet for sheet in others if "gene" in sheet.casefold()), others[0])
    genes, tfs = _read_sheet(path, of_genes), _read_sheet(path, of_tfs[0])
    _check_cover(tfs, genes, path)
    # A TF that is on both sheets gets one spelling.
    return genes, tfs.rename(index=match_names(tfs.index, genes.index))


def _read_sheet(path: Path, sheet: str | None) -> pd.DataFrame:
    table = _by_time(read_matrix(path, sheet), path)
    _refuse_z_scores(table, path)
    if table.index.has_duplicates:
        repeated = table.index[table.index.duplicated()]
        journal.drop("rows", "averaged with another of the same gene", repeated)
        table = table.groupby(level=0).mean()
    return table.drop(index="", errors="ignore")


def _refuse_z_scores(table: pd.DataFrame, path: Path) -> None:
    """They have lost the zero that a rate of decay and an occupancy are measured from."""
    unit = [(table.std(axis=1, ddof=ddof) - 1).abs() < _ROUNDING for ddof in (0, 1)]
    if ((table.mean(axis=1).abs() < _ROUNDING) & (unit[0] | unit[1])).mean() > 0.5:
        raise InputError("holds z-scores. Give the levels or their logarithms, unscaled.", path)


def _by_time(matrix: Matrix, path: Path) -> pd.DataFrame:
    """A matrix with its times as ascending columns, whichever way round it was saved."""
    if np.isinf(matrix.values).any():
        place = f"line {matrix.lines[np.isinf(matrix.values).any(axis=1).argmax()]}"
        raise InputError("has an infinite value. Leave it empty, or take log(x + 1).", path, place)
    matrix = _headed(matrix, path)
    table, times = pd.DataFrame(matrix.values, matrix.rows), parse_times(matrix.columns)
    if np.isnan(times).mean() > 0.5 and _rows_are_times(matrix):
        table, times = pd.DataFrame(matrix.values.T, matrix.columns), parse_times(matrix.rows)
    elif np.isnan(times).any():
        raise InputError(
            f"no time can be read from {examples(np.array(matrix.columns)[np.isnan(times)])}. "
            "Head each column with its time, as 0, 1.5, t0, CT_18 or 2h_rep1. "
            "For single cells, give --pseudotime-column.",
            path,
            "header",
        )
    table = table.set_axis(times, axis=1).dropna(axis=1, how="all")
    if table.columns.nunique() < LEAST_TIMES or table.shape[1] > MOST_SAMPLES:
        raise InputError(
            f"has {table.shape[1]} samples at {table.columns.nunique()} times. Give at least "
            f"{LEAST_TIMES} times, in at most {MOST_SAMPLES} samples.",
            path,
        )
    # Replicates are put in order of their totals, so the file's order changes nothing.
    totals = np.nansum(np.sort(table.to_numpy(), axis=0), axis=0)
    return table.iloc[:, np.lexsort((totals, table.columns))]


def _headed(matrix: Matrix, path: Path) -> Matrix:
    """A header of bare, uneven times looks like a row of values, but ascends."""
    if matrix.lines[0] > 1:
        return matrix
    times = matrix.values[0]
    if not (np.diff(times) >= 0).all():
        raise InputError("holds no times. Add a header, as gene,0,1,2,4,8.", path, "line 1")
    rest = matrix.rows[1:], list(map(str, times)), matrix.lines[1:], matrix.annotations[1:]
    return Matrix(matrix.values[1:], *rest)


def _rows_are_times(matrix: Matrix) -> bool:
    """The numbers of cells, and those that unnamed rows get from 1 on, are no times."""
    cells = any(header_key(name).endswith("time") for name in matrix.columns)
    numbered = matrix.rows == [str(row + 1) for row in range(len(matrix.rows))]
    return not (cells or numbered or np.isnan(parse_times(matrix.rows)).any())


def _check_cover(tfs: pd.DataFrame, genes: pd.DataFrame, path: Path) -> None:
    if tfs.columns[0] > genes.columns[0] or tfs.columns[-1] < genes.columns[-1]:
        raise InputError(
            f"gives the TFs from {tfs.columns[0]:g} to {tfs.columns[-1]:g}, but the genes run from "
            f"{genes.columns[0]:g} to {genes.columns[-1]:g}. Give the TFs over the whole course.",
            path,
        )
