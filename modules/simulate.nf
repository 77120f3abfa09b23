process SIMULATE {
    tag "${sample.tag}"
    ext image: 'expression'
    label 'large'
    publishDir path: { "${task.ext.outdir}/inputs" }, mode: 'copy', overwrite: true, saveAs: { path -> path - 'results/' }, enabled: !workflow.stubRun

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*')

    output:
    tuple val(sample), path('results/{*,.cotf-*.json}', type: 'any', hidden: true), emit: results
    tuple val(sample), path('results/simulate.json'), emit: versions

    script:
    """
    cotf-simulate ${options} --outdir results
    """

    stub:
    """
    mkdir results && touch results/simulate.json results/{expression.h5ad,atac.h5ad,links.tsv,genome.fa,motifs.jaspar,genes.gtf}
    """
}
