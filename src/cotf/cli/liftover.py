"""`cotf liftover`."""

from pathlib import Path
from typing import Annotated

from cotf import journal
from cotf.cli.options import AnyScanned, Outdir, Regions, file_option
from cotf.errors import InputError
from cotf.settings.validation import LiftoverSettings
from cotf.tables.binding import PEAKS
from cotf.tables.regions import REGION_PAIRS
from cotf.tables.validation import LIFTED_PEAKS

CHAIN = file_option("UCSC chain file from the links' assembly to that of the ChIP-seq peaks.")


def liftover(
    chain: Annotated[Path, CHAIN],
    outdir: Outdir,
    settings: LiftoverSettings,
    scanned: AnyScanned = None,
    regions: Regions = None,
) -> None:
    """Lift the linked peaks to another assembly, and say why each lost one is lost."""
    import pandas as pd

    from cotf.io.chains import read_chains
    from cotf.io.folder import step
    from cotf.io.region_calls import RegionCalls
    from cotf.io.results import read_result, write_table
    from cotf.validation.liftover import lift_peaks

    if scanned and not regions and (scanned.parent / REGION_PAIRS.file).exists():
        regions = scanned.parent  # a finished run, whose region calls `cotf chip` will read too
    with step("liftover", outdir, settings, {"chain": chain}) as folder:
        parts = [read_result(PEAKS, scanned)] if scanned else []
        if regions and (len((tested := RegionCalls(regions)).called) or not scanned):
            parts.append(tested.peaks)
        if not sum(map(len, parts)):
            raise InputError("There are no peaks to lift. Give --scanned, --regions or both.")
        peaks = pd.concat(parts).drop_duplicates("peak", ignore_index=True)
        lifted = lift_peaks(peaks, read_chains(chain, peaks), settings.min_match)
        if not lifted["match"].any():
            raise InputError(
                f"aligns no base of the {len(peaks):,} linked peaks. "
                "Give a chain that starts from the assembly of the links.",
                chain,
            )
        journal.note(peaks=lifted["status"].value_counts().to_dict())
        write_table(LIFTED_PEAKS, lifted, folder)
