// Publishing replaces whatever is in its way. So the pipeline keeps to the rule of the commands:
// it replaces or removes only what is on the hidden list that the last run left, and the follow-ups
// that cotf wrote beside that.

include { declared ; readJson } from './commands'

// Stop before any work if the results would destroy an input, or a file that is not ours.
def checkOutdirs(samples) {
    def given = samples.collect { _sample, values -> values }
    def inputs = given
        .collectMany { values -> declared(values.analysis).files.collect { name -> values[name] } }
        .findResults { path -> path ? withoutLinks(path) : null }
    given.each { values ->
        claim(values.outdir, values.analysis, inputs)
        if (values.simulate) {
            claim(values.outdir.resolve('inputs'), 'simulate', inputs)
        }
    }
}

// A bucket has no links, and its paths refuse to be asked for them.
def withoutLinks(path) {
    return path.scheme == 'file' ? path.toRealPath() : path
}

def claim(folder, command, inputs) {
    def list = folder.resolve(".cotf-${command}.json")
    def listed = list.exists() ? readJson(list).toSet() : []
    def followUps = followUpsIn(folder, command)
    def doomed = (declared(command).results.collect { name -> folder.resolve(name) } + followUps).findAll { entry -> entry.exists() }
    doomed.findAll { entry -> entry.isDirectory() }.each { entry -> entry.eachFileRecurse { path -> doomed.add(path) } }
    doomed.findAll { path -> withoutLinks(path) in inputs }.each { path ->
        error("${path.toUriString()} is an input, and the results would replace it. Move it, or give another --outdir.")
    }
    def unlisted = doomed.findAll { path ->
        // Google lists a folder with a slash at its end.
        !(folder.relativize(path).toString().replaceFirst('/$', '') in listed) && !(path.name in ['.DS_Store', 'Thumbs.db'])
    }
    def foreign = unlisted.findAll { path -> !(path in followUpsIn(path.parent, command)) }
    if (foreign) {
        def them = foreign.size() > 1 ? 'them' : 'it'
        def named = foreign.collect { path -> path.toUriString() }.toSorted().take(40).join(', ') + (foreign.size() > 40 ? ' and more' : '')
        error("${named} would be replaced, and cotf ${command} did not write ${them}. Move ${them}, or give another --outdir.")
    }
}

// The records of the follow-ups that were written into a folder, and the files that they list.
def followUpsIn(folder, command) {
    return (declared(command).follow_ups ?: [:]).collectMany { step, usual ->
        def record = readRecord(folder.resolve("${step}.json"))
        def names = record.step == step && record.versions?.cotf ? (record.files ?: usual) + "${step}.json" : []
        names.collect { name -> folder.resolve(name.toString()) }
    }
}

// A user's file of that name need not be JSON.
def readRecord(path) {
    try {
        return path.exists() ? [:] + readJson(path) : [:]
    }
    catch (Exception _error) {
        return [:]
    }
}

// Remove the tables of an earlier run and its follow-ups that are not among this one's results.
def removeStale(values, results) {
    def followUps = followUpsIn(values.outdir, values.analysis).collect { path -> path.name }
    def stale = declared(values.analysis).results + followUps - results.collect { path -> path.name }
    stale.collect { name -> values.outdir.resolve(name) }.each { path ->
        path.isDirectory() ? path.deleteDir() : path.delete()
    }
}
