// The genome is staged with its indexes beside it.
process EQTL {
    tag "${sample.tag}"
    ext image: 'validation'
    label 'large'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(genome, stageAs: 'genome/*'), path(scanned), path(prepared), path(calls), path(regions)

    output:
    tuple val(sample), path('eqtl'), emit: results
    tuple val(sample), path('eqtl/eqtl.json'), emit: versions

    script:
    def acrossCells = calls ? "--scanned ${scanned} --prepared ${prepared} --calls ${calls}" : ''
    """
    cotf-eqtl ${options} ${acrossCells} ${regions ? '--regions ' + regions : ''} --outdir eqtl
    """

    stub:
    """
    mkdir -p eqtl && touch eqtl/eqtl.json
    """
}
