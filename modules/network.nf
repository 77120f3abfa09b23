process NETWORK {
    tag "${sample.tag}"
    ext image: 'report'
    label 'large'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(prepared), path(calls), path(regions)

    output:
    tuple val(sample), path('network'), emit: network
    tuple val(sample), path('network/network.json'), emit: versions

    script:
    def acrossCells = calls ? "--prepared ${prepared} --calls ${calls}" : ''
    """
    cotf-network ${options} ${acrossCells} ${regions ? '--regions ' + regions : ''} --outdir network
    """

    stub:
    """
    mkdir -p network && touch network/network.json
    """
}
