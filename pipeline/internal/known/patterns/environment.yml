version: 1
issues:
  - id: env.missing-program
    severity: environment
    proof: program
    match:
      - '(?:^|\s)\S+: (?:line )?\d+: (?P<name>[\w.+-]+): (?:command )?not found$'
      - 'make(?:\[\d+\])?: (?P<name>[\w.+-]+): (?:No such file or directory|Command not found)$'
      - 'env: [''‘]?(?P<name>[\w.+-]+)[''’]?: No such file or directory$'
      - 'exec: "(?P<name>[\w.+-]+)": executable file not found in '
      - 'Error: spawn(?:Sync)? (?P<name>[\w.+-]+) ENOENT'
      - 'error: linker `(?P<name>[\w.+-]+)` not found'
    cause: The checks need the program ${name}, which is not installed.
    advice: Install it, or put its folder on PATH.
  - id: env.python-package
    severity: environment
    proof: python_package
    match: 'ModuleNotFoundError: No module named ''(?P<name>\w+)''$'
    cause: The project declares the package of ${name}, and it is not installed.
    advice: Install the project's dependencies in its virtual environment (.venv), or set `setup` in .pullwright.yml.
  - id: env.node-package
    severity: environment
    proof: node_package
    match: 'Cannot find (?:module|package) ''(?P<name>(?:@[\w.-]+/)?\w[\w.-]*)[''/]'
    cause: The project declares the package ${name}, and it is not installed.
    advice: Install the project's dependencies in your checkout, or set `setup` in .pullwright.yml.
  - id: env.ignored-file
    severity: environment
    proof: ignored_file
    match:
      - '(?:[Nn]o such file or directory|Cannot find module|No module named|cannot load such file)\b.{0,16}?[''"](?P<name>[^''"\s]+)[''"]'
      - '(?:open|stat|cat:) (?P<name>[^\s:]+): [Nn]o such file or directory'
      - '(?:KeyError: |UndefinedValueError: |Set the |key not found: |[Ee]nvironment variable )[''"]?(?P<name>[A-Z][A-Z0-9_]+)\b'
      - '\b(?P<name>[A-Z][A-Z0-9_]{2,})[''"]? (?:environment variable )?(?:is not set|must be set|is required|is missing)'
    cause: The checks lack ${name}.
    advice: They see only what is committed.
  - id: env.go-download
    severity: environment
    proof: base
    match: ['(?P<name>\S+@v\S+): reading \S+/@v/\S+: no such file or directory', '(?P<phrase>module lookup disabled by GOPROXY=off)']
    cause: A Go module is not downloaded, and the checks have no network.
    advice: Run `go mod download` in your checkout.
  - id: env.go-version
    severity: environment
    proof: base
    match: ['requires go >= (?P<name>[\d.]+) \(running go ', 'go: download go(?P<name>[\d.]+) for \S+: toolchain not available']
    cause: The module needs Go ${name}, and an older one is installed.
    advice: Install that version of Go.
  - id: env.cargo-download
    severity: environment
    proof: base
    match: ['you''re using offline mode \(--offline\)', 'attempting to make an HTTP request, but --offline was specified']
    cause: A crate is not downloaded, and the checks have no network.
    advice: Run `cargo fetch` in your checkout.
  - id: env.no-network
    severity: environment
    proof: base
    match:
      - '\[Errno -?\d+\] (?P<phrase>Temporary failure in name resolution|Network is unreachable)'
      - 'dial (?:tcp|udp).*: connect: (?P<phrase>network is unreachable)'
      - '(?:getaddrinfo|connect) (?P<phrase>EAI_AGAIN|ENETUNREACH) '
      - '(?:fatal: unable to access .*|curl: \(6\)) (?P<phrase>Could not resolve host): '
    cause: The checks need the network, and have none.
    advice: Download what they need in `setup`, grant a service with --allow-service HOST:PORT, or leave those tests out with --test.
  - id: env.disk-full
    severity: environment
    proof: disk
    match: '[Nn]o space left on device|[Dd]isk quota exceeded|database or disk is full'
    cause: The disk is full.
    advice: Free some space, or set TMPDIR to a folder on a larger disk. Deleting pullwright/cache in the Git directory is safe.

  # These two are the code's: it may have failed to start its own server, or have called a program that it made up.
  - id: net.connection-refused
    severity: error
    match: ['ConnectionRefusedError: \[', 'connect: connection refused', 'connect ECONNREFUSED ']
    cause: Nothing listens at that address.
    hint: Tests have no network. Start the server inside the test and wait for it, or use a fake.
  - id: shell.unknown-command
    severity: error
    match: '\S+: (?:line )?\d+: (?P<name>[\w.+-]+): (?:command )?not found$'
    cause: There is no command or function ${name}.
    hint: Check its spelling, define the function before it is called, and use only programs that the project already uses.
