"""`cotf safeguard`: the TFs that recur in minimum covers of the cell types."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cotf.cli.options import Outdir, file_option
from cotf.cli.prepare import LabelsPath
from cotf.errors import InputError
from cotf.settings import flag
from cotf.settings.safeguard import SafeguardSettings
from cotf.tables import Table
from cotf.tables import safeguard as declared

if TYPE_CHECKING:
    import pandas as pd

    from cotf.safeguard.covers import Cover
    from cotf.safeguard.network import Network

_SOURCES = ("ranks", "specificity", "expression")
# An option means nothing without one of these others.
_NEEDS = {
    "tfs": ("expression",),
    "labels": ("expression",),
    "interactions": ("panel",),
    "markers": ("marker_expression", "expression"),
    "marker_expression": ("markers",),
    "orthologs": ("other_species",),
}


def safeguard(
    outdir: Outdir,
    settings: SafeguardSettings,
    ranks: Annotated[
        Path | None,
        file_option("A column of TFs for each cell type, best first; or a matrix of their ranks."),
    ] = None,
    specificity: Annotated[
        Path | None, file_option("Specificity scores of TFs in cell types; higher is more.")
    ] = None,
    expression: Annotated[
        Path | None, file_option("Labelled cells, or a table of genes by cell types.")
    ] = None,
    labels: LabelsPath = None,
    tfs: Annotated[
        Path | None, file_option("The TFs among the genes. By default, those of JASPAR.")
    ] = None,
    panel: Annotated[
        Path | None, file_option("Genes to test for enrichment, such as reprogramming TFs.")
    ] = None,
    interactions: Annotated[
        Path | None, file_option("Pairs of proteins, to seek the panel among their partners.")
    ] = None,
    markers: Annotated[
        Path | None, file_option("Table of `lineage` and `gene`, to correlate with the safeguards.")
    ] = None,
    marker_expression: Annotated[
        Path | None, file_option("Genes by cell types for `--markers`. By default, `--expression`.")
    ] = None,
    lineages: Annotated[
        Path | None, file_option("Table of `cell_type` and `lineage`, for fold changes.")
    ] = None,
    other_species: Annotated[
        Path | None, file_option("Another species' safeguard.tsv, or a list of its safeguards.")
    ] = None,
    orthologs: Annotated[
        Path | None, file_option("Table of `tf` and `other_tf`. By default, TFs match by name.")
    ] = None,
) -> None:
    """Find safeguard TFs, which recur in the smallest sets that cover the cell types (3Scover)."""
    files = {name: given for name, given in locals().items() if name not in ("outdir", "settings")}
    files = {name: path for name, path in files.items() if path}
    _check_options(files)

    from cotf.io.folder import step
    from cotf.io.ownership import owned
    from cotf.io.results import write_table
    from cotf.report.page import FIGURES, PAGE, write_page
    from cotf.report.record import RECORD, provenance, write_run_json
    from cotf.report.safeguard import TITLE, cautions, sections, why_none

    names = [table.file for table in declared.TABLES] + [PAGE, FIGURES, RECORD]
    with owned(outdir, "safeguard", names, files.values()) as folder:
        with step("safeguard", folder, settings, files) as tables:
            network, results = _analyse(files, settings)
            for table, frame in results.items():
                write_table(table, frame, tables)
        record = write_run_json(folder, [folder / "safeguard.json"])
        (folder / "safeguard.json").unlink()
        warnings = cautions(network)
        write_page(folder, TITLE, [*sections(network, results, warnings), provenance(record)])
    for caution in warnings:
        print(f"cotf: warning: {caution}", file=sys.stderr)
    if not results[declared.SAFEGUARD]["safeguard"].any():
        print(f"cotf: {why_none(network)}", file=sys.stderr)


def _check_options(files: Mapping[str, Path]) -> None:
    if sum(source in files for source in _SOURCES) != 1:
        raise InputError("Give exactly one of --ranks, --specificity and --expression.")
    for name, needed in _NEEDS.items():
        if name in files and files.keys().isdisjoint(needed):
            raise InputError(f"{flag(name)} needs {' or '.join(map(flag, needed))}. Give it too.")


def _analyse(
    files: Mapping[str, Path], settings: SafeguardSettings
) -> tuple["Network", dict[Table, "pd.DataFrame"]]:
    from cotf import journal
    from cotf.cli.safeguard_lists import read_follow_ups
    from cotf.safeguard.chance import recur, share_tfs
    from cotf.safeguard.consensus import find_consensus
    from cotf.safeguard.covers import cover_table, rank_tfs
    from cotf.safeguard.groups import group_cell_types, safeguard_links
    from cotf.safeguard.network import FEWEST_CELL_TYPES, Network, link_table, link_top_tfs

    scores, n_tfs = _read_scores(files, settings)
    if "expression" in files and scores.notna().any().sum() < FEWEST_CELL_TYPES <= scores.shape[1]:
        return Network.empty(scores), _nothing_found(scores)
    network = link_top_tfs(
        scores, settings, next(files[name] for name in _SOURCES if name in files)
    )
    follow_ups = read_follow_ups(files, network, settings)  # a bad list should not wait for covers
    covers, links = _cover(network, settings), link_table(network, scores)
    ranking = rank_tfs(network, covers, settings.n_safeguards)
    if settings.method != "paper":
        journal.note(shared_beyond_chance=(shared := share_tfs(links, n_tfs, settings.seed)))
        ranking["safeguard"] &= recur(ranking, len(covers), len(network.cell_types)) & shared
    results = _nothing_found(scores) | {
        declared.SAFEGUARD: ranking,
        declared.COVERS: cover_table(network, covers),
        declared.CELL_TYPE_LINKS: links,
    }
    if not ranking["safeguard"].any():
        asked = [table.file for table in follow_ups] + [
            declared.CONSENSUS.file
        ] * settings.consensus
        journal.drop("follow-ups", "no TF is a safeguard", asked)
        return network, results
    linked = safeguard_links(network, ranking)
    results[declared.CELL_TYPE_GROUPS] = group_cell_types(linked, settings.cell_type_groups)
    if settings.consensus:
        results[declared.CONSENSUS] = find_consensus(network, covers, settings)
    return network, results | {table: follow(ranking) for table, follow in follow_ups.items()}


def _nothing_found(scores: "pd.DataFrame") -> dict[Table, "pd.DataFrame"]:
    import pandas as pd

    ranking = pd.DataFrame({"tf": sorted(scores.index), "frequency": 0.0, "degree": 0})
    empty = declared.COVERS, declared.CELL_TYPE_LINKS, declared.CELL_TYPE_GROUPS
    return {declared.SAFEGUARD: ranking.assign(rank=ranking.index + 1, safeguard=False)} | {
        table: pd.DataFrame(columns=table.names) for table in empty
    }


def _read_scores(
    files: Mapping[str, Path], settings: SafeguardSettings
) -> tuple["pd.DataFrame", int]:
    """The scores, and the number of TFs that could have led a cell type."""
    from cotf.io.specificity import jaspar_tfs, read_ranks, read_specificity

    if "expression" not in files:
        ranks = files.get("ranks")
        scores = (
            read_ranks(ranks, settings.top_tfs) if ranks else read_specificity(files["specificity"])
        )
        return scores, scores.notna().any(axis="columns").sum()

    from cotf import journal
    from cotf.io.gene_lists import read_names
    from cotf.io.profiles import read_profiles
    from cotf.safeguard.specificity import score_specificity, well_expressed

    tfs = read_names(files["tfs"]) if "tfs" in files else jaspar_tfs()
    profiles = read_profiles(files["expression"], settings, tfs, files.get("labels"))
    journal.drop("TFs", "not in the expression file", set(tfs) - set(profiles.spelling))
    n_tfs = well_expressed(profiles, settings).any(axis="columns").sum()
    return score_specificity(profiles, settings), n_tfs


def _cover(network: "Network", settings: SafeguardSettings) -> list["Cover"]:
    from cotf import journal
    from cotf.safeguard.covers import find_covers
    from cotf.safeguard.proofs import prove_covers

    covers = _gather("Covering", find_covers(network, settings), settings.subsamples)
    covers = _gather("Proving", prove_covers(network, covers, settings), settings.subsamples)
    journal.note(
        tfs=len(network.tfs),
        cell_types=len(network.cell_types),
        too_few_cell_types=network.is_thin,
        covers_proven=sum(cover.proven for cover in covers),
    )
    return covers


def _gather(label: str, covers: Iterable["Cover"], total: int) -> list["Cover"]:
    """Show progress in tenths, so that a log does not get a line for every subsample."""
    from cotf.cli.progress import follow

    gathered: list[Cover] = []
    marks = {math.ceil(total * tenth / 10) for tenth in range(1, 11)}

    def tenths() -> Iterator[None]:
        for cover in covers:
            gathered.append(cover)
            if len(gathered) in marks:
                yield

    follow(label, tenths(), len(marks))
    return gathered
