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
    def path = text =~ /^(\/|\w+:\/\/)/ ? file(text, glob: false) : folder.resolve(text).normalize()
    if (!path.exists()) {
        error("${problem} There is no such file: ${path.toUriString()}")
    }
    // Nextflow's own staging script leaves these for the shell to expand.
    if (path.scheme == 'file' && path.toString() =~ /[$*?\[{]/) {
        error("${problem} Nextflow cannot stage a path with any of \$ * ? [ { in it. Rename it.")
    }
    return path
}
