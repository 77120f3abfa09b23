// The genome is staged with its indexes beside it.
process LINK {
    tag "${sample.tag}"
    ext image: 'inputs'
    label 'large'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(genome, stageAs: 'genome/*')

    output:
    tuple val(sample), path('link'), emit: linked
    tuple val(sample), path('link/link.json'), emit: versions

    script:
    """
    cotf-link ${options} --outdir link
    """

    stub:
    """
    mkdir -p link && touch link/peak_links.tsv && echo '{"facts": {}}' > link/link.json
    """
}
