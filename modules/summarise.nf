process SUMMARISE {
    tag "${sample.tag}"
    ext image: 'validation'
    label 'large'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(scanned), path(prepared), path(calls), path(regions)

    output:
    tuple val(sample), path('summarise'), emit: results
    tuple val(sample), path('summarise/summarise.json'), emit: versions

    script:
    def acrossCells = calls ? "--scanned ${scanned} --prepared ${prepared} --calls ${calls}" : ''
    """
    cotf-summarise ${options} ${acrossCells} ${regions ? '--regions ' + regions : ''} --outdir summarise
    """

    stub:
    """
    mkdir -p summarise && touch summarise/summarise.json
    """
}
