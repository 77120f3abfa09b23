include { ABLATE } from '../modules/ablate'
include { GATES } from '../modules/gates'
include { REPLICATE } from '../modules/replicate'
include { UMAP } from '../modules/umap'
include { invoke } from './commands'

// Those that only the test across cells has. Gates always run, and the others when asked.
workflow VALIDATION {
    take:
    samples
    scanned
    prepared
    calls
    models

    main:
    withOther = samples.filter { _sample, values -> values.other_expression }
    withAblation = samples.filter { _sample, values -> values.ablation }
    withUmap = samples.filter { _sample, values -> values.umap }

    GATES(invoke(samples, 'gates').join(prepared).join(calls))
    REPLICATE(invoke(withOther, 'replicate').join(prepared).join(calls).join(models))
    ABLATE(invoke(withAblation, 'ablate').join(scanned).join(prepared).join(calls).join(models))
    UMAP(invoke(withUmap, 'umap').join(prepared))

    emit:
    GATES.out.results.mix(REPLICATE.out.results, ABLATE.out.results, UMAP.out.results)
}
