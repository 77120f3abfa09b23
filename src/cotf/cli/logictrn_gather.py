"""`cotf logictrn-gather`."""

from pathlib import Path
from typing import Annotated

import typer

from cotf.cli.logictrn_plan import Planned
from cotf.cli.options import Outdir, file_option
from cotf.settings import ErrorRate
from cotf.tables import kinetics as declared

RESULTS = (*(table.file for table in declared.TABLES), "report.html", "figures", "run.json")

Fits = Annotated[
    list[Path], typer.Argument(help="What `cotf logictrn-fit` wrote for each shard.", exists=True)
]
GeneSets = Annotated[Path | None, file_option("GMT file of sets in which to seek enriched logics.")]
KnockDown = Annotated[
    Path | None, file_option("Table of `tf`, `gene` and `change` after that TF's knock-down.")
]


def logictrn_gather(
    fits: Fits,
    planned: Planned,
    outdir: Outdir,
    settings: ErrorRate,
    gene_sets: GeneSets = None,
    knock_down: KnockDown = None,
) -> None:
    """Join the shards, and write the tables, the networks and the report."""
    from cotf.io.folder import step
    from cotf.io.gene_sets import read_gene_sets
    from cotf.io.knock_downs import read_knock_downs
    from cotf.io.ownership import owned
    from cotf.io.results import write_table
    from cotf.io.studies import read_fits, read_study
    from cotf.kinetics import summaries
    from cotf.report.kinetics import TITLE, sections
    from cotf.report.page import write_page
    from cotf.report.record import provenance, write_run_json

    inputs = {"gene_sets": gene_sets, "knock_down": knock_down}
    with owned(outdir, "logictrn", RESULTS, inputs.values()) as folder:
        with step("logictrn-gather", folder, settings, inputs) as tables:
            study, planning = read_study(planned)
            genes, tfs = study.courses.genes, set(study.courses.edges["tf"])
            found = dict(read_fits(fits, planned, genes))
            logics = summaries.settled(found[declared.LOGICS], planning.method)
            stages = found.pop(declared.STAGE_LOGICS)
            found[declared.LOGIC_NETWORK] = summaries.logic_network(logics, tfs)
            if planning.stages:
                found[declared.STAGE_LOGICS] = stages
                stages = summaries.settled(stages, planning.method)
                found[declared.STAGE_NETWORKS] = summaries.stage_networks(stages, tfs)
            if gene_sets:
                sets = read_gene_sets(gene_sets, genes)
                found[declared.LOGIC_ENRICHMENT] = summaries.enriched_logics(logics, sets)
            if knock_down:
                changes = read_knock_downs(knock_down, tfs, genes)
                found[declared.KNOCK_DOWN_ANOVA] = summaries.knock_down_anova(logics, changes)
            for table, frame in found.items():
                write_table(table, frame, tables)
        own_record = folder / "logictrn-gather.json"
        record = write_run_json(folder, [planned / "logictrn-plan.json", own_record])
        own_record.unlink()
        page = sections(found, planning.method, settings.fdr)
        write_page(folder, TITLE, [*page, provenance(record)])
