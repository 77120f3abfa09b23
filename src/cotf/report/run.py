"""The report of `cotf run` and `cotf regions`: the test across regions first, then the cells."""

from pathlib import Path
from typing import Any

from cotf.data import PAIR
from cotf.errors import InputError
from cotf.report import cooperation, explorer, trust, validation, verdicts
from cotf.report.findings import findings
from cotf.report.gallery import gallery
from cotf.report.hierarchy import Hierarchy
from cotf.report.methods import methods
from cotf.report.page import Block, Points, Section, count, write_page
from cotf.report.record import Record, provenance
from cotf.report.regions import explorer as region_explorer
from cotf.report.regions import findings as region_findings
from cotf.report.regions.methods import methods as region_methods
from cotf.report.regions.results import STEP, Regions
from cotf.report.results import Results
from cotf.report.steps import Steps
from cotf.report.works import Citations
from cotf.settings.expression import Selection

TITLE = "Cooperating transcription factors"


def write_report(
    folder: Path, steps: Steps, regions: Regions | None, cells: Results | None
) -> None:
    record = steps.record
    if isinstance(rates := record["settings"]["fdr"], list):
        raise InputError(
            f"The steps were run with --fdr {' and '.join(map(str, rates))}, and a report has "
            "one rate. Give the same to each step that takes it."
        )
    checks = [
        *(region_findings.checks(regions) if regions else ()),
        *(trust.checks(cells) if cells else ()),
    ]
    hierarchy = Hierarchy.read(steps)
    sections = [
        *_findings(record, regions, cells),
        verdicts.section(steps, cells),
        *([cooperation.network(cells)] if cells else ()),
        hierarchy.section(),
        *(question(cells) for question in cooperation.QUESTIONS.values() if cells),
        Section("Whether to trust this run", [*checks, *_losses(record)]),
        *validation.sections(steps),
        *([gallery(cells)] if cells else ()),
        _methods(regions, cells),
        provenance(record),
    ]
    data: dict[str, Any] = explorer.page_data(cells) if cells else {}
    scripts = [*explorer.SCRIPTS] if cells else []
    if regions and len(regions.drivers):
        data["regions"] = region_explorer.page_data(regions)
        scripts = [*region_explorer.SCRIPTS, *scripts]
    if len(hierarchy.tfs):
        data["hierarchy"] = hierarchy.page_data()
        scripts.append("hierarchy")
    shown = [section for section in sections if section.blocks]
    write_page(folder, TITLE, shown, _subtitle(record), data, scripts)


def _findings(record: Record, regions: Regions | None, cells: Results | None) -> list[Section]:
    if regions and (len(regions.drivers) or not cells):
        return [
            Section("Findings", [*region_findings.findings(regions), *_on_cells(record, cells)]),
            region_findings.by_group(regions),
            region_findings.pair_section(regions),
            Section("Across cells", findings(cells) if cells else []),
        ]
    why = [region_findings.why_not_tested(regions)] if regions else []
    return [Section("Findings", [*(findings(cells) if cells else ()), *why])]


def _on_cells(record: Record, cells: Results | None) -> list[Block]:
    if cells:
        n_pairs = len(cells.calls.drop_duplicates(PAIR))
        found = f"calls {count(n_pairs, 'pair')}" if n_pairs else "makes no call"
        return [f"The test across cells, which takes one gene at a time, {found}; see below."]
    if why := record["facts"].get("verdict", {}).get("cell_test_left_out"):
        return [f"The test across cells was left out. {why}"]
    return ["The test across cells, which takes one gene at a time, was not run."]


def _subtitle(record: Record) -> str:
    """Which data these are: the files, the chosen cells and the method."""
    chosen, inputs = record["facts"].get(STEP, {}) | record["settings"], record["inputs"]
    files = [inputs[name]["file"] for name in ("atac", "expression") if name in inputs]
    method = f"method {chosen['method']}" if "method" in chosen else None
    types = Selection(cell_type=chosen.get("cell_type")).cell_types
    parts = *files, *types, chosen.get("condition"), method
    return " · ".join(filter(None, parts))


def _losses(record: Record) -> list[Block]:
    told = "{what}, {why}: {count:,}"
    losses = [
        told.format(**loss) + (" (test across regions)" if loss["step"] == STEP else "")
        for loss in record["dropped"]
    ]
    if not losses:
        return ["Nothing was dropped on the way."]
    return ["These were dropped on the way. The last section has examples.", Points(losses)]


def _methods(regions: Regions | None, cells: Results | None) -> Section:
    cite = Citations()
    told = regions and region_methods(regions, cite), cells and methods(cells, cite)
    blocks: list[Block] = [paragraph for paragraph in told if paragraph]
    return Section("Methods", blocks and [*blocks, Points(cite.references(), numbered=True)])
