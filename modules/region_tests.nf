// The genome is staged with its indexes beside it.
process REGION_TESTS {
    tag "${sample.tag}"
    ext image: 'regions'
    label 'threaded'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(genome, stageAs: 'genome/*')

    output:
    tuple val(sample), path('region_tests'), emit: regions
    tuple val(sample), path('region_tests/region_tests.json'), emit: versions

    script:
    """
    cotf-region-tests ${options} --threads ${task.cpus} --outdir region_tests
    """

    stub:
    """
    mkdir -p region_tests && echo '{"facts": {}}' > region_tests/region_tests.json
    """
}
