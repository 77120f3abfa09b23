process EXPORT {
    tag "${sample.tag}"
    ext image: 'exports'
    label 'large'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(scanned), path(prepared), path(calls), path(regions)

    output:
    tuple val(sample), path('export'), emit: results
    tuple val(sample), path('export/export.json'), emit: versions

    script:
    def acrossCells = calls ? "--scanned ${scanned} --prepared ${prepared} --calls ${calls}" : ''
    """
    cotf-export ${options} ${acrossCells} ${regions ? '--regions ' + regions : ''} --outdir export
    """

    stub:
    """
    mkdir -p export && touch export/export.json
    """
}
