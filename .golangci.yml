version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocognit, misspell, nilerr, revive, unconvert, unparam]
  settings:
    gocognit:
      min-complexity: 30
    depguard:
      rules:
        subprocesses:
          files: ["!**/internal/proc/**", "!$test"]
          deny:
            - pkg: os/exec
              desc: start programs through internal/proc
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
