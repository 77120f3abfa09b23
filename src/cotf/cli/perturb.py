"""`cotf perturb`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cotf.cli.options import Outdir, file_option
from cotf.settings.perturbation import PerturbSettings
from cotf.tables.cooperation import INTERACTIONS, PAIRS
from cotf.tables.expression import GENES
from cotf.tables.perturbation import EXPERIMENTS, PERTURBATIONS

Folders = Annotated[
    list[Path],
    typer.Argument(help="The results of `cotf run`, or all folders of `cotf train`.", exists=True),
]


def perturb(
    models: Folders,
    outdir: Outdir,
    settings: PerturbSettings,
    prepared: Annotated[Path | None, file_option("Folder of `cotf prepare`, if apart.")] = None,
    calls: Annotated[Path | None, file_option("Folder of `cotf call`, if apart.")] = None,
) -> None:
    """Predict what knocking out or over-expressing TFs does, and rank pairs as experiments."""
    from cotf.cooperation import experiments
    from cotf.cooperation.treatments import Treatments
    from cotf.io.folder import step
    from cotf.io.follow_ups import of_same_run
    from cotf.io.perturbation import in_results, match_perturbed, read_all_models
    from cotf.io.prepared import read_samples
    from cotf.io.results import read_blocks, read_result, write_table

    with step("perturb", outdir, settings) as folder:
        prepared = prepared or in_results(models, "prepared", "--prepared")
        calls = calls or in_results(models, ".", "--calls")
        genes, samples = read_result(GENES, prepared), read_samples(prepared)
        targets = list(genes["gene"][genes["target"]])
        chunks = partial(read_all_models, models, samples, targets)
        treatments = Treatments(next(chunks()), samples, settings.over_expression_fold)
        tfs = list(treatments.tfs)
        named = match_perturbed(settings, genes.assign(tf=genes["gene"].isin(tfs)))
        blocks = read_blocks(INTERACTIONS, calls, experiments.COLUMNS)
        rows = (of_same_run(block, genes, calls) for block in blocks)
        evidence = experiments.gather_evidence(rows, read_result(PAIRS, calls), targets, tfs, named)
        ranked = experiments.rank_experiments(chunks, treatments, evidence, settings)
        write_table(EXPERIMENTS, ranked, folder)
        changes = experiments.predict_experiment(chunks, treatments, named, evidence, settings)
        write_table(PERTURBATIONS, changes, folder)
