// The data sets to analyse: the rows of the sample sheet, or the one that the parameters describe.

include { declared ; optionsOf ; parameterSchemas ; quoted } from './commands'
include { readTable } from './tables'
include { existing ; typed } from './values'

// A list of [sample, values]. `sample` keys every channel and is an input of every task, so it
// holds no setting. It does hold a hash of the package, which `-resume` would not see otherwise.
def readSamples(given) {
    def source = sourceHash()
    def rows = given.input ? readSheet(given.input, given.analysis) : [[:]]
    return rows.collect { row ->
        def name = row.sample ?: ''
        def values = given + row + [outdir: file(given.outdir, glob: false).resolve(name)]
        def missing = declared(given.analysis).required.find { option -> !values[option] }
        if (missing && !given.simulate) {
            error(name ? "${given.input}: ${name} has no ${missing}. Fill that column, or give --${missing}." : "Give --${missing}. See --help.")
        }
        def sheet = values.chip && 'chip' in optionsOf(given.analysis) ? readChipSheet(values.chip) : ['', []]
        // A tag becomes the name of a cluster's job.
        [[name: name, tag: name.replaceAll(/[^\w.-]/, '_') ?: 'cotf', source: source], values + [chip_sheet: sheet]]
    }
}

def readSheet(sheet, analysis) {
    def schemas = parameterSchemas()
    def allowed = optionsOf(analysis) + 'sample'
    def seen = [] as Set
    def rows = readTable(sheet, 'sample').collect { line, cells ->
        def place = "${sheet}, line ${line}"
        def name = cells.sample
        if (!(name ==~ /[^.\/\p{Cntrl}][^\/\p{Cntrl}]*/) || !name || !seen.add(name.toLowerCase())) {
            error("${place}: sample is '${name ?: ''}'. Give each row a name of its own, with no slash and no dot at its start.")
        }
        cells.collectEntries { column, cell ->
            if (!(column in allowed)) {
                error("${place}: '${cell}' is in the column '${column}', which is not an option of --analysis ${analysis}. See --help.")
            }
            [column, column == 'sample' ? cell : typed(cell, schemas[column], "${place}: ${column}", sheet.parent)]
        }
    }
    return rows ?: error("${sheet} lists no sample. Add a row for each.")
}

// [cells, files]: the sheet's cells as shell words, with each file where CHIP stages it.
def readChipSheet(sheet) {
    def files = []
    def rows = readTable(sheet, 'factor').findAll { _line, cells -> !cells.values().first().startsWith('#') }
    def words = rows.collectMany { line, cells ->
        def staged = [cells.file, cells.bigwig].collect { name ->
            if (name in [null, '.', 'NA']) {
                return ''
            }
            files.add(existing(name.replace('\\', '/'), "${sheet}, line ${line}: the file is '${name}'.", sheet.parent))
            "listed${files.size()}/${files.last().name}"
        }
        ([cells.factor ?: ''] + staged).collect { cell -> quoted(cell) }
    }
    return [words.join(' '), files]
}

def sourceHash() {
    def sources = []
    projectDir.resolve('src').eachFileRecurse { path -> sources.add(path) }
    return sources
        .findAll { path -> path.extension in ['py', 'html'] }
        .toSorted()
        .collect { path -> path.getText('UTF-8') }
        .join('\n')
        .md5()
}
