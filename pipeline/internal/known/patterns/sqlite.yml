version: 1
issues:
  - id: sqlite.no-table
    severity: error
    match: 'no such table: (?P<name>[\w.]+)'
    cause: The table ${name} does not exist when the statement runs.
    hint: "Create it first, on the same connection: each connection to :memory: is a new, empty database."
  - id: sqlite.no-column
    severity: error
    match: '(no such column:|has no column named) (?P<name>[\w.]+)'
    cause: There is no column ${name}.
    hint: Use the names from CREATE TABLE. Pass values as ? parameters, never inside the SQL text.
  - id: sqlite.table-exists
    severity: error
    match: '\b(table|index) (?P<name>\S+) already exists'
    cause: ${name} is created twice.
    hint: Create it once, or with IF NOT EXISTS.
  - id: sqlite.auto-increment
    severity: error
    match: ['near "AUTO_INCREMENT": syntax error', 'AUTOINCREMENT is only allowed on an INTEGER PRIMARY KEY']
    cause: That is not how SQLite numbers rows.
    hint: Declare the column as INTEGER PRIMARY KEY, which numbers itself.
  - id: sqlite.constraint
    severity: error
    match: '(?P<name>UNIQUE|NOT NULL|FOREIGN KEY|CHECK) constraint failed'
    cause: A row breaks a ${name} constraint.
    hint: Keep the constraint. Give every required column a value, insert parents first, and handle duplicates with ON CONFLICT.
  - id: sqlite.bindings
    severity: error
    match: 'Incorrect number of bindings supplied'
    cause: The parameters do not fit the statement's ? marks.
    hint: Pass one value for each. A single value needs a comma, as in (name,).
  - id: sqlite.locked
    severity: error
    match: 'database (table )?is locked'
    cause: Another connection has an open transaction.
    hint: Commit or close it before the next write, or use one connection.
