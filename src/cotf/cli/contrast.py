"""`cotf contrast`."""

import json
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cotf.cli.options import Outdir, file_option
from cotf.errors import InputError
from cotf.settings.comparison import ContrastSettings
from cotf.tables.comparison import DIFFERENCES, DONOR_EFFECTS, GROUP_FOLDERS, GROUPS, TABLES
from cotf.tables.cooperation import INTERACTIONS
from cotf.tables.expression import GENES

RESULTS = (*(table.file for table in TABLES), GROUP_FOLDERS, "report.html", "figures", "run.json")


def contrast(
    folders: Annotated[
        list[Path], typer.Argument(help="Each group's results, in any order.", exists=True)
    ],
    grouped: Annotated[Path, file_option("Folder written by `cotf groups`.")],
    outdir: Outdir,
    settings: ContrastSettings,
) -> None:
    """Test the differences between groups that ran one by one; lay all out as `cotf compare`."""
    from cotf.io.ownership import owned
    from cotf.io.prepared import read_prepare_settings
    from cotf.io.results import read_result

    if not (grouped / "groups.json").is_file():
        raise InputError("has no groups.json. Give the folder that `cotf groups` wrote.", grouped)
    rows = read_result(GROUPS, grouped).drop_duplicates("group")
    chosen = {folder: read_prepare_settings(folder / "prepared") for folder in folders}
    with owned(outdir, "compare", RESULTS, [*folders, grouped]) as work:
        for group, kind, name in rows[["group", "kind", "folder"]].itertuples(index=False):
            found = [folder for folder in folders if getattr(chosen[folder], kind) == group]
            if len(found) != 1:
                raise InputError(
                    f"{len(found)} of the folders hold the results of {group!r}. Give one."
                )
            shutil.copytree(
                found[0], work / GROUP_FOLDERS / name, ignore=shutil.ignore_patterns(".*")
            )
        for name in GROUPS.file, "groups.json":
            shutil.copyfile(grouped / name, work / name)
        contrast_in(work, settings)


def contrast_in(work: Path, settings: ContrastSettings) -> None:
    """Add the tables and the report to a work folder that holds the groups and their results."""
    from cotf.cooperation.differences import Group, find_differences
    from cotf.cooperation.shortlist import READ
    from cotf.io.folder import staged, step
    from cotf.io.prepared import read_cells
    from cotf.io.results import read_blocks, read_result, write_table
    from cotf.report.comparison import TITLE, sections
    from cotf.report.page import write_page
    from cotf.report.record import provenance, write_run_json

    def read_group(label: str, folder: Path, donors: Mapping[str, str]) -> Group:
        prepared = folder / "prepared"
        batches = json.loads((prepared / "prepare.json").read_bytes())["facts"].get(
            "batch_names", []
        )
        if not batches or set(batches) - donors.keys():
            raise InputError(
                f"lacks the batches of {GROUPS.file}. Give the same --batch-column.", folder
            )
        return Group(
            label,
            partial(read_blocks, INTERACTIONS, folder, READ),
            partial(read_cells, prepared),
            [donors[batch] for batch in batches],
            read_result(GENES, prepared, ["gene", "mean_count"]).set_index("gene")["mean_count"],
        )

    listed = read_result(GROUPS, work)
    with step("contrast", work, settings) as folder:
        groups = [
            read_group(
                label, work / GROUP_FOLDERS / name, rows.set_index("batch")["donor"].to_dict()
            )
            for (label, name), rows in listed.groupby(["group", "folder"], sort=False)
        ]
        differences, effects = find_differences(groups, settings)
        write_table(DIFFERENCES, differences, folder)
        write_table(DONOR_EFFECTS, effects, folder)
    with staged(work) as folder:
        record = write_run_json(folder, [work / "groups.json", work / "contrast.json"])
        for label, name in listed[["group", "folder"]].drop_duplicates().to_numpy():
            own = json.loads((work / GROUP_FOLDERS / name / "run.json").read_bytes())["dropped"]
            record["dropped"] += [loss | {"what": f"{loss['what']} ({label})"} for loss in own]
        found = sections(listed, read_result(DIFFERENCES, work), effects, settings.fdr)
        write_page(folder, TITLE, [*found, provenance(record)])
