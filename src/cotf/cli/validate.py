"""The validations of a run, in its work folder. `given` holds the run's arguments."""

from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

from cotf.cli.ablate import ablate
from cotf.cli.chip import CHIP_SHEET, chip
from cotf.cli.eqtl import EQTL, eqtl
from cotf.cli.gates import gates
from cotf.cli.liftover import CHAIN, liftover
from cotf.cli.replicate import OTHER_EXPRESSION, replicate
from cotf.cli.summarise import summarise
from cotf.cli.umap import umap
from cotf.io.folder import once

Eqtl = Annotated[Path | None, EQTL]
Chain = Annotated[Path | None, CHAIN]
ChipSheet = Annotated[Path | None, CHIP_SHEET]
OtherExpression = Annotated[Path | None, OTHER_EXPRESSION]
Folders = tuple[Path | None, Path | None, Path | None, Path | None]


def validate_cells(work: Path, given: SimpleNamespace) -> None:
    """Those that only the test across cells has. Gates always run, and the others when asked."""
    scanned, prepared, settings = work / "scan", work / "prepared", given.validating
    models = sorted((work / "models").iterdir())
    once(gates)(work, prepared, work, settings)
    if other := given.other_expression:
        steps = given.training, given.scoring, given.testing, given.calling
        once(replicate)(models, other, prepared, work, work, settings, *steps, given.other_labels)
    if settings.ablation:
        folders = scanned, prepared, work, work
        once(ablate)(models, given.expression, *folders, given.training, given.labels)
    if settings.umap:
        once(umap)(given.expression, prepared, work, settings, given.labels)


def validate_calls(work: Path, given: SimpleNamespace, folders: Folders) -> None:
    """Those of either test. `folders` are `--scanned`, `--prepared`, `--calls` and `--regions`."""
    settings, (scanned, _, calls, regions) = given.validating, folders
    if calls or given.gene_sets or given.known_pairs:
        once(summarise)(work, settings, *folders, given.gene_sets, given.known_pairs)
    if given.eqtl:
        once(eqtl)(given.eqtl, work, settings, *folders, given.genome, given.gtf)
    if given.chain:
        once(liftover)(given.chain, work, settings, scanned, regions)
    if given.chip:  # never skipped: a file that the sheet lists may have changed
        chip(given.chip, work, settings, *folders, work if given.chain else None)
