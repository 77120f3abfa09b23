// The genome and the ChIP-seq files are staged as in SCAN and CHIP.
process CHECK {
    tag "${sample.tag}"
    ext image: 'inputs'
    label 'large'
    debug true

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(genome, stageAs: 'genome/*'), val(cells), path(listed, stageAs: 'listed?/*')

    output:
    tuple val(sample), path('check'), emit: checked
    tuple val(sample), path('check/check.json'), emit: versions

    script:
    """
    printf '%s\\t%s\\t%s\\n' factor file bigwig ${cells} > sheet.tsv
    cotf-check ${options} ${cells ? '--chip sheet.tsv' : ''} --outdir check
    """

    stub:
    """
    mkdir -p check && echo '{"facts": {}}' > check/check.json
    """
}
