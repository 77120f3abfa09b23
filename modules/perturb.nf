process PERTURB {
    tag "${sample.tag}"
    ext image: 'nets'
    label 'threaded'
    label 'gpu'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(prepared), path(calls), path(models, stageAs: 'models?')

    output:
    tuple val(sample), path('perturb'), emit: results
    tuple val(sample), path('perturb/perturb.json'), emit: versions

    script:
    """
    cotf-perturb ${options} --prepared ${prepared} --calls ${calls} ${models} --threads ${task.cpus} --outdir perturb
    """

    stub:
    """
    mkdir -p perturb && touch perturb/perturb.json
    """
}
