version: 1
issues:
  - id: node.require-in-module
    severity: error
    match: 'ReferenceError: (?P<name>require|module|exports|__dirname|__filename) is not defined'
    cause: The file is an ES module, which has no ${name}.
    hint: Use import and export, and import.meta.url for the file's place.
  - id: node.import-in-commonjs
    severity: error
    match: 'SyntaxError: (Cannot use import statement outside a module|Unexpected token ''export'')'
    cause: The file is loaded as CommonJS.
    hint: Use require and module.exports, as the other files do. Leave package.json as it is.
  - id: node.missing-export
    severity: error
    match:
      - 'The requested module ''(?P<module>[^'']+)'' does not provide an export named ''(?P<name>[\w$]+)'''
      - 'Module ''"(?P<module>[^"]+)"'' has no exported member ''(?P<name>[\w$]+)'''
    cause: ${module} exports no ${name}.
    hint: Export it under that name, or import a name that it has. A default export is imported without braces.
  - id: node.no-module
    severity: error
    match: 'Cannot find (module|package) ''(?P<name>[^'']+)'''
    cause: ${name} cannot be found.
    hint: A file is imported by a path that starts with ./ or ../, with its extension in an ES module. Add no dependency.
  - id: node.not-a-function
    severity: error
    match: 'TypeError: (?P<name>\S+) is not a (function|constructor)'
    cause: ${name} is undefined, or a value of another kind.
    hint: Check its spelling, and that it is exported in the form in which it is imported.
  - id: node.undefined-value
    severity: error
    match: 'TypeError: Cannot read properties of (undefined|null) \(reading ''(?P<name>[^'']+)''\)'
    cause: The value before .${name} is missing.
    hint: Look for a function without a return, a missing await, or an index past the end.
  - id: typescript.import-extension
    severity: error
    match: 'error TS2835: .* Did you mean ''(?P<stem>[^'']+)(?P<extension>\.[cm]?js)''\?'
    cause: A relative import needs its extension here.
    hint: Import ${stem}${extension}, although the source is TypeScript.
    fix: {find: '${stem}', with: '${stem}${extension}'}
  - id: typescript.type-mismatch
    severity: error
    match: 'error TS(2322|2345): '
    cause: A value does not have the declared type.
    hint: Convert the value or handle undefined first. Do not silence it with any or a cast.
  - id: typescript.implicit-any
    severity: warning
    match: 'error TS7006: Parameter ''(?P<name>[\w$]+)'''
    cause: The parameter ${name} has no type.
    hint: Give every parameter a type.
