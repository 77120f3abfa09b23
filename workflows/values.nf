// Give a parameter, or a cell of the sample sheet, the type that its schema declares.

// `place` says where the value stood, for a message. A path is relative to `folder`.
def typed(value, schema, place, folder) {
    if (value == null || value == '') {
        return schema['default']
    }
    if (value instanceof Collection && schema.repeated) {
        return value.collect { name -> typed(name, schema, place, folder) }
    }
    def text = value instanceof Collection ? value.join(',') : value.toString()
    def problem = "${place} is '${text}'."
    if (schema.type == 'boolean') {
        return text.toLowerCase() in ['true', 'false'] ? text.toBoolean() : error("${problem} Give true or false.")
    }
    if (value instanceof Boolean) {
        error("${place} has no value. Give one, in quotes if it is in a file of parameters.")
    }
    if (schema.type != 'string') {
        return number(text, schema, problem)
    }
    if (text =~ /\p{Cntrl}/) {
        error("${problem} Give it without tabs or line breaks.")
    }
    if (schema['enum'] && !(text in schema['enum'])) {
        error("${problem} Choose from ${schema['enum'].join(', ')}.")
    }
    return schema.format in ['path', 'file-path'] ? existing(text, problem, folder) : text
}

def number(text, schema, problem) {
    def whole = schema.type == 'integer'
    if (!(whole ? text.isBigInteger() : text.isBigDecimal())) {
        error("${problem} Give ${whole ? 'a whole number' : 'a number'}.")
    }
    def value = whole ? text.toBigInteger() : text.toDouble()
    if (schema.minimum != null && value < schema.minimum) {
        error("${problem} Give at least ${schema.minimum}.")
    }
    if (schema.maximum != null && value > schema.maximum) {
        error("${problem} Give at most ${schema.maximum}.")
    }
    return value
}

def existing(text, problem, folder) {
    def given = text =~ /^(\/|\w+:\/\/)/ ? file(text, glob: false) : folder.resolve(text).normalize()
    if (!given.exists()) {
        error("${problem} There is no such file: ${given.toUriString()}")
    }
    def path = matrixFile(given, problem)
    // Nextflow's own staging script leaves these for the shell to expand.
    if (path.scheme == 'file' && path.toString() =~ /[$*?\[{]/) {
        error("${problem} Nextflow cannot stage a path with any of \$ * ? [ { in it. Rename it.")
    }
    return path
}

// Of a Cell Ranger run, only the matrix that cotf.io.outs chooses is staged: not its reads.
def matrixFile(path, problem) {
    if (!path.isDirectory() || matching(path, '*.mtx*')) {
        return path
    }
    def places = [
        '*filtered_feature_bc_matrix.h5',
        '*filtered_feature_bc_matrix',
        '*filtered_gene_bc_matrices*.h5',
        '*filtered_gene_bc_matrices/*',
        '*filtered_peak_bc_matrix.h5',
        '*filtered_peak_bc_matrix',
        'outs',
        'count',
        'per_sample_outs/*',
    ]
    def found = places.findResult { place -> matching(path, place) ?: null }
    if (found?.size() > 1) {
        error("${problem} It holds several matrices: ${found.collect { one -> path.relativize(one) }.join(', ')}. Give one of them.")
    }
    return found ? matrixFile(found.first(), problem) : path
}

// Unlike `files`, this takes the folder's own name literally and enters no other folder.
def matching(folder, glob) {
    return glob.tokenize('/').inject([folder]) { parents, name ->
        def pattern = name.replace('.', '\\.').replace('*', '.*')
        def found = []
        parents.findAll { parent -> parent.isDirectory() }.each { parent -> parent.eachFile { path -> found.add(path) } }
        found.findAll { path -> path.name ==~ pattern }.toSorted()
    }
}
