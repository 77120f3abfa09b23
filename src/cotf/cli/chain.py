"""The steps of `cotf run` and `cotf regions`, one after another."""

from dataclasses import asdict, fields
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from cotf.cli.call import call
from cotf.cli.candidates import candidates
from cotf.cli.cobind import cobind
from cotf.cli.export import export
from cotf.cli.grammar import grammar
from cotf.cli.left_out import cells_left_out, facts_of, require_a_test
from cotf.cli.link import link
from cotf.cli.network import network
from cotf.cli.perturb import perturb
from cotf.cli.prepare import prepare
from cotf.cli.progress import stage
from cotf.cli.region_tests import region_tests
from cotf.cli.report import report
from cotf.cli.scan import scan
from cotf.cli.triples import triples
from cotf.cli.validate import validate_calls, validate_cells
from cotf.cli.verdict import verdict
from cotf.io.folder import once
from cotf.io.region_calls import RegionCalls
from cotf.settings import ErrorRate, Method, Settings
from cotf.settings.binding import MotifSettings
from cotf.settings.exports import ExportSettings
from cotf.settings.expression import Selection
from cotf.settings.network import NetworkSettings
from cotf.settings.triples import TripleSettings
from cotf.tables.linking import PEAK_LINKS

Part = TypeVar("Part", bound=Settings)


def regions_in(work: Path, **arguments: Any) -> None:
    """All the steps of `cotf regions`, in a work folder."""
    given = SimpleNamespace(**arguments, exporting=ExportSettings())
    _test_regions(work, given)
    _conclude(work, given, regions=True)


def run_in(work: Path, **arguments: Any) -> None:
    """All the steps of `cotf run`, in a work folder that holds the record of its check."""
    given = SimpleNamespace(**arguments)
    if given.chosen.tests == "cells":
        cells_in(work, **arguments)
        return
    _test_regions(work, given)
    if not cells_left_out([work]):
        _link(work, given)
    why = cells_left_out([work])
    if RegionCalls(work).drivers.empty:
        require_a_test(facts_of("region_tests", [work])["not_tested"], why)
    _conclude(work, given, regions=True, cells=None if why else _test_cells(work, given))


def cells_in(work: Path, **arguments: Any) -> None:
    """The same with only the test across cells."""
    given = SimpleNamespace(**arguments)
    _conclude(work, given, cells=_test_cells(work, given))


def scan_in(work: Path, given: SimpleNamespace) -> None:
    """The steps that know of no cell type but the links'. `given` holds the arguments of `run`."""
    _link(work, given)
    links = given.links or work / PEAK_LINKS.file
    files = given.motifs, given.extra_motifs, given.motif_tfs, given.gtf, given.peaks
    with stage("Scanning the peaks for motifs"):
        once(scan)(links, given.genome, work / "scan", given.scanning, *files)


def _link(work: Path, given: SimpleNamespace) -> None:
    if not given.links and not facts_of("link", [work]):
        read = given.gtf, given.peaks, given.expression, given.atac, given.genome, given.labels
        with stage("Linking peaks to genes"):
            once(link)(work, given.pairing, given.preparing, *read)


def _test_regions(work: Path, given: SimpleNamespace) -> None:
    """It gets no links by correlation: those would make the RNA follow the ATAC by design."""
    choices = _part(Selection, given.preparing), _part(MotifSettings, given.scanning)
    files = given.atac, given.expression, given.links, given.motifs, given.extra_motifs
    others = given.motif_tfs, given.gtf, given.peaks, given.labels
    with stage("Testing across regions"):
        once(region_tests)(given.genome, work, given.region_settings, *choices, *files, *others)


def _test_cells(work: Path, given: SimpleNamespace) -> list[Path]:
    """Returns the folders that its steps wrote beside `work`."""
    from cotf.cli.scatter import score_chunks, sized

    scanned, prepared = work / "scan", work / "prepared"
    expression, labels, pairs, calling = given.expression, given.labels, given.pairs, given.calling
    modelling = given.training, given.scoring, given.testing
    scan_in(work, given)
    with stage("Preparing the expression"):
        once(prepare)(expression, scanned, prepared, given.preparing, labels, pairs, given.gtf)
    with stage("Finding the pairs that bind together"):
        once(cobind)(scanned, prepared, work, Method(method=calling.method))
        choosing = sized(given.choosing, given.training, prepared)
        once(candidates)(scanned, prepared, work, work, choosing, pairs)
    chunks = sorted((work / "chunks").iterdir())
    scored = score_chunks(chunks, work / "tf_slice", work, *modelling)
    with stage("Calling cooperation"):
        once(call)([*chunks, *scored], prepared, work, work, calling)
    if given.extending.triples:
        with stage("Testing triples"):
            testing = TripleSettings(**asdict(given.testing), fdr=calling.fdr)
            once(triples)(scanned, prepared, work, work, testing)
    if given.perturbing.wanted:
        with stage("Predicting experiments"):
            once(perturb)([work], work, given.perturbing)
    with stage("Examining the sites and the gates"):
        once(grammar)(scanned, prepared, work, given.spacing, work, work, pairs)
        validate_cells(work, given)
    return [scanned, prepared, *scored]


def _conclude(
    work: Path, given: SimpleNamespace, regions: bool = False, cells: list[Path] | None = None
) -> None:
    """The steps that take the calls of either test."""
    scanned, prepared, calls = (work / it if cells else None for it in ("scan", "prepared", ""))
    of_regions, settings = work if regions else None, given.validating
    folders = scanned, prepared, calls, of_regions
    if cells or len(RegionCalls(work).pairs):
        with stage("Validating the pairs"):
            validate_calls(work, given, folders)
    with stage("Writing the network and the report"):
        once(network)(work, _part(NetworkSettings, settings), calls, prepared, of_regions)
        verdict([work], work, _part(ErrorRate, settings))
        once(export)(work, given.exporting, *folders, given.expression, given.labels)
        report([*(cells or ()), work], work)


def _part(kind: type[Part], settings: Settings) -> Part:
    """What a step gets when it runs by itself, so that its record is the same."""
    return kind(**{field.name: getattr(settings, field.name) for field in fields(kind)})
