#!/usr/bin/env nextflow

include { COMPARISON ; GROUPING ; forGroups } from './workflows/comparison'
include { CONCLUSION } from './workflows/conclusion'
include { COOPERATION ; SCANNING ; SIMULATION } from './workflows/cooperation'
include { LOGICTRN } from './workflows/logictrn'
include { ACROSS_REGIONS ; asksForRegions } from './workflows/regions'
include { SAFEGUARDS } from './workflows/safeguard'
include { checkOutdirs ; removeStale } from './workflows/outdir'
include { checkPlatform ; readParameters ; usage } from './workflows/parameters'
include { readSamples } from './workflows/samples'

workflow {
    def given = readParameters(params, workflow.commandLine)
    if (given.help) {
        log.info(usage(given.analysis))
        return
    }
    checkPlatform(given, workflow.profile.tokenize(','))
    def listed = readSamples(given)
    checkOutdirs(listed)

    def samples = given.simulate ? SIMULATION(channel.fromList(listed)) : channel.fromList(listed)
    def published = channel.empty()
    if (given.analysis == 'safeguard') {
        published = SAFEGUARDS(samples)
    }
    else if (given.analysis == 'logictrn') {
        published = LOGICTRN(samples, given.shards)
    }
    else if (given.analysis == 'compare') {
        GROUPING(samples.map { sample, values -> [sample, values + [tests: 'cells']] })
        SCANNING(GROUPING.out.accepted)
        def groups = GROUPING.out.groups
        def ran = COOPERATION(groups, forGroups(groups, SCANNING.out.scanned))
        def earlier = ran.folders.mix(forGroups(groups, SCANNING.out.linked))
        CONCLUSION(groups, channel.empty(), ran.cells, earlier, ran.models, ran.records)
        published = COMPARISON(samples, GROUPING.out.grouped, CONCLUSION.out)
    }
    else if (given.analysis == 'regions') {
        published = CONCLUSION(samples, ACROSS_REGIONS(samples), channel.empty(), channel.empty(), channel.empty(), channel.empty())
    }
    else {
        SCANNING(samples)
        def regions = ACROSS_REGIONS(asksForRegions(samples, SCANNING.out.checked))
        def ran = COOPERATION(samples, SCANNING.out.scanned)
        def earlier = ran.folders.mix(SCANNING.out.checked, SCANNING.out.linked)
        published = CONCLUSION(samples, regions, ran.cells, earlier, ran.models, ran.records)
    }
    if (!workflow.stubRun) {
        samples.join(published).subscribe { _sample, values, results -> removeStale(values, results) }
    }
}
