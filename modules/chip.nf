// The files that the sheet lists are staged too, so the task writes a sheet that points to them.
process CHIP {
    tag "${sample.tag}"
    ext image: 'validation'
    label 'large'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), val(cells), path(listed, stageAs: 'listed?/*'), path(scanned), path(prepared), path(calls), path(regions), path(lifted)

    output:
    tuple val(sample), path('chip'), emit: results
    tuple val(sample), path('chip/chip.json'), emit: versions

    script:
    def acrossCells = calls ? "--scanned ${scanned} --prepared ${prepared} --calls ${calls}" : ''
    """
    printf '%s\\t%s\\t%s\\n' factor file bigwig ${cells} > sheet.tsv
    cotf-chip ${options} --chip sheet.tsv ${acrossCells} ${regions ? '--regions ' + regions : ''} ${lifted ? '--lifted ' + lifted : ''} --outdir chip
    """

    stub:
    """
    mkdir -p chip && touch chip/chip.json
    """
}
