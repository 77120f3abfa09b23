// Of the scattered steps, the report needs only the records.
process REPORT {
    tag "${sample.tag}"
    ext image: 'report'
    label 'large'

    input:
    tuple val(sample), val(options), path(files, stageAs: 'input?/*'), path(folders), path(records, stageAs: 'record?/*')

    output:
    tuple val(sample), path('report'), emit: report
    tuple val(sample), path('report/run.json'), emit: versions

    script:
    """
    cotf-report ${options} ${folders} ${records ? 'record*/' : ''} --outdir report
    """

    stub:
    """
    mkdir report && touch report/report.html report/run.json
    """
}
