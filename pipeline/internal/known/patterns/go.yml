version: 1
issues:
  - id: go.undefined
    severity: error
    match: 'undefined: (?P<name>\w+)$'
    cause: Nothing named ${name} is declared in this scope.
    hint: Declare it, or use the name that the package already has. A variable declared inside a block ends with that block.
  - id: go.undefined-member
    severity: error
    match: 'undefined: (?P<package>\w+)\.(?P<name>\w+)'
    cause: The package ${package} exports no ${name}.
    hint: Use a name that it does export, or write the helper yourself.
  - id: go.no-field-or-method
    severity: error
    match: '\(type (?P<type>.+) has no field or method (?P<name>\w+)'
    cause: The type ${type} has no ${name}.
    hint: Use a field or method that it has. Strings, slices and maps have none, so use the functions of strings, slices and maps.
  - id: go.unused-variable
    severity: error
    match: 'declared and not used: (?P<name>\w+)'
    cause: ${name} is never read, which Go does not allow.
    hint: Use it, or remove it. Write _ for a result or loop variable that is not needed.
  - id: go.missing-return
    severity: error
    match: '\.go:[\d:]+ missing return'
    cause: A function with results can reach its end.
    hint: End it with a return statement, also after a loop or a switch without a default.
  - id: go.type-mismatch
    severity: error
    match: ['cannot use .+ as \S+ value in ', 'invalid operation: .+ \(mismatched types ']
    cause: Go converts no type by itself.
    hint: Convert the value, as in float64(n) or strconv.Itoa(n), or change the declaration.
  - id: go.argument-count
    severity: error
    match: '(not enough|too many) arguments in call to (?P<name>\S+)'
    cause: A call of ${name} does not fit its signature.
    hint: Compare the lines "have" and "want". Go has no default arguments.
  - id: go.result-count
    severity: error
    match: ['assignment mismatch: \d+ variables? but ', '\.go:[\d:]+ (not enough|too many) return values']
    cause: The number of results is wrong.
    hint: Take or return every result, the error included.
  - id: go.no-new-variables
    severity: error
    match: 'no new variables on left side of :='
    cause: The variables before := are already declared in this scope.
    hint: Assign with = instead.
    fix: {find: ':=', with: '='}
  - id: go.redeclared
    severity: error
    match: '\.go:[\d:]+ (?P<name>\w+) redeclared in this block'
    cause: ${name} is declared twice. All files of a folder share one scope.
    hint: Keep the declaration that was there before, and remove or rename the new one.
  - id: go.import-cycle
    severity: error
    match: 'import cycle not allowed'
    cause: Two packages import each other.
    hint: Remove the new import. Pass the value in as a parameter, or move the shared code into a third package.
  - id: go.unknown-package
    severity: error
    match: ['no required module provides package (?P<name>[^\s;]+)', 'package (?P<name>\S+) is not in (std|GOROOT)']
    cause: There is no package ${name}.
    hint: A package of this repository is imported by the module's path from go.mod, then its folder. Add no dependency.
  - id: go.nil-map
    severity: error
    match: 'panic: assignment to entry in nil map'
    cause: A map was written to before it was made.
    hint: Make it first, with make or a literal. That includes a map inside a struct or inside another map.
  - id: go.nil-pointer
    severity: error
    match: 'panic: runtime error: invalid memory address or nil pointer dereference'
    cause: A nil pointer or interface was used.
    hint: Look at the first line of the trace. Set the value before that, or check the error that came with it.
  - id: go.out-of-range
    severity: error
    match: 'panic: runtime error: (index|slice bounds) out of range'
    cause: An index lies outside a slice or string.
    hint: The last index is len(x)-1. Handle empty input before indexing.
  - id: go.deadlock
    severity: error
    match: 'fatal error: all goroutines are asleep'
    cause: Every goroutine waits for another.
    hint: Close a channel that is ranged over, receive what is sent, and release a lock before taking it again.
  - id: go.format-verb
    severity: warning
    match: '\w+f format %\S+ (has arg .+ of wrong type|reads arg )'
    cause: A format's verbs do not fit its arguments.
    hint: Give one argument for each verb, with %d for integers, %s for strings and %v for anything.
