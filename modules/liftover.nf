process LIFTOVER {
    tag "${sample.tag}"
    ext image: 'validation'
    label 'small'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(scanned), path(regions)

    output:
    tuple val(sample), path('liftover'), emit: results
    tuple val(sample), path('liftover/liftover.json'), emit: versions

    script:
    """
    cotf-liftover ${options} ${scanned ? '--scanned ' + scanned : ''} ${regions ? '--regions ' + regions : ''} --outdir liftover
    """

    stub:
    """
    mkdir -p liftover && touch liftover/liftover.json
    """
}
