"""What the pipeline would submit and stage, with stand-ins for a scheduler and a bucket."""

import json
import os
import zipfile

from cotf import __version__
from cotf.io.outs import _PLACES, matrix_file
from tests.pipeline.driver import ROOT, Nextflow

# It runs a job at once, or each job of an array.
SBATCH = """#!/usr/bin/env bash
for index in $(seq 0 "$(sed -n 's/^#SBATCH --array 0-//p' "$1" | grep . || echo 0)"); do
    SLURM_ARRAY_TASK_ID=$index bash "$1" >/dev/null 2>&1
done
echo "Submitted batch job $$"
"""
# A cloud's array needs an image and Slurm's does not, so the name of the queue shows it here.
SLURM = """
process.queue = { task.container }
executor.pollInterval = '50ms'
profiles {
    slurm { }
    gpu { }
}
"""
# A zip file stands in for a bucket, whose paths do the same.
BUCKET = """
def bucket = java.nio.file.FileSystems.newFileSystem(file('bucket.zip')).getPath('/')
bucket.getClass().metaClass.toRealPath = { -> throw new UnsupportedOperationException() }
"""


def evaluate(folder, include, expressions, before=""):
    """The value of each expression as text, or the message that it stops with."""
    for name in "assets", "workflows", "nextflow_schema.json":
        (folder / name).symlink_to(ROOT / name)
    closures = ", ".join(f"{{ -> {expression} }}" for expression in expressions)
    (folder / "main.nf").write_text(f"""
        {include}
        workflow {{
            {before}
            file('values.json').text = groovy.json.JsonOutput.toJson([{closures}].collect {{ f ->
                try {{ f().toString() }} catch (Exception e) {{ (e.cause ?: e).message }}
            }})
        }}
    """)
    finished = Nextflow(folder, NXF_SYNTAX_PARSER="v1")("run", "main.nf")
    assert finished.status == 0, finished.output
    return json.loads((folder / "values.json").read_text())


def test_a_job_array_has_its_image_and_the_nets_insist_on_their_gpu(tmp_path):
    for name, script in {"sbatch": SBATCH, "squeue": "#!/bin/sh\n"}.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    nextflow = Nextflow(tmp_path, SLURM, PATH=f"{tmp_path}:{os.environ['PATH']}")
    nextflow.run("-profile", "test,slurm,gpu", "-stub-run", "--knock_out=A")

    jobs = [path.read_text() for path in tmp_path.glob("work/*/*/.command.run")]
    arrays = [job for job in jobs if "#SBATCH --array 0-1" in job]
    assert len(arrays) == 2
    for process, image in {"TRAIN_CHUNKS": "nets", "TEST": "cooperation"}.items():
        (job,) = (job for job in arrays if f"_{process}_" in job)
        assert f"#SBATCH -p localhost/cotf-{image}:{__version__}\n" in job
        assert ("#SBATCH --gres=gpu:1" in job) == (image == "nets")
    (job,) = (job for job in jobs if "_PERTURB_" in job)
    assert "#SBATCH --gres=gpu:1" in job
    assert "params.device = 'cuda'" in nextflow("config", "-flat", "-profile", "gpu", ROOT).output


def test_google_is_asked_for_a_machine_that_takes_the_gpu(tmp_path):
    read = f"""
        def text = file('{ROOT}/conf/gpu.config').text
        def config = new ConfigSlurper().parse(text.replace('withLabel: ', ''))
        def machine = {{ executor, gpu ->
            def names = [task: [executor: executor], params: [gpu_type: gpu]]
            config.process.gpu.machineType.rehydrate(names, names, names)()
        }}
    """
    cases = {
        "'google-batch', 'nvidia-tesla-t4'": "n1-*",
        "'google-batch', 'nvidia-l4'": "g2-*",
        "'awsbatch', 'nvidia-tesla-t4'": "null",
    }
    calls = [f"machine({case})" for case in cases]
    assert evaluate(tmp_path, "", calls, read) == list(cases.values())


def test_a_bucket_can_hold_the_inputs_and_earlier_results(tmp_path):
    with zipfile.ZipFile(tmp_path / "bucket.zip", "w") as bucket:
        for name in "cells.h5ad", "earlier/pairs.tsv", "earlier/models/0001", "mine/pairs.tsv":
            bucket.writestr(name, "")
        bucket.writestr("earlier/.cotf-run.json", '["pairs.tsv", "models", "models/0001"]')
    cases = [("cells.h5ad", "earlier"), ("cells.h5ad", "mine"), ("earlier/pairs.tsv", "earlier")]
    calls = [
        f"checkOutdirs([[[:], [analysis: 'run', expression: bucket.resolve('{expression}'), "
        f"outdir: bucket.resolve('{outdir}')]]]).size()"
        for expression, outdir in cases
    ]
    again, mine, read = evaluate(
        tmp_path, "include { checkOutdirs } from './workflows/outdir'", calls, BUCKET
    )
    assert again == "1"
    assert "mine/pairs.tsv would be replaced" in mine
    assert "earlier/pairs.tsv is an input" in read


def test_only_the_matrix_that_the_command_reads_is_staged(tmp_path):
    h5, market = "filtered_feature_bc_matrix.h5", "filtered_feature_bc_matrix/matrix.mtx.gz"
    layouts = [
        [f"outs/{h5}", f"outs/{market}", "outs/raw_feature_bc_matrix.h5", "outs/reads.bam"],
        [f"pbmc_{market}", "atac_fragments.tsv.gz"],
        ["outs/filtered_gene_bc_matrices/hg19/matrix.mtx", "outs/reads.bam"],
        ["filtered_peak_bc_matrix.h5", "filtered_tf_bc_matrix.h5"],
        [f"outs/per_sample_outs/a/count/sample_{h5}", "outs/multi/reads.bam"],
        ["matrix.mtx", h5],
        ["sites.tsv"],
        [f"per_sample_outs/{sample}/count/{h5}" for sample in "ab"],
    ]
    runs = [tmp_path / f"run {number}" for number in range(len(layouts))]
    for run, names in zip(runs, layouts, strict=True):
        for name in names:
            (run / name).parent.mkdir(parents=True, exist_ok=True)
            (run / name).touch()
    calls = [f"existing('{run.name}', '', file('.'))" for run in runs]
    *staged, refusal = evaluate(tmp_path, "include { existing } from './workflows/values'", calls)
    assert staged == [str(matrix_file(run)) for run in runs[:-1]]
    assert staged[0].endswith(f"outs/{h5}")
    assert "several matrices: per_sample_outs/a, per_sample_outs/b" in refusal
    listed = "".join(f"        '{place}',\n" for place in _PLACES)
    assert f"[\n{listed}    ]" in (ROOT / "workflows/values.nf").read_text()
