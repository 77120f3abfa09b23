"""`cotf collect`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from cotf.cli.left_out import regions_alone
from cotf.cli.options import Outdir
from cotf.cli.run import RESULTS
from cotf.io.claims import read_record
from cotf.io.ownership import owned


def collect(
    folders: Annotated[
        list[Path],
        typer.Argument(help="The folders that the steps wrote, in any order.", exists=True),
    ],
    outdir: Outdir,
) -> None:
    """Copy the results of steps that ran one by one into the layout of `run` or `regions`."""
    with owned(outdir, "regions" if regions_alone(folders) else "run", RESULTS, folders) as results:
        for folder in folders:
            whole = {"scan": "scan", "prepare": "prepared", "train": f"models/{folder.name}"}
            for step, place in whole.items():
                if read_record(folder / f"{step}.json"):
                    shutil.copytree(folder, results / place)
                    break
            else:
                for file in folder.iterdir():
                    if file.name in RESULTS:
                        copy = shutil.copytree if file.is_dir() else shutil.copyfile
                        copy(file, results / file.name)
