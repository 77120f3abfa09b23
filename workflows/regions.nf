include { REGION_TESTS } from '../modules/region_tests'
include { withGenome } from './commands'

workflow ACROSS_REGIONS {
    take:
    samples

    main:
    REGION_TESTS(samples.map { sample, values -> withGenome(sample, values, 'region_tests') })

    emit:
    REGION_TESTS.out.regions
}

// The samples of `cotf run` that get this test, once their inputs have been checked.
def asksForRegions(samples, checked) {
    return samples
        .join(checked)
        .map { sample, values, _check -> [sample, values] }
        .filter { _sample, values -> values.tests != 'cells' && values.method != 'paper' }
}
