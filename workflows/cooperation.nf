include { CALL } from '../modules/call'
include { CANDIDATES } from '../modules/candidates'
include { CHECK } from '../modules/check'
include { COBIND } from '../modules/cobind'
include { GRAMMAR } from '../modules/grammar'
include { LINK } from '../modules/link'
include { PERTURB } from '../modules/perturb'
include { PREPARE } from '../modules/prepare'
include { SCAN } from '../modules/scan'
include { SIMULATE } from '../modules/simulate'
include { TEST } from '../modules/test'
include { TRAIN_CHUNKS } from '../modules/train_chunks'
include { TRIPLES } from '../modules/triples'
include { VALIDATION } from './validation'
include { declared ; factsOf ; gathered ; invoke ; readJson ; withGenome } from './commands'

// Every channel starts with the sample, which is what `join` and `combine` match.
workflow SCANNING {
    take:
    samples

    main:
    checked = CHECK(samples.map { sample, values -> withGenome(sample, values + [chip: null], 'check') + values.chip_sheet }).checked
    withCells = samples.join(checked).filter { _sample, _values, check -> !factsOf(check, 'check').cell_test_left_out }
    LINK(withCells.filter { _sample, values, _check -> !values.links }.map { sample, values, _check -> withGenome(sample, values, 'link') })
    // With no link, a run goes on across regions. If it cannot, the scan refuses the empty table.
    withLinks = withCells
        .join(LINK.out.linked)
        .filter { _sample, _values, check, folder -> factsOf(folder, 'link').links != 0 || factsOf(check, 'check').region_test_left_out }
        .map { sample, values, _check, folder -> [sample, values + [links: folder.resolve('peak_links.tsv')]] }
        .mix(withCells.filter { _sample, values, _check -> values.links }.map { sample, values, _check -> [sample, values] })
    scanned = SCAN(withLinks.map { sample, values -> withGenome(sample, values, 'scan') }).scanned
    linked = LINK.out.linked

    emit:
    checked
    scanned
    linked
}

// The test across cells, for the samples that were scanned.
workflow COOPERATION {
    take:
    samples
    scanned

    main:
    prepared = PREPARE(invoke(samples, 'prepare').join(scanned)).prepared
    cobinding = COBIND(invoke(samples, 'cobind').join(scanned).join(prepared)).cobinding
    CANDIDATES(invoke(samples, 'candidates').join(scanned).join(prepared).join(cobinding))

    // A scattered task stages only the TFs' expression, and a chunk that holds its own genes'.
    tfs = CANDIDATES.out.tfs
    chunks = CANDIDATES.out.chunks.transpose().map { sample, chunk -> [sample, chunk.name, chunk] }
    batches = CANDIDATES.out.chunks.join(CANDIDATES.out.versions).flatMap { sample, folders, record ->
        def size = readJson(record).facts.chunks_for_nets
        folders.toSorted { chunk -> chunk.name }.collate(size).collect { some -> [sample, some.first().name, some] }
    }
    tested = samples.filter { _sample, values -> values.method != 'paper' }
    TRAIN_CHUNKS(invoke(samples, 'train_chunks').join(tfs).combine(batches, by: 0))
    TEST(invoke(tested, 'test').join(tfs).combine(chunks, by: 0))

    models = TRAIN_CHUNKS.out.models.transpose()
    parts = gathered(CANDIDATES.out.chunks.transpose().mix(models, TRAIN_CHUNKS.out.scores.transpose(), TEST.out.scores))
    calls = CALL(invoke(samples, 'call').join(prepared).join(cobinding).join(parts)).calls

    grammar = GRAMMAR(invoke(samples, 'grammar').join(scanned).join(prepared).join(cobinding).join(calls)).results
    withTriples = samples.filter { _sample, values -> values.triples }
    perturbed = samples.filter { _sample, values -> values.knock_out || values.over_express || values.rank_experiments }
    TRIPLES(invoke(withTriples, 'triples').join(scanned).join(prepared).join(calls))
    PERTURB(invoke(perturbed, 'perturb').join(prepared).join(calls).join(gathered(models)))

    // A further step mixes its folder in here, and so reaches the report and the results.
    folders = cobinding
        .mix(calls, grammar, TRIPLES.out.results, PERTURB.out.results)
        .mix(VALIDATION(samples, scanned, prepared, calls, gathered(models)))
    records = CANDIDATES.out.versions.mix(TRAIN_CHUNKS.out.versions.transpose(), TEST.out.versions)
    cells = scanned.join(prepared).join(calls)

    emit:
    cells
    folders
    models
    records
}

// The same samples, with simulated inputs. Those are published under inputs/, as by `cotf demo`.
workflow SIMULATION {
    take:
    samples

    main:
    SIMULATE(invoke(samples, 'simulate'))

    emit:
    samples.join(SIMULATE.out.results).map { sample, values, results ->
        def inputs = declared('simulate').inputs.collectEntries { option, name ->
            [option, results.find { path -> path.name == name }]
        }
        [sample, values + inputs]
    }
}
