// Check the parameters against nextflow_schema.json.

include { optionsOf ; parameterGroups ; parameterSchemas } from './commands'
include { typed } from './values'

def readParameters(parameters, commandLine) {
    def schemas = parameterSchemas()
    // nf-test adds a parameter of its own to every run.
    def unknown = (parameters.keySet() - schemas.keySet() - 'nf_test_output').toSorted()
    if (unknown) {
        def meant = schemas.keySet().closest(unknown.last().replace('-', '_'))
        error("--${unknown.last()} is not a parameter. ${meant ? "Did you mean --${meant.first()}?" : 'See --help.'}")
    }
    schemas.keySet().each { name -> refuseRepeats(name, commandLine) }
    def given = schemas.collectEntries { name, schema ->
        [name, typed(asTyped(name, parameters[name], commandLine), schema, "--${name}", file('.'))]
    }
    if (given.outdir != parameters.outdir.toString()) {
        error("Nextflow reads --outdir ${given.outdir} as '${parameters.outdir}'. Give ./${given.outdir}.")
    }
    def offered = optionsOf(given.analysis) + (given.simulate ? optionsOf('simulate') : [])
    schemas.each { name, schema ->
        def foreign = schemas.analysis['enum'].any { analysis -> name in optionsOf(analysis) } && !(name in offered)
        if (foreign && given[name] != schema['default']) {
            log.warn("--${name} has no effect: it is not an option of --analysis ${given.analysis}.")
        }
    }
    return given + [simulate: given.simulate && given.analysis in ['run', 'regions', 'compare'] && !given.expression && !given.atac && !given.input]
}

// Nextflow would keep the last value.
def refuseRepeats(name, commandLine) {
    def values = commandLine.findAll("\\s--${name}(?:=|(?=\\s|\$))(.*?)(?=\\s--?[a-zA-Z]|\$)") { _all, text -> text.trim() }
    if (values.toSet().size() > 1) {
        error("--${name} is given more than once. Give it once, or give several names as a list in a -params-file.")
    }
}

// The old parser reads `--cell_type 007` as 7 and `TRUE` as true. The command line still has the text.
def asTyped(name, value, commandLine) {
    def words = commandLine.findAll("\\s--${name}[= ]'?([^\\s']+)") { _all, word -> word }
    def word = words ? words.last() : ''
    def same = value instanceof Number
        ? word.isBigDecimal() && word.toBigDecimal().floatValue() == value.floatValue()
        : value instanceof Boolean && word.equalsIgnoreCase(value.toString())
    return same ? word : value
}

// A run that could only fail at its first task is stopped here, with the cure.
def checkPlatform(given, profiles) {
    def needs = [awsbatch: ['queue', 'region', 'aws_cli'], googlebatch: ['project', 'region']]
    profiles.each { profile ->
        needs[profile].findAll { name -> !given[name] }.each { name -> error("-profile ${profile} needs --${name}.") }
        def readsSifs = profile in ['apptainer', 'singularity']
        if (given.registry == 'localhost' && (needs[profile] || readsSifs && !given.sif_folder)) {
            error("-profile ${profile} needs --registry${readsSifs ? ' or --sif_folder' : ''}: where tools/images put the images.")
        }
    }
}

def usage(analysis) {
    def groups = parameterGroups()
    def schemas = parameterSchemas()
    def names = groups.job.properties.keySet().toList() + optionsOf(analysis) + 'threads' + groups.platform.properties.keySet()
    def lines = names.collect { name ->
        def schema = schemas[name]
        "  --${name.padRight(20)} ${schema.description}${schema['default'] == null ? '' : " [${schema['default']}]"}"
    }
    return "Parameters of --analysis ${analysis}:\n${lines.join('\n')}"
}
