// Which of a sample's files and settings a process gets, and how they are spelled in its script.

def readJson(path) {
    return new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8'))
}

// What a step found, from the folder that it wrote.
def factsOf(folder, step) {
    return readJson(folder.resolve("${step}.json")).facts
}

def declared(command) {
    return readJson(projectDir.resolve('assets/commands.json'))[command]
}

def parameterGroups() {
    return readJson(projectDir.resolve('nextflow_schema.json'))['$defs']
}

def parameterSchemas() {
    return parameterGroups().values().collectEntries { group -> group.properties }
}

def optionsOf(analysis) {
    return declared(analysis).files + declared(analysis).settings
}

// From a channel of [sample, values] to one of [sample, options, files], with which each
// process's input starts. It holds only the command's own options, so `-resume` reruns little.
def invoke(samples, command) {
    return samples.map { sample, values -> [sample] + arguments(values, command, [:]) }
}

// Each file is staged in a folder of its own, input1 and on, so that equal names cannot collide.
// `placed` gives the folder of each file that the process stages by itself.
def arguments(values, command, placed) {
    def taken = declared(command)
    def named = taken.files.findAll { name -> values[name] != null }
    def numbered = named - placed.keySet()
    def paths = named.collect { name ->
        option(name, "${placed[name] ?: 'input' + (numbered.indexOf(name) + 1)}/${values[name].name}")
    }
    def settings = taken.settings
        .findAll { name -> values[name] != null }
        .collect { name -> option(name, values[name]) }
    return [(paths + settings).join(' '), numbered.collect { name -> values[name] }]
}

def option(name, value) {
    def flag = name.replace('_', '-')
    if (value instanceof Boolean) {
        return value ? "--${flag}" : "--no-${flag}"
    }
    return (value instanceof Collection ? value : [value]).collect { one -> "--${flag}=${quoted(one)}" }.join(' ')
}

def quoted(value) {
    return "'${value.toString().replace("'", "'\\''")}'"
}

def withGenome(sample, values, command) {
    return [sample] + arguments(values, command, [genome: 'genome']) + [withIndexes(values.genome)]
}

// A copy of a stale index would look fresh, so only fresh ones travel with the genome.
def withIndexes(genome) {
    def indexes = ['.fai', '.gzi'].collect { suffix -> genome.resolveSibling(genome.name + suffix) }
    return [genome] + indexes.findAll { index -> index.exists() && index.lastModified() >= genome.lastModified() }
}

// From [sample, path] to one [sample, paths] a sample, in an order that `-resume` can rely on.
def gathered(paths) {
    return paths.groupTuple().map { sample, found -> [sample, found.toSorted { path -> path.toUriString() }] }
}
