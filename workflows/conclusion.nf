// The steps that take the calls of either test, or of both.

include { CHIP } from '../modules/chip'
include { COLLECT } from '../modules/collect'
include { EQTL } from '../modules/eqtl'
include { EXPORT } from '../modules/export'
include { LIFTOVER } from '../modules/liftover'
include { NETWORK } from '../modules/network'
include { REPORT } from '../modules/report'
include { SUMMARISE } from '../modules/summarise'
include { VERDICT } from '../modules/verdict'
include { arguments ; factsOf ; gathered ; invoke ; withGenome } from './commands'

workflow CONCLUSION {
    take:
    samples
    regions // the folder of REGION_TESTS
    cells // [sample, scanned, prepared, calls]
    earlier // the other folders, for the verdicts, the report and the results
    models
    records // of the scattered steps

    main:
    // [sample, scanned, prepared, calls, regions], with [] for those of a test that did not run.
    found = cells
        .map { sample, scanned, prepared, calls -> [sample, [cells: [scanned, prepared, calls]]] }
        .mix(regions.map { sample, folder -> [sample, [regions: folder]] })
        .groupTuple()
        .map { sample, parts ->
            def tests = parts.sum()
            [sample] + (tests.cells ?: [[], [], []]) + [tests.regions ?: []]
        }
    withPairs = samples
        .join(found)
        .filter { _sample, _values, _scanned, _prepared, calls, tested -> calls || !factsOf(tested, 'region_tests').not_tested }
        .map { sample, values, _scanned, _prepared, calls, _tested -> [sample, values + [across_cells: calls as boolean]] }
    summarised = withPairs.filter { _sample, values -> values.across_cells || values.gene_sets || values.known_pairs }
    withEqtl = withPairs.filter { _sample, values -> values.eqtl }
    withChip = withPairs.filter { _sample, values -> values.chip }
    withChain = withPairs.filter { _sample, values -> values.chain }
    sheets = withChip.map { sample, values ->
        [sample] + arguments(values + [chip: null], 'chip', [:]) + values.chip_sheet
    }
    unlifted = withChip.filter { _sample, values -> !values.chain }.map { sample, _values -> [sample, []] }
    peaks = found.map { sample, scanned, _prepared, _calls, tested -> [sample, scanned, tested] }
    calls = found.map { sample, _scanned, prepared, called, tested -> [sample, prepared, called, tested] }

    SUMMARISE(invoke(summarised, 'summarise').join(found))
    EQTL(withEqtl.map { sample, values -> withGenome(sample, values, 'eqtl') }.join(found))
    LIFTOVER(invoke(withChain, 'liftover').join(peaks))
    CHIP(sheets.join(found).join(LIFTOVER.out.results.mix(unlifted)))
    NETWORK(invoke(samples, 'network').join(calls))
    EXPORT(invoke(samples, 'export').join(found))

    evidence = regions.mix(earlier, NETWORK.out.network, SUMMARISE.out.results, EQTL.out.results, LIFTOVER.out.results, CHIP.out.results)
    verdicts = VERDICT(invoke(samples, 'verdict').join(gathered(evidence))).results
    scans = cells.flatMap { sample, scanned, prepared, _calls -> [[sample, scanned], [sample, prepared]] }
    folders = evidence.mix(scans, verdicts, EXPORT.out.results)
    noRecords = found.filter { _sample, _scanned, _prepared, called, _tested -> !called }.map { row -> [row.first(), []] }
    REPORT(invoke(samples, 'report').join(gathered(folders)).join(gathered(records).mix(noRecords)))
    COLLECT(gathered(folders.mix(models, REPORT.out.report)))

    emit:
    COLLECT.out.results
}
